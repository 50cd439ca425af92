"""The background model: all that is learnt about voices in general, before anyone enrolls."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from zipfile import BadZipFile

from sid_desktop.arrayfile import pack, unpack
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.engine.calibration import Calibration
from sid_desktop.errors import SidError
from sid_desktop.features.frontend import DEFAULT_SETTINGS
from sid_desktop.features.views import VIEWS
from sid_desktop.paths import RESOURCES

BUILT_IN = RESOURCES / "background.npz"
# Raise the number when the same audio would give other features, voiceprints or scores.
RECIPE = repr((3, DEFAULT_SETTINGS, VIEWS))


@dataclass(frozen=True, eq=False)
class Background:
    space: VoiceSpace
    calibration: Calibration
    recipe: str = RECIPE

    @cached_property
    def key(self) -> str:
        """Names the voiceprints made with this model, in the library's cache."""
        return "gmm-" + hashlib.sha256(self.recipe.encode() + self.space.basis.tobytes()).hexdigest()[:16]

    def to_bytes(self) -> bytes:
        return pack(self)


@cache
def built_in_background() -> Background:
    return unpack(Background, BUILT_IN.read_bytes())


def read_background(data: bytes | None) -> Background:
    """The user's own model, unless there is none or it was trained on other features than today's."""
    try:
        if data and unpack(_Label, data).recipe == RECIPE:
            return unpack(Background, data)
    except (BadZipFile, KeyError, ValueError) as error:
        raise SidError(
            "This library's own background model is damaged. Train it again, or run "
            "'sid train-background --built-in'. Nobody needs to enroll again."
        ) from error
    return built_in_background()


@dataclass
class _Label:
    recipe: str
