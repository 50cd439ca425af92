import numpy as np
import pytest
import soundfile
import soxr

from sid_desktop import Recognizer, SidError
from sid_desktop.audio.degrade import Room
from sid_desktop.audio.files import audio_files, read_audio
from sid_desktop.embedding.speech import SHORTEST_SECONDS
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.features import extract


@pytest.fixture(scope="module")
def everyone(corpus, tmp_path_factory):
    with Recognizer(tmp_path_factory.mktemp("everyone"), neural=False) as recognizer:
        recognizer.enroll_folder(corpus / "sessions/enroll")
        yield recognizer


@pytest.mark.parametrize(("part", "least"), [("other-session", 0.82), ("other-room", 0.62)])
def test_people_who_come_back_are_named_and_strangers_are_not(corpus, everyone, part, least):
    clips = [(path.parent.name, read_audio(path)) for path in audio_files(corpus / "sessions" / part)]
    friends, strangers = [], []
    for first in range(3):
        dozen = {speaker.name: speaker.id for speaker in everyone.library.speakers()[first::3]}
        everyone.library.set_present(dozen.values())
        for truth, samples in clips:
            (friends if truth in dozen else strangers).append((truth, everyone.identify(samples).speaker))
    everyone.library.set_present(None)
    assert np.mean([named == truth for truth, named in friends]) >= least
    assert np.mean([named not in (truth, None) for truth, named in friends]) <= 0.01
    assert np.mean([named is not None for _, named in strangers]) <= 0.02


def test_a_room_shared_with_the_only_speaker_rarely_gives_a_stranger_their_name(corpus, tmp_path):
    rng, friends, strangers = np.random.default_rng(0), [], []
    later = speaker_folders(corpus / "sessions/other-session")
    for name, (path,) in list(speaker_folders(corpus / "sessions/enroll").items())[::3]:
        room = Room.random(rng)
        with Recognizer(tmp_path / name, neural=False) as recognizer:
            recognizer.enroll(name, [room.record(read_audio(path), rng)])
            for truth, paths in later.items():
                for clip in paths if truth == name else paths[:1]:
                    named = recognizer.identify(room.record(read_audio(clip), rng)).speaker is not None
                    (friends if truth == name else strangers).append(named)
    assert np.mean(friends) >= 0.5
    assert np.mean(strangers) <= 0.03


@pytest.mark.parametrize(("rate", "subtype"), [(8000, "GSM610"), (11025, "PCM_U8")])
@pytest.mark.parametrize(("coded_members", "least"), [(12, 0.4), (1, 0.3), (0, 0.3)])
def test_a_shared_line_names_friends_and_no_stranger(corpus, tmp_path, rate, subtype, coded_members, least):
    """Training has neither of these encodings."""

    def coded(path):
        samples = soxr.resample(read_audio(path), 16000, rate)
        soundfile.write(tmp_path / "call.wav", samples / np.abs(samples).max(), rate, subtype)
        return read_audio(tmp_path / "call.wav")

    members = list(speaker_folders(corpus / "sessions/enroll").items())[::3]
    with Recognizer(tmp_path / "library", neural=False) as recognizer:
        recognizer.enroll_many(
            {name: [coded(path) if n < coded_members else path] for n, (name, (path,)) in enumerate(members)}
        )
        paths = audio_files(corpus / "sessions/other-session")[::3]
        answers = [(path.parent.name, recognizer.identify(coded(path)).speaker) for path in paths]
    assert np.mean([named not in (None, truth) for truth, named in answers]) <= 0.03
    assert np.mean([named == truth for truth, named in answers if truth in dict(members)]) >= least


def test_a_small_child_can_enroll_and_music_cannot(corpus, tmp_path):
    with Recognizer(tmp_path, neural=False) as recognizer:
        assert recognizer.enroll("Child", audio_files(corpus / "population/enroll/so0113")).created
        with pytest.raises(SidError, match="no speech"):
            recognizer.enroll("Band", sorted(corpus.glob("non-speech/vibe*")))


def test_everyday_sounds_are_rarely_taken_for_speech(corpus, everyone):
    results = list(everyone.identify_files(audio_files(corpus / "no-speaker")))
    assert np.mean([bool(result.candidates) for result in results]) <= 0.1
    assert {result.speaker for result in results} == {None}


def test_the_segmentation_network_corrects_the_vad_both_ways(corpus, networks_folder, tmp_path):
    clips = audio_files(corpus / "population/test/so0113")
    doubted = [clip for clip in clips if extract(read_audio(clip)).speech_seconds < SHORTEST_SECONDS]
    with Recognizer(tmp_path, neural=networks_folder) as recognizer:
        recognizer.enroll("Child", audio_files(corpus / "population/enroll/so0113"))
        assert "Child" in {result.speaker for result in recognizer.identify_files(doubted)}
        results = list(recognizer.identify_files(audio_files(corpus / "no-speaker")))
    assert np.mean([bool(result.candidates) for result in results]) <= 0.05


def test_noise_and_music_get_no_name(corpus, everyone):
    results = everyone.identify_files(audio_files(corpus / "non-speech"))
    assert {result.speaker for result in results} == {None}


def test_beeps_get_no_name_whoever_is_enrolled(everyone):
    rng, seconds, names = np.random.default_rng(0), np.arange(24000) / 16000, set()
    tones = [
        np.sin(2 * np.pi * hertz * seconds) * (seconds % 0.5 > 0.2) for hertz in np.geomspace(110, 2000, 30)
    ]
    beeps = [Room.random(rng).record(0.1 * tone.astype(np.float32), rng) for tone in tones]
    for speaker in everyone.library.speakers():
        everyone.library.set_present([speaker.id])
        names |= {everyone.identify(beep).speaker for beep in beeps}
    everyone.library.set_present(None)
    assert names == {None}
