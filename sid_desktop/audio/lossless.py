"""16-bit FLAC, the form in which recordings are kept."""

import io
from contextlib import suppress
from typing import BinaryIO

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join, limited
from sid_desktop.audio.files import MOST_LOADED_SECONDS
from sid_desktop.errors import SidError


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
    file = io.BytesIO()
    writer = FlacWriter(file)
    writer.write(samples / np.abs(samples).max(initial=1))  # float audio may exceed full scale
    writer.close()
    return file.getvalue()


def decode(data: bytes) -> Floats:
    from sid_desktop.audio.decoding import open_decoder

    try:
        with open_decoder(io.BytesIO(data), "flac") as decoder:
            return join(limited(decoder.blocks(), MOST_LOADED_SECONDS))
    except SidError as error:
        raise SidError(f"Cannot read a stored recording: {error}") from error
