"""The speaker network learns a large library in the background."""

import threading

import pytest

from sid_desktop import Recognizer, SidError
from sid_desktop.engine import identifiers
from sid_desktop.engine.models import Modeller
from sid_desktop.engine.recognizer import STILL_LEARNING
from tests.demo_voices import enrollment, other
from tests.waiting import wait_for


@pytest.fixture
def may_learn(recognizer, neural_model, monkeypatch):
    """Turns the network on for a library that counts as large, and holds up the learner until it is set."""

    def held_build(*arguments):
        if threading.current_thread().name == "learner":
            allowed.wait(60)
        return build(*arguments)

    allowed, build = threading.Event(), Modeller.build
    monkeypatch.setattr(identifiers, "MOST_AWAITED", 1)
    monkeypatch.setattr(Modeller, "build", held_build)
    recognizer.use_neural(neural_model)
    yield allowed
    allowed.set()


def test_everything_works_meanwhile_and_the_network_then_takes_over(recognizer, may_learn):
    assert recognizer.identify(other("John")).speaker == "John"
    assert recognizer.preview("Cori", [enrollment("Cori")]).identify(other("Cori")).speaker == "Cori"
    recognizer.enroll("Cori", [enrollment("Cori")])
    assert not recognizer.live_identifier().networks.speaker and not recognizer.identifier().networks.speaker
    assert recognizer.learning and recognizer.notices == [STILL_LEARNING]
    may_learn.set()
    wait_for(lambda: recognizer.live_identifier().networks.speaker)
    assert [recognizer.identify(other(name)).speaker for name in ("John", "Cori")] == ["John", "Cori"]
    assert recognizer.identifier().networks.speaker and not recognizer.learning


def test_it_does_not_go_round_for_ever_over_people_whom_it_cannot_learn(recognizer, may_learn):
    def refusal():
        try:
            recognizer.identifier()
        except SidError as error:
            return str(error)

    with recognizer.library.database.transaction() as sql:
        sql.execute("UPDATE audio SET flac = substr(flac, 1, length(flac) - 1)")
    may_learn.set()
    wait_for(refusal, 10)
    assert "is damaged" in refusal()


def test_preparing_finishes_it(recognizer, may_learn):
    assert not recognizer.live_identifier().networks.speaker
    recognizer.prepare()
    assert recognizer.live_identifier().networks.speaker and not recognizer.notices


def test_closing_stops_it(recognizer, may_learn, neural_model):
    with Recognizer(recognizer.library.folder, neural_model) as second:
        second.identifier()
        threading.Timer(0.5, may_learn.set).start()
    assert "learner" not in [thread.name for thread in threading.enumerate()]
    modeller = recognizer._identifiers.modeller(recognizer.networks)
    assert len(recognizer.library.model_stamps(modeller.keys[-1])) <= 1
