"""Which Whisper model is in use, and its download."""

from dataclasses import replace
from pathlib import Path

from sid_desktop.errors import SidError
from sid_desktop.neural.catalogue import WHISPER, Pin
from sid_desktop.neural.download import download
from sid_desktop.neural.networks import Networks
from sid_desktop.paths import models_folder
from sid_desktop.progress import Progress, silent
from sid_desktop.settings import Settings, load_settings, save_settings


def find_whisper(networks: Networks, settings: Settings) -> Path | None:
    """The model's folder, or None if the chosen size has yet to be downloaded."""
    if networks.whisper:
        return networks.whisper
    choice = settings.words_model
    if choice not in WHISPER:
        return Path(choice)
    return _folder(choice) if is_downloaded(choice) else None


def is_downloaded(size: str) -> bool:
    return all(path.is_file() for path in _files(size))


def download_whisper(size: str, progress: Progress = silent) -> None:
    """Makes it the user's choice once it has arrived."""
    try:
        download(_files(size), "the model for words", progress)
    except SidError as error:
        raise SidError(f"{error} Try again later, or choose a folder that holds a copy.") from error
    save_settings(replace(load_settings(), words_model=size))


def _folder(size: str) -> Path:
    return models_folder() / f"whisper-{size}"


def _files(size: str) -> dict[Path, Pin]:
    return {_folder(size) / pin.name: pin for pin in WHISPER[size].files}
