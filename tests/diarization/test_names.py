from itertools import count

import numpy as np
import pytest

from sid_desktop.diarization.names import Namer, Voice, assign_speakers, number_strangers
from sid_desktop.diarization.parameters import fitted, key_of
from sid_desktop.diarization.stretch import Stretch
from sid_desktop.engine.identifier import Evidence
from sid_desktop.engine.result import SILENCE
from sid_desktop.features import extract
from sid_desktop.live.demo import demo_recognizer
from tests.demo_voices import other


@pytest.fixture(scope="module")
def identifier():
    with demo_recognizer(neural=False) as recognizer:
        yield recognizer.identifier()


def together(identifier, *llrs):
    """Who each voice is called, given its log-likelihood ratios for Linda and John."""
    order = [["Linda", "John"].index(member.name) for member in identifier.members]
    rows = np.array(llrs, float).reshape(-1, 2)[:, order]
    voices = [Evidence(row, -row, np.arange(2), 10) for row in rows]
    return [identifier.decide(voice).speaker for voice in assign_speakers(identifier, voices)]


def test_finding_one_friend_makes_the_other_likelier(identifier):
    assert together(identifier, [-9, 2.5]) == [None]
    assert together(identifier, [-9, -9], [-9, 2.5]) == [None, None]
    assert together(identifier, [12, -9], [-9, 2.5]) == ["Linda", "John"]


def test_a_lookalike_loses_the_name_of_someone_who_is_there(identifier):
    assert together(identifier, [4, -9]) == ["Linda"]
    assert together(identifier, [4, -9], [14, -9]) == [None, "Linda"]
    assert together(identifier, [10, -9], [14, -9]) == ["Linda", "Linda"]


def test_whoever_is_clustered_with_a_member_does_not_inherit_the_name(identifier):
    namer, stretches = Namer(identifier, fitted(key_of(identifier.networks))), []
    for name, start, end in [("John", 0, 300), ("John", 300, 600), ("John", 600, 630), ("Cori", 0, 300)]:
        frames = extract(other(name))[start:end]
        stretches.append(
            Stretch(0, 0, 0, 0, len(frames) / 100, identifier.embedder.embed(frames), None, frames)
        )
        namer.check(stretches[-1])
    voices = namer.name([stretches[:3]])
    parts = [namer.attribute(stretch, voices, np.array([1.0, 0])) for stretch in stretches]
    assert [part.result.speaker for part in parts] == ["John", "John", "John", None]


def test_a_number_goes_with_most_of_its_speech():
    def voice(start, *parts):
        stretches = [
            Stretch(start, 0, 0, 0, seconds, None, None, stranger=number) for seconds, number in parts
        ]
        return Voice(stretches, None, SILENCE)

    voices = [
        voice(9, (4, 1)),
        voice(8, (20, 1), (5, 2)),
        voice(7, (3, 2)),
        voice(1, (5, None)),
        voice(0, (1, None)),
    ]
    number_strangers(voices, 2, count(3))
    assert [voice.stranger for voice in voices] == [4, 1, 2, 3, None]
