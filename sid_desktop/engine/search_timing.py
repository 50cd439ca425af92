"""Times the chosen search against full search, on the same speech."""

from dataclasses import replace
from typing import NamedTuple

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech
from sid_desktop.engine.recognizer import Recognizer
from sid_desktop.features import extract

REPEATS = 7  # the best one counts, since other threads disturb the rest


class SearchTimes(NamedTuple):
    chosen: float  # seconds
    full: float


def time_search(recognizer: Recognizer, samples: Floats | None) -> SearchTimes | None:
    """None if there is no speech to search for. The neural network takes part in neither."""
    if samples is None or (frames := extract(samples)).speech_seconds < SHORTEST_SECONDS:
        return None
    speech, full = Speech.of(frames), replace(recognizer.settings.search, method="full")
    identifiers = recognizer.identifier(), recognizer.identifier(full)
    times = [
        [
            identifier.decide(identifier.score(speech, neural=False)).timings.search
            for identifier in identifiers
        ]
        for _ in range(REPEATS)
    ]
    return SearchTimes(*map(min, zip(*times, strict=True)))
