"""Local audio and video files."""

import os
import stat
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join, limited, side_by_side
from sid_desktop.audio.tracks import Track, mix_tracks
from sid_desktop.errors import SidError
from sid_desktop.progress import Progress, silent
from sid_desktop.quantities import length

if TYPE_CHECKING:
    from sid_desktop.audio.decoding import Decoder

MOST_STREAMED_SECONDS = 24 * 3600
MOST_LOADED_SECONDS = 3600
MOST_TRACKS = 64
_MIX_SECONDS = 4

AnyPath = str | os.PathLike[str]
Warn = Callable[[str], object]


def list_tracks(path: AnyPath) -> list[Track]:
    with _open(path, None) as decoders:
        return decoders[0].tracks


def read_blocks(
    path: AnyPath,
    progress: Progress = silent,
    start: float = 0,
    warn: Warn | None = None,
    tracks: Sequence[int] | None = None,
) -> Generator[Floats, None, None]:
    """A file's samples from `start` seconds on, in bounded memory, at the times that a player shows.

    It mixes the numbered `tracks`, or else all. Progress is in seconds. After reading a whole file, `warn`
    is told if a part of it could not be used.
    """
    with _open(path, tracks) as decoders:
        streams = [decoder.blocks(start) for decoder in decoders]
        mixed = map(mix_tracks, side_by_side(streams, [1] * len(streams), _MIX_SECONDS))
        yield from _with_progress(streams[0] if len(streams) == 1 else mixed, decoders, progress, start)
        if warn and not start:
            _warn_of_losses(path, decoders, tracks, warn)


def read_channels(
    path: AnyPath, progress: Progress = silent, warn: Warn | None = None, tracks: Sequence[int] | None = None
) -> Generator[Floats, None, None]:
    """As `read_blocks`, but shaped (channels, n), with a row for each channel or track with its own people.

    A file that has no such channels gives one row. One with several is decoded twice, first to find out.
    """
    from sid_desktop.audio.channels import find_separation  # SciPy is slow to load

    with _open(path, tracks) as decoders:
        survey = _with_progress(_every_channel(decoders), decoders, lambda _, total: progress(0, total))
        separation = find_separation(survey) if sum(d.track.channels for d in decoders) > 1 else None
    if separation is None:
        yield from (block[None] for block in read_blocks(path, progress, warn=warn, tracks=tracks))
        return
    with _open(path, tracks) as decoders:
        yield from _with_progress(separation.apply(_every_channel(decoders)), decoders, progress)
        if warn:
            _warn_of_losses(path, decoders, tracks, warn)


def read_audio(
    path: AnyPath,
    start: float = 0,
    end: float | None = None,
    warn: Warn | None = None,
    tracks: Sequence[int] | None = None,
) -> Floats:
    """A file's samples between two times, in seconds."""
    wanted = None if end is None else max(round((end - start) * RATE), 0)
    kept, count = [], 0
    with closing(read_clip(path, start=start, warn=warn, tracks=tracks)) as blocks:
        for block in blocks:
            kept.append(block)
            count += len(block)
            if wanted is not None and count >= wanted:
                break
    return join(kept)[:wanted]


def read_clip(
    path: AnyPath,
    progress: Progress = silent,
    start: float = 0,
    warn: Warn | None = None,
    tracks: Sequence[int] | None = None,
) -> Generator[Floats, None, None]:
    """As `read_blocks`, for what is taken as a whole, which has a lower limit."""
    count = 0
    with closing(read_blocks(path, progress, start, warn, tracks)) as blocks:
        for block in blocks:
            yield block
            if (count := count + len(block)) > MOST_LOADED_SECONDS * RATE:
                raise SidError(
                    f"{path} is longer than {MOST_LOADED_SECONDS // 60} minutes. "
                    "Use a part of it, or open it as a timeline."
                )


def audio_files(folder: AnyPath) -> list[Path]:
    """Every visible file at any depth, sorted. Only decoding tells which of them hold audio."""
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:  # links can form a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


@contextmanager
def _open(path: AnyPath, tracks: Sequence[int] | None) -> Iterator[list["Decoder"]]:
    """A decoder for each track. They demultiplex on their own, so a gap in one holds up no other."""
    from sid_desktop.audio.decoding import open_decoder  # FFmpeg is slow to load

    try:
        _check_ordinary(Path(path))
        with Path(path).open("rb") as file, ExitStack() as opened:
            first = opened.enter_context(open_decoder(file, track=min(tracks) if tracks else None))
            numbers = sorted(set(tracks or (track.number for track in first.tracks)))
            if len(numbers) > MOST_TRACKS:
                raise SidError(f"It has {len(numbers)} sound tracks. Choose up to {MOST_TRACKS} of them.")
            yield [first, *(opened.enter_context(open_decoder(file, track=n)) for n in numbers[1:])]
    except (OSError, SidError) as error:
        reason = f"{error.strerror or error}." if isinstance(error, OSError) else error
        raise SidError(f"Cannot read {path}: {reason}") from error


def _every_channel(decoders: list["Decoder"]) -> Iterator[Floats]:
    streams = [decoder.blocks(downmix=False) for decoder in decoders]
    return side_by_side(streams, [decoder.track.channels for decoder in decoders], _MIX_SECONDS)


def _with_progress(
    blocks: Iterable[Floats], decoders: list["Decoder"], progress: Progress, done: float = 0
) -> Iterator[Floats]:
    total = decoders[0].claimed_seconds
    for block in limited(blocks, MOST_STREAMED_SECONDS):
        done += block.shape[-1] / RATE
        progress(done, total and max(done, total))
        yield block


def _warn_of_losses(
    path: AnyPath, decoders: list["Decoder"], tracks: Sequence[int] | None, warn: Warn
) -> None:
    if damaged := [decoder.decoded_seconds for decoder in decoders if decoder.lost_audio]:
        warn(f"{path} is damaged or cut short. Only {length(min(damaged))} of it could be read.")
    for number in () if tracks else decoders[0].undecodable:
        warn(f"Track {number} of {path} is in a format that cannot be decoded, and was left out.")


def _check_ordinary(path: Path) -> None:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise SidError("It is a folder.")
    if not stat.S_ISREG(status.st_mode):  # a pipe or device could block for ever
        raise SidError("It is not an ordinary file.")
