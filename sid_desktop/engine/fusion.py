"""The neural stage: the network's scores, normalised and fused with the built-in engine's."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.degrade import degrade
from sid_desktop.embedding.speech import Speech, spread
from sid_desktop.engine.arrayfile import unpack
from sid_desktop.engine.calibration import Calibration
from sid_desktop.errors import SidError
from sid_desktop.features import Frames
from sid_desktop.models.compensation import cohort_statistics, normalised_pairs, unit
from sid_desktop.neural.network import Network
from sid_desktop.paths import RESOURCES

BUILT_IN = RESOURCES / "fusion.npz"
ENROLLED_PIECES = 24
COHORT_SHARE, PAIR_COHORT_SHARE = 0.03, 0.08
SAME_NETWORK = 0.98  # cosine between signatures


@dataclass(frozen=True, eq=False)
class NeuralSpace:
    """Shapes: E values in an embedding. A neural print is one with its S-norm gain and offset appended."""

    centre: Floats  # (E,)
    whitening: Floats  # (E, E)
    speakers: Floats  # (many, E)
    clips: Floats  # (many, E)

    def project(self, embeddings: Floats) -> Floats:
        return unit((embeddings - self.centre) @ self.whitening)

    def neural_print(self, embeddings: Floats) -> Floats:
        return _with_norm(unit(self.project(embeddings).mean(axis=0)), self.clips)

    def scores(self, embedding: Floats, prints: Floats) -> Floats:
        """(S, E + 2) -> (S,) by adaptive S-norm."""
        query = _with_norm(unit(embedding), self.speakers)
        gain, offset = (prints[:, -2:] + query[-2:]).T
        return (prints[:, :-2] @ query[:-2] * gain - offset) / 2


@dataclass(frozen=True, eq=False)
class Fusion:
    space: NeuralSpace
    calibration: Calibration  # of the built-in engine's score and the neural one
    signature: Floats  # of the network that this was fitted for

    @cached_property
    def key(self) -> str:
        return "neural-" + hashlib.sha256(self.space.clips.tobytes()).hexdigest()[:16]


@cache
def built_in_fusion() -> Fusion:
    return unpack(Fusion, BUILT_IN.read_bytes())


@dataclass(frozen=True, eq=False)
class NeuralStage:
    network: Network
    fusion: Fusion

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "NeuralStage":
        network, fusion = Network(path), built_in_fusion()
        expected = unit(fusion.signature)
        if network.signature.shape != expected.shape or not unit(network.signature) @ expected > SAME_NETWORK:
            raise SidError(
                f"{path} is another network than 3D-Speaker's CAM++ (zh_en, common_advanced), "
                "the only one whose scores are calibrated."
            )
        return cls(network, fusion)

    def neural_print(self, pieces: Sequence[Floats]) -> Floats:
        return self.fusion.space.neural_print(enrollment_embeddings(self.network, pieces))

    def embed(self, frames: Frames | Speech) -> Floats:
        return self.fusion.space.project(embed(self.network, frames.samples))

    def affinity(self, recordings: Sequence[Floats], discount: float) -> Floats:
        space = self.fusion.space
        vectors = space.project(np.array([embed(self.network, samples) for samples in recordings]))
        vectors = unit(vectors - discount * vectors.mean(axis=0))
        return normalised_pairs(vectors, vectors @ space.speakers.T, PAIR_COHORT_SHARE)


def embed(network: Network, samples: Floats) -> Floats:
    return unit(network.embed(samples))


def enrollment_embeddings(network: Network, pieces: Sequence[Floats]) -> Floats:
    """Of the pieces as they are, and of every other one in a simulated room."""
    rng, clean = np.random.default_rng(0), spread(pieces, ENROLLED_PIECES)
    return np.array([embed(network, piece) for piece in clean + [degrade(p, rng) for p in clean[::2]]])


def _with_norm(vector: Floats, cohort: Floats) -> Floats:
    mean, deviation = cohort_statistics(cohort @ vector, COHORT_SHARE)
    return np.append(vector, [1 / deviation, mean / deviation]).astype(np.float32)
