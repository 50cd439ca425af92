"""16-bit FLAC, the form in which recordings are kept."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join, limited
from sid_desktop.audio.files import MOST_LOADED_SECONDS
from sid_desktop.errors import SidError

if TYPE_CHECKING:
    from sid_desktop.audio.decoding import Decoder

Span = tuple[int, int]  # a first sample, and the one after the last
_WORTH_SEEKING = 2 * RATE  # samples; a shorter gap is decoded


class FlacWriter:
    """Appends to an open file. What was written before a crash stays playable."""

    def __init__(self, file: BinaryIO) -> None:
        import av  # FFmpeg is slow to load

        # `bitexact` leaves out FFmpeg's version, so that the same audio gives the same bytes.
        options = {"fflags": "+bitexact", "flush_packets": "1", "metadata_header_padding": "0"}
        self._container = av.open(file, "w", "flac", container_options=options)
        self._stream = self._container.add_stream("flac", RATE, layout="mono", format="s16")
        self._container.start_encoding()

    def write(self, samples: Floats) -> None:
        import av

        if len(samples):
            whole = np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(whole[None], "s16", "mono")
            frame.sample_rate = RATE
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        import av

        # After a failed write, which has raised its own OSError, FFmpeg fails every later call.
        with suppress(av.error.PyAVCallbackError), self._container:
            self._container.mux(self._stream.encode(None))


def encode(samples: Floats) -> bytes:
    return encode_stream(lambda: [samples])


def encode_stream(read: Callable[[], Iterable[Floats]]) -> bytes:
    """Float audio may exceed full scale. It is then read a second time, and turned down."""
    file, peak = io.BytesIO(), 1.0
    with closing(FlacWriter(file)) as writer:
        for block in read():
            if (peak := float(np.abs(block).max(initial=peak))) == 1:
                writer.write(block)
    if peak > 1:
        with closing(FlacWriter(file := io.BytesIO())) as writer:
            for block in read():
                writer.write(block / peak)
    return file.getvalue()


def decode(data: bytes) -> Floats:
    return join(decode_stream(data))


def decode_stream(data: bytes) -> Iterator[Floats]:
    with _opened(data) as decoder:
        yield from limited(decoder.blocks(), MOST_LOADED_SECONDS)


def excerpts(data: bytes, wanted: Sequence[Sequence[Span]]) -> list[Floats]:
    """The samples of each group of spans, joined. The spans come in order, and little else is decoded."""
    stretches: list[list[Span]] = []
    for span in (span for spans in wanted for span in spans):
        if not stretches or span[0] - stretches[-1][-1][1] > _WORTH_SEEKING:
            stretches.append([])
        stretches[-1].append(span)

    def cut(decoder: "Decoder") -> Iterator[Floats]:
        for spans in stretches:
            first, last = spans[0][0], spans[-1][1]
            samples = join(decoder.blocks(first / RATE, last / RATE))
            yield from (samples[start - first : stop - first] for start, stop in spans)

    with _opened(data) as decoder:
        parts = cut(decoder)
        return [join([next(parts) for _ in spans]) for spans in wanted]


@contextmanager
def _opened(data: bytes) -> Iterator["Decoder"]:
    from sid_desktop.audio.decoding import open_decoder

    try:
        with open_decoder(io.BytesIO(data), "flac") as decoder:
            yield decoder
    except SidError as error:
        raise SidError(f"Cannot read a stored recording: {error}") from error
