"""The measures of identification among strangers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Flags, Floats


class Answers(NamedTuple):
    """One value for each test. All rates are in per cent."""

    enrolled: Flags
    right: Flags  # the first candidate
    confidence: Floats  # in the first candidate, and minus infinity if there is none

    @classmethod
    def of(cls, rows: Iterable[tuple[bool, bool, float]]) -> "Answers":
        enrolled, right, confidence = np.array(list(rows), float).reshape(-1, 3).T
        return cls(enrolled > 0, right > 0, confidence)

    @classmethod
    def join(cls, parts: Iterable["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def rates(self, threshold: float) -> tuple[float | None, float | None, float | None]:
        """Enrolled people named rightly, enrolled people misnamed, and strangers named."""
        named, enrolled = self.confidence >= threshold, self.enrolled
        return (
            percent((named & self.right)[enrolled]),
            percent((named & ~self.right)[enrolled]),
            percent(named[~enrolled]),
        )

    def det_curve(self) -> tuple[Floats, Floats]:
        """Strangers named, and enrolled people not named rightly, from naming nobody to naming everybody."""
        hits = np.sort(self.confidence[self.right])
        alarms = np.sort(self.confidence[~self.enrolled & np.isfinite(self.confidence)])
        thresholds = np.unique([*hits, *alarms, np.inf])[::-1]
        let_in = (len(alarms) - np.searchsorted(alarms, thresholds)) / max((~self.enrolled).sum(), 1)
        found = (len(hits) - np.searchsorted(hits, thresholds)) / max(self.enrolled.sum(), 1)
        return 100 * let_in, 100 - 100 * found

    def named_at(self, strangers_named: float) -> float:
        """The most enrolled people that any threshold names rightly, within this rate of strangers."""
        let_in, missed = self.det_curve()
        return float(100 - missed[let_in <= strangers_named].min())

    def equal_error_rate(self) -> float:
        return float(np.maximum(*self.det_curve()).min())


def percent(flags: Iterable[object]) -> float | None:
    outcomes = list(map(bool, flags))
    return round(100 * sum(outcomes) / len(outcomes), 2) if outcomes else None
