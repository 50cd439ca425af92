import os
import sys
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

from sid_desktop.store.library import Library
from tests import virtual_mic as pulse
from tests.fake_sounddevice import FakeSounddevice

CORPUS = Path(os.environ.get("SID_CORPUS") or Path(__file__).resolve().parents[2] / "shared" / "corpus")

os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _session_folders(tmp_path_factory):
    """Covers the fixtures that outlive one test."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        _move_user_folders(monkeypatch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def user_folders(monkeypatch, tmp_path_factory):
    """A new home for each test, so that none touches the user's own library or settings."""
    return _move_user_folders(monkeypatch, tmp_path_factory.mktemp("home"))


def _move_user_folders(monkeypatch, home):
    for kind in ("data", "config", "cache", "state"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "data"))
    assert platformdirs.user_data_path().is_relative_to(home)
    return home


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("needs the speech corpus; set SID_CORPUS to its folder")
    return CORPUS


@pytest.fixture(scope="session")
def networks_folder():
    if not os.environ.get("SID_NETWORKS"):
        pytest.skip("needs the networks; set SID_NETWORKS to their folder")
    return Path(os.environ["SID_NETWORKS"]).resolve()


@pytest.fixture(scope="session")
def neural_model(networks_folder):
    return networks_folder / "speaker.onnx"


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as library:
        yield library


@pytest.fixture
def fake_audio(monkeypatch):
    """Stands in for the sounddevice module."""
    fake = FakeSounddevice()
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    yield fake
    left_open = list(fake.streams)
    for stream in left_open:
        stream.close()
    assert not left_open, "the test left an audio stream open"


@pytest.fixture
def virtual_mic(monkeypatch):
    """The default input and output of the real PortAudio."""
    if not pulse.AVAILABLE:
        pytest.skip("needs PulseAudio")
    with pulse.VirtualMic() as microphone:
        for name, value in microphone.environment.items():
            monkeypatch.setenv(name, value)
        yield microphone
