"""What the default loudspeaker plays."""

import atexit
import re
import sys
import threading
import time
import traceback
from importlib import import_module
from typing import Any

from sid_desktop.audio import portaudio
from sid_desktop.audio.capture import BLOCK_SECONDS, Capture, MicrophoneCapture
from sid_desktop.audio.convert import Converter
from sid_desktop.audio.devices import Device, open_inputs
from sid_desktop.audio.portaudio import DeviceFault

SUBJECT = "The computer's sound"
NEEDS_A_DRIVER = (
    "macOS lets apps hear its sound only through a loopback device. Install BlackHole, which is free. Then, "
    "in Audio MIDI Setup, make a Multi-Output Device of it and your loudspeakers, and play the sound there."
)
UNAVAILABLE = f"{SUBJECT} cannot be heard. It needs a loudspeaker, and on Linux, PulseAudio or PipeWire."
_DRIVERS = re.compile("blackhole|loopback|soundflower|vb-cable", re.IGNORECASE)
_PULSE_BACKEND = "soundcard.pulseaudio"
_RATE, _CHANNELS = 48000, 2  # both systems convert to these; WASAPI garbles a single channel
_FOLLOW_SECONDS = 0.25  # between looks at which loudspeaker is the default
_BUFFER_SECONDS = 0.1 if sys.platform == "win32" else BLOCK_SECONDS  # WASAPI's buffer; PulseAudio's fragment


def open_loopback() -> Capture:
    return DriverCapture(None) if sys.platform == "darwin" else LoopbackCapture()


class DriverCapture(MicrophoneCapture):
    subject = SUBJECT

    def _choose(self, devices: list[Device], name: str | None) -> Device:
        if device := next((device for device in devices if _DRIVERS.search(device.label)), None):
            return device
        raise DeviceFault(NEEDS_A_DRIVER)


class LoopbackCapture(Capture):
    """Through soundcard, whose calls block, and so run on a thread."""

    subject = SUBJECT

    def __init__(self) -> None:
        super().__init__()
        self._converter = Converter(_RATE, _CHANNELS)
        self._closing, self._settled = False, threading.Event()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="loopback", daemon=True)
        self._thread.start()
        self._settled.wait(portaudio.CLOSE_SECONDS)
        if self._failure:
            raise DeviceFault(UNAVAILABLE) from self._failure

    def close(self) -> None:
        self._closing = True
        self._thread.join(portaudio.CLOSE_SECONDS)

    def _run(self) -> None:
        try:
            soundcard = _connect()
            portaudio.initialise_com()  # afterwards, as soundcard's import insists on being the first to
            while not self._closing:
                self._record(soundcard, soundcard.default_speaker().id)
        except Exception as error:  # a lost device surfaces as whatever error the next line meets
            self._failure = error
        finally:
            open_inputs.discard(self)
            self._settled.set()

    def _record(self, soundcard: Any, speaker: str) -> None:
        """Until another loudspeaker becomes the default, as headphones do."""
        wanted = speaker, f"{speaker}.monitor"  # on Windows, and on Linux
        inputs = soundcard.all_microphones(include_loopback=True)
        monitor = next(found for found in inputs if found.id in wanted)
        with monitor.recorder(_RATE, _CHANNELS, round(_RATE * _BUFFER_SECONDS)) as recorder:
            open_inputs.add(self)
            self._settled.set()
            while not self._closing and soundcard.default_speaker().id == speaker:
                due = time.monotonic() + _FOLLOW_SECONDS
                while not self._closing and time.monotonic() < due:
                    self._offer(recorder.record(round(_RATE * BLOCK_SECONDS)))


def _connect() -> Any:
    """On Linux, soundcard connects to the sound server once, as it is imported, and expects it to stay."""
    if (old := sys.modules.get(_PULSE_BACKEND)) and not old._pulse.server_info:
        atexit.unregister(old._pulse._shutdown)
        old._pulse._shutdown()
        del sys.modules[_PULSE_BACKEND], sys.modules["soundcard"]
    try:
        soundcard = import_module("soundcard")
    except AssertionError as error:  # no server; the connection that failed still has a thread running
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        frame.f_locals["self"]._shutdown()
        raise
    if backend := sys.modules.get(_PULSE_BACKEND):
        # A query to a lost server gives a null operation, and releasing that would abort the process.
        pulse, release = backend._pulse, backend._PulseAudio._pa_operation_unref
        pulse._pa_operation_unref = lambda operation: operation and release(pulse, operation)
    return soundcard
