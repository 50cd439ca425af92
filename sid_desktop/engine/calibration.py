"""From scores to log-likelihood ratios, and from those to probabilities."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import SHORTEST_SECONDS

_TYPICAL, _LONGEST = 3.0, 12.0  # seconds of speech that the fit has seen
_USUAL_CROWD, _USUAL_MEAN = -1.0, -6.0  # in a varied library
EXTRA_STRANGERS = 3  # so that a library of one does not expect its owner half of the time
# Any telephone voice resembles a dull enrollment. The fit sees too few such pairs to learn that.
_NARROW_PENALTY = 3.0
_MONOTONY_PENALTY = 8.0  # the scores of such sounds are mere chance
_LEAST_DOUBT = 1e-3  # no model deserves more trust than this


class Conditions(NamedTuple):
    """What, apart from the voice, moves a query's scores."""

    seconds: float
    narrowness: float  # 1 for telephone-band speech
    degradation: float  # 0 for clean speech, and about 1 in a typical simulated room
    enrolled_degradation: Floats  # (S,)
    monotony: float = 0.0  # 1 for a beep


@dataclass(frozen=True, eq=False)
class Calibration:
    """Linear in one or more kinds of score and in the `cues`, weighted by the length of the speech."""

    weights: Floats  # (kinds + cues, 3)

    def llrs(self, conditions: Conditions, *scores: Floats) -> Floats:
        """(S,): how much likelier the scores are from each speaker than from a stranger, as a logarithm."""
        weights = (self.weights @ duration_terms(conditions.seconds)).tolist()
        offset = sum(
            w * cue for w, cue in zip(weights[len(scores) :], cues(conditions, scores[-1]), strict=True)
        )
        offset -= _NARROW_PENALTY * conditions.narrowness + _MONOTONY_PENALTY * conditions.monotony
        return sum(map(np.multiply, scores[1:], weights[1:]), weights[0] * scores[0] + offset)


def duration_terms(seconds: float) -> tuple[float, float, float]:
    length = math.log(min(max(seconds, SHORTEST_SECONDS), _LONGEST) / _TYPICAL)
    return 1.0, length, length * length


def cues(conditions: Conditions, scores: Floats) -> tuple[float, ...]:
    """These are the same for every speaker, so they never change the order.

    A harsh room lowers all scores, unless the best match enrolled in one too: then it raises a stranger's.
    A shared microphone, or a library of similar voices, shows as high scores for the runners-up (the crowd)
    and for everyone else on average (the lift).
    A tiny library has no crowd to show it, so there a harsh room counts for more.
    """
    best = scores.argmax()
    both_harsh = min(conditions.degradation, conditions.enrolled_degradation.item(best))
    crowd = 0.0
    if len(scores) > 2:
        rank = -1 - max(round(math.log2(len(scores)) - 0.6), len(scores) // 40)  # third of 12, 12th of 500
        crowd = max(np.partition(scores, rank).item(rank) - _USUAL_CROWD, 0)
    top, crowdless = scores.item(best), both_harsh / len(scores)
    lift = max(float(scores.sum()) - top - _USUAL_MEAN * (len(scores) - 1), 0) / (len(scores) + 1)
    return (
        1.0,
        conditions.degradation,
        conditions.degradation * top,
        both_harsh,
        both_harsh * top,
        crowd,
        crowdless,
        lift,
    )


def probabilities(llrs: Floats) -> tuple[Floats, float]:
    """Each speaker's probability, and a stranger's.

    Beforehand a stranger is a little likelier than the whole library, so a larger one needs more evidence.
    """
    odds = np.exp(np.minimum(llrs, 300), dtype=np.float64)
    if not (total := float(odds.sum())):
        return odds, 1.0
    strangers = len(odds) + EXTRA_STRANGERS
    stranger = max(strangers / (strangers + total), _LEAST_DOUBT)
    return odds * ((1 - stranger) / total), stranger
