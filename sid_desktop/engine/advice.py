"""What is doubtful about an enrollment, in words for the user. It never stops one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import Speech, spread
from sid_desktop.engine.background import Background
from sid_desktop.engine.enrollment import ADVISED_SECONDS
from sid_desktop.engine.gallery import Comparison, Gallery
from sid_desktop.engine.identifier import Identifier

POOR_SECONDS = 10
COMPARED_PIECES, SPLIT_PIECES = 2, 16  # the most that `lookalikes` and `two_voices` use
ALIKE_ODDS = 10  # against a stranger, with the whole library to choose from
TWO_VOICES_BELOW = 0.0  # log ratio of one part of the speech against the other
TWO_VOICES = "The recordings seem to be of more than one person. Remove any that are of someone else."


@dataclass(frozen=True)
class Quality:
    grade: Literal["good", "fair", "poor"]
    advice: str
    confused_with: tuple[str, ...]


def lookalikes(identifier: Identifier, pieces: Sequence[Floats], own_id: int | None) -> tuple[str, ...]:
    """The other members whose name this speech could get, most alike first."""
    if not pieces or not identifier.members:
        return ()
    ratios = identifier.score(Speech.of_piece(np.concatenate(spread(pieces, COMPARED_PIECES)))).llrs
    alike = [row for row in np.argsort(-ratios)[:4] if ratios[row] > math.log(ALIKE_ODDS * len(ratios))]
    return tuple(identifier.members[row].name for row in alike if identifier.members[row].id != own_id)


def self_agreement(background: Background, pieces: Sequence[Floats]) -> float:
    """Splits the pieces where they differ most, and gives the log ratio that both parts are of one voice."""
    if len(pieces := spread(pieces, SPLIT_PIECES)) < 4:
        return math.inf
    space = background.space
    sketches = np.array([space.embed_speech(Speech.of_piece(piece)) for piece in pieces])
    position = np.linalg.svd(sketches - sketches.mean(axis=0), full_matrices=False)[0][:, 0]
    cut = np.clip(np.count_nonzero(position < 0), 2, len(pieces) - 2)
    fewer, more = sorted(([pieces[i] for i in part] for part in np.split(position.argsort(), [cut])), key=len)
    probe, only = space.probe(Speech.of_piece(np.concatenate(fewer))), np.arange(1)
    comparison = Comparison(Gallery([space.voiceprint(more, copies=0)]), probe)
    llr, gain = background.calibration.terms(comparison.features(only))
    return (llr + gain * comparison.likelihood_ratios(only)).item()


def two_voices(background: Background, pieces: Sequence[Floats]) -> bool:
    return self_agreement(background, pieces) < TWO_VOICES_BELOW


def warnings(speech_seconds: float, mixed: bool, alike: Sequence[str]) -> tuple[str, ...]:
    found = [TWO_VOICES] if mixed else []
    if alike:
        found.append(f"This voice is much like that of {' and '.join(alike)}, already enrolled.")
    if speech_seconds < ADVISED_SECONDS:
        found.append(
            f"There are only {int(speech_seconds)} s of speech. "
            f"With {ADVISED_SECONDS} s or more, the voice is named sooner and more surely."
        )
    return tuple(found)


def grade(speech_seconds: float, mixed: bool, alike: tuple[str, ...]) -> Quality:
    if not (found := warnings(speech_seconds, mixed, alike)):
        return Quality("good", "For another microphone or room, add a recording made with it.", alike)
    return Quality("poor" if mixed or speech_seconds < POOR_SECONDS else "fair", " ".join(found), alike)
