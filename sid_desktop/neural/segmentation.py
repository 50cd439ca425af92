"""pyannote's segmentation network in ONNX form."""

import os
from pathlib import Path

import numpy as np

from sid_desktop.arrays import Flags, Floats
from sid_desktop.audio import RATE
from sid_desktop.features.mfcc import FRAME, HOP
from sid_desktop.neural.runtime import not_that_network, open_session

WHAT = "segmentation model"
HEARD_SECONDS = 10  # at once, in its training
STEP, SPAN = 270, 991  # frame i is centred on the SPAN samples from i * STEP
CLASSES = ((), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2))  # the local speakers who are active in each


class SegmentationNetwork:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._session = open_session(self.path, WHAT)
        try:
            self._input = self._session.get_inputs()[0].name
            shape = self(np.zeros((1, RATE))).shape
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise not_that_network(self.path, WHAT, error) from error
        if shape != (1, frame_count(RATE), len(CLASSES)):
            raise not_that_network(self.path, WHAT, "its output is not that of pyannote's segmentation 3.0")

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A worker in another process loads the file for itself."""
        return SegmentationNetwork, (self.path,)

    def __call__(self, samples: Floats) -> Floats:
        """(batch, n) -> (batch, frame_count(n), len(CLASSES)) log-probabilities, for two frames or more."""
        return self._session.run(None, {self._input: np.asarray(samples, np.float32)[:, None]})[0]

    def speech(self, samples: Floats) -> Flags:
        """For each of the front end's frames in up to HEARD_SECONDS, whether anybody speaks."""
        nobody = np.exp(self(samples[None])[0, :, 0])
        centres = np.arange(len(samples) // HOP) * HOP + FRAME / 2
        return np.interp(centres, np.arange(len(nobody)) * STEP + SPAN / 2, nobody) < 0.5


def frame_count(samples: int) -> int:
    return (samples - SPAN) // STEP + 1
