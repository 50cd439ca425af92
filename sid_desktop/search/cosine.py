"""The default: prune by the compensated cosine distance between adapted models, once it is calibrated."""

import numpy as np

from sid_desktop.search.protocol import Query, Shortlist

REACH = 2.0  # rescoring next to never overturns a lead of this much in log-likelihood ratio
MOST = 5


class CosineSearch:
    def __init__(self, length: int | None = None) -> None:
        self._length = length

    def shortlist(self, query: Query) -> Shortlist:
        assert query.similarities is not None
        distances = -query.similarities
        if self._length:
            return Shortlist(np.argsort(distances)[: self._length], distances)
        rivals = (distances <= distances.min() + REACH).nonzero()[0]
        return Shortlist(rivals[distances[rivals].argsort()[:MOST]], distances)
