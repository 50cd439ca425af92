"""A segment with its embedding: the unit that is clustered and named."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.diarization.timbre import timbre_of
from sid_desktop.embedding.protocol import Embedder
from sid_desktop.features import FRAME_RATE, Frames
from sid_desktop.segmentation.stream import Segment

FEWEST_FRAMES_ALONE = 30  # a segment with fewer is embedded whole, overlap and all
OVERLAP_WORTH = 0.2  # of a second of overlapped speech, in seconds alone

Rows = dict[tuple[int, int], int]
"""From a member's id and stamp to their row."""


@dataclass(eq=False)
class Stretch:
    start: float
    end: float
    source: int
    track: int
    seconds: float  # of speech behind the embedding
    embedding: Floats
    timbre: Floats
    frames: Frames | None = None  # free of overlap, and kept only while it is recent or a good sample
    llrs: Floats | None = None  # its own evidence for each member,
    rows: Rows | None = None  # in the library of that moment
    certainty: float = 1.0  # the mean probability that it is speech
    overlapped: bool = False  # so much that its embedding is of two voices
    stranger: int | None = None  # the number that it has had while listening

    @classmethod
    def of(cls, segment: Segment, source: int, embedder: Embedder) -> "Stretch":
        clean = _is_clean(segment)
        frames = segment.frames[segment.alone] if clean else segment.frames
        frames = replace(frames, speech=np.ones(len(frames), bool))
        span, embedding = (segment.start / FRAME_RATE, segment.end / FRAME_RATE), embedder.embed(frames)
        return cls(
            *span,
            source,
            segment.track,
            worth(segment),
            embedding,
            timbre_of(frames),
            frames if clean else None,
            overlapped=not clean,
            certainty=segment.certainty,
        )


def worth(segment: Segment) -> float:
    """The seconds of speech that its embedding would stand for."""
    alone = int(segment.alone.sum())
    return (
        alone if _is_clean(segment) else alone + OVERLAP_WORTH * (len(segment.frames) - alone)
    ) / FRAME_RATE


def _is_clean(segment: Segment) -> bool:
    return bool(segment.alone.sum() >= min(FEWEST_FRAMES_ALONE, len(segment.frames)))


def pooled(stretches: Iterable[Stretch]) -> Floats:
    """The sum of their embeddings, weighted by length."""
    return np.sum([stretch.seconds * stretch.embedding for stretch in stretches], axis=0)


def best_sample(voice: list[Stretch], seconds: float) -> list[Stretch]:
    """Those of a voice's stretches with sound at hand that are most like the whole, in order of time."""
    centre, chosen = pooled(voice), []
    for stretch in sorted((s for s in voice if s.frames), key=lambda s: -float(s.embedding @ centre)):
        if (seconds := seconds - stretch.seconds) < 0:
            break
        chosen.append(stretch)
    return sorted(chosen, key=lambda stretch: stretch.start)


def sound_of(stretches: Iterable[Stretch]) -> list[Frames]:
    """As far as it is still held."""
    return [frames for stretch in stretches if (frames := stretch.frames)]
