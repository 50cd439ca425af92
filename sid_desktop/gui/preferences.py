"""What the window remembers. The settings that `sid` shares are in `sid_desktop.settings`."""

from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from sid_desktop.paths import config_folder

DEFAULTS = {
    "appearance": "system",
    "announce": True,
    "listen_on_launch": False,
    "tray": True,
    "break_minutes": 15,
    "hear": "microphone",
    "microphone": "",
    "captions": False,
    "caption_scale": 1.7,
    "neural_offered": False,
    "different_people": "",
    "open_folder": "",
    "save_folder": "",
    "geometry": QByteArray(),
    "panels": QByteArray(),
    "compact_geometry": QByteArray(),
    "compact_open": False,
    "knows_of_wayland": False,
}


def recall(key: str) -> Any:
    return _file().value(key, DEFAULTS[key], type(DEFAULTS[key]))


def remember(key: str, value: object) -> None:
    _file().setValue(key, value)


def _file() -> QSettings:
    return QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)
