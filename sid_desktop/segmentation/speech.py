"""Whether anyone speaks: a small fitted model weighs the detectors' opinions and the level, in context.

The segmentation network takes music for speakers, and both detectors doubt faint voices for seconds on end.
Shapes: T frames, F features, H hidden units.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from sid_desktop.arrayfile import unpack
from sid_desktop.arrays import Floats
from sid_desktop.features import Frames
from sid_desktop.features.mfcc import VOICE_BAND
from sid_desktop.paths import RESOURCES

FITTED = RESOURCES / "speech.npz"
VAD_DELAY = 5  # frames by which a detector that hears only the past is late
SYLLABLE, WORD, PHRASE, SENTENCE = 15, 45, 101, 301  # frames
SUREST = 6.0  # log odds
FLOOR_PERCENTILE = 10


@dataclass(frozen=True, eq=False)
class SpeechModel:
    """A perceptron with one hidden layer."""

    entry: Floats  # (F, H)
    entry_bias: Floats  # (H,)
    exit: Floats  # (H,)
    exit_bias: float

    def log_odds(self, features: Floats) -> Floats:
        """(T, F) -> (T,)"""
        return np.maximum(features @ self.entry + self.entry_bias, 0) @ self.exit + self.exit_bias


@dataclass(frozen=True, eq=False)
class SpeechModels:
    """One for each segmenter."""

    built_in: SpeechModel
    network: SpeechModel


@cache
def speech_models() -> SpeechModels:
    return unpack(SpeechModels, FITTED.read_bytes())


def speech_features(window: Frames, *log_odds: Floats) -> Floats:
    """(T, F), from the VAD, the level, and any further detectors' log odds (T,)."""
    vad = window.log_odds.take(np.arange(len(window)) + VAD_DELAY, mode="clip")
    cues = np.array([*log_odds, vad, *_levels(window)], np.float32).clip(-SUREST, SUREST)
    syllable, word, phrase = (ndimage.uniform_filter1d(cues, span) for span in (SYLLABLE, WORD, PHRASE))
    contexts = (
        ndimage.uniform_filter1d(syllable, WORD, origin=WORD // 2),  # the word before
        ndimage.maximum_filter1d(syllable, PHRASE),
        ndimage.maximum_filter1d(word, SENTENCE),
        ndimage.minimum_filter1d(word, PHRASE),
    )
    return np.concatenate([cues, syllable, word, phrase, *contexts]).T


def _levels(window: Frames) -> tuple[Floats, Floats]:
    """In natural logarithms: how far the bands lie above their noise, and the frame below the loudest."""
    energies = ndimage.uniform_filter1d(window.energies[:, VOICE_BAND], 5, axis=0).clip(1e-20)
    logs, level = np.log(energies), np.log(energies.sum(axis=1))
    floor = np.sort(logs[::5], axis=0)[len(logs) * FLOOR_PERCENTILE // 500]
    return (logs - floor).mean(axis=1), (level.max() - level) / 2
