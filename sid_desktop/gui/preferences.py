"""What the window remembers. The settings that `sid` shares are in `sid_desktop.settings`."""

from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from sid_desktop.paths import config_folder

DEFAULTS = {
    "appearance": "system",
    "announce": True,
    "microphone": "",
    "neural_offered": False,
    "open_folder": "",
    "save_folder": "",
    "geometry": QByteArray(),
    "panels": QByteArray(),
    "sidebar": QByteArray(),
    "compact_geometry": QByteArray(),
}


def recall(key: str) -> Any:
    return _file().value(key, DEFAULTS[key], type(DEFAULTS[key]))


def remember(key: str, value: object) -> None:
    _file().setValue(key, value)


def _file() -> QSettings:
    return QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)
