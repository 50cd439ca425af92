"""What is fitted for the speaker network: its space, and the calibration of its scores with the GMMs'."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property

from sid_desktop.arrayfile import unpack
from sid_desktop.embedding.network import NetworkEmbedder, NeuralSpace
from sid_desktop.engine.calibration import Calibration
from sid_desktop.neural.networks import Networks
from sid_desktop.paths import RESOURCES

BUILT_IN = RESOURCES / "fusion.npz"


@dataclass(frozen=True, eq=False)
class Fusion:
    space: NeuralSpace
    calibration: Calibration

    @cached_property
    def key(self) -> str:
        """Names the speakers' embeddings in the library's cache."""
        return "neural-" + hashlib.sha256(self.space.clips.tobytes()).hexdigest()[:16]


@cache
def built_in_fusion() -> Fusion:
    return unpack(Fusion, BUILT_IN.read_bytes())


def network_embedder(networks: Networks) -> NetworkEmbedder | None:
    return NetworkEmbedder(networks.speaker, built_in_fusion().space) if networks.speaker else None
