"""The pipeline's parameters. scripts/fit_diarization.py fits one set for each segmenter and embedder."""

import json
from dataclasses import dataclass
from functools import cache

from sid_desktop.neural.networks import Networks
from sid_desktop.paths import RESOURCES

FITTED = RESOURCES / "diarization.json"


@dataclass(frozen=True)
class Parameters:
    """The defaults are where the fit starts."""

    # Scores
    centring: float = 0.2  # the share of a recording's mean that is put down to its room and microphone
    timbre_weight: float = 0.0  # beside the embedding's 1
    half_reliable_seconds: float = 2.0  # an embedding of this much speech is half voice and half noise
    voice_weights: tuple[float, ...] = ()  # of `scoring.voice_features`
    link_weights: tuple[float, ...] = ()  # of `scoring.link_features`
    # Voices
    merge_bias: float = -2.0  # the prior log odds that two clusters are one voice
    size_weight: float = 0.5  # how much those odds grow with the logarithm of the larger one's length
    link_share: float = 1.0  # how much the segmenter's opinion counts in a merge
    name_weight: float = 1.0  # how much it counts that both sound like one member, or that only one does
    share_weight: float = 0.5  # how much likelier a stretch is to belong to someone who talks much
    newcomer_bias: float = -3.0  # the prior log odds that a stretch belongs to none of the voices
    least_voice_seconds: float = 2.0  # a stranger who says less gets no number
    least_certainty: float = 0.75  # an unnamed voice that is less surely speech gets no turn
    # Names. A doubt is a multiple of what the sensitivity allows, which is 0.2 by default.
    doubt_to_inherit: float = 2.0  # with more, a stretch does not get its voice's name
    neighbour_weight: float = 0.75  # how much its voice's speech around it counts against a name


def key_of(networks: Networks) -> str:
    segmenter, embedder = (
        "network" if used else "built-in" for used in (networks.segmentation, networks.speaker)
    )
    return f"{segmenter} segmenter, {embedder} embedder"


@cache
def fitted(key: str) -> Parameters:
    values = json.loads(FITTED.read_text())[key]
    values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
    return Parameters(**values)
