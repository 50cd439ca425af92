"""Turning Better recognition on and off for good. The app, `sid` and the launchers all do it here."""

import os
from dataclasses import replace
from pathlib import Path

from sid_desktop.errors import SidError
from sid_desktop.neural.catalogue import RECOGNITION
from sid_desktop.neural.download import download
from sid_desktop.neural.networks import FILE_NAMES, Networks, chosen_networks, kept_files, load_networks
from sid_desktop.neural.runtime import import_runtime
from sid_desktop.paths import models_folder
from sid_desktop.progress import Progress, silent
from sid_desktop.settings import AUTO, load_settings, save_settings

CURE = "Try again later, or choose a copy that you have."


def missing(networks: Networks) -> list[str]:
    return [kind for kind in RECOGNITION if getattr(networks, kind) is None]


def download_size(networks: Networks) -> int:
    """What `turn_on` would have to fetch. Turning it off deletes nothing."""
    return sum(RECOGNITION[kind].size for kind in missing(networks) if kind not in kept_files())


def download_networks(folder: Path, kinds: list[str], progress: Progress = silent) -> None:
    files = {folder / FILE_NAMES[kind]: RECOGNITION[kind] for kind in kinds}
    download(files, "Better recognition", progress, whole=False)


def turn_on(progress: Progress = silent) -> None:
    """Downloads what is missing. If only a part arrives, it is turned on before the error is raised."""
    import_runtime()  # without which a download would be in vain
    setting = load_settings().neural_model or AUTO
    networks, problem = chosen_networks(setting)
    try:
        download_networks(models_folder(), missing(networks), progress)
    except SidError as error:
        if chosen_networks(setting)[0].recognising:
            _save(setting)
            raise SidError(f"{error} The rest of it is on. {CURE}") from error
        raise SidError(f"{error} The built-in engine still works. {CURE}") from error
    _save(AUTO if problem and chosen_networks(setting)[1] else setting)


def use(path: str | os.PathLike[str]) -> None:
    """A folder, or a lone speaker model. A wrong one changes nothing."""
    load_networks(path)
    _save(str(Path(path).absolute()))


def turn_off() -> None:
    _save(None)


def describe(networks: Networks) -> str:
    """For users."""
    if not networks.recognising:
        return "Better recognition is off."
    if networks.speaker is None:
        return (
            "Better recognition is partly on: it finds turns better, but lacks the model that knows voices."
        )
    if networks.segmentation is None:
        return "Better recognition is on, but lacks the model that finds turns and overlapping speech."
    return "Better recognition is on."


def _save(setting: str | None) -> None:
    if (settings := load_settings()).neural_model != setting:
        save_settings(replace(settings, neural_model=setting))
