"""Speakers as a file that can be shared: an uncompressed ZIP of FLAC recordings and a list in JSON Lines."""

import io
import json
import os
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sid_desktop.audio import RATE
from sid_desktop.audio.files import AnyPath
from sid_desktop.audio.lossless import decode_stream
from sid_desktop.errors import SidError
from sid_desktop.files import replacing
from sid_desktop.progress import Progress, silent
from sid_desktop.store.colours import COLOURS
from sid_desktop.store.database import refuse_library_file
from sid_desktop.store.library import Library, Take
from sid_desktop.store.names import LONGEST_NAME, clean_name

SUFFIX = ".sidspeakers"
FORMAT, FORMAT_VERSION = "sid-desktop speakers", 1
LISTING = "speakers.jsonl"

MOST_FILE_BYTES = 32 * 2**30
MOST_RECORDINGS = 200_000
MOST_SPEAKER_BYTES = 512 * 2**20
MOST_SPEAKER_SECONDS = 10 * 3600
_MOST_LINE_BYTES = 4 * 2**20
_MOST_READ_BYTES = 20 * 2**20  # holds the ZIP directory of MOST_RECORDINGS


@dataclass
class ImportSummary:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)  # were here already, and gained recordings
    unchanged: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)  # new name -> the file's, which was taken

    def __str__(self) -> str:
        totals = f"Added {len(self.added)}, updated {len(self.updated)}, already here {len(self.unchanged)}."
        notes = [
            f"{old} is already here without these recordings, so the file's {old} became {new}. "
            "Merge the two if they are one person."
            for new, old in self.renamed.items()
        ]
        return "\n".join([totals, *notes])


def export_speakers(
    library: Library, path: AnyPath, ids: Collection[int] | None = None, progress: Progress = silent
) -> int:
    """Writes these speakers, or everyone, and returns how many. It never writes what import would refuse."""
    path = Path(path)
    speakers = [speaker for speaker in library.speakers() if ids is None or speaker.id in ids]
    if not speakers:
        raise SidError("There is nobody to export.")
    refuse_library_file(library.folder, path)
    lines: list[dict[str, Any]] = [{"format": FORMAT, "version": FORMAT_VERSION}]
    with replacing(path) as file:
        with ZipFile(file, "w") as archive:
            for number, speaker in enumerate(speakers):
                progress(number, len(speakers))
                if recordings := _write_recordings(archive, library, speaker.id, folder=number + 1):
                    colour = speaker.colour % len(COLOURS)
                    lines.append({"name": speaker.name, "colour": colour, "recordings": recordings})
            listing = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
            archive.writestr(ZipInfo(LISTING), listing)
        file.flush()
        with _refusing("export to", path), ZipFile(file) as archive:
            _check_size(os.fstat(file.fileno()).st_size)
            _read_listing(archive)
        progress(len(speakers), len(speakers))
    return len(lines) - 1


def import_speakers(library: Library, path: AnyPath, progress: Progress = silent) -> ImportSummary:
    """Checks the whole file, and then saves each speaker whole. Running it again adds nothing twice."""
    path, summary = Path(path), ImportSummary()
    with _opened(path) as (archive, entries):
        lengths = []
        for done, entry in enumerate(entries):
            progress(done, 2 * len(entries))
            with _refusing("import", path):
                lengths.append(_decoded_lengths(archive, entry))
        for done, (entry, seconds) in enumerate(zip(entries, lengths, strict=True), len(entries)):
            progress(done, 2 * len(entries))
            with _refusing("import", path):
                takes = [
                    Take(_read(archive, listed.member), length, min(listed.speech, length), listed.label)
                    for listed, length in zip(entry.recordings, seconds, strict=True)
                ]
            _save(library, entry, takes, summary)
    progress(2 * len(entries), 2 * len(entries))
    return summary


class _Listed(NamedTuple):
    member: ZipInfo
    label: str
    seconds: float
    speech: float


class _Entry(NamedTuple):
    name: str
    recordings: list[_Listed]
    colour: int | None = None


class _BoundedFile(io.FileIO):
    """ZipFile reads its whole directory at once, at whatever size the file claims."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > _MOST_READ_BYTES:
            raise SidError(f"It holds more than the limit of {MOST_RECORDINGS:,} recordings.")
        return super().read(size)


def _write_recordings(
    archive: ZipFile, library: Library, speaker_id: int, folder: int
) -> list[dict[str, Any]]:
    audio, listed = library.encoded_audio(speaker_id), []
    for number, recording in enumerate(library.recordings(speaker_id), 1):
        if recording.id in audio:  # another process may be adding one
            file = f"{folder}/{number}.flac"
            archive.writestr(ZipInfo(file), audio[recording.id])
            lengths = {"seconds": recording.seconds, "speech_seconds": recording.speech_seconds}
            listed.append({"file": file, "label": recording.label, **lengths})
    return listed


@contextmanager
def _refusing(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except SidError as error:
        raise SidError(f"Cannot {action} {path}: {error}") from error
    except (
        BadZipFile,
        EOFError,
        KeyError,
        OSError,
        OverflowError,
        RuntimeError,
        ValueError,
        struct.error,
    ) as error:
        raise SidError(f"Cannot {action} {path}: It is damaged, or is not a file of speakers.") from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, list[_Entry]]]:
    try:
        if path.exists() and not path.is_file():
            raise SidError(f"Cannot import {path}: It is not an ordinary file.")
        file = _BoundedFile(path)
    except OSError as error:
        raise SidError(f"Cannot import {path}: {error.strerror}.") from error
    with file:
        with _refusing("import", path):
            _check_size(size := os.fstat(file.fileno()).st_size)
            archive = ZipFile(file)
            _check_members(archive.infolist(), size)
            entries = _read_listing(archive)
        yield archive, entries


def _check_size(size: int) -> None:
    if size > MOST_FILE_BYTES:
        raise SidError(f"It is larger than the limit of {MOST_FILE_BYTES // 2**30} GB.")


def _check_members(members: list[ZipInfo], file_size: int) -> None:
    """Together these mean that reading the members yields no more bytes than the file has."""
    if any(member.compress_type != ZIP_STORED for member in members):
        raise SidError("It is a compressed ZIP file, and not a file of speakers.")
    if sum(member.file_size for member in members) > file_size:
        raise ValueError("members overlap")


def _read_listing(archive: ZipFile) -> list[_Entry]:
    members = {member.filename: member for member in archive.infolist()}
    with archive.open(members.pop(LISTING)) as listing:
        lines = map(_parse_line, iter(lambda: listing.readline(_MOST_LINE_BYTES), b""))
        match next(lines, None):
            case {"format": kind, "version": int(version)} if kind == FORMAT and version >= 1:
                if version > FORMAT_VERSION:
                    raise SidError(
                        f"It is from a newer release (format {version}; this release reads format "
                        f"{FORMAT_VERSION}). Update sid-desktop to import it."
                    )
            case _:
                raise ValueError("no header")
        if len(members) > MOST_RECORDINGS:
            raise SidError(f"It holds more than the limit of {MOST_RECORDINGS:,} recordings.")
        return [_parse_entry(line, members) for line in lines]


def _parse_line(line: bytes) -> object:
    if len(line) >= _MOST_LINE_BYTES:
        raise SidError(f"A speaker's list of recordings is past the limit of {_MOST_LINE_BYTES // 2**20} MB.")
    return json.loads(line.decode())


def _parse_entry(line: object, unclaimed: dict[str, ZipInfo]) -> _Entry:
    match line:
        case {"name": str(name), "recordings": [_, *_] as recordings}:
            entry = _Entry(clean_name(name), [_parse_recording(item, unclaimed) for item in recordings])
        case _:
            raise ValueError("not a speaker")
    match line:
        case {"colour": int(colour)}:
            entry = entry._replace(colour=colour % len(COLOURS))
    if (
        sum(listed.member.file_size for listed in entry.recordings) > MOST_SPEAKER_BYTES
        or sum(listed.seconds for listed in entry.recordings) > MOST_SPEAKER_SECONDS
    ):
        limits = f"{MOST_SPEAKER_BYTES // 2**20} MB or {MOST_SPEAKER_SECONDS // 3600} hours"
        raise SidError(f"The recordings of {entry.name} are past the limit of {limits}.")
    return entry


def _parse_recording(item: object, unclaimed: dict[str, ZipInfo]) -> _Listed:
    match item:
        case {
            "file": str(file),
            "label": str(label),
            "seconds": int(seconds) | float(seconds),
            "speech_seconds": int(speech) | float(speech),
        } if seconds > 0 and speech >= 0:
            return _Listed(unclaimed.pop(file), label[-LONGEST_NAME:], float(seconds), float(speech))
    raise ValueError("not a recording")


def _read(archive: ZipFile, member: ZipInfo) -> bytes:
    with archive.open(member) as file:
        return b"".join(iter(lambda: file.read(_MOST_READ_BYTES // 2), b""))


def _decoded_lengths(archive: ZipFile, entry: _Entry) -> list[float]:
    lengths = []
    for listed in entry.recordings:
        seconds = sum(map(len, decode_stream(_read(archive, listed.member)))) / RATE
        if not seconds or abs(seconds - listed.seconds) > 0.1:
            raise ValueError("a recording's length is not the listed one")
        lengths.append(seconds)
    return lengths


def _save(library: Library, entry: _Entry, takes: list[Take], summary: ImportSummary) -> None:
    """A name alone does not show that two speakers are one person, but a name and a shared recording do."""
    name = entry.name
    for copy in count(1):
        mark = f" ({copy})" if copy > 1 else ""
        trial = name[: LONGEST_NAME - len(mark)] + mark
        holder = library.person(trial)
        if holder is None or any(library.holds(holder.id, take) for take in takes):
            break
    speaker, added = library.enroll(trial, takes, add=holder is not None, colour=entry.colour)
    outcome = summary.added if holder is None else summary.updated if added else summary.unchanged
    outcome.append(speaker.name)
    if holder is None and mark:
        summary.renamed[speaker.name] = name
