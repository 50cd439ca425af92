"""Notices that another person has begun to speak."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech
from sid_desktop.engine.calibration import probabilities
from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.result import Result
from sid_desktop.live.window import Window

# Spans in frames.
NEAR, FAR = (50, 110, 160), (160, 220, 300)  # where to seek a change: from, without a pause, and to
SHORTEST_PAUSE, CLEAR_PAUSE = 8, 20
COMPARED = 400  # of the speech before a possible change
CHECK_STEP = 30  # the least time between two neural checks, and between two looks far back

# The log odds of a change are linear in these. Short speech resembles nothing much, so its length counts too.
BIAS, PAUSE_WEIGHT, RESEMBLANCE_WEIGHT, LENGTH_WEIGHT = -3.3, 0.7, 0.7, 1.7
SUSPICION = 0.3  # odds that are worth the network's time


class Belief(NamedTuple):
    """What was believed of a turn at one position."""

    position: int
    llrs: Floats
    result: Result


@dataclass(frozen=True)
class Change:
    """The idea that the speech from `start` on is someone else's."""

    start: int
    prior_odds: float
    before: Belief
    speech: Speech
    llrs: Floats

    @property
    def odds(self) -> float:
        """By how much likelier that speech is from anyone at all than from whoever spoke before."""
        shares, stranger = probabilities(self.before.llrs)
        if self.before.result.speaker and probabilities(self.llrs)[0][shares.argmax()] > 0.5:
            return 0.0  # by itself it still points to the same person
        likelihoods = np.exp(np.minimum(self.llrs, 60))
        anyone = (likelihoods.mean() + 1) / 2 if len(likelihoods) else 1
        return self.prior_odds * float(anyone / (shares @ likelihoods + stranger))


class ChangeDetector:
    def __init__(self, window: Window) -> None:
        self._window, self._checked, self._looked_far = window, 0, 0

    def find(self, identifier: Identifier, turn_start: int, beliefs: Sequence[Belief]) -> Change | None:
        """A change within the last three seconds, if one is likelier than not."""
        looks = [NEAR]
        if self._window.end - self._looked_far >= CHECK_STEP:
            looks, self._looked_far = [NEAR, FAR], self._window.end
        boundaries = filter(None, (self._boundary(*look) for look in looks))
        changes = [self._weigh(identifier, turn_start, beliefs, *boundary) for boundary in boundaries]
        change = max(filter(None, changes), key=lambda change: change.odds, default=None)
        if change and identifier.has_network and change.odds > SUSPICION:
            if self._window.end - self._checked < CHECK_STEP:
                return None
            self._checked = self._window.end
            change = replace(change, llrs=identifier.score(change.speech).llrs)
        return change if change and change.odds > 1 else None

    def _weigh(
        self, identifier: Identifier, turn_start: int, beliefs: Sequence[Belief], start: int, pause: int
    ) -> Change | None:
        before = next((belief for belief in reversed(beliefs) if belief.position <= start), None)
        sides = self._window.between(max(turn_start, start - COMPARED), start), self._window.between(start)
        if not before or min(side.speech_seconds for side in sides) < SHORTEST_SECONDS:
            return None
        recent = Speech.of(sides[1])
        change = Change(start, 1, before, recent, identifier.score(recent, neural=False).llrs)
        if not change.odds:  # the usual case, which needs no further work
            return None
        earlier = Speech.of(sides[0])
        log_odds = (
            BIAS
            + PAUSE_WEIGHT * math.log1p(pause)
            - RESEMBLANCE_WEIGHT * identifier.space.affinity([earlier, recent]).item(0, 1)
            + LENGTH_WEIGHT * math.log(earlier.seconds * recent.seconds)
        )
        return replace(change, prior_odds=math.exp(log_odds))

    def _boundary(self, nearest: int, usual: int, farthest: int) -> tuple[int, int] | None:
        """The end of the longest pause in a span of the past, or else its usual point; and that pause."""
        spoken, now = self._window.spoken(), self._window.end
        resumed, pauses = spoken[1:], np.diff(spoken) - 1
        inside = np.where((resumed < now - farthest) | (resumed > now - nearest), 0, pauses)
        start, pause = now - usual, 0
        if inside.max(initial=0) >= SHORTEST_PAUSE:
            start, pause = int(resumed[inside.argmax()]), int(inside.max())
        # A new voice after a later and longer pause would be blamed on this boundary.
        return None if pauses[resumed > start].max(initial=0) > max(pause, CLEAR_PAUSE) else (start, pause)
