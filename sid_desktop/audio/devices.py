"""The microphones of this computer."""

import re
from collections import Counter
from typing import Any, NamedTuple

from sid_desktop.audio import portaudio
from sid_desktop.audio.convert import MOST_CHANNELS

WASAPI = "Windows WASAPI"
_OLDER_WINDOWS_HOSTS = " (MME)", " (Windows DirectSound)", " (Windows WDM-KS)"
_ALSA_SLOT = re.compile(r" \(hw:\d+,\d+\)$")  # changes when a device is plugged in again
_PLUGIN_CHANNELS = 32  # ALSA's plugins claim this many or more, whatever is behind them

open_inputs: set[object] = set()


class Device(NamedTuple):
    label: str  # what to remember a device by
    default: bool
    number: int  # PortAudio's index, good until the next rescan
    rate: int
    channels: int
    host: str


def microphone_is_open() -> bool:
    """Whether any part of this process is taking sound in, the computer's own included."""
    return bool(open_inputs)


def input_devices(refresh: bool = False) -> list[Device]:
    """`refresh` finds newly plugged devices, though only while nothing records or plays."""
    with portaudio.lock:
        backend = portaudio.load()
        try:
            if not refresh:
                return _list(backend)
        except backend.PortAudioError:  # the last rescan failed
            pass
        portaudio.rescan()
        return _list(backend)


def find_device(devices: list[Device], name: str | None) -> Device | None:
    """The device with this label, or else the first whose label contains it. None asks for the default."""
    if name is None:
        return max(devices, key=lambda device: device.default, default=None)
    if any(name.endswith(f" ({device.host})") for device in devices):  # a whole label fits no other device
        return next((device for device in devices if device.label.casefold() == name.casefold()), None)
    for host in _OLDER_WINDOWS_HOSTS:  # such a label names the device that is now listed under WASAPI
        name = name.removesuffix(host)
    matches = [device for device in devices if name.casefold() in device.label.casefold()]
    return max(matches, key=lambda device: device.label == name, default=None)


def _list(backend: Any) -> list[Device]:
    """Windows offers each device through four host APIs. WASAPI has them all, under their whole names."""
    hosts = backend.query_hostapis()
    inputs = [
        (info, hosts[info["hostapi"]]) for info in backend.query_devices() if info["max_input_channels"]
    ]
    through_wasapi = [(info, host) for info, host in inputs if host["name"] == WASAPI]
    default = through_wasapi[0][1]["default_input_device"] if through_wasapi else backend.default.device[0]
    devices, seen = [], Counter[str]()
    for info, host in through_wasapi or inputs:
        name, is_hardware = _ALSA_SLOT.subn("", info["name"])
        label = f"{name} ({host['name']})"
        seen[label] += 1
        label += f" #{seen[label]}" if seen[label] > 1 else ""
        channels = min(info["max_input_channels"], MOST_CHANNELS)
        if host["name"] == "ALSA" and not is_hardware and channels >= _PLUGIN_CHANNELS:
            channels = 2
        rate = round(info["default_samplerate"])
        devices.append(Device(label, info["index"] == default, info["index"], rate, channels, host["name"]))
    return devices
