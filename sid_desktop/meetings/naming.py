"""Giving a voice its name after the event, learning it, and finding it in other meetings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.engine import Candidate, Recognizer
from sid_desktop.engine.enrollment import LEAST_SECONDS
from sid_desktop.errors import SidError
from sid_desktop.meetings.archive import Archive
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.meetings.spans import Spans
from sid_desktop.meetings.voices import Voice
from sid_desktop.progress import Progress, silent
from sid_desktop.quantities import count
from sid_desktop.store.colours import COLOURS
from sid_desktop.store.erasure import Undo
from sid_desktop.store.library import Speaker
from sid_desktop.store.logs import Span
from sid_desktop.store.names import clean_name
from sid_desktop.store.turn import Turn, Who

SAMPLE_SECONDS = 30
LEARNED_SECONDS = 90
PIECE_SECONDS = 6  # taken from many turns, a sample does not rest on one that may be mislabelled
MARGIN_SECONDS = 0.25  # kept from other voices, since the ends of turns are inexact

Chosen = Who | Sequence[Turn]
"""A whole voice, or some turns."""


class Named(NamedTuple):
    speaker: Speaker
    learned: bool
    summary: str
    undo: Undo


class Sighting(NamedTuple):
    meeting: Meeting
    voice: Voice
    probability: float


def sample(meeting: Meeting, chosen: Chosen, seconds: float = SAMPLE_SECONDS) -> Floats:
    """The cleanest of their speech that is at hand, in the order in which it was said."""
    parts, left = {}, round(seconds * RATE)
    for start, end in _cleanest_first(meeting, _turns(meeting, chosen)):
        if left > 0 and (samples := meeting.sound.read(start, end)) is not None:
            parts[start] = samples[:left]
            left -= len(samples)
    found = join(parts[start] for start in sorted(parts))
    held = meeting.listeners_sample(chosen) if isinstance(chosen, Who) else None
    return held[: round(seconds * RATE)] if held is not None and len(held) > len(found) else found


def likeliest(recognizer: Recognizer, samples: Floats) -> tuple[Candidate, ...]:
    return recognizer.identify(samples).candidates if len(samples) else ()


def name_voice(
    recognizer: Recognizer,
    meeting: Meeting,
    chosen: Chosen,
    name: str,
    learn: bool,
    progress: Progress = silent,
) -> Named:
    """Gives the turns to a person who is new or known, in one step of the meeting's history."""
    library, name = meeting.library, clean_name(name)
    if not (turns := _turns(meeting, chosen)):
        raise SidError("That voice is no longer in the meeting.")
    if not learn:
        return label_voice(meeting, chosen, name)
    samples = sample(meeting, chosen, LEARNED_SECONDS)
    if len(samples) < LEAST_SECONDS * RATE:
        raise SidError(
            f"{_lack(meeting, samples)} The turns can still be labelled without learning the voice."
        )
    known, colour = library.person(name), _colour(meeting, chosen)
    enrollment = recognizer.enroll(name, [samples], add=bool(known and known.recordings), progress=progress)
    speaker = enrollment.speaker
    if not known and colour is not None:
        library.recolour(speaker.id, colour)
    if meeting.id:
        library.mark_learned(enrollment.recording_ids, meeting.id)
    losses = _give(meeting, chosen, speaker, enrollment.recording_ids)
    summary = f"Labelled {count(len(turns), 'turn')} as {speaker.name}, and learned the voice."
    return Named(
        library.named(name), True, " ".join([summary, *losses, *enrollment.warnings]), meeting.undoer()
    )


def label_voice(meeting: Meeting, chosen: Chosen, name: str) -> Named:
    """As `name_voice`, but nothing is learned. Someone new becomes a guest."""
    if not (turns := _turns(meeting, chosen)):
        raise SidError("That voice is no longer in the meeting.")
    speaker = meeting.library.add_guest(name, _colour(meeting, chosen))
    losses = _give(meeting, chosen, speaker)
    return Named(
        speaker,
        False,
        " ".join([f"Labelled {count(len(turns), 'turn')} as {speaker.name}. Nothing was learned.", *losses]),
        meeting.undoer(),
    )


def unlearning(meeting: Meeting, who: Who, into: Who | None) -> str | None:
    """What would be erased if the voice lost its name to `into`, in words."""
    if who == into or not (recordings := meeting.learned_here(who)):
        return None
    person = meeting.library.current()[who.speaker_id or 0]
    if len(recordings) == person.recordings:
        return f"the only voiceprint of {person.name}, which was learned from this meeting"
    return f"what was learned of {person.name} from this meeting"


def may_be_elsewhere(archive: Archive, speaker: Speaker) -> bool:
    """Whether a meeting without this person has unnamed voices, and its sound at hand."""
    listings = (entry for entry in archive.list() if entry.unnamed and speaker.name not in entry.people)
    sounds = (archive.open(entry.id).sound for entry in listings)
    return any(sound.files and not sound.missing for sound in sounds)


def look_for(
    recognizer: Recognizer, archive: Archive, speaker_id: int, progress: Progress = silent
) -> list[Sighting]:
    """The unnamed voices that the recognizer takes for this person, in meetings whose sound is at hand."""
    listings, sightings = [listing for listing in archive.list() if listing.unnamed], []
    for done, listing in enumerate(listings):
        meeting = archive.open(listing.id)
        for voice in meeting.voices():
            progress(done, len(listings))
            if voice.who.stranger and len(samples := _readable_sample(meeting, voice.who)):
                result = recognizer.identify(samples)
                if result.speaker_id == speaker_id:
                    sightings.append(Sighting(meeting, voice, result.candidates[0].probability))
    return sightings


def accept(sightings: Iterable[Sighting], speaker_id: int) -> Undo:
    """Labels the voices, and learns nothing from them."""
    taken = [(s.meeting, s.voice.who, turns) for s in sightings if (turns := s.meeting.turns_of(s.voice.who))]
    for meeting, who, _ in taken:
        meeting.merge_voices(who, Who(speaker_id), "Name voice")

    def undo() -> None:
        for meeting, _, turns in reversed(taken):
            meeting.revert(turns)

    return undo


def _turns(meeting: Meeting, chosen: Chosen) -> Sequence[Turn]:
    return meeting.turns_of(chosen) if isinstance(chosen, Who) else chosen


def _give(meeting: Meeting, chosen: Chosen, speaker: Speaker, learned: tuple[int, ...] = ()) -> list[str]:
    """Returns a sentence about what that erased, if anything."""
    if not isinstance(chosen, Who):
        meeting.reassign(chosen, Who(speaker.id), "Name turns", learned)
        return []
    lost = unlearning(meeting, chosen, Who(speaker.id))
    meeting.merge_voices(chosen, Who(speaker.id), "Name voice", learned)
    return [f"Erased {lost}."] if lost else []


def _colour(meeting: Meeting, chosen: Chosen) -> int | None:
    """A voice keeps its colour when it gains a name, unless someone in the library has that one."""
    taken = {person.colour % len(COLOURS) for person in meeting.library.people()}
    return next((v.colour for v in meeting.voices() if v.who == chosen and v.colour not in taken), None)


def _cleanest_first(meeting: Meeting, turns: Sequence[Turn]) -> Iterator[Span]:
    """Speech with no other voice near: of sure turns before doubtful ones, and of long turns before short."""
    own, speaking = {turn.id for turn in turns}, {turn.who for turn in turns}
    others = Spans(
        (turn.start - MARGIN_SECONDS, turn.end + MARGIN_SECONDS)
        for turn in meeting.turns
        if turn.id not in own and turn.who not in speaking
    )
    pieces = []
    for doubtful in (False, True):
        for span in Spans.of(turn for turn in turns if turn.doubtful == doubtful):
            for start, end in others.gaps(*span):
                edges = np.linspace(start, end, ceil((end - start) / PIECE_SECONDS) + 1).tolist()
                for depth, piece in enumerate(pairwise(edges)):
                    pieces.append(((doubtful, end - start < LEAST_SECONDS, depth, start - end), piece))
    return (piece for _, piece in sorted(pieces))


def _lack(meeting: Meeting, samples: Floats) -> str:
    if missing := meeting.sound.missing:
        return f"The meeting's sound is no longer at {missing.path}."
    if not (len(samples) or meeting.sound.files):
        return "The meeting's sound was not kept."
    return f"Learning takes {LEAST_SECONDS} s of this voice alone, and there are {len(samples) / RATE:.1f} s."


def _readable_sample(meeting: Meeting, who: Who) -> Floats:
    try:
        return sample(meeting, who)
    except SidError:  # one damaged file does not end the search
        return join([])
