"""A speaker network in ONNX form, with the front end that it was trained on."""

import os
from pathlib import Path

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.errors import SidError
from sid_desktop.neural.filterbanks import FRAME, HOP, filterbanks
from sid_desktop.neural.runtime import not_that_network, open_session
from sid_desktop.paths import RESOURCES

WHAT = "speaker model"
FEWEST_FRAMES = 8  # the network's pooling gives NaN for a mere click, so that is repeated
# CAM++ pools 200 frames at a time, and onnxruntime before 1.29 gets a last, partial pool wrong.
WHOLE_POOL, PARTIAL_POOL = 200, 50
EXPECTED = RESOURCES / "speaker_check.npy"  # CAM++'s embeddings of a `buzz` of each length
LEAST_COSINE = 0.98


class Network:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._session = open_session(self.path, WHAT)
        try:
            self._input = self._session.get_inputs()[0].name
            self.signature = self.embed(buzz(WHOLE_POOL))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise not_that_network(self.path, WHAT, error) from error
        whole, partial = np.load(EXPECTED).astype(float)
        if not _alike(self.signature, whole):
            raise SidError(
                f"{path} is another network than 3D-Speaker's CAM++ (zh_en, common_advanced), "
                "the only one whose scores are calibrated."
            )
        if not _alike(self.embed(buzz(PARTIAL_POOL)), partial):
            raise SidError(f"This onnxruntime computes {path} wrongly. Install onnxruntime 1.29 or newer.")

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


def _alike(found: Floats, expected: Floats) -> bool:
    least = LEAST_COSINE * np.linalg.norm(found) * np.linalg.norm(expected)
    return found.shape == expected.shape and bool(found @ expected > least)
