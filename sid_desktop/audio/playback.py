"""Sound to the default loudspeaker."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import soxr

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE, portaudio
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.files import AnyPath, read_blocks
from sid_desktop.errors import SidError

_PIECE_SECONDS = 0.025  # how soon a stop is heeded
_RESAMPLER_DELAY = 0.1


class Player:
    """Plays one thing at a time, and holds the device only meanwhile."""

    def __init__(self) -> None:
        self.position = 0.0  # seconds into the audio
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def playing(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def play(self, audio: Floats | AnyPath | Callable[[float], Iterator[Floats]], start: float = 0) -> None:
        """Samples, a file, or a function that gives the blocks from a time on."""
        self.stop()
        if isinstance(audio, np.ndarray):
            blocks: Iterator[Floats] = iter([audio[round(start * RATE) :].astype(np.float32, copy=False)])
        else:
            blocks = audio(start) if callable(audio) else read_blocks(audio, start=start)
        if (first := next(blocks, None)) is None:  # an unreadable file raises here, in the caller's thread
            return
        self.position = start
        self._stopping.clear()
        arguments = _open_loudspeaker(), chain([first], blocks)
        self._thread = threading.Thread(target=self._feed, args=arguments, name="playback", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def _feed(self, stream: Any, blocks: Iterable[Floats]) -> None:
        start, written = self.position, 0.0
        resampler = soxr.ResampleStream(RATE, stream.samplerate, 1)
        # Closing discards what is still buffered, so silence follows the audio and pushes its end out.
        run_out = np.zeros(round((stream.latency + _RESAMPLER_DELAY) * RATE), np.float32)
        try:
            # If the loudspeaker or the file goes away, the sound just ends.
            with suppress(SidError, portaudio.load().PortAudioError):
                for piece in in_pieces(chain(blocks, [run_out]), _PIECE_SECONDS):
                    if self._stopping.is_set():
                        break
                    resampled = resampler.resample_chunk(piece)
                    stream.write(resampled[:, None].repeat(stream.channels, axis=1))
                    written += len(resampled) / stream.samplerate
                    self.position = start + max(written - stream.latency, 0)
        finally:
            portaudio.close(stream)


def _open_loudspeaker() -> Any:
    backend = portaudio.load()
    with portaudio.lock:
        with suppress(backend.PortAudioError):
            return _open_default(backend)
        portaudio.rescan()  # slow on some systems, so only when the listed device is gone
        try:
            return _open_default(backend)
        except backend.PortAudioError as error:
            raise SidError("No loudspeaker could be opened. Check the system's sound settings.") from error


def _open_default(backend: Any) -> Any:
    device = backend.query_devices(kind="output")
    rate, channels = device["default_samplerate"], min(device["max_output_channels"], 2)
    return portaudio.start(
        backend.OutputStream(samplerate=rate, channels=channels, dtype="float32", latency=0.1)
    )
