"""The user's choices, shared by the app, the command line and Python callers."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields
from numbers import Integral
from pathlib import Path
from typing import Any

from sid_desktop.errors import SidError
from sid_desktop.files import replacing
from sid_desktop.languages import LANGUAGES
from sid_desktop.paths import config_folder

AUTO = "auto"
METHODS = ("distance", "full", "clusters", "top-c", "hmc", "ohmc")
DISTANCES = ("cosine", "kl", "hellinger", "euclidean")
ADAPTATIONS = ("map", "mllr", "map+mllr")
LARGEST_COUNT = 1_000_000
SENSITIVITIES = {
    "cautious": "Names fewer strangers, and needs more speech to name a friend.",
    "balanced": "Names most friends within a few seconds, and rarely a stranger.",
    "eager": "Names friends sooner and in harder rooms, and strangers more often.",
}


@dataclass(frozen=True)
class SearchOptions:
    method: str = "distance"
    distance: str = "cosine"
    shortlist: int | None = None  # None adapts its length to the first stage's doubt
    adaptation: str = "map"
    cluster_size: int = 16
    clusters_searched: int | None = None  # None takes the method's own default

    def __post_init__(self) -> None:
        _require_choice("method", self.method, METHODS)
        _require_choice("distance", self.distance, DISTANCES)
        _require_choice("adaptation", self.adaptation, ADAPTATIONS)
        _require_count("cluster size", self.cluster_size, least=2)
        if self.shortlist is not None:
            _require_count("shortlist", self.shortlist, least=1)
        if self.clusters_searched is not None:
            _require_count("number of clusters searched", self.clusters_searched, least=1)


@dataclass(frozen=True)
class Settings:
    sensitivity: str = "balanced"
    neural_model: str | None = AUTO  # AUTO for what has been downloaded, a path, or None for off
    search: SearchOptions = field(default_factory=SearchOptions)
    words_model: str = "base"  # a size of Whisper, or a folder
    language: str = AUTO  # of the words

    def __post_init__(self) -> None:
        _require_choice("sensitivity", self.sensitivity, SENSITIVITIES)
        if not isinstance(self.neural_model, str | None):
            raise SidError(f"The neural model must be a path as text, not {self.neural_model!r}.")
        if not isinstance(self.words_model, str) or not self.words_model:
            raise SidError(f"The model for words must be a size or a path as text, not {self.words_model!r}.")
        _require_choice("language", self.language, (AUTO, *LANGUAGES))


def settings_path() -> Path:
    return config_folder() / "settings.json"


def load_settings() -> Settings:
    path = settings_path()
    try:
        saved = _known_fields(Settings, json.loads(path.read_bytes()))
        search = SearchOptions(**_known_fields(SearchOptions, saved.pop("search", {})))
        return Settings(**saved, search=search)
    except (FileNotFoundError, NotADirectoryError):
        return Settings()
    except (OSError, ValueError, RecursionError, SidError) as error:
        cause = str(error).rstrip(".")
        raise SidError(f"Cannot use the settings in {path}: {cause}. Mend or delete that file.") from error


def save_settings(settings: Settings) -> None:
    path = settings_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SidError(f"Cannot save the settings in {path.parent}: {error.strerror}.") from error
    with replacing(path) as file:
        file.write(json.dumps(asdict(settings), indent=2).encode() + b"\n")


def _known_fields(kind: type, saved: object) -> dict[str, Any]:
    """Leaves out what another release may have added."""
    if not isinstance(saved, dict):
        raise ValueError("a JSON object was expected")
    return {known.name: saved[known.name] for known in fields(kind) if known.name in saved}


def _require_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise SidError(f"The {what} must be one of {', '.join(choices)}, not {value!r}.")


def _require_count(what: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= LARGEST_COUNT:
        raise SidError(f"The {what} must be a whole number from {least} to {LARGEST_COUNT:,}, not {value!r}.")
