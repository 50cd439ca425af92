"""As much of a long recording as identifying it takes, in one pass and bounded memory."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces, join
from sid_desktop.features import FRAME_RATE, FrontEnd

WHOLE_SECONDS = 160  # up to this, a recording is taken as it is
EXCERPT_SECONDS = 4
MOST_EXCERPTS = WHOLE_SECONDS // EXCERPT_SECONDS


class _Excerpt(NamedTuple):
    samples: Floats
    before: int  # the recording's frames of speech up to its start
    after: int  # and up to its end


def sample_speech(blocks: Iterable[Floats]) -> tuple[Floats, float | None]:
    """The samples and None. Or excerpts, evenly spaced over the speech, and the seconds of all speech."""
    blocks, beginning, count = iter(blocks), [], 0
    for block in blocks:
        beginning.append(block)
        if (count := count + len(block)) > WHOLE_SECONDS * RATE:
            return _excerpts(chain(beginning, blocks))
    return join(beginning), None


def _excerpts(blocks: Iterable[Floats]) -> tuple[Floats, float]:
    """Those that hold every so-manyth frame of speech. That step doubles whenever they are too many."""
    front_end, kept, heard, step = FrontEnd(), list[_Excerpt](), 0, 1
    for samples in in_pieces(blocks, EXCERPT_SECONDS):
        before, heard = heard, heard + int(front_end.push(samples).speech.sum())
        kept.append(_Excerpt(samples.copy(), before, heard))
        while len(kept := [e for e in kept if e.after // step > e.before // step]) > MOST_EXCERPTS:
            step *= 2
    return join(excerpt.samples for excerpt in kept), heard / FRAME_RATE
