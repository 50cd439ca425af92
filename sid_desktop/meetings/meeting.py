"""One open meeting, whether it is going on, is past, or is a recording."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, cast
from weakref import ref

from sid_desktop.arrays import Floats
from sid_desktop.errors import SidError
from sid_desktop.meetings import edits
from sid_desktop.meetings.document import Document
from sid_desktop.meetings.history import History, Step
from sid_desktop.meetings.journal import Journal
from sid_desktop.meetings.revising import revise
from sid_desktop.meetings.sound import Sound, at_hand, fingerprint
from sid_desktop.meetings.spans import Spans
from sid_desktop.meetings.voices import Voice, voices
from sid_desktop.quantities import clock
from sid_desktop.store.erasure import Undo
from sid_desktop.store.library import Library
from sid_desktop.store.logs import Log, SoundFile, Span, Stored
from sid_desktop.store.names import clean_title
from sid_desktop.store.turn import Turn, Who, Word

if TYPE_CHECKING:
    from sid_desktop.diarization.timeline import Timeline
    from sid_desktop.live.meeting import LiveMeeting


class Meeting:
    """Safe in any thread. Each change is saved at once, and reading an attribute never waits for that."""

    def __init__(
        self, library: Library, log: Log, stored: Stored | None, first_saved: Callable[["Meeting"], None]
    ) -> None:
        self.library = library
        self.live = False
        self.warnings: tuple[str, ...] = ()  # from the last analysis of its file
        # With no cycle, samples and words that are in memory alone go as soon as the meeting is let go.
        weak = ref(self)
        self._journal = journal = Journal(library, log, stored, lambda: first_saved(cast(Meeting, weak())))
        self.sound = Sound(lambda: journal.log.sounds)
        self._lock = threading.RLock()
        self._history = History(self._journal)
        self._numbers: dict[int, int] = {}  # the listener's numbers for strangers, and ours
        self._heard: dict[
            int, list[Span]
        ] = {}  # when each of those strangers spoke, by the listener's number
        self._voice_sample: Callable[[int], Floats | None] | None = None
        self._early_words: list[Word] = []  # whose turn has not ended yet

    # What it is

    @property
    def id(self) -> int | None:
        """None while it is not in the library."""
        return stored.id if (stored := self._journal.stored) else None

    @property
    def title(self) -> str:
        return self._log.title

    @property
    def started(self) -> datetime:
        return self._log.started

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self._journal.turns

    @property
    def seconds(self) -> float:
        return max([self._log.seconds, *(turn.end for turn in self.turns)])

    @property
    def keep_words(self) -> bool:
        return self._log.keeps_words

    @property
    def has_words(self) -> bool:
        return any(turn.words for turn in self.turns)

    @property
    def problem(self) -> str | None:
        """Why the last change is in memory alone."""
        return self._journal.problem

    def voices(self) -> list[Voice]:
        return voices(self.turns, self._colours())

    def turns_of(self, who: Who) -> list[Turn]:
        return [turn for turn in self.turns if turn.who == who]

    def document(self) -> Document:
        sources = tuple(file.path for file in self.sound.files)
        media = next((file.path for file in self.sound.files if not file.start), None)
        return Document(self.title, self.turns, self.started, self.seconds, self._colours(), media, sources)

    def check_target(self, path: Path) -> None:
        self.document().check_target(path, self.library.folder)

    def export(self, format: str, path: Path) -> None:
        from sid_desktop.meetings.export import save

        self.check_target(path)
        save(self.document(), format, path)

    # Its life

    def refresh(self) -> bool:
        """Follows renames, merges, deletions and other programs. True if there is something new to show."""
        before = self._log, self.turns, self._colours()
        with self._current():
            return before[0] is not self._log or before[1] is not self.turns or before[2] != self._colours()

    def rename(self, title: str) -> None:
        with self._current():
            self._journal.change(replace(self._log, title=clean_title(title)))

    def set_keep_words(self, keep: bool) -> None:
        """Without it the words are erased from the library, and last only while the meeting is open."""
        with self._current():
            self._journal.change(replace(self._log, keeps_words=keep))

    def relocate(self, path: Path) -> None:
        """Says where the sound is now."""
        with self._current():
            for file in self.sound.files:
                if at_hand(moved := replace(file, path=path.absolute())) and (
                    file.fingerprint or not at_hand(file)
                ):
                    return self._journal.change(self._with_sound(moved))
        raise SidError(f"{path} is not the sound of this meeting.")

    def save(self) -> None:
        """Raises if the library does not hold all that has been done."""
        with self._current():
            if self.problem or not self.id:
                self._journal.change(self._log)
            if self.problem:
                raise SidError(self.problem)

    # As a listener's log

    def attach(self, listened: "LiveMeeting") -> None:
        """Lets voices be played and learned while it goes on."""
        self.sound.recent, self._voice_sample = listened.recent_audio, listened.voice_sample

    def listeners_sample(self, who: Who) -> Floats | None:
        """A listener's half minute of this voice, unless some of its turns were someone else's."""
        own, voice_sample = Spans.of(self.turns_of(who)), self._voice_sample
        for number, spans in list(self._heard.items()):
            if voice_sample and not any(own.gaps(*span) for span in spans):
                return voice_sample(number)
        return None

    def add(self, turn: Turn) -> None:
        with self._current():
            if turn.stranger:
                self._heard.setdefault(turn.stranger, []).append((turn.start, turn.end))
            if turn.stranger and turn.stranger not in self._numbers:
                made_here = {t.stranger for t in self._log.turns.values()} | set(self._numbers.values())
                taken = turn.stranger in made_here
                self._numbers[turn.stranger] = self._next_stranger() if taken else turn.stranger
            [turn] = self._journal.numbered([self._as_ours(turn)])
            self._journal.put(self._with_early_words([self._history.adopt(turn)]))

    def add_words(self, words: Iterable[Word]) -> None:
        with self._current():
            if words := list(words):
                self._early_words += words
                since = min(word.start for word in words)
                self._journal.put(
                    self._with_early_words([t for t in self._log.turns.values() if t.end > since])
                )

    def set_sound(self, path: Path, start: float) -> None:
        with self._current():
            self._journal.change(self._with_sound(SoundFile(Path(path).absolute(), start)))

    def shown(self, turn: Turn) -> Turn:
        """A listener's turn under the name that the log will give it."""
        return self._journal.current(self._history.renamed(self._as_ours(turn)))

    def finish(self, timeline: "Timeline | None" = None) -> None:
        """Takes the second pass, if there was one. A meeting at which nothing was said is not kept."""
        with self._current():
            self.live, edited = False, bool(self._history.undos)
            self.sound.recent = self._voice_sample = None
            if timeline:
                for voice in timeline.voices:
                    self.sound.remember(voice.spans, voice.sample)
                self._revise("Second pass", timeline.turns, (), self._log)
            early, self._early_words = self._early_words, []
            self._journal.put(edits.with_more_words(list(self._log.turns.values()), early))
            sounds = (replace(f, fingerprint=f.fingerprint or fingerprint(f.path)) for f in self.sound.files)
            self._journal.change(replace(self._log, sounds=tuple(sounds)))
            if not edited:
                self._history.clear()
                if not self.turns:
                    self._journal.erase()

    # Later analyses

    def revise(self, timeline: "Timeline", file: SoundFile) -> None:
        """Takes a new analysis of a file of its sound. Corrections stay, and so does all outside the file."""
        with self._current():
            self.warnings, first = timeline.warnings, not self.turns and not self._history.undos
            start, end = file.start, file.start + timeline.duration
            found = [replace(turn, start=turn.start + start, end=turn.end + start) for turn in timeline.turns]
            log = replace(self._with_sound(file), seconds=max(self._log.seconds, end))
            self._revise("Analyse again", found, [(-inf, start), (end, inf)], log)
            if first:
                self._history.clear()

    def set_words(self, transcribed: Sequence[Turn]) -> None:
        """Gives these turns' words to the meeting in place of those that they had, and keeps its words."""
        with self._current():
            ids, turns = {turn.id for turn in transcribed}, list(self._log.turns.values())
            bare = [replace(turn, words=()) if turn.id in ids else turn for turn in turns]
            worded = edits.with_more_words(bare, [word for turn in transcribed for word in turn.words])
            self._history.do(Step("Transcribe", turns, worded), replace(self._log, keeps_words=True))

    # Corrections

    def split(self, turn: Turn, at: float) -> None:
        self._edit("Split", [turn], lambda found: edits.split(found[0], at))

    def merge(self, turns: Iterable[Turn]) -> None:
        self._edit("Merge turns", turns, lambda found: [edits.merge(found)])

    def delete(self, turns: Iterable[Turn]) -> None:
        self._edit("Delete", turns, lambda found: [])

    def resize(self, turn: Turn, start: float, end: float) -> None:
        if self._log.seconds and end > self.seconds:  # only a recording has a known length
            raise SidError(f"A turn cannot end after its recording, which lasts {clock(self.seconds)}.")
        self._edit("Move boundary", [turn], lambda found: edits.resize(found[0], start, end, self.turns))

    def set_text(self, turn: Turn, text: str) -> None:
        with self._current():
            if not self.has_words:  # typing the first of them is asking for them to be kept
                self.set_keep_words(True)
            self._edit("Correct text", [turn], lambda found: [edits.retype(found[0], text)])

    def confirm(self, turns: Iterable[Turn]) -> None:
        self._edit("Confirm", turns, lambda found: [replace(turn, doubtful=False) for turn in found])

    def reassign(
        self, turns: Iterable[Turn], who: Who, label: str = "Reassign", learned: tuple[int, ...] = ()
    ) -> None:
        """Undoing it also takes the `learned` recordings out of the library."""

        def give(found: list[Turn]) -> list[Turn]:
            return [replace(edits.given_to(turn, who), doubtful=False) for turn in found]

        self._edit(label, turns, give, Step(label, learned=learned))

    def merge_voices(
        self, who: Who, into: Who, label: str = "Merge voices", learned: tuple[int, ...] = ()
    ) -> None:
        """A person who loses their turns here also loses what was learned from them."""
        with self._current():
            unlearned = self.learned_here(who) if who != into else ()
            renamed = (who, into) if any(who) else None
            effects = Step(label, renamed=renamed, learned=learned, unlearned=unlearned)
            self._edit(label, self.turns_of(who), lambda own: [edits.given_to(t, into) for t in own], effects)

    def learned_here(self, who: Who) -> tuple[int, ...]:
        """The ids of the person's recordings that were taken from this meeting."""
        return self.library.learned_from(self.id, who.speaker_id) if self.id and who.speaker_id else ()

    def revert(self, turns: Sequence[Turn]) -> None:
        """Gives these turns back to whom they had, and keeps any other change made since."""
        former = {turn.id: turn for turn in turns}
        with self._current():
            now = [turn for turn in self._log.turns.values() if turn.id in former]
            back = [
                replace(edits.given_to(t, former[t.id].who), corrected=former[t.id].corrected) for t in now
            ]
            self._history.do(Step("Take name off", now, back))

    def unname(self, who: Who) -> None:
        with self._current():
            self.merge_voices(who, self.new_stranger(), "Take name off")

    def new_stranger(self) -> Who:
        return Who(None, self._next_stranger())

    @property
    def undo_label(self) -> str:
        return "".join(step.label for step in self._history.undos[-1:])

    @property
    def redo_label(self) -> str:
        return "".join(step.label for step in self._history.redos[-1:])

    def undo(self) -> None:
        with self._current():
            self._history.undo()

    def undoer(self) -> Undo:
        """Undoes the change that is the last one now, and refuses once another has followed it."""
        step = self._history.undos[-1]

        def undo() -> None:
            with self._current():
                if not self._history.undos or self._history.undos[-1] is not step:
                    raise SidError(
                        "The meeting has changed since. Undo it step by step on the meeting's page."
                    )
                self.undo()

        return undo

    def redo(self) -> None:
        with self._current():
            self._history.redo()

    @property
    def _log(self) -> Log:
        return self._journal.log

    @contextmanager
    def _current(self) -> Iterator[None]:
        with self._lock:
            if self._journal.catch_up():  # the history is of turns that are no longer there
                self._history.clear()
            yield

    def _edit(
        self,
        label: str,
        turns: Iterable[Turn],
        correct: Callable[[list[Turn]], list[Turn]],
        effects: Step | None = None,
    ) -> None:
        with self._current():
            ids = {turn.id for turn in turns}
            chosen = [turn for turn in self.turns if turn.id in ids]
            if not chosen or len(chosen) < len(ids):
                raise SidError("Those turns are no longer in the meeting.")
            added = self._journal.numbered(
                replace(turn, corrected=True) if not turn.id or turn.id in ids else turn
                for turn in correct(chosen)
            )
            touched = ids | {turn.id for turn in added}
            removed = [turn for turn in self._log.turns.values() if turn.id in touched]
            kept = Spans.of(added)
            cleared = frozenset(gap for turn in chosen for gap in kept.gaps(turn.start, turn.end))
            step = replace(effects or Step(label), removed=removed, added=added, cleared=cleared)
            self._history.do(step)

    def _revise(self, label: str, found: Iterable[Turn], outside: Iterable[Span], log: Log) -> None:
        revised = revise(self.turns, [*log.cleared, *outside], list(map(self._journal.current, found)))
        old = [log.turns[turn.id] for turn in self.turns if not turn.corrected]
        self._history.do(
            Step(label, old, self._journal.numbered(turn for turn in revised if not turn.id)), log
        )

    def _with_sound(self, file: SoundFile) -> Log:
        others = (other for other in self.sound.files if other.start != file.start)
        return replace(self._log, sounds=tuple(sorted((*others, file), key=lambda f: f.start)))

    def _as_ours(self, turn: Turn) -> Turn:
        return replace(turn, id=0, stranger=self._numbers.get(turn.stranger or 0, turn.stranger))

    def _with_early_words(self, turns: Sequence[Turn]) -> list[Turn]:
        due = [word for word in self._early_words if any(edits.holds(turn, word) for turn in turns)]
        self._early_words = [word for word in self._early_words if word not in due]
        return edits.with_more_words(turns, due)

    def _next_stranger(self) -> int:
        return max([0, *self._numbers.values(), *(turn.stranger or 0 for turn in self.turns)]) + 1

    def _colours(self) -> dict[int, int]:
        return {number: person.colour for number, person in self._journal.people.items()}
