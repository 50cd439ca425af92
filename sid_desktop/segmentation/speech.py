"""Whether anyone speaks: a segmenter's own opinion, in the light of what the VAD hears around it."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage, special

from sid_desktop.arrays import Floats
from sid_desktop.features import Frames

VAD_DELAY = 5  # frames by which a detector that hears only the past is late
SYLLABLE, WORD, AROUND = 15, 45, 101  # frames
SURE, SUREST, DOUBTFUL = 3.0, 5.0, -1.0  # log odds


def vad_log_odds(window: Frames, span: int = SYLLABLE) -> Floats:
    """(frames,), moved back to the sound that they are about, and averaged over a span."""
    log_odds = window.log_odds.take(np.arange(len(window)) + VAD_DELAY, mode="clip")
    return ndimage.uniform_filter1d(log_odds.clip(-SUREST, SUREST), span)


def speech_features(window: Frames, log_odds: Floats) -> Floats:
    """(4, frames). Music and cries never make the VAD sure, and faint speech never lets it rule speech out.

    Both of those features are zero at the edges of ordinary speech, so they do not blur them.
    """
    never_sure = np.minimum(ndimage.maximum_filter1d(vad_log_odds(window), AROUND) - SURE, 0)
    steady = np.maximum(ndimage.minimum_filter1d(vad_log_odds(window, WORD), AROUND) - DOUBTFUL, 0)
    return np.array([np.ones_like(steady), log_odds.clip(-SUREST, SUREST), never_sure, steady])


def speech_probabilities(window: Frames, log_odds: Floats, weights: Sequence[float]) -> Floats:
    return special.expit(np.array(weights, np.float32) @ speech_features(window, log_odds))
