"""PortAudio's process-wide state. It lists devices once, and listing them anew ends every open stream."""

import atexit
import ctypes
import sys
import threading
from contextlib import suppress
from typing import Any

from sid_desktop.errors import SidError

CLOSE_SECONDS = 2.0

lock = threading.RLock()  # PortAudio is not thread-safe: hold this from a look-up until its stream is open
_open_streams: set[Any] = set()
_this_thread = threading.local()


class DeviceFault(SidError):
    """A fault that may pass: the device is absent, busy or unplugged, or the sound system is restarting."""


def load() -> Any:
    """The sounddevice module. It is imported late, so that file commands work without PortAudio."""
    initialise_com()
    try:
        import sounddevice
    except OSError as error:
        raise SidError(
            "Microphones and loudspeakers need the PortAudio library, which is missing. "
            "On Debian and Ubuntu: sudo apt install libportaudio2"
        ) from error
    except Exception as error:  # the import starts PortAudio, and takes its error class along when it fails
        raise _not_started(error) from error
    return sounddevice


def initialise_com() -> None:
    """WASAPI needs COM on each calling thread. PortAudio sets it up only on the one that starts it."""
    if sys.platform == "win32" and not vars(_this_thread):
        _this_thread.com = ctypes.windll.ole32.CoInitializeEx(None, 0)  # the multithreaded apartment


def rescan() -> None:
    """Notice devices that came or went, unless a stream is open."""
    with lock:
        backend = load()
        if not _open_streams:
            with suppress(backend.PortAudioError):  # it is not running if the last start failed
                backend._terminate()
            try:
                backend._initialize()
            except backend.PortAudioError as error:
                raise _not_started(error) from error


def start(stream: Any) -> Any:
    with lock:
        _open_streams.add(stream)
        try:
            stream.start()
        except BaseException:
            close(stream)
            raise
    return stream


def close(stream: Any) -> None:
    """Core Audio can deadlock while it stops a stream (PortAudio's issue 1174). Such a one is left behind."""

    def finish() -> None:
        initialise_com()
        stream.close()
        _open_streams.discard(stream)

    closing = threading.Thread(target=finish, name="closing", daemon=True)
    with lock:
        closing.start()
        closing.join(CLOSE_SECONDS)
        if closing.is_alive():
            atexit.unregister(load()._exit_handler)  # which would hang on the same stream


def _not_started(error: Exception) -> DeviceFault:
    return DeviceFault(f"The sound system does not answer ({error}).")
