from itertools import pairwise

import numpy as np
import pytest

from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.features import HOP, FrontEnd
from sid_desktop.segmentation.protocol import Pace
from sid_desktop.segmentation.stream import SegmentStream

PACES = [Pace(1000, 500, 500, 300), Pace(500, 30, 90, 300)]
SPEECH = {0: [(50, 900), (1130, 1300)], 1: [(800, 1100)], 2: [(300, 340), (1290, 1497)]}


class Shuffler:
    """Hears the script without fault, but numbers the speakers anew in each window."""

    tracks = 3

    def activity(self, window):
        positions = np.rint(window.samples[::HOP] * 1e4).astype(int)
        active = [sum((a <= positions) & (positions < b) for a, b in spans) for spans in SPEECH.values()]
        return np.random.default_rng(positions[-1]).permutation(active).T.astype(np.float32)


def segments_of(pace, block_seconds):
    samples = np.random.default_rng(0).normal(0, 0.1, 15 * RATE).astype(np.float32)
    samples[::HOP] = np.arange(1500) / 1e4  # each frame tells its position
    stream, front_end = SegmentStream(Shuffler(), pace), FrontEnd()
    found = [s for block in in_pieces([samples], block_seconds) for s in stream.push(front_end.push(block))]
    return sorted(found + stream.finish(), key=lambda segment: segment.start)


@pytest.mark.parametrize("pace", PACES)
def test_each_speaker_stays_on_a_track_and_is_cut_into_short_segments(pace):
    segments = segments_of(pace, 15)
    monologue = [s for s in segments if s.track == segments[0].track and s.start < 900]
    assert (monologue[0].start, monologue[-1].end) == (50, 900)
    assert all(before.end == after.start for before, after in pairwise(monologue))
    assert max(len(s.frames) for s in segments) <= 315
    others = {(s.start, s.end): s.alone.sum() for s in segments if s not in monologue}
    assert others == {(300, 340): 0, (800, 1100): 200, (1130, 1300): 160, (1290, 1497): 197}


@pytest.mark.parametrize("pace", PACES)
def test_the_blocks_make_no_difference(pace):
    whole, streamed = ([(s.start, s.end, s.track) for s in segments_of(pace, size)] for size in (15, 0.137))
    assert whole == streamed
