import numpy as np
import pytest

from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room
from sid_desktop.embedding.student import FLOOR, LAYERS, LEAST_VARIANCE, built_in_student
from sid_desktop.features import extract
from sid_desktop.features.mfcc import VOICE_BAND
from sid_desktop.models.compensation import unit
from tests.demo_voices import other

STUDENT = built_in_student()


def frame_by_frame(energies):
    logs = np.log(energies[:, VOICE_BAND] + FLOOR * energies[:, VOICE_BAND].mean())
    hidden = logs - logs.mean(axis=0)
    for layer, kernel in zip(LAYERS, STUDENT.kernels, strict=True):
        outputs = []
        for time in range(0, len(hidden), layer.stride):
            heard = np.concatenate([hidden[np.clip(time + at, 0, len(hidden) - 1)] for at in layer.offsets])
            outputs.append(np.maximum(heard @ kernel.weights + kernel.biases, 0))
        hidden = np.array(outputs) + (hidden if np.shape(outputs) == hidden.shape else 0)
    return STUDENT.projection(np.r_[hidden.mean(axis=0), np.sqrt(hidden.var(axis=0) + LEAST_VARIANCE)])


@pytest.mark.parametrize("frames", [1, 2, 7, 150])
def test_the_embedding_is_that_of_the_obvious_loops_at_any_loudness(frames):
    energies = extract(other("John")).energies[50 : 50 + frames]
    expected = unit(frame_by_frame(energies))
    np.testing.assert_allclose(unit(STUDENT.embed(1000 * energies)), expected, atol=1e-3)


def test_a_voice_in_a_room_is_nearest_to_itself_elsewhere():
    rng, voices = np.random.default_rng(0), [other(name) for name in ("John", "Linda", "Cori")]
    clean = [STUDENT.embed(extract(voice[: 3 * RATE]).energies) for voice in voices]
    heard = [STUDENT.embed(extract(Room.random(rng).record(v[-3 * RATE :], rng)).energies) for v in voices]
    assert (unit(np.array(heard)) @ unit(np.array(clean)).T).argmax(axis=1).tolist() == [0, 1, 2]
