from contextlib import closing
from itertools import dropwhile, islice

import numpy as np
import pytest
import soundfile

from sid_desktop import SidError
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.audio.playback import Player
from sid_desktop.audio.sources import FileSource, Microphone
from tests.waiting import wait_for

STEPS = np.repeat(np.float32([0.25, 0.5]), RATE)


@pytest.fixture
def steps_file(tmp_path):
    soundfile.write(tmp_path / "steps.wav", STEPS, RATE)
    return tmp_path / "steps.wav"


def seconds_at(level, played, rate=48000):
    return np.count_nonzero(np.abs(played - level) < 0.05) / rate


@pytest.mark.parametrize("from_file", [False, True])
def test_it_plays_from_a_start_to_the_very_end_and_frees_the_device(from_file, fake_audio, steps_file):
    player = Player()
    player.play(steps_file if from_file else STEPS, start=0.75)
    wait_for(lambda: not player.playing)
    played = np.concatenate(fake_audio.played)[:, 1]
    assert [seconds_at(0.25, played), seconds_at(0.5, played)] == pytest.approx([0.25, 1], abs=0.002)
    assert player.position == pytest.approx(2, abs=0.15)
    assert not fake_audio.streams


def test_playing_anew_or_stopping_ends_the_sound(fake_audio):
    player, long = Player(), np.zeros(3600 * RATE, np.float32)
    player.play(long)
    player.play(long, start=5)
    assert len(fake_audio.streams) == 1
    wait_for(lambda: player.position > 5)
    player.stop()
    assert not player.playing


def test_faults_are_raised_to_the_caller(fake_audio, tmp_path):
    with pytest.raises(SidError, match="No such file"):
        Player().play(tmp_path / "gone.wav")
    fake_audio.loudspeaker = False
    with pytest.raises(SidError, match="loudspeaker"):
        Player().play(STEPS)


@pytest.mark.parametrize("loudspeaker", [True, False])
def test_a_file_source_gives_every_sample_with_or_without_sound(loudspeaker, fake_audio, steps_file):
    fake_audio.loudspeaker = loudspeaker
    chunks = list(FileSource(steps_file, audible=True, speed=10).chunks())
    assert np.array_equal(join(chunk.samples for chunk in chunks), STEPS)
    assert bool(fake_audio.played) == loudspeaker == (chunks[0].problem is None)


def test_real_portaudio_plays_all_of_a_sound(virtual_mic):
    player = Player()
    with closing(Microphone().chunks()) as chunks:
        wait_for(lambda: len(next(chunks).samples))
        player.play(STEPS[RATE:])
        sounding = dropwhile(lambda samples: not samples.any(), (c.samples for c in islice(chunks, 600)))
        heard = join(islice(sounding, 25))
        player.stop()
    assert seconds_at(0.5, heard, RATE) == pytest.approx(1, abs=0.05)
