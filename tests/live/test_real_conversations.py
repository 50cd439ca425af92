"""The pipeline on real human speech. In every library, some of the enrolled people are absent."""

import numpy as np
import pytest

from benchmarks.conversations import Screen, listen
from sid_desktop import Recognizer
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.evaluation.diarization_error import Naming, diarization_errors, labelled, naming
from sid_desktop.evaluation.rttm import labelled_recordings
from sid_desktop.live.timeline import timeline


@pytest.fixture(scope="module")
def everyone(corpus, tmp_path_factory):
    with Recognizer(tmp_path_factory.mktemp("everyone"), neural=False) as recognizer:
        recognizer.enroll_folder(corpus / "sessions/enroll")
        others = speaker_folders(corpus / "population/enroll").items()
        absent = [paths for name, paths in others if not recognizer.library.find(name)][::40]
        recognizer.enroll_many({f"absent {number}": paths for number, paths in enumerate(absent)})
        yield recognizer


def admit(recognizer, truth):
    """Narrows the library to those who speak and the absent, since the stranger may be one of the rest."""
    cast = {name for *_, name in truth}
    members = {s.name: s.id for s in recognizer.library.speakers() if s.name in cast or "absent" in s.name}
    recognizer.library.set_present(members.values())
    return members


@pytest.mark.parametrize(("kind", "least"), [("quiet", 90), ("room", 75)])
def test_a_timeline_names_most_of_a_conversation_and_not_its_stranger(corpus, everyone, kind, least):
    namings = []
    for path, truth in labelled_recordings(corpus / "conversations"):
        if path.name.startswith(kind):
            members = admit(everyone, truth)
            namings.append(naming(truth, labelled(timeline(everyone, path).turns), members))
    named, misnamed, strangers_named = Naming.total(namings).percentages
    assert named >= least and misnamed <= 3 and strangers_named <= 5


def test_real_speech_is_followed_live(corpus, everyone):
    [(path, truth), *_] = labelled_recordings(corpus / "conversations")
    members, screen = admit(everyone, truth), Screen()
    names, tracker = listen(everyone, read_audio(path))
    screen.add(truth, names, members)
    assert np.mean(screen.outcomes["named after 1 s"]) > 0.82
    assert np.mean(screen.outcomes["wrong name"]) < 0.02
    assert np.mean(screen.outcomes["guests named"]) < 0.03
    assert np.median(screen.waits) < 1.2
    for turns in (tracker.take_finished(), tracker.timeline().turns):
        assert diarization_errors(truth, labelled(turns)).rate < 0.2


def test_a_crowded_recording_keeps_its_voices_apart(corpus, everyone):
    parts, truth = [], []
    for name, paths in list(speaker_folders(corpus / "sessions/other-session").items())[:24]:
        start = sum(map(len, parts)) / RATE
        parts += [*map(read_audio, paths[:2]), np.zeros(4800, np.float32)]
        truth.append((start, start + 6, name))
    everyone.library.set_present(None)
    members = {speaker.name for speaker in everyone.library.speakers()}
    found = labelled(timeline(everyone, np.concatenate(parts)).turns)
    named, misnamed, _ = naming(truth, found, members).percentages
    assert named >= 70 and misnamed <= 3
