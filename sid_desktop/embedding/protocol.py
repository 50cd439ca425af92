from typing import Protocol

from sid_desktop.arrays import Floats
from sid_desktop.features import Frames


class Embedder(Protocol):
    def embed(self, frames: Frames) -> Floats:
        """A unit vector for a stretch of one voice. The product of two is the voices' cosine."""
