"""A stand-in for sounddevice that honours formats, can outrun real time, and can fail as devices do."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import soxr

from sid_desktop.audio import RATE


class PortAudioError(Exception):
    pass


@dataclass(eq=False)
class FakeDevice:
    name: str = "Fake microphone"
    rate: int = 48000
    channels: int = 2
    formats: set | None = None  # the (rate, channels) that open; by default, only the native one
    host: str = "Fake"
    busy: bool = False
    error: int | None = None  # the code with which it refuses to open
    hiss: float = 1e-4  # 0 gives exact zeros, as a refused permission does
    inputs: slice = field(default_factory=lambda: slice(None))  # the channels that hear the speech
    overflow: bool = False  # flags the next block
    waiting: deque = field(default_factory=deque)
    refrain: np.ndarray | None = None  # heard whenever nothing is waiting


class FakeSounddevice:
    PortAudioError = PortAudioError

    def __init__(self):
        self.microphone = FakeDevice()
        self.plugged = [self.microphone]  # edit to plug and unplug; the first is the default
        self.speed = 10  # times real time
        self.streams = []  # the open ones
        self.opened = 0
        self.failing_starts = 0  # so many of PortAudio's next starts fail
        self.loudspeaker = True
        self.played = []  # blocks that were sent to the loudspeaker
        self._initialize()

    def play(self, samples, device=None):
        """Queue 16 kHz speech for the microphone to hear, once it is open."""
        (device or self.microphone).waiting.append(np.asarray(samples, np.float32))

    def keep_playing(self, samples, device=None):
        """As `play`, but over and over until the next call, so that a slow test cannot miss it."""
        self.play(samples, device)
        (device or self.microphone).refrain = np.asarray(samples, np.float32)

    def _initialize(self):
        if self.failing_starts:
            self.failing_starts -= 1
            raise PortAudioError("Error initializing PortAudio: Unanticipated host error", -9999)
        self._listed = list(self.plugged)  # as in PortAudio, the list is fixed until the next call

    def _terminate(self):
        assert not self.streams, "PortAudio was restarted under an open stream"
        self._check_running()
        self._listed = None

    def _exit_handler(self):
        pass

    def _check_running(self):
        if self._listed is None:
            raise PortAudioError("PortAudio not initialized", -10000)

    @property
    def _hosts(self):
        return [listed.host for listed in self._listed]

    def query_hostapis(self):
        """There is one for each device, of which only the first of each name is used."""
        self._check_running()
        return [{"name": name, "default_input_device": self._hosts.index(name)} for name in self._hosts]

    def query_devices(self, device=None, kind=None):
        self._check_running()
        if kind == "output":
            if not self.loudspeaker:
                raise PortAudioError("Error querying device -1")
            return {"name": "Fake loudspeaker", "default_samplerate": 48000.0, "max_output_channels": 2}
        return [
            {
                "name": listed.name,
                "index": index,
                "hostapi": self._hosts.index(listed.host),
                "max_input_channels": listed.channels,
                "default_samplerate": float(listed.rate),
            }
            for index, listed in enumerate(self._listed)
        ]

    @property
    def default(self):
        return SimpleNamespace(device=(0 if self._listed else -1, 0))

    def InputStream(self, *, device, samplerate, channels, blocksize, callback, **_):
        chosen = self._listed[device]
        if chosen.busy or chosen not in self.plugged:
            raise PortAudioError("Error opening InputStream: Device unavailable", -9985)
        if chosen.error:
            raise PortAudioError("Error opening InputStream: Unanticipated host error", chosen.error)
        if (samplerate, channels) not in (chosen.formats or {(chosen.rate, chosen.channels)}):
            raise PortAudioError("Error opening InputStream: Invalid sample rate", -9997)
        rng, speech = np.random.default_rng(0), np.zeros(0, np.float32)

        def deliver():
            nonlocal speech
            if chosen not in self.plugged:
                return
            if len(speech) < blocksize and not chosen.waiting and chosen.refrain is not None:
                chosen.waiting.append(chosen.refrain)
            while len(speech) < blocksize and chosen.waiting:
                speech = np.concatenate([speech, soxr.resample(chosen.waiting.popleft(), RATE, samplerate)])
            block = chosen.hiss * rng.standard_normal((blocksize, 1), np.float32).repeat(channels, axis=1)
            block[: len(speech), chosen.inputs] += speech[:blocksize, None]
            speech = speech[blocksize:]
            overflow, chosen.overflow = chosen.overflow, False
            callback(block, blocksize, None, SimpleNamespace(input_overflow=overflow))
            block[:] = np.nan  # PortAudio reuses its buffer

        return FakeInputStream(self, deliver, blocksize / samplerate)

    def OutputStream(self, *, samplerate, channels, **_):
        return FakeOutputStream(self, samplerate, channels)


class FakeOutputStream:
    latency = 0.0

    def __init__(self, backend, samplerate, channels):
        self._backend, self.samplerate, self.channels = backend, samplerate, channels
        backend.streams.append(self)

    def start(self):
        pass

    def write(self, block):
        assert block.dtype == np.float32 and block.shape[1] == self.channels
        self._backend.played.append(block)
        time.sleep(len(block) / self.samplerate / self._backend.speed)

    def close(self):
        self._backend.streams.remove(self)


class FakeInputStream:
    def __init__(self, backend, step, block_seconds):
        self._backend, self._step, self._block_seconds = backend, step, block_seconds
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fake PortAudio", daemon=True)
        backend.streams.append(self)
        backend.opened += 1

    @property
    def active(self):
        return self._thread.is_alive()

    def start(self):
        self._thread.start()

    def close(self):
        self._closing.set()
        if self.active:
            self._thread.join()
        self._backend.streams.remove(self)

    def _run(self):
        while not self._closing.is_set():
            began = time.monotonic()
            self._step()
            self._closing.wait(began + self._block_seconds / self._backend.speed - time.monotonic())
