"""Which networks are in use: those at a path, or those that the user's setting stands for."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sid_desktop.errors import SidError
from sid_desktop.neural.network import Network
from sid_desktop.neural.segmentation import SegmentationNetwork
from sid_desktop.paths import BUNDLED_MODELS, models_folder
from sid_desktop.settings import AUTO

FILE_NAMES = {"speaker": "speaker.onnx", "segmentation": "segmentation.onnx", "whisper": "whisper"}
_LOADERS: dict[str, Callable[[Path], Any]] = {
    "speaker": Network,
    "segmentation": SegmentationNetwork,
    "whisper": Path,
}


@dataclass(frozen=True)
class Networks:
    """Each is used without the others. Where one is None, its stage takes the built-in form."""

    speaker: Network | None = None
    segmentation: SegmentationNetwork | None = None
    whisper: Path | None = None  # a folder, which `transcription` loads when words are asked for

    @property
    def recognising(self) -> bool:
        """Whether any part of Better recognition is on."""
        return bool(self.speaker or self.segmentation)


def load_networks(path: str | os.PathLike[str]) -> Networks:
    """Those in a folder, or a lone speaker model. Any that cannot be used raises `SidError`."""
    return Networks(**{kind: _LOADERS[kind](file) for kind, file in _files_at(Path(path)).items()})


def chosen_networks(setting: str | None) -> tuple[Networks, str | None]:
    """What works of `Settings.neural_model`, and a text about what does not.

    None is off, and AUTO is whatever was downloaded or bundled. A path takes the place of what it holds.
    """
    if setting is None:
        return Networks(), None
    places = [kept_files()]
    loaded, problems = dict[str, Any](), list[str]()
    if setting != AUTO:
        try:
            places.insert(0, _files_at(Path(setting)))
        except SidError as error:
            problems.append(str(error))
    for kind, file in (entry for files in places for entry in files.items()):
        try:
            loaded[kind] = loaded.get(kind) or _LOADERS[kind](file)
        except SidError as error:
            problems.append(str(error))
    return Networks(**loaded), " ".join(
        [*dict.fromkeys(problems), "Going on without it."]
    ) if problems else None


def kept_files() -> dict[str, Path]:
    """By kind. A download comes before a bundle's copy, so that it can mend a damaged one."""
    return _files_in(BUNDLED_MODELS) | _files_in(models_folder())


def _files_at(path: Path) -> dict[str, Path]:
    if not path.is_dir():
        return {"speaker": path}
    if files := _files_in(path.absolute()):
        return files
    raise SidError(f"The folder {path} holds none of speaker.onnx, segmentation.onnx and whisper/.")


def _files_in(folder: Path) -> dict[str, Path]:
    return {kind: folder / name for kind, name in FILE_NAMES.items() if os.path.lexists(folder / name)}
