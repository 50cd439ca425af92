"""The background model: all that is learnt about voices in general, before anyone enrolls."""

import hashlib
from contextlib import suppress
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
from sid_desktop.store.library import Library

BUILT_IN = RESOURCES / "background.npz"
# Raise the number when the same audio would give other features, voiceprints or scores.
RECIPE = repr((5, DEFAULT_SETTINGS, VIEWS))
_DAMAGE = BadZipFile, KeyError, ValueError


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
    except _DAMAGE as error:
        raise SidError(
            "This library's own background model is damaged. Train it again, or run "
            "'sid train-background --built-in'. Nobody needs to enroll again."
        ) from error
    return built_in_background()


def outdated_notices(library: Library) -> list[str]:
    """Due until the built-in model has taken over, which it does by building everyone's voiceprints."""
    with suppress(*_DAMAGE):  # which `read_background` reports
        outdated = (data := library.background()) and unpack(_Label, data).recipe != RECIPE
        if outdated and not library.model_stamps(built_in_background().key):
            return [
                "This library's own background model is from an earlier release, so the built-in one takes "
                "over. Nobody needs to enroll again. To train yours again, run 'sid train-background FOLDER'."
            ]
    return []


@dataclass
class _Label:
    recipe: str
