"""The speaker network's embeddings, centred and whitened."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.degrade import degrade
from sid_desktop.embedding.speech import spread
from sid_desktop.features import Frames
from sid_desktop.models.compensation import cohort_norm, unit
from sid_desktop.neural.network import Network

ENROLLED_PIECES = 24
COHORT_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class NeuralSpace:
    """Shapes: E values in an embedding. A speaker's embedding has its S-norm gain and offset appended."""

    centre: Floats  # (E,)
    whitening: Floats  # (E, E)
    speakers: Floats  # (many, E)
    clips: Floats  # (many, E)

    def project(self, embeddings: Floats) -> Floats:
        return unit((embeddings - self.centre) @ self.whitening)

    def speaker_embedding(self, embeddings: Floats) -> Floats:
        return _with_norm(unit(self.project(embeddings).mean(axis=0)), self.clips)

    def scores(self, embedding: Floats, speakers: Floats) -> Floats:
        """(S, E + 2) -> (S,) by adaptive S-norm, for a projected embedding."""
        query = _with_norm(unit(embedding), self.speakers)
        gain, offset = (speakers[:, -2:] + query[-2:]).T
        return (speakers[:, :-2] @ query[:-2] * gain - offset) / 2


@dataclass(frozen=True, eq=False)
class NetworkEmbedder:
    network: Network
    space: NeuralSpace

    def embed(self, frames: Frames) -> Floats:
        return self.embed_samples(frames.samples)

    def embed_samples(self, samples: Floats) -> Floats:
        return self.space.project(embed(self.network, samples))

    def speaker_embedding(self, pieces: Sequence[Floats]) -> Floats:
        return self.space.speaker_embedding(enrollment_embeddings(self.network, pieces))


def embed(network: Network, samples: Floats) -> Floats:
    return unit(network.embed(samples))


def enrollment_embeddings(network: Network, pieces: Sequence[Floats]) -> Floats:
    """Of the pieces as they are, and of every other one in a simulated room."""
    rng, clean = np.random.default_rng(0), spread(pieces, ENROLLED_PIECES)
    return np.array([embed(network, piece) for piece in clean + [degrade(p, rng) for p in clean[::2]]])


def _with_norm(vector: Floats, cohort: Floats) -> Floats:
    return np.append(vector, cohort_norm(cohort @ vector, COHORT_SHARE)).astype(np.float32)
