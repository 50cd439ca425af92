import numpy as np
import pytest
import python_speech_features as reference
from hypothesis import given, settings
from hypothesis import strategies as st

from sid_desktop.features import Frames, FrontEnd, MfccSettings, deltas, extract
from sid_desktop.features.vad import widen
from sid_desktop.features.views import VIEWS, WIDTH, view_features
from sid_desktop.training.sounds import clatter, music
from tests.demo_voices import other
from tests.voices import RATE, speak

SPEECH = speak(0, 4)


def hiss(seconds, level, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE)).astype(np.float32)


@pytest.mark.parametrize("chosen", [MfccSettings(), MfccSettings(13, 26), MfccSettings(30, 40)])
def test_cepstra_equal_python_speech_features(chosen):
    ours = extract(SPEECH, chosen).cepstra
    options = {"preemph": 0.975, "ceplifter": 0, "appendEnergy": False, "winfunc": np.hamming}
    theirs = reference.mfcc(SPEECH, RATE, numcep=chosen.cepstra, nfilt=chosen.filters, **options)
    assert len(theirs) - len(ours) in (0, 1)  # it pads a last frame
    np.testing.assert_allclose(ours, theirs[: len(ours)], atol=5e-3)
    np.testing.assert_allclose(deltas(ours), reference.delta(ours, 2), atol=1e-4)


@settings(max_examples=40)
@given(st.lists(st.integers(0, len(SPEECH)), max_size=30))
def test_any_chunking_gives_the_offline_result(cuts):
    front_end, whole = FrontEnd(), extract(SPEECH)
    streamed = Frames.join([front_end.push(chunk) for chunk in np.split(SPEECH, sorted(cuts))])
    np.testing.assert_allclose(streamed.cepstra, whole.cepstra, atol=1e-3)
    np.testing.assert_array_equal(streamed.speech, whole.speech)
    np.testing.assert_array_equal(streamed.samples, SPEECH[: len(whole.samples)])


@pytest.mark.parametrize("length", [0, 1, 399])
def test_less_than_a_frame_gives_none(length):
    assert len(extract(SPEECH[:length])) == 0


@pytest.mark.parametrize("level", [0, 1e-4, 0.1])
def test_steady_noise_is_not_speech(level):
    assert extract(hiss(5, level)).speech_seconds == 0


@pytest.mark.parametrize("gain", [1, 0.02])
def test_speech_is_found_where_it_is_at_any_level(gain):
    samples = np.concatenate([np.zeros(3 * RATE), SPEECH, np.zeros(3 * RATE)]) + hiss(10, SPEECH.std() / 30)
    speech = extract(gain * samples).speech
    assert speech[300:700].mean() > 0.6
    assert not speech[:295].any() and not speech[750:].any()


def test_a_fan_that_is_switched_on_is_not_speech():
    assert extract(np.concatenate([hiss(2, 1e-3), hiss(8, 0.03)])).speech_seconds == 0


@pytest.mark.parametrize("sound", [music, clatter])
def test_music_and_clatter_are_rarely_speech(sound):
    heard = [extract(sound(4 * RATE, rng) + hiss(4, 1e-4)) for rng in np.random.default_rng(77).spawn(20)]
    assert np.mean([frames.speech.mean() for frames in heard]) < 0.02


def test_one_faint_word_after_a_loud_voice_is_speech():
    word = 0.1 * other("Cori")[RATE : RATE + 7000]
    samples = np.concatenate([other("John")[: 3 * RATE], np.zeros(RATE), word, np.zeros(RATE)])
    assert extract(samples + hiss(len(samples) / RATE, word.std() / 20)).speech[400:445].mean() > 0.5


def test_widening_reaches_the_margin_on_both_sides():
    assert widen(np.arange(30) == 10, 4).nonzero()[0].tolist() == list(range(6, 14))


def test_views_ignore_loudness_and_the_centred_one_ignores_the_microphone():
    energies = extract(SPEECH).energies
    plain, coloured = view_features(energies), view_features(energies * np.geomspace(1, 50, 64, dtype="f"))
    assert plain.shape == (len(VIEWS), len(energies), WIDTH)
    np.testing.assert_allclose(view_features(100 * energies), plain, atol=1e-3)
    assert [np.allclose(a, b, atol=1e-3) for a, b in zip(plain, coloured, strict=True)] == [True, False]
