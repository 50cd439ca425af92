"""What only a real process shows: signals, pipes, encodings, imports and sockets."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest

from sid_desktop.audio.files import read_audio
from tests.cli.running import ENROLL, OTHER, finish, records, sid, start
from tests.waiting import wait_for

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")

# The import fails as it does without PortAudio, and any use of a socket ends the process.
BARE_MACHINE = """
import os, sys
def audit(event, arguments):
    if event.startswith("socket."):
        os._exit(99)
    if event == "import" and arguments[0] == "sounddevice":
        raise OSError("PortAudio library not found")
    if event == "import" and arguments[0] == "PySide6":
        os._exit(98)
sys.addaudithook(audit)
"""


def on_a_bare_machine(*words, status=0):
    return finish(start(*words, first=BARE_MACHINE, DISPLAY="", WAYLAND_DISPLAY=""), status)


def test_the_bare_machine_notices_a_socket():
    finish(start("--help", first=BARE_MACHINE + "import socket; socket.socket()"), status=99)


def test_file_commands_need_no_portaudio_display_or_network():
    on_a_bare_machine("enroll", "John", ENROLL["John"])
    assert on_a_bare_machine("identify", *OTHER.values())[0].count(": John") == 1
    assert "John" in on_a_bare_machine("timeline", OTHER["John"])[0]
    on_a_bare_machine("speakers", "export", "-o", "all")
    on_a_bare_machine("speakers", "import", "all")
    assert "Linda" in on_a_bare_machine("demo", "--speed", 20)[0]
    assert "http" in on_a_bare_machine("identify", "http://127.0.0.1/a.wav", status=1)[1]


@pytest.mark.parametrize("words", [["devices"], ["listen", "--log", "Weekly"]])
def test_microphone_commands_say_that_portaudio_is_missing(words):
    assert "PortAudio" in on_a_bare_machine(*words, status=1)[1]
    assert records("meetings") == []


def test_listing_speakers_loads_nothing_heavy(enrolled):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    assert not {"numpy", "av", "joblib", "tqdm"} & set(finish(start("speakers", first=report))[0].split())


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_narrow_console_encoding_loses_no_name(enrolled, encoding):
    sid("speakers", "rename", "John", "李明")

    def output(*words):
        return finish(start(*words, PYTHONIOENCODING=encoding))[0]

    assert any(form in output("speakers") for form in ("李明", r"\u674e\u660e"))
    assert json.loads(output("identify", "--json", OTHER["John"]))["speaker"] == "李明"
    assert "李明" in output("timeline", OTHER["John"], "--format", "srt")


@posix
def test_a_file_name_that_is_not_text_is_reported(enrolled):
    name = os.fsdecode(b"caf\xe9.wav")
    assert json.loads(finish(start("identify", "--json", name), status=1)[0])["file"] == name


@posix
@pytest.mark.parametrize("words", [["speakers"], ["identify", *OTHER.values()], ["demo", "--json", "--mute"]])
def test_a_closed_pipe_ends_it_quietly(enrolled, words):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(*words, stdout=writing)
    os.close(writing)
    assert "Error" not in finish(process, status=1)[1]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_output_disk_is_reported(enrolled):
    with Path("/dev/full").open("w") as full:
        assert "No space" in finish(start("speakers", stdout=full), status=1)[1]


HEEDING_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"


@posix
def test_ctrl_c_ends_bulk_work_without_a_traceback(enrolled):
    process = start("identify", *[OTHER["John"]] * 2000, first=HEEDING_CTRL_C)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert finish(process, status=130)[1] == "Interrupted.\n"


def listen_until_john(virtual_mic, stop, *options):
    process = start("listen", "--json", *options, first=HEEDING_CTRL_C)
    try:
        first = json.loads(process.stdout.readline())
        assert set(first) == {"time", "verdict", "speaker", "speaking", "candidates", "speech_seconds"}
        wait_for(virtual_mic.is_open)
        virtual_mic.play(np.tile(read_audio(OTHER["John"]), 4))
        while (update := json.loads(process.stdout.readline()))["speaker"] != "John":
            assert update["time"] < 60
    finally:
        process.send_signal(stop)
        finish(process)


def test_listening_saves_nothing_unasked(enrolled, virtual_mic, tmp_path):
    def files():
        everything = [*enrolled.parent.rglob("*"), *tmp_path.rglob("*")]
        return {path: path.read_bytes() for path in everything if path.is_file()}

    before = files()
    listen_until_john(virtual_mic, signal.SIGINT)
    assert files() == before


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_listening_logs_and_records_when_asked_even_if_it_is_ended(ending, enrolled, virtual_mic):
    listen_until_john(virtual_mic, signal.Signals[ending], "--log", "Weekly", "--record", "weekly.flac")
    assert "John" in sid("meetings", "export", 1).stdout
    assert abs(read_audio("weekly.flac")).max() > 0.05


def test_devices_lists_the_default_microphone(fake_audio):
    assert sum(device["default"] for device in records("devices")) == 1
