"""From files to meetings."""

import mimetypes
import os
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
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
    meeting, identity = archive.find(path), fingerprint(path)
    if meeting and (len(meeting.sound.files) > 1 or meeting.sound.files[0].start):
        return meeting  # the file is only a part of it
    wanted = analysis.words and not (meeting and meeting.has_words)
    transcriber = transcriber or _transcriber(recognizer, replace(analysis, words=wanted))
    if meeting and not analysis.tracks:
        analysis = replace(analysis, tracks=meeting.sound.files[0].tracks)
    found = _timeline(recognizer, path, analysis, progress, transcriber if wanted else None)
    meeting = meeting or archive.draft(_title(path), _recorded(path))
    file = SoundFile(path.absolute(), 0.0, tuple(analysis.tracks or ()) or None, identity)
    meeting.revise(found, file=file)
    if wanted:
        meeting.set_words(found.turns)
    return meeting


def look_at(
    recognizer: Recognizer,
    path: Path,
    analysis: Analysis,
    progress: Progress = silent,
    transcriber: Transcriber | None = None,
) -> tuple[Document, tuple[str, ...]]:
    """As `analyse`, but nothing is saved. Also returns the warnings about the file."""
    found = _timeline(recognizer, path, analysis, progress, transcriber or _transcriber(recognizer, analysis))
    colours = {speaker.id: speaker.colour for speaker in recognizer.library.speakers()}
    document = Document(_title(path), found.turns, _recorded(path), found.duration, colours, path.absolute())
    return document, found.warnings


def transcribe(
    recognizer: Recognizer, meeting: Meeting, language: str | None = None, progress: Progress = silent
) -> None:
    """Gives a meeting its words, in place of any that it has."""
    if missing := meeting.sound.missing:
        raise SidError(f"The meeting's sound is no longer at {missing.path}.")
    if not meeting.sound.files:
        raise SidError("The meeting's sound was not kept, so it cannot be transcribed.")
    transcriber = open_transcriber(recognizer.networks, recognizer.settings, language)
    with closing(meeting.sound.blocks()) as blocks:
        meeting.set_words(transcribe_turns(transcriber, blocks, meeting.turns, progress))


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


def _transcriber(recognizer: Recognizer, analysis: Analysis) -> Transcriber | None:
    if not analysis.words:
        return None
    return open_transcriber(recognizer.networks, recognizer.settings, analysis.language)


def _timeline(
    recognizer: Recognizer,
    path: Path,
    analysis: Analysis,
    progress: Progress,
    transcriber: Transcriber | None,
) -> Timeline:
    share = TURNS_SHARE if transcriber else 1
    recognizer.prepare(lambda done, total: progress(0, 0))
    found = timeline(recognizer, path, _part(progress, 0, share))
    if not transcriber:
        return found
    with closing(read_blocks(path, tracks=analysis.tracks)) as blocks:
        return replace(
            found, turns=transcribe_turns(transcriber, blocks, found.turns, _part(progress, share, 1))
        )


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda done, total: progress(start + (end - start) * done / total, 1) if total else progress(0, 0)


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
