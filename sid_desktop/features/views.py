"""Several kinds of cepstra of the same frames. Each errs differently, so together they err less."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from python_speech_features import hz2mel, mel2hz

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.features.mfcc import MfccSettings, cepstra_of, deltas


@dataclass(frozen=True)
class View:
    cepstra: int
    slopes: int  # this many cepstra get deltas
    delta_deltas: int  # and this many second deltas
    centred: int  # this many lose their mean, and with it the microphone's colour
    knee_hertz: float  # the frequency axis is linear below this and logarithmic above; mel has 700
    floor: float  # of each band's mean energy; masks the faint detail that noise and echo destroy


VIEWS = (
    View(cepstra=24, slopes=12, delta_deltas=0, centred=24, knee_hertz=700, floor=0.0016),
    View(cepstra=24, slopes=12, delta_deltas=0, centred=3, knee_hertz=1e6, floor=0),
    View(cepstra=18, slopes=12, delta_deltas=6, centred=18, knee_hertz=2000, floor=0.0016),
)
WIDTH = 36  # of every view, so that they stack


@cache
def _cosines(view: View, filters: int) -> Floats:
    """(filters, cepstra): the cosine transform along the view's own frequency axis."""
    peaks = mel2hz(np.linspace(0, hz2mel(RATE / 2), filters + 2))
    edges = np.log1p((peaks[1:] + peaks[:-1]) / 2 / view.knee_hertz)
    edges = (edges - edges[0]) / (edges[-1] - edges[0])
    integrals = edges[:, None] * np.sinc(np.outer(edges, np.arange(view.cepstra)))
    return (np.diff(integrals, axis=0) * np.sqrt(2 * filters)).astype(np.float32)


def view_features(energies: Floats) -> Floats:
    """(T, filters) mel energies of one utterance -> (views, T, WIDTH)."""
    count, filters = energies.shape
    averaging = np.full(count, 1 / count, np.float32)
    logs = {floor: np.log(energies + floor * (averaging @ energies)) for floor in {v.floor for v in VIEWS}}
    features = np.empty((len(VIEWS), WIDTH, count), np.float32)  # each dimension's run is contiguous
    for view, rows in zip(VIEWS, features, strict=True):
        cepstra, slopes = rows[: view.cepstra], rows[view.cepstra : view.cepstra + view.slopes]
        np.matmul(_cosines(view, filters).T, logs[view.floor].T, out=cepstra)
        cepstra[: view.centred] -= (cepstra[: view.centred] @ averaging)[:, None]
        slopes[:] = deltas(cepstra[: view.slopes].T).T
        if view.delta_deltas:
            rows[-view.delta_deltas :] = deltas(slopes[: view.delta_deltas].T).T
    return features.mT


def mean_cepstrum(energies: Floats) -> Floats:
    """(WIDTH,): the utterance's long-term spectrum, without its loudness."""
    return cepstra_of(energies, MfccSettings(WIDTH + 1, energies.shape[1])).mean(axis=0)[1:]


def narrowness(energies: Floats) -> float:
    """0 for ordinary speech, and 1 where nothing is left above 4 kHz, as on a telephone."""
    bands, filters = np.ones(len(energies), np.float32) @ energies, energies.shape[1]
    middle, top = bands[filters * 3 // 8 : filters * 11 // 16].sum(), bands[filters * 27 // 32 :].sum()
    return min(max((10 * math.log10(middle / top) - 25) / 10, 0), 1)
