import numpy as np
import pytest
from scipy import signal

from sid_desktop.arrayfile import pack, unpack
from sid_desktop.audio import RATE
from sid_desktop.embedding.student import Student
from sid_desktop.features import extract
from sid_desktop.features.mfcc import VOICE_BAND
from sid_desktop.features.vad import VadInputs, built_in_vad
from sid_desktop.training import devices
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.morphing import Morph
from tests.demo_voices import other

SPEECH = other("John")[: 2 * RATE]


def loudness(samples):
    return np.abs(samples).reshape(-1, 320).mean(axis=1)


@pytest.mark.parametrize("codec", sorted(set(devices.CODECS)))
def test_every_codec_changes_speech_and_keeps_its_time(codec, monkeypatch):
    monkeypatch.setattr(devices, "CODECS", [codec])
    rng = np.random.default_rng(0)
    heard = devices.codec(rng)(SPEECH / SPEECH.std(), rng)
    assert np.corrcoef(loudness(heard), loudness(SPEECH))[0, 1] > 0.85
    assert np.corrcoef(heard, SPEECH)[0, 1] < 0.9999


def test_channels_follow_their_seed_and_leave_speech():
    def record(seed):
        rng = np.random.default_rng(seed)
        return Channel.random(rng, Surroundings()).record(SPEECH, rng)

    for seed in range(30):
        np.testing.assert_array_equal(heard := record(seed), record(seed))
        assert len(heard) == len(SPEECH) and extract(heard).speech_seconds > 1


def test_a_morph_moves_the_pitch_and_the_formants_separately():
    def pitch_and_formant(morph):
        vowel = signal.lfilter(*signal.iirpeak(1000, 4, RATE), np.arange(RATE) % 160 == 0)
        power = np.abs(np.fft.rfft(morph(vowel.astype(np.float32))[2000:10000], RATE)) ** 2
        lag = 100 + np.fft.irfft(power)[100:200].argmax()
        return RATE / lag, np.average(np.arange(500, 2000), weights=power[500:2000] ** 2)

    assert pitch_and_formant(Morph(1.25)) == pytest.approx((125, 1000), rel=0.05)
    assert pitch_and_formant(Morph(1, (1.2,) * 5)) == pytest.approx((100, 1200), rel=0.05)


def test_the_student_runs_as_it_was_trained():
    torch = pytest.importorskip("torch")
    from sid_desktop.training.student import Trainee

    energies, trainee = extract(SPEECH).energies, Trainee(60, 192)
    batch = torch.tensor(energies[:196, VOICE_BAND].reshape(4, 49, 60))
    trainee(batch)  # which moves the normalisations off their neutral start
    student = unpack(Student, pack(trainee.graduate()))
    np.testing.assert_allclose(student.embed(energies[:49]), trainee(batch)[0].detach(), atol=2e-3)


def test_the_vad_runs_as_it_was_trained():
    torch = pytest.importorskip("torch")
    from sid_desktop.training.vad import _log_odds

    frames, weights = extract(SPEECH), [torch.tensor(values) for values in vars(built_in_vad()).values()]
    trained = _log_odds(torch.tensor(VadInputs().push(frames.energies))[None], *weights)
    np.testing.assert_allclose(frames.log_odds, trained[0], atol=1e-3)
