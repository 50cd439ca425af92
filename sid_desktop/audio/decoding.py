"""One track of a file, decoded onto the clock that a player shows."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from operator import itemgetter
from typing import BinaryIO, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.containers import Part, links, open_container
from sid_desktop.audio.convert import Converter
from sid_desktop.audio.tracks import Track
from sid_desktop.errors import SidError

_BLOCK_VALUES = 1 << 17  # samples times channels
_SEEK_MARGIN = 0.5  # seconds; lossy decoders need a run-up
_LENGTH_MARGIN = 0.1  # seconds; encoders pad
_JITTER = 0.1  # seconds by which timestamps may stray from the count of samples, as a browser's do
_LONGEST_OVERLAP, _LONGEST_GAP = 0.5, 3600  # seconds; past these, the clock has been reset
_TAGS = b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN"  # at the end of an MP3, or where two were joined


class _Run(NamedTuple):
    """Consecutive frames in one format. Files joined end to end change theirs midway."""

    start: float
    rate: int
    channels: int
    layout: str
    sample_format: str


class Decoder:
    """Without a `number`, it takes the first track that can be decoded.

    It cannot rewind: only its first `blocks` may start within `_SEEK_MARGIN` of the beginning.
    """

    def __init__(self, first: InputContainer, parts: list[Part], number: int | None) -> None:
        streams = dict(enumerate(first.streams.audio, 1))
        self.tracks = [_describe(*numbered) for numbered in streams.items() if _decodable(numbered[1])]
        self.undecodable = sorted(streams.keys() - {track.number for track in self.tracks})
        if not self.tracks:
            raise SidError("It has no sound track that can be decoded.")
        choices = {track.number: track for track in self.tracks}
        if number is not None and number not in choices:
            raise SidError(f"It has no track {number}. It has: {'; '.join(t.label for t in self.tracks)}.")
        self.track = self.tracks[0] if number is None else choices[number]
        # From the header, or 0. Ordinary files get it wrong, so it never shows damage.
        self.claimed_seconds = _duration(first) * sum(part.size for part in parts) / parts[0].size
        self.decoded_seconds = 0.0
        self._first, self._later = first, parts[1:]
        self._refused = 0

    @property
    def lost_audio(self) -> bool:
        """Whether FFmpeg refused any of a file that has been read from start to end.

        It also refuses padding, so a file that gave the length that it claims is whole. Its flag for
        corrupt packets is no help, as the last packet of a piped WAV has it too.
        """
        return self._refused > 0 and abs(self.decoded_seconds - self.claimed_seconds) > _LENGTH_MARGIN

    def blocks(self, start: float = 0, end: float = math.inf, downmix: bool = True) -> Iterator[Floats]:
        """Shaped (n,), or (channels, n) without `downmix`. Silence fills the gaps in the file's clock.

        They stop a little after `end`.
        """
        rows = () if downmix else (self.track.channels,)
        position = round(start * RATE)
        for run, placed in groupby(self._placed_frames(start, end), itemgetter(0)):
            at = round(run.start * RATE)
            for gap in range(at - position, 0, -RATE):
                yield np.zeros((*rows, min(gap, RATE)), np.float32)
            position = max(position, at)
            for block in _convert((frame for _, frame in placed), run, rows):
                fresh = block[..., position - at :]
                at += block.shape[-1]
                if at > position:
                    position = at
                    yield fresh

    def _placed_frames(self, start: float, end: float) -> Iterator[tuple[_Run, av.AudioFrame]]:
        reached = yield from self._place(self._first, 0, start, end)
        for part in self._later:
            try:
                with open_container(part) as link:
                    reached = yield from self._place(link, reached, start, end)
            except SidError:
                self._refused += 1

    def _place(
        self, link: InputContainer, offset: float, start: float, end: float
    ) -> Generator[tuple[_Run, av.AudioFrame], None, float]:
        """Each frame with its run, for a link that begins at `offset`. Returns the time at which it ends."""
        streams, length = link.streams.audio, _duration(link)
        if len(streams) < self.track.number or (self._later and 0 < length < start - offset):
            return offset + length
        origin = (link.start_time or 0) / av.time_base - offset  # the timestamp of the player's zero
        stream = streams[self.track.number - 1]
        if sought := start - offset > _SEEK_MARGIN and _seeks_truly(link, stream):
            link.seek(int((origin + start - _SEEK_MARGIN) * av.time_base))
        run, due = None, offset
        for frame in self._frames(link, stream):
            jump = 0 if (stamp := frame.time) is None else stamp - origin - due
            if sought and run is None:
                due += jump
            elif abs(jump) > _JITTER:
                if -_LONGEST_OVERLAP < jump < _LONGEST_GAP and not 0 < length < due + jump - offset:
                    run, due = None, due + jump
                else:
                    origin += jump
            layout = frame.sample_rate, frame.layout.nb_channels, frame.layout.name, frame.format.name
            if run is None or run[1:] != layout:
                run = _Run(due, *layout)
            yield run, frame
            seconds = frame.samples / run.rate
            due += seconds
            self.decoded_seconds += seconds
            if due > end + _LENGTH_MARGIN:
                break
        return due

    def _frames(self, link: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        """Skips damaged packets, as players do, so that a file that was cut short gives what it has."""
        good = bad = 0
        try:
            for packet in link.demux(stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    bad += not bytes(packet).startswith(_TAGS)
                else:
                    good += len(frames)
                    yield from frames
        except (av.InvalidDataError, av.EOFError):
            bad += 1
        self._refused += bad
        if bad > good:
            raise SidError("Most of its audio is damaged.")


@contextmanager
def open_decoder(file: BinaryIO, format: str | None = None, track: int | None = None) -> Iterator[Decoder]:
    parts = links(file)
    with open_container(parts[0], format) as first:
        yield Decoder(first, parts, track)


def _decodable(stream: av.AudioStream) -> bool:
    return bool((codec := stream.codec_context) and codec.sample_rate and codec.channels)


def _seeks_truly(link: InputContainer, stream: av.AudioStream) -> bool:
    """A WAV is sought by the bytes per second in its header, which for ADPCM is rough or plainly wrong."""
    return link.format.name not in ("wav", "w64") or not stream.codec_context.name.startswith("adpcm")


def _describe(number: int, stream: av.AudioStream) -> Track:
    tags = {key.lower(): text.encode(errors="ignore").decode() for key, text in stream.metadata.items()}
    title, language = tags.get("title") or tags.get("name", ""), tags.get("language", "und")
    return Track(number, title, "" if language == "und" else language, stream.codec_context.channels)


def _duration(container: InputContainer) -> float:
    return max(container.duration or 0, 0) / av.time_base


def _convert(frames: Iterable[av.AudioFrame], run: _Run, rows: tuple[int, ...]) -> Iterator[Floats]:
    """A run with other channels than its track began with is mixed down, and given on each of them."""
    converter = Converter(run.rate, run.channels, downmix=rows != (run.channels,))
    interleaver = av.AudioResampler("flt", threads=1)

    def shaped(block: Floats) -> Floats:
        return np.tile(block, (*rows, 1)) if rows and block.ndim == 1 else block

    for frame in chain(_gathered(frames, _BLOCK_VALUES // run.channels), [None]):
        for floats in interleaver.resample(frame):
            yield shaped(converter.push(floats.to_ndarray().reshape(-1, run.channels)))
    yield shaped(converter.flush())


def _gathered(frames: Iterable[av.AudioFrame], samples: int) -> Iterator[av.AudioFrame]:
    """Codec frames are a few milliseconds long, and each call on one costs more than its samples do."""
    fifo = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the FIFO would insist on an unbroken clock
        fifo.write(frame)
        while gathered := fifo.read(samples):
            yield gathered
    if rest := fifo.read():
        yield rest
