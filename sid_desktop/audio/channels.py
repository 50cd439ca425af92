"""Finds the channels of a recording that carry different people, from their levels over time.

Levels are in decibels, shaped (channels, frames). They ignore the delays and filters between microphones.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from sid_desktop.arrays import Flags, Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.gate import FRAME, Gate, framed
from sid_desktop.audio.levels import SILENCE_DB, levels_db

_FRAME_RATE = RATE // FRAME
_ABOVE_FLOOR_DB, _BELOW_PEAK_DB = 12, 35  # where a channel counts as sounding
_APART_DB = 10  # a channel that leads all others by this much has the sound to itself
_LEAST_OWN_FRAMES = _FRAME_RATE // 2
_REACH_FRAMES = 15  # either way: sound reaches another channel late, and rings on there
_WINDOW_FRAMES = 2 * _FRAME_RATE
_SAME_SOUND, _SIMILAR_SOUND, _UNRELATED_SOUND = 0.85, 0.6, 0.35  # correlations of levels over a window
_BLUR_FRAMES = 7  # forgives a track that lags
_MOST_SHARED = 0.05  # of the windows with sound
_BLEED_MARGIN_DB = 6


class Separation(NamedTuple):
    channels: list[int]
    bleed: Floats  # (into, from): the level at which one channel's sound arrives in another

    def apply(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Only the separate channels, each muted where it holds nothing but its neighbours' sound."""
        gates = [Gate() for _ in self.channels]
        before = np.full((len(gates), _REACH_FRAMES), SILENCE_DB, np.float32)
        for block in blocks:
            rows = block[self.channels]
            levels = levels_db(framed(rows))
            recent = np.concatenate([before, levels], axis=1)
            before = recent[:, -_REACH_FRAMES:]
            leaked = (_spread(recent)[:, _REACH_FRAMES:] + self.bleed[..., None]).max(axis=1)
            own = levels > leaked + _BLEED_MARGIN_DB
            yield np.stack(
                [gate.apply(row, mine, ~mine) for gate, row, mine in zip(gates, rows, own, strict=True)]
            )


def find_separation(blocks: Iterable[Floats]) -> Separation | None:
    """None if the channels are better mixed, as those of one room are."""
    levels = np.concatenate([levels_db(framed(block)) for block in blocks] or [np.zeros((1, 1))], axis=1)
    relative = np.stack([_below_peak(row) for row in levels])
    reach = _spread(relative)

    def others(channel: int) -> list[int]:
        return [other for other in kept if other != channel]

    def alone(channel: int) -> Flags:
        return relative[channel] > reach[others(channel)].max(axis=0, initial=-np.inf) + _APART_DB

    # The busiest goes first, so that a mix gives way to its parts. In doubt, mixing loses nobody.
    kept = list(range(len(levels)))
    for channel in np.argsort(-np.isfinite(relative).sum(axis=1), kind="stable").tolist():
        if np.count_nonzero(alone(channel)) < _LEAST_OWN_FRAMES:
            likeness = _likeness_to(levels[channel], relative[channel], levels[others(channel)])
            if likeness > _SIMILAR_SOUND:
                kept.remove(channel)
            elif likeness > _UNRELATED_SOUND:
                return None
    if len(kept) < 2 or any(
        _share_a_voice(levels[[*two]], relative[[*two]]) for two in combinations(kept, 2)
    ):
        return None
    bleed = np.stack([_bleed(levels[kept], levels[source], alone(source)) for source in kept], axis=1)
    np.fill_diagonal(bleed, -np.inf)
    return Separation(kept, bleed)


def _below_peak(levels: Floats) -> Floats:
    """Against the channel's own loud sounds, so that its gain does not matter. Silence is minus infinity."""
    sounding = levels > np.percentile(levels, 5) + _ABOVE_FLOOR_DB
    peak = np.percentile(levels[sounding], 95) if sounding.any() else 0
    return np.where(sounding & (levels > peak - _BELOW_PEAK_DB), levels - peak, -np.inf)


def _spread(levels: Floats) -> Floats:
    return maximum_filter1d(levels, 2 * _REACH_FRAMES + 1, axis=-1)


def _bleed(levels: Floats, source: Floats, alone: Flags) -> Floats:
    """Measured on the source's louder half, where its bleed stands clear of the others' own noise."""
    if not alone.any():
        return np.full(len(levels), -np.inf, np.float32)
    loud = alone & (source >= np.median(source[alone]))
    return np.percentile((levels - _spread(source))[:, loud], 90, axis=1)


def _share_a_voice(levels: Floats, relative: Floats) -> bool:
    """Whether someone is about as loud in both of two channels, and so would be heard twice."""
    first, second = _windows(relative).max(axis=-1)
    even = (first > second - _APART_DB) & (second > first - _APART_DB)
    shared = even & (_likeness(*levels) > _SAME_SOUND)
    return bool(shared.sum() > _MOST_SHARED * np.isfinite(np.maximum(first, second)).sum())


def _likeness_to(levels: Floats, relative: Floats, others: Floats) -> float:
    """How far a channel's loud sounds are the others' too. One without any has nothing of its own."""
    loud = _windows(relative).max(axis=-1) > -_APART_DB
    if not (loud.any() and len(others)):
        return 1
    sources = maximum_filter1d(np.vstack([others, others.max(axis=0)]), _BLUR_FRAMES)
    return float(np.median(_likeness(maximum_filter1d(levels, _BLUR_FRAMES), sources).max(axis=0)[loud]))


def _likeness(first: Floats, second: Floats) -> Floats:
    """The correlation of levels in each window."""
    first, second = (each - each.mean(axis=-1, keepdims=True) for each in map(_windows, (first, second)))
    return (first * second).mean(axis=-1) / (first.std(axis=-1) * second.std(axis=-1) + 1e-3)


def _windows(levels: Floats) -> Floats:
    count = levels.shape[-1] // _WINDOW_FRAMES
    return levels[..., : count * _WINDOW_FRAMES].reshape(*levels.shape[:-1], count, _WINDOW_FRAMES)
