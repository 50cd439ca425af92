"""The speaker network's embeddings, centred, whitened and compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import Speech, spread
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
        return unit((unit(embeddings) - self.centre) @ self.whitening)

    def speaker_embedding(self, embeddings: Floats) -> Floats:
        """From the network's own embeddings of their pieces."""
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

    def embed(self, sound: Frames | Speech) -> Floats:
        return self.space.project(self.network.embed(sound.samples))

    def speaker_embedding(self, pieces: Sequence[Floats]) -> Floats:
        embeddings = [self.network.embed(piece) for piece in spread(pieces, ENROLLED_PIECES)]
        return self.space.speaker_embedding(np.array(embeddings))


def _with_norm(vector: Floats, cohort: Floats) -> Floats:
    return np.append(vector, cohort_norm(cohort @ vector, COHORT_SHARE)).astype(np.float32)
