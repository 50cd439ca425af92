"""One open input stream: a callback that only copies, and a bounded queue behind it."""

import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from itertools import product
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE, clock, portaudio
from sid_desktop.audio.chunk import Chunk
from sid_desktop.audio.convert import Converter
from sid_desktop.audio.devices import WASAPI, Device, find_device, input_devices, open_inputs
from sid_desktop.audio.portaudio import DeviceFault

BLOCK_SECONDS = 0.025  # short, since a sound server holds each block back until it is full
QUEUE_SECONDS = 5
WATCHDOG_SECONDS = 1.0  # PortAudio does not report an unplugged device: its blocks just stop
ASLEEP_SECONDS = 3.0  # between two blocks, which only a sleeping computer explains
_HOST_BUFFER_SECONDS = 0.1  # rides out a callback that waits for the interpreter
_DEVICE_UNAVAILABLE, _HOST_ERROR = -9985, -9999


class Asleep(DeviceFault):
    """Devices may wake in any state, and with stale sound in their buffers, so they are opened anew."""


class _Block(NamedTuple):
    number: int  # so that a gap shows what was lost
    samples: Floats
    arrived: float


class Capture(ABC):
    subject: str  # of the sentences about it
    _converter: Converter

    def __init__(self) -> None:
        self.started = threading.Event()
        self._queue = SimpleQueue[_Block]()
        self._offered = self._taken = 0
        self._last_arrival = 0.0
        self._slept = False

    def read(self, seconds: float) -> Chunk:
        blocks = [self._next_block() for _ in range(round(seconds / BLOCK_SECONDS))]
        lost = blocks[-1].number - self._taken - len(blocks)
        self._taken = blocks[-1].number
        # A driver's glitch must not end a meeting.
        raw = np.clip(np.nan_to_num(np.concatenate([block.samples for block in blocks]), copy=False), -4, 4)
        return Chunk(self._converter.push(raw), lost * BLOCK_SECONDS, arrived=blocks[-1].arrived)

    @abstractmethod
    def close(self) -> None: ...

    def _offer(self, block: Floats, overflow: bool = False) -> None:
        now = clock.now()
        if not self._offered:
            self.started.set()
        elif now - self._last_arrival > ASLEEP_SECONDS:
            self._slept = True
        self._last_arrival = now
        self._offered += 2 if overflow else 1  # an overflow's length is unknown: count one block
        if not self._slept and self._queue.qsize() < QUEUE_SECONDS / BLOCK_SECONDS:
            self._queue.put(_Block(self._offered, block.copy(), now))

    def _next_block(self) -> _Block:
        # In several waits, since one long wait would also run out while this whole process is held up.
        for _ in range(5):
            with suppress(Empty):
                return self._queue.get(timeout=WATCHDOG_SECONDS / 5)
            if self._slept:
                raise Asleep("Listening was interrupted, and resumes now.")
        raise DeviceFault(f"{self.subject} stopped. Listening resumes when it is back.")


class MicrophoneCapture(Capture):
    subject = "The microphone"

    def __init__(self, name: str | None) -> None:
        super().__init__()
        with portaudio.lock:
            self._stream, self._converter = self._open(self._choose(input_devices(refresh=True), name))
            open_inputs.add(self)

    def close(self) -> None:
        portaudio.close(self._stream)
        open_inputs.discard(self)

    def _choose(self, devices: list[Device], name: str | None) -> Device:
        if (device := find_device(devices, name)) is None:
            missing = f"The microphone “{name}” is not connected" if name else "No microphone was found"
            raise DeviceFault(f"{missing}. Listening starts when it is plugged in.")
        return device

    def _open(self, device: Device) -> tuple[Any, Converter]:
        backend = portaudio.load()
        formats = product((device.channels, min(device.channels, 2), 1), (device.rate, 48000, 44100, RATE))
        refusals = []
        for channels, rate in dict.fromkeys(formats):
            converter = Converter(rate, channels)
            try:
                stream = backend.InputStream(
                    device=device.number,
                    samplerate=rate,
                    channels=channels,
                    dtype="float32",
                    blocksize=round(rate * BLOCK_SECONDS),
                    latency=_HOST_BUFFER_SECONDS,
                    callback=lambda block, _count, _time, status: self._offer(block, status.input_overflow),
                )
                return portaudio.start(stream), converter
            except backend.PortAudioError as error:
                if _DEVICE_UNAVAILABLE in error.args:
                    raise DeviceFault(
                        f"The microphone “{device.label}” is busy. Close the program that is using it."
                    ) from error
                refusals.append(error.args)
        if device.host in (WASAPI, "MME") and any(_HOST_ERROR in refusal for refusal in refusals):
            raise DeviceFault(
                "Windows refuses the microphone. Let desktop apps use it, under "
                "Settings → Privacy & security → Microphone."
            )
        raise DeviceFault(f"The microphone “{device.label}” refuses every format: {refusals[0][0]}")
