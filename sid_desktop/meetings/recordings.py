"""From files to meetings."""

import mimetypes
import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from math import inf
from pathlib import Path
from time import monotonic

from sid_desktop.audio.files import audio_files, list_tracks, read_blocks
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.engine import Recognizer
from sid_desktop.errors import SidError
from sid_desktop.live.timeline import timeline
from sid_desktop.meetings.archive import Archive
from sid_desktop.meetings.document import Document
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.meetings.sound import fingerprint
from sid_desktop.progress import Progress, silent
from sid_desktop.store.logs import SoundFile
from sid_desktop.store.names import LONGEST_NAME, printable
from sid_desktop.transcription.recording import transcribe_turns
from sid_desktop.transcription.transcriber import Transcriber, open_transcriber

TURNS_SHARE = 0.25  # of the time that finding both turns and words takes, for the progress bar


@dataclass(frozen=True)
class Analysis:
    speakers: int | None = None  # for those who know how many there are
    tracks: Sequence[int] | None = None
    words: bool = False
    language: str | None = None


def recordings_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for the recordings in it, at any depth."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in filter(_is_recording, audio_files(path)) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def analyse(
    recognizer: Recognizer,
    archive: Archive,
    path: Path,
    analysis: Analysis = Analysis(),
    progress: Progress = silent,
    transcriber: Transcriber | None = None,
) -> Meeting:
    """Saves the recording as a meeting. One that is there already keeps its corrections and its words."""
    meeting, file = archive.find(path), SoundFile(path.absolute(), fingerprint=fingerprint(path))
    if meeting:
        file = next(known for known in meeting.sound.files if known.fingerprint == file.fingerprint)
    file = replace(file, tracks=tuple(analysis.tracks or ()) or file.tracks)
    wanted = analysis.words and not (meeting and meeting.has_words)
    transcriber = (transcriber or _transcriber(recognizer, analysis.language)) if wanted else None
    first, second = _stages(progress, wanted)
    found = _timeline(recognizer, path, replace(analysis, tracks=file.tracks), first)
    meeting = meeting or archive.draft(_title(path), _recorded(path))
    meeting.revise(found, file)
    if transcriber:
        _give_words(transcriber, meeting, second)
    return meeting


def look_at(
    recognizer: Recognizer,
    path: Path,
    analysis: Analysis,
    progress: Progress = silent,
    transcriber: Transcriber | None = None,
) -> tuple[Document, tuple[str, ...]]:
    """As `analyse`, but nothing is saved. Also returns the warnings about the file."""
    transcriber = (transcriber or _transcriber(recognizer, analysis.language)) if analysis.words else None
    first, second = _stages(progress, analysis.words)
    found = _timeline(recognizer, path, analysis, first)
    turns = found.turns
    if transcriber:
        with closing(read_blocks(path, tracks=analysis.tracks)) as blocks:
            turns = transcribe_turns(transcriber, blocks, turns, second)
    colours = {speaker.id: speaker.colour for speaker in recognizer.library.speakers()}
    document = Document(_title(path), turns, _recorded(path), found.duration, colours, path.absolute())
    return document, found.warnings


def transcribe(
    recognizer: Recognizer, meeting: Meeting, language: str | None = None, progress: Progress = silent
) -> None:
    """Gives words to the turns whose sound was saved, in place of any that they have."""
    if missing := meeting.sound.missing:
        raise SidError(f"The meeting's sound is no longer at {missing.path}.")
    if not meeting.sound.files:
        raise SidError("The meeting's sound was not kept, so it cannot be transcribed.")
    _give_words(_transcriber(recognizer, language), meeting, progress)


class Batch:
    """Progress through several recordings, in seconds of sound."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = list(paths)
        self._began: float | None = None
        self._lengths: list[float] = []
        self._next, self._reached = 0, 0.0

    def add(self, paths: Iterable[Path]) -> None:
        self.paths = [*self.paths, *paths]

    def progress(self, path: Path, progress: Progress = silent) -> Progress:
        """For the work on one of them. It tells `progress` of the whole."""
        index = self._next = self.paths.index(path, self._next if path in self.paths[self._next :] else 0)
        self._next += 1

        def report(done: float, total: float) -> None:
            lengths = self._lengths
            lengths += [max(_claimed_seconds(new), 1) for new in self.paths[len(lengths) :]]
            self._began = self._began or monotonic()
            reached = sum(lengths[:index]) + (lengths[index] * done / total if total else 0)
            self._reached = max(self._reached, reached)
            progress(self._reached, sum(lengths))

        return report

    def seconds_left(self) -> float | None:
        if self._began is None or not self._reached:
            return None
        return (monotonic() - self._began) * (sum(self._lengths) / self._reached - 1)


def _transcriber(recognizer: Recognizer, language: str | None) -> Transcriber:
    return open_transcriber(recognizer.networks, recognizer.settings, language)


def _timeline(recognizer: Recognizer, path: Path, analysis: Analysis, progress: Progress) -> Timeline:
    recognizer.identifier(progress=lambda done, total: progress(0, 0))
    return timeline(recognizer, path, progress, speakers=analysis.speakers, tracks=analysis.tracks)


def _give_words(transcriber: Transcriber, meeting: Meeting, progress: Progress) -> None:
    heard = meeting.sound.saved(meeting.turns)
    with closing(meeting.sound.blocks()) as blocks:
        meeting.set_words(transcribe_turns(transcriber, blocks, heard, progress))


def _stages(progress: Progress, words: bool) -> tuple[Progress, Progress]:
    """For finding the turns, and then the words."""

    def stage(start: float, end: float) -> Progress:
        return lambda done, total: progress(start + (end - start) * done / (total or inf), 1 if total else 0)

    middle = TURNS_SHARE if words else 1
    return stage(0, middle), stage(middle, 1)


def _title(path: Path) -> str:
    return printable(path.stem)[:LONGEST_NAME] or "Recording"


def _recorded(path: Path) -> datetime:
    """The file's date is the best guess at the meeting's."""
    try:
        return datetime.fromtimestamp(max(path.stat().st_mtime, 86400))  # Windows fails near 1970
    except (OSError, OverflowError, ValueError):
        return datetime.now()


def _is_recording(path: Path) -> bool:
    """One that is only named like a recording counts too, so that its damage is reported."""
    if (mimetypes.guess_type(path.name)[0] or "").startswith(("audio/", "video/")):
        return True
    try:
        return bool(list_tracks(path))
    except SidError:
        return False


def _claimed_seconds(path: Path) -> float:
    totals = [0.0]
    with suppress(SidError), closing(read_blocks(path, lambda done, total: totals.append(total))) as blocks:
        next(blocks, None)
    return totals[-1]
