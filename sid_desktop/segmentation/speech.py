"""Whether anyone speaks, from the speech detector and from whatever else has an opinion."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, special

from sid_desktop.arrays import Floats
from sid_desktop.features import Frames

VAD_DELAY = 5  # frames by which a detector that hears only the past is late
SPANS = (15, 45, 135)  # frames over which its log odds are averaged. Faint speech shows only in the longest.
_SUREST = 5.0


def speech_features(window: Frames, *opinions: Floats) -> Floats:
    """(features, frames), from the detector's log odds and any further ones."""
    vad = window.log_odds.take(np.arange(len(window)) + VAD_DELAY, mode="clip").clip(-_SUREST, _SUREST)
    means = [ndimage.uniform_filter1d(vad, span) for span in SPANS]
    return np.array([np.ones_like(vad), *means, *(opinion.clip(-_SUREST, _SUREST) for opinion in opinions)])


def speech_probabilities(features: Floats, weights: Sequence[float]) -> Floats:
    return special.expit(np.array(weights, np.float32) @ features)
