"""The library beside a dictionary that does the same, under any order of operations."""

import tempfile
from contextlib import nullcontext
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sid_desktop import SidError
from sid_desktop.meetings.archive import Archive
from sid_desktop.store.library import Library
from sid_desktop.store.turn import Turn
from tests.takes import contents, opaque_take

NAMES = st.sampled_from(["Ada", "ADA", "Zoë", "zoë", "李明", "a/b"])
TAKES = st.lists(st.integers(0, 5).map(opaque_take), min_size=1, max_size=3)
PICK = st.integers(0, 11)
with_people = precondition(lambda self: self.people)


@dataclass
class Person:
    name: str
    audio: set
    present: bool = True
    modelled: bool = True


def refused_if(condition):
    return pytest.raises(SidError) if condition else nullcontext()


class LibraryMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.library = Library(self.folder.name)
        self.meeting = Archive(self.library).begin("Weekly").id
        self.people, self.turns = {}, []

    def teardown(self):
        self.library.close()
        self.folder.cleanup()

    def pick(self, number):
        return list(self.people)[number % len(self.people)]

    def holder(self, name):
        return next((key for key, person in self.people.items() if person.name.lower() == name.lower()), None)

    @rule(name=NAMES, takes=TAKES, add=st.booleans())
    def enroll(self, name, takes, add):
        person, audio = self.people.get(self.holder(name)), {take.audio for take in takes}
        new = audio - person.audio if person else audio
        with refused_if((new and not add) if person else add):
            speaker, added = self.library.enroll(name, takes, add, {"key": b"model"})
            assert len(added) == len(new)
            if not person:
                self.people[speaker.id] = Person(name, audio)
            elif new:
                person.audio, person.modelled = person.audio | new, False

    @with_people
    @rule(who=PICK, name=NAMES)
    def rename(self, who, name):
        with refused_if(self.holder(name) not in (None, self.pick(who))):
            self.library.rename(self.pick(who), name)
            self.people[self.pick(who)].name = name

    @with_people
    @rule(who=PICK, into=PICK)
    def merge(self, who, into):
        source, target = self.pick(who), self.pick(into)
        with refused_if(source == target):
            self.library.merge(source, target)
            gone, kept = self.people.pop(source), self.people[target]
            self.people[target] = Person(
                kept.name, kept.audio | gone.audio, kept.present or gone.present, False
            )
            self.turns = [target if speaker == source else speaker for speaker in self.turns]

    @with_people
    @rule(who=PICK)
    def delete(self, who):
        speaker = self.pick(who)
        self.library.delete(speaker)
        del self.people[speaker]

    @with_people
    @rule(who=PICK, into=PICK)
    def delete_or_merge_and_undo(self, who, into):
        source, target = self.pick(who), self.pick(into)
        undo = self.library.delete(source) if source == target else self.library.merge(source, target)
        undo()
        self.people[target].modelled &= source == target

    @with_people
    @rule(who=PICK, count=st.integers(1, 3))
    def remove_recordings(self, who, count):
        person = self.people[self.pick(who)]
        doomed = dict(list(self.library.encoded_audio(self.pick(who)).items())[:count])
        with refused_if(count >= len(person.audio)):
            self.library.remove_recordings(doomed)
            person.audio, person.modelled = person.audio - set(doomed.values()), False

    @with_people
    @rule(who=PICK)
    def build_model(self, who):
        speaker = self.pick(who)
        self.library.store_model(speaker, "key", b"model", self.library.layouts(speaker))
        self.people[speaker].modelled = True

    @rule(ids=st.none() | st.sets(PICK))
    def set_present(self, ids):
        self.library.set_present(ids)
        for key, person in self.people.items():
            person.present = ids is None or key in ids

    @with_people
    @rule(who=PICK)
    def speak(self, who):
        Archive(self.library).open(self.meeting).add(Turn(len(self.turns), 99, self.pick(who)))
        self.turns.append(self.pick(who))

    @rule()
    def reopen(self):
        self.library.close()
        self.library = Library(self.folder.name)

    @invariant()
    def agrees(self):
        people = self.people
        assert contents(self.library) == {person.name: person.audio for person in people.values()}
        listed = {s.id: (s.present, s.recordings) for s in self.library.speakers()}
        assert listed == {key: (person.present, len(person.audio)) for key, person in people.items()}
        assert set(self.library.model_stamps("key")) == {key for key in people if people[key].modelled}
        names = [turn.name for turn in Archive(self.library).open(self.meeting).turns]
        assert names == [people[key].name if key in people else None for key in self.turns]


TestAnyOrder = LibraryMachine.TestCase
TestAnyOrder.settings = settings(max_examples=40, stateful_step_count=30)
