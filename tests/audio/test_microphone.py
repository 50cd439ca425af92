import builtins
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from sid_desktop import SidError
from sid_desktop.audio import RATE, capture, clock, muting, portaudio, sources
from sid_desktop.audio.blocks import join
from sid_desktop.audio.devices import WASAPI, find_device, input_devices, microphone_is_open
from sid_desktop.audio.sources import Microphone, Switchable
from tests.fake_sounddevice import FakeDevice, FakeInputStream
from tests.waiting import wait_for

TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)).astype(np.float32)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(sources, "RETRY_SECONDS", 0.2)


def first(chunks, condition, within=100):
    found = next(filter(condition, islice(chunks, within)), None)
    assert found, f"no such chunk among {within}"
    return found


def is_healthy(chunk):
    return len(chunk.samples) and not chunk.problem


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@pytest.mark.parametrize(
    "device",
    [
        FakeDevice(rate=44100, channels=1),
        FakeDevice(rate=96000, channels=8),
        FakeDevice("Desk (hw:1,0)", channels=32, host="ALSA", hiss=0, inputs=slice(20, 21)),
        FakeDevice("pulse", channels=32, host="ALSA", formats={(48000, 2), (48000, 32)}, inputs=slice(2)),
        FakeDevice(rate=44100, channels=32, formats={(44100, 2)}),
        FakeDevice(rate=44100, channels=2, formats={(48000, 2)}),
        FakeDevice(rate=44100, channels=2, formats={(16000, 1)}),
    ],
)
def test_any_format_that_a_device_accepts_arrives_at_16_khz(device, fake_audio):
    fake_audio.plugged = [device]
    fake_audio.play(TONE, device)
    with closing(Microphone().chunks()) as chunks:
        samples = join(chunk.samples for chunk in islice(chunks, 10))
    assert len(samples) == pytest.approx(RATE, rel=0.1)
    assert pitch(samples) == pytest.approx(440, abs=2)
    assert samples.std() == pytest.approx(TONE.std(), rel=0.02)


def test_nothing_is_opened_before_it_is_asked_for(fake_audio):
    Microphone()
    input_devices(refresh=True)
    assert not fake_audio.opened


def test_it_is_known_whether_any_microphone_is_open(fake_audio):
    with closing(Microphone().chunks()) as one, closing(Microphone().chunks()) as other:
        assert not microphone_is_open()
        next(one), next(other)
        one.close()
        assert microphone_is_open()
    assert not microphone_is_open()


@pytest.mark.parametrize(
    ("fault", "cure", "message"),
    [
        ({"busy": True}, {"busy": False}, "busy"),
        ({"formats": {(7, 7)}}, {"formats": None}, "refuses every format"),
        ({"host": WASAPI, "error": -9999}, {"error": None}, "Privacy"),
    ],
)
def test_a_fault_is_told_within_two_seconds_and_passes(fault, cure, message, fake_audio):
    vars(fake_audio.microphone).update(fault)
    with closing(Microphone().chunks()) as chunks:
        assert message in first(chunks, lambda chunk: chunk.problem, within=20).problem
        vars(fake_audio.microphone).update(cure)
        first(chunks, is_healthy)


def seconds_until_muted(*before):
    detector = muting.MuteDetector()
    assert not any(detector.is_muted(chunk) for part in before for chunk in part.reshape(-1, RATE // 10))
    return next(count for count in range(1, 9999) if detector.is_muted(np.zeros(RATE // 10))) / 10


def test_a_gate_is_no_fault_but_a_muted_microphone_is():
    hiss, pause = 1e-4 * np.random.default_rng(0).standard_normal(4 * RATE), np.zeros(8 * RATE)
    talk = np.tile(TONE * np.linspace(0, 1, RATE), 5)
    assert seconds_until_muted() == 10
    assert seconds_until_muted(talk, hiss, talk) == 2
    assert seconds_until_muted(pause, talk, np.tile(pause, 10), talk) == 120
    assert seconds_until_muted(hiss, pause[:RATE], talk, pause, talk) == 120


def test_a_microphone_that_gives_only_zeros_is_reported(fake_audio):
    fake_audio.microphone.hiss = 0
    with closing(Microphone().chunks()) as chunks:
        assert "only silence" in first(chunks, lambda chunk: chunk.deaf, within=110).problem
        fake_audio.microphone.hiss = 1e-4
        first(chunks, is_healthy)


def test_a_failed_start_of_portaudio_passes(fake_audio):
    fake_audio.failing_starts = 2
    with closing(Microphone().chunks()) as chunks:
        assert "sound system" in next(chunks).problem
        first(chunks, is_healthy)
    fake_audio.failing_starts = 1
    with pytest.raises(SidError, match="sound system"):
        input_devices(refresh=True)
    assert len(input_devices()) == 1


def test_a_stream_that_hangs_as_it_closes_holds_nothing_up(fake_audio, monkeypatch):
    released, close = threading.Event(), FakeInputStream.close
    with monkeypatch.context() as patch:
        patch.setattr(portaudio, "CLOSE_SECONDS", 0.1)
        patch.setattr(FakeInputStream, "close", lambda stream: released.wait(60) and close(stream))
        with closing(Microphone().chunks()) as chunks:
            next(chunks)
    with closing(Microphone().chunks()) as chunks:
        first(chunks, is_healthy)
        assert len(fake_audio.streams) == 2
    released.set()
    wait_for(lambda: not portaudio._open_streams)


def test_on_windows_each_thread_that_opens_a_device_has_com(fake_audio, monkeypatch):
    threads = []
    ole32 = SimpleNamespace(CoInitializeEx=lambda *_: threads.append(threading.current_thread()))
    monkeypatch.setattr(portaudio, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(portaudio, "ctypes", SimpleNamespace(windll=SimpleNamespace(ole32=ole32)))
    (opener := threading.Thread(target=input_devices, args=[True])).start()
    opener.join()
    assert threads == [opener]


def test_on_windows_each_microphone_is_listed_once_and_found_by_its_older_labels(fake_audio):
    name, hosts = (
        "Microphone (Realtek High Definition Audio)",
        ["Windows DirectSound", WASAPI, "Windows WDM-KS"],
    )
    fake_audio.plugged = [FakeDevice(name[:31], host="MME"), *(FakeDevice(name, host=host) for host in hosts)]
    (device,) = input_devices(refresh=True)
    assert (device.label, device.default) == (f"{name} ({WASAPI})", True)
    assert find_device([device], f"{name[:31]} (MME)") is device


@pytest.mark.parametrize("survives", [True, False])
def test_the_time_that_the_computer_slept_is_counted(survives, fake_audio, monkeypatch):
    fake_audio.speed = 1
    with closing(Microphone().chunks()) as chunks:
        seen = [next(chunks)]
        if not survives:
            fake_audio.plugged = [FakeDevice()]
        monkeypatch.setattr(clock, "now", lambda awake=clock.now: awake() + 3600)
        while sum(chunk.absent for chunk in seen) < 3600 or not is_healthy(seen[-1]):
            seen.append(next(chunks))
    counted = sum(chunk.absent + len(chunk.samples) / RATE for chunk in seen[1:])
    assert counted == pytest.approx(seen[-1].arrived - seen[0].arrived, abs=0.3)


def test_an_absent_microphone_is_awaited(fake_audio):
    fake_audio.plugged = []
    with closing(Microphone().chunks()) as chunks:
        assert "No microphone" in next(chunks).problem
        fake_audio.plugged = [FakeDevice()]
        first(chunks, is_healthy)


def test_an_unplugged_microphone_is_awaited_and_no_other_takes_its_place(fake_audio):
    headset = FakeDevice("Headset (hw:1,0)")
    fake_audio.plugged.append(headset)
    with closing(Microphone(input_devices(refresh=True)[1].label).chunks()) as chunks:
        first(chunks, is_healthy)
        fake_audio.plugged.remove(headset)
        stopped = first(chunks, lambda chunk: chunk.problem)
        assert "stopped" in stopped.problem
        assert stopped.absent >= capture.WATCHDOG_SECONDS
        assert all(chunk.problem for chunk in islice(chunks, 5))
        fake_audio.plugged.insert(0, FakeDevice("Headset (hw:2,0)"))
        first(chunks, is_healthy)


def test_switching_finds_a_new_device_and_counts_the_gap(fake_audio):
    source = Switchable(Microphone())
    with closing(source.chunks()) as chunks:
        first(chunks, is_healthy)
        fake_audio.plugged.append(headset := FakeDevice("Headset"))
        fake_audio.play(TONE, headset)
        fake_audio.speed = 0.5  # so that its first chunk takes longer than it lasts
        source.source = Microphone("Headset")
        assert next(chunks).absent > 0
        assert pitch(first(chunks, is_healthy).samples) == pytest.approx(440, abs=15)
        assert len(fake_audio.streams) == 1


def test_a_slow_starter_is_not_reopened(fake_audio, monkeypatch):
    start = FakeInputStream.start
    monkeypatch.setattr(FakeInputStream, "start", lambda stream: None)
    with closing(Microphone().chunks()) as chunks:
        assert "not started" in next(chunks).problem
        start(fake_audio.streams[0])
        first(chunks, is_healthy)
    assert fake_audio.opened == 1


def test_a_late_reader_is_told_what_it_lost(fake_audio, monkeypatch):
    monkeypatch.setattr(capture, "QUEUE_SECONDS", 0.5)
    with closing(Microphone().chunks()) as chunks:
        next(chunks)
        fake_audio.play(np.tile(TONE, 2))
        fake_audio.play(TONE)
        wait_for(lambda: not fake_audio.microphone.waiting)  # two seconds go by unread
        assert sum(chunk.dropped for chunk in islice(chunks, 10)) >= 1.4


def test_an_overflow_in_the_driver_is_counted(fake_audio):
    fake_audio.microphone.overflow = True
    with closing(Microphone().chunks()) as chunks:
        assert next(chunks).dropped == capture.BLOCK_SECONDS


def test_nan_from_a_driver_does_not_end_listening(fake_audio):
    fake_audio.play(np.full(RATE, np.nan))
    with closing(Microphone().chunks()) as chunks:
        assert np.isfinite(join(chunk.samples for chunk in islice(chunks, 15))).all()


def test_a_new_device_is_listed_after_a_refresh_that_spares_open_streams(fake_audio):
    with closing(Microphone().chunks()) as chunks:
        next(chunks)
        fake_audio.plugged += [FakeDevice("USB"), FakeDevice("USB")]
        assert len(input_devices(refresh=True)) == 1
    listed = [(device.label, device.default) for device in input_devices(refresh=True)]
    assert listed == [("Fake microphone (Fake)", True), ("USB (Fake)", False), ("USB (Fake) #2", False)]


def test_a_device_is_found_by_its_label_or_a_part_of_it(fake_audio):
    fake_audio.plugged = [FakeDevice("Big USB"), FakeDevice("USB")]
    devices = input_devices(refresh=True)
    assert [find_device(devices, name) for name in ["big", "USB (Fake)", "other"]] == [*devices, None]
    assert find_device(devices[:1], "USB (Fake)") is None  # remembered, and absent


def test_missing_portaudio_says_what_to_install(monkeypatch):
    real_import = builtins.__import__

    def without_portaudio(name, *arguments):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *arguments)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    for attempt in (input_devices, lambda: next(Microphone().chunks())):
        with pytest.raises(SidError, match="libportaudio2"):
            attempt()


def test_real_portaudio_hears_loses_and_regains_a_microphone(virtual_mic):
    def hears_the_tone():
        virtual_mic.play(np.tile(TONE, 60))
        first(chunks, lambda chunk: len(chunk.samples) and chunk.samples.std() > 0.1, within=600)
        return pitch(join(chunk.samples for chunk in islice(chunks, 5))) == pytest.approx(440, abs=5)

    with closing(Microphone().chunks()) as chunks:
        first(chunks, is_healthy, within=600)
        assert hears_the_tone()
        virtual_mic.unplug()
        assert "stopped" in first(chunks, lambda chunk: chunk.problem).problem
        virtual_mic.plug()
        first(chunks, is_healthy, within=600)
        assert hears_the_tone()


def test_a_process_that_was_held_up_does_not_take_its_microphone_for_unplugged(virtual_mic):
    script = (
        "from sid_desktop.audio.sources import Microphone\n"
        "chunks = Microphone().chunks()\n"
        "print(next(chunk for chunk in chunks if not chunk.absent).absent, flush=True)\n"
        "print(sum(next(chunks).absent for _ in range(20))); chunks.close()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.2)  # until it waits for a block
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.5 * capture.WATCHDOG_SECONDS)
        process.send_signal(signal.SIGCONT)
        assert float(process.stdout.readline()) == 0
