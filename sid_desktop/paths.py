from pathlib import Path

import platformdirs

APP = "sid-desktop"

_package = Path(__file__).resolve().parent
# A wheel holds the resources inside the package, and a checkout beside it.
RESOURCES = _package / "resources" if (_package / "resources").is_dir() else _package.parent / "resources"
BUNDLED_MODELS = _package / "networks"  # only a bundle has this folder


def data_folder() -> Path:
    return platformdirs.user_data_path(APP, appauthor=False)


def config_folder() -> Path:
    return platformdirs.user_config_path(APP, appauthor=False)


def models_folder() -> Path:
    return data_folder() / "models"


def default_library() -> Path:
    return data_folder() / "library"
