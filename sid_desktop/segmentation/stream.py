"""Slides a segmenter over one source, and cuts what it finds into segments of one voice each.

Positions count frames since the start.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from sid_desktop.arrays import Flags, Floats
from sid_desktop.features import Frames
from sid_desktop.segmentation.protocol import Pace, Segmenter

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or a thread pool's."""

SHORTEST_SEGMENT, SHORTEST_PAUSE = 10, 15  # frames


@dataclass(frozen=True, eq=False)
class Segment:
    start: int
    track: int  # segments of one track that lie close together are probably one person's
    frames: Frames
    alone: Flags  # the frames in which no other track is active
    certainty: float  # the mean probability that anyone speaks

    @property
    def end(self) -> int:
        return self.start + len(self.frames)

    def newest(self, count: int) -> "Segment":
        """Its last frames, at most so many."""
        skipped = max(len(self.frames) - count, 0)
        return replace(
            self, start=self.start + skipped, frames=self.frames[skipped:], alone=self.alone[skipped:]
        )


class SegmentStream:
    """Gives the same segments however the frames are cut into blocks."""

    def __init__(self, segmenter: Segmenter, pace: Pace, start: int = 0) -> None:
        self._segmenter, self._pace = segmenter, pace
        self._orders = np.array(list(permutations(range(segmenter.tracks))))
        self._parts: list[Frames] = []
        self._first = self._settled = self.segmented = self._end = start
        self._next = start + pace.step - pace.early  # where the next window ends
        self._sums = np.zeros((0, segmenter.tracks), np.float32)  # of the windows' weighted activities
        self._weights = np.zeros((0, 1), np.float32)
        self._active = np.zeros((0, segmenter.tracks), bool)
        self._cut_until = [start] * segmenter.tracks

    def push(self, frames: Frames, mapper: Mapper = map) -> list[Segment]:
        """The segments that are now final."""
        self._parts.append(frames)
        self._end += len(frames)
        ends = range(self._next, self._end + 1, self._pace.step)
        self._next += len(ends) * self._pace.step
        return self._slide(ends, mapper)

    def finish(self) -> list[Segment]:
        """The remaining segments. The stream takes no more frames."""
        segments = self._slide(range(max(self._end, self.segmented + 1), self._end + 1), map)
        return segments + self._close(self._end + SHORTEST_PAUSE)

    def open_segments(self) -> list[Segment]:
        """The speech that is not final yet, as it looks now."""
        runs = ((track, *run) for track in range(self._segmenter.tracks) for run in self._runs(track))
        return [self._segment(*run) for run in runs if run[2] - run[1] >= SHORTEST_SEGMENT]

    def _slide(self, ends: range, mapper: Mapper) -> list[Segment]:
        if not ends:
            return []
        self._parts = [Frames.join(self._parts)]
        windows = [self._between(max(end - self._pace.window, self._first), end) for end in ends]
        segments = []
        for end, activity in zip(ends, mapper(self._segmenter.activity, windows), strict=True):
            self._stitch(activity, end)
            segments += self._close(end - self._pace.latency)
        self._forget(self._settled - self._pace.window - 2 * self._pace.longest)
        return segments

    def _stitch(self, activity: Floats, end: int) -> None:
        """Puts a window's local speakers on the tracks that they match best, and averages."""
        new = end - self.segmented
        self._sums, self._weights, self._active = (
            np.concatenate([values, np.zeros((new, values.shape[1]), values.dtype)])
            for values in (self._sums, self._weights, self._active)
        )
        self.segmented, length = end, len(activity)
        # The network is surest where it has context on both sides.
        taper = length * np.hanning(length + 2)[1:-1, None].astype(np.float32)
        agreement = self._sums[-length:].T @ (taper * activity)
        order = self._orders[agreement[np.arange(len(agreement)), self._orders].sum(axis=1).argmax()]
        self._sums[-length:] += taper * activity[:, order]
        self._weights[-length:] += taper
        unsettled = slice(self._settled - self._first, None)
        mean = self._sums[unsettled] / self._weights[unsettled]
        ranks = (-mean).argsort(axis=1).argsort(axis=1)
        # Windows that disagree on who speaks may still agree on how many do.
        self._active[unsettled] = ranks < np.rint(mean.sum(axis=1, keepdims=True))

    def _close(self, settled: int) -> list[Segment]:
        self._settled, longest, closed = max(settled, self._settled), self._pace.longest, []
        for track in range(self._segmenter.tracks):
            for start, end in self._runs(track):
                while min(end, self._settled) - start > longest + SHORTEST_PAUSE:
                    cut = start + _likeliest_change(self._between(start, start + longest))
                    closed.append(self._segment(track, start, cut))
                    start = self._cut_until[track] = cut
                if end + SHORTEST_PAUSE <= self._settled:
                    self._cut_until[track] = end
                    if end - start >= SHORTEST_SEGMENT:
                        closed.append(self._segment(track, start, end))
        return sorted(closed, key=lambda segment: segment.start)

    def _runs(self, track: int) -> Iterator[tuple[int, int]]:
        """The track's activity that is in no segment yet, without its shortest pauses."""
        first = max(self._cut_until[track], self._first)
        if len(active := self._active[first - self._first :, track].nonzero()[0] + first):
            pauses = (np.diff(active) > SHORTEST_PAUSE).nonzero()[0]
            starts, ends = active[[0, *(pauses + 1)]], active[[*pauses, -1]] + 1
            yield from zip(starts.tolist(), ends.tolist(), strict=True)

    def _segment(self, track: int, start: int, end: int) -> Segment:
        span = slice(start - self._first, end - self._first)
        alone = self._active[span].sum(axis=1) == self._active[span, track]
        anyone = (self._sums[span] / self._weights[span]).sum(axis=1).clip(max=1)
        return Segment(start, track, self._between(start, end), alone, float(anyone.mean()))

    def _between(self, start: int, end: int) -> Frames:
        return self._parts[0][start - self._first : end - self._first]

    def _forget(self, before: int) -> None:
        if (count := before - self._first) > 0:
            self._parts, self._first = [self._parts[0][count:]], before
            self._sums, self._weights = self._sums[count:], self._weights[count:]
            self._active = self._active[count:]


def _likeliest_change(frames: Frames) -> int:
    """The quietest moment of the last three fifths, since speakers mostly change in a pause."""
    levels = np.convolve(np.log(frames.energies.sum(axis=1)), np.hanning(SHORTEST_PAUSE), "valid")
    earliest = 2 * len(frames) // 5
    return earliest + int(levels[earliest:].argmin()) + SHORTEST_PAUSE // 2
