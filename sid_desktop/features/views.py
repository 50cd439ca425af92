"""Two kinds of cepstra of the same frames. Each errs differently, so together they err less."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from python_speech_features import hz2mel, mel2hz

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.features.mfcc import VOICE_BAND, MfccSettings, deltas


@dataclass(frozen=True)
class View:
    centred: int  # this many cepstra lose their mean, and with it the microphone's colour
    knee_hertz: float  # the frequency axis is linear below this and logarithmic above; mel has 700
    floor: float  # of each band's mean energy; masks the faint detail that noise and echo destroy
    common_floor: float = 0  # of all bands' mean energy; masks bands that a filter or a codec has emptied


VIEWS = (
    View(centred=24, knee_hertz=700, floor=0.0016),
    View(centred=3, knee_hertz=1e6, floor=0, common_floor=0.001),
)
CEPSTRA, DELTAS = 24, 12
WIDTH = CEPSTRA + DELTAS
PROFILE_WIDTH = 20
_PROFILE_RANGE = 1e-7  # of the mean energy; what is fainter is rounding


@cache
def _cosines(knee_hertz: float, count: int) -> Floats:
    """(filters, count): the cosine transform of the voice's band, along a frequency axis of its own."""
    peaks = mel2hz(np.linspace(0, hz2mel(RATE / 2), MfccSettings().filters + 2))
    edges = np.log1p((peaks[1:] + peaks[:-1]) / 2 / knee_hertz)[VOICE_BAND.start : VOICE_BAND.stop + 1]
    edges = (edges - edges[0]) / (edges[-1] - edges[0])
    integrals = edges[:, None] * np.sinc(np.outer(edges, np.arange(count)))
    return (np.diff(integrals, axis=0) * np.sqrt(2 * len(edges))).astype(np.float32)


def view_features(energies: Floats) -> Floats:
    """(T, filters) mel energies of one utterance -> (views, T, WIDTH)."""
    count, energies = len(energies), energies[:, VOICE_BAND]
    averaging = np.full(count, 1 / count, np.float32)
    mean = averaging @ energies
    features = np.empty((len(VIEWS), WIDTH, count), np.float32)  # each dimension's run is contiguous
    for view, rows in zip(VIEWS, features, strict=True):
        logs = np.log(energies + (view.floor * mean + view.common_floor * mean.mean()))
        cepstra = np.matmul(_cosines(view.knee_hertz, CEPSTRA).T, logs.T, out=rows[:CEPSTRA])
        cepstra[: view.centred] -= (cepstra[: view.centred] @ averaging)[:, None]
        rows[CEPSTRA:] = deltas(cepstra[:DELTAS].T).T
    return features.mT


def channel_profile(energies: Floats) -> Floats:
    """(2, PROFILE_WIDTH): the long-term spectrum, and how much each band varies over time.

    Filters and microphones shape the first. Noise, hum, gates and codecs shape the second.
    """
    band = energies[::2, VOICE_BAND]
    logs = np.log(band + _PROFILE_RANGE * band.sum() / band.size)
    averaging = np.full(len(logs), 1 / len(logs), np.float32)
    spectrum = averaging @ logs
    variation = np.sqrt(averaging @ np.square(logs - spectrum))
    cosines = _cosines(700, PROFILE_WIDTH + 1)
    return np.array([spectrum @ cosines[:, 1:], variation @ cosines[:, :-1]])  # loudness is left out
