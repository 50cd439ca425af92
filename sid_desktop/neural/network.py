"""A speaker network in ONNX form, with the front end that it was trained on."""

import os
from pathlib import Path

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.neural.filterbanks import FRAME, HOP, filterbanks
from sid_desktop.neural.runtime import not_that_network, open_session

WHAT = "speaker model"
FEWEST_FRAMES = 8  # the network's pooling gives NaN for a mere click, so that is repeated


class Network:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._session = open_session(self.path, WHAT)
        try:
            self._input = self._session.get_inputs()[0].name
            self.signature = self.embed(buzz(200))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise not_that_network(self.path, WHAT, error) from error

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A worker in another process loads the file for itself."""
        return Network, (self.path,)

    def embed(self, samples: Floats) -> Floats:
        return self.embed_filterbanks(filterbanks(np.resize(samples, max(len(samples), RATE // 10))))

    def embed_filterbanks(self, features: Floats) -> Floats:
        """From any choice of the rows of `filterbanks`, such as those in which one voice is alone."""
        features = np.resize(features, (max(len(features), FEWEST_FRAMES), features.shape[1]))
        return self._session.run(None, {self._input: (features - features.mean(axis=0))[None]})[0].ravel()


def buzz(frames: int) -> Floats:
    """A rising buzz. Its embedding tells one network from another, however each was exported."""
    seconds = np.arange(FRAME + (frames - 1) * HOP) / RATE
    return ((100 * seconds + 30 * seconds**2) % 1 - 0.5) * (1.1 + np.sin(20 * seconds))
