"""Names the voices of one recording, each in the light of the others."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.engine.calibration import EXTRA_STRANGERS
from sid_desktop.engine.identifier import Evidence, Identifier
from sid_desktop.engine.result import Result

RIVAL_WEIGHT = 0.25  # well below one, as a person's speech is sometimes split into two voices


def conclude_together(identifier: Identifier, voices: Sequence[Evidence]) -> list[Result]:
    """The more of the library the other voices account for, the likelier that the rest are there too.
    But a voice is less likely to be someone whom another voice matches better.
    """
    if not voices:
        return []
    alone = [identifier.decide(voice).speaker_id for voice in voices]
    named = np.array([[member.id == own for member in identifier.members] for own in alone], bool)
    taken = named.sum(axis=0) > named  # (voices, members): by another voice
    found, places = taken.sum(axis=1, keepdims=True), len(identifier.members) + EXTRA_STRANGERS
    ratios = np.array([voice.llrs for voice in voices])
    ratios -= RIVAL_WEIGHT * (ratios.max(axis=0) - ratios)
    ratios += ~taken * np.log((found + 1) * places / (places - found))
    return [identifier.decide(v._replace(llrs=own)) for v, own in zip(voices, ratios, strict=True)]
