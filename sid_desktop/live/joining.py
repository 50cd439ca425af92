"""Joins one person's consecutive stretches of speech into turns."""

from dataclasses import replace

import numpy as np

from sid_desktop.arrays import Indices
from sid_desktop.embedding.speech import SHORTEST_SECONDS
from sid_desktop.features import FRAME_RATE
from sid_desktop.store.turn import Turn

LONGEST_PAUSE_SECONDS = 1.5  # a longer one ends a turn


def joined(before: Turn | None, after: Turn) -> Turn | None:
    """Both as one turn, if they are one."""
    if before is None or after.start - before.end > LONGEST_PAUSE_SECONDS:
        return None
    same = (before.speaker_id, before.stranger) == (after.speaker_id, after.stranger)
    return replace(after, start=before.start) if same else None


def without_stray_sounds(spoken: Indices) -> Indices:
    """Drops the frame positions with too little speech around them, lest a ticking clock prolong a turn."""
    reach = LONGEST_PAUSE_SECONDS * FRAME_RATE
    around = np.searchsorted(spoken, spoken + reach) - np.searchsorted(spoken, spoken - reach)
    return spoken[around >= SHORTEST_SECONDS * FRAME_RATE]
