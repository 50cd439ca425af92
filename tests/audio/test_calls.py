"""The computer's sound, alone and beside the microphone."""

from contextlib import closing
from itertools import islice

import numpy as np
import psutil
import pytest

from sid_desktop import SidError
from sid_desktop.audio import RATE, loopback, sources
from sid_desktop.audio.blocks import in_pieces, join
from sid_desktop.audio.call import Aligner, Call
from sid_desktop.audio.chunk import Chunk
from sid_desktop.audio.degrade import Room
from sid_desktop.audio.devices import input_devices, microphone_is_open
from sid_desktop.audio.echo import EchoGate
from sid_desktop.audio.sources import ComputerSound, FileSource, Microphone
from tests.audio.test_microphone import TONE, first, is_healthy, pitch
from tests.demo_voices import other
from tests.fake_sounddevice import FakeDevice

MICROPHONE, COMPUTER = 0, 1


def talking(name, *spans):
    speech, placed = np.tile(other(name), 2), np.zeros(14 * RATE, np.float32)
    for start, end in spans:
        placed[start * RATE : end * RATE] = speech[start * RATE : end * RATE] * 0.05 / speech.std()
    return placed


def gated(microphone, computer):
    gate, hiss = EchoGate(), 3e-4 * np.random.default_rng(0).standard_normal(len(computer), np.float32)
    return join(gate.apply(*piece) for piece in in_pieces([np.stack([microphone + hiss, computer])], 0.1))


def energy(samples, start, end):
    return np.square(samples[round(start * RATE) : round(end * RATE)]).sum()


@pytest.mark.parametrize(("seed", "delay", "gain"), [(0, 0.02, 0.1), (1, 0.2, 0.3), (2, 0.45, 0.5)])
def test_an_echo_is_muted_and_the_room_is_not(seed, delay, gain):
    near, far, rng = talking("Linda", (7, 12)), talking("John", (0, 6), (10, 14)), np.random.default_rng(seed)
    echo = Room.random(rng).reverberate(np.roll(np.tanh(6 * far), round(delay * RATE)), rng)
    echo[: round(delay * RATE)] = 0
    echo *= gain * far.std() / echo.std()
    passed = gated(near + echo, far)
    for alone in ((0, 7), (12.4, 14)):
        assert energy(passed, *alone) < 0.02 * energy(echo, *alone)
    assert energy(passed, 7, 10) > 0.98 * energy(near, 7, 10)
    assert energy(passed, 10, 12) > 0.6 * energy(near, 10, 12)  # in double talk


def test_with_headphones_a_voice_passes_whatever_plays():
    near = talking("Linda", (0, 14))
    assert energy(gated(near, talking("John", (0, 14))), 1.5, 14) > 0.99 * energy(near, 1.5, 14)


def test_the_hiss_of_a_quiet_line_neither_mutes_the_room_nor_makes_the_echo_forgotten():
    near, far = talking("Linda", (0, 2), (5, 11)), talking("John", (2, 5), (12, 14))
    line = far + 2e-3 * np.random.default_rng(1).standard_normal(len(far), np.float32)
    echo = np.roll(line, 2000) / 8
    passed = gated(near + echo, line)
    assert energy(passed, 0.8, 2) > 0.98 * energy(near, 0.8, 2)
    assert energy(passed, 12, 14) < 0.02 * energy(echo, 12, 14)


def device(channel, start, end, pace=1.0, late=0):
    """Its chunks, as (arrival, channel, chunk). Each sample holds the time at which it was heard."""
    rng = np.random.default_rng(channel)
    for times in in_pieces([np.arange(start, end, 1 / RATE / pace, dtype=float)], 0.1):
        arrived = times[-1] + rng.uniform(0, late)
        yield arrived, channel, Chunk(times.astype(np.float32), arrived=arrived)


def away(channel, start, end):
    for arrived in np.arange(start, end, 0.1):
        yield arrived, channel, Chunk(join([]), absent=0.1, problem=f"{channel} is away.", arrived=arrived)


def align(monkeypatch, *parts):
    """The chunks, and for each of their samples: the time on their clock, and that in each channel."""
    monkeypatch.setattr(EchoGate, "apply", lambda _, microphone, computer: microphone)
    aligner, events = Aligner(), sorted((event for part in parts for event in part), key=lambda e: e[:2])
    chunks = [chunk for _, *event in events for chunk in aligner.push(*event)]
    ends = np.cumsum([chunk.absent + len(chunk.samples) / RATE for chunk in chunks])
    clock = join(end - np.arange(len(c.samples), 0, -1) / RATE for end, c in zip(ends, chunks, strict=True))
    return chunks, clock, *join(chunk.separate for chunk in chunks if len(chunk.samples))


@pytest.mark.parametrize("pace", [0.995, 1, 1.005])
def test_two_devices_that_start_apart_and_drift_keep_one_clock_and_lose_nothing(pace, monkeypatch):
    parts = device(MICROPHONE, 1, 61, late=0.09), device(COMPUTER, 1.35, 61, pace, late=0.09)
    _, _, microphone, computer = align(monkeypatch, *parts)
    assert np.abs(microphone - computer)[(microphone > 2) & (computer > 0)].max() < 0.08
    for heard in (microphone, computer):
        assert np.diff(heard[heard > 0]).max() < 1.5 / RATE
        assert heard.max() > 60.7


@pytest.mark.parametrize("leaving", [MICROPHONE, COMPUTER])
def test_either_source_may_go_and_come_back(leaving, monkeypatch):
    parts = device(leaving, 1, 5), away(leaving, 6, 9), device(leaving, 9.03, 14), device(1 - leaving, 1, 14)
    chunks, clock, *channels = align(monkeypatch, *parts)
    assert {(chunk.problem, chunk.deaf) for chunk in chunks} == {(None, False), (f"{leaving} is away.", True)}
    assert np.count_nonzero(channels[1 - leaving]) > 12.7 * RATE
    for heard in channels:
        assert np.abs(heard - 1 - clock)[heard > 0].max() < 0.11


@pytest.mark.parametrize("told", [True, False])
def test_the_time_in_which_both_were_away_is_counted(told, monkeypatch):
    parts = [
        part
        for channel in (MICROPHONE, COMPUTER)
        for part in (
            device(channel, 1, 3),
            away(channel, 500 + channel / 50, 500.5 if told or channel else 0),
            device(channel, 500.6 + channel / 3, 505),
        )
    ]
    _, clock, *channels = align(monkeypatch, *parts)
    for heard in channels:
        assert heard.max() > 504.7
        assert np.abs(heard - 1 - clock)[heard > 0].max() < 0.15


def test_an_error_of_one_source_ends_the_call_and_frees_the_other(fake_audio, tmp_path):
    with pytest.raises(SidError, match=r"gone\.wav"):
        list(Call(Microphone(), FileSource(tmp_path / "gone.wav")).chunks())
    assert not microphone_is_open()


def test_macos_is_guided_to_a_loopback_device_and_then_uses_it(fake_audio, monkeypatch):
    monkeypatch.setattr(sources, "open_loopback", lambda: loopback.DriverCapture(None))
    with closing(ComputerSound().chunks()) as chunks:
        assert "BlackHole" in next(chunks).problem
        fake_audio.plugged.append(driver := FakeDevice("BlackHole 2ch"))
        fake_audio.play(TONE, driver)
        assert pitch(first(chunks, is_healthy).samples) == pytest.approx(440, abs=15)
    assert len(input_devices()) == 2


def test_real_pulseaudio_is_followed_to_other_loudspeakers_and_through_a_restart(virtual_mic):
    def hears(sink, tone):
        virtual_mic.hush()
        virtual_mic.play(0.3 * np.sin(2 * np.pi * tone * np.arange(60 * RATE) / RATE), sink)
        first(chunks, lambda chunk: is_healthy(chunk) and abs(pitch(chunk.samples) - tone) < 15, within=600)

    virtual_mic.add_loudspeaker("desk")
    with closing(ComputerSound().chunks()) as chunks:
        hears("desk", 400)
        assert microphone_is_open()
        headphones = virtual_mic.add_loudspeaker("headphones")
        hears("headphones", 600)
        virtual_mic.remove(headphones)
        virtual_mic.add_loudspeaker("television")
        hears("television", 800)
        threads = psutil.Process().num_threads()
        virtual_mic.unplug()
        first(chunks, lambda chunk: chunk.problem == loopback.UNAVAILABLE)
        assert all(chunk.deaf for chunk in islice(chunks, 25))
        virtual_mic.plug()
        hears("room", 1000)
        assert psutil.Process().num_threads() <= threads
    assert not microphone_is_open()
    assert not virtual_mic.is_open()
