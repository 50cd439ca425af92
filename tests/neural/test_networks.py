import builtins
import pickle
import shutil
import sys

import numpy as np
import pytest

from sid_desktop import SidError
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.neural.network import Network
from sid_desktop.neural.networks import Networks, chosen_networks, load_networks
from sid_desktop.neural.runtime import import_runtime
from sid_desktop.neural.segmentation import STEP, frame_count
from sid_desktop.paths import RESOURCES, models_folder
from sid_desktop.settings import AUTO, Settings, load_settings, save_settings, settings_path


@pytest.fixture
def downloaded(networks_folder):
    return shutil.copytree(networks_folder, models_folder(), ignore=shutil.ignore_patterns("whisper"))


def test_a_folder_gives_what_it_holds_and_survives_pickling(networks_folder):
    networks = pickle.loads(pickle.dumps(load_networks(networks_folder)))
    assert networks.speaker and networks.whisper == networks_folder / "whisper"
    speech = read_audio(RESOURCES / "demo/other/John.opus")[: 3 * RATE]
    samples = np.concatenate([np.zeros(2 * RATE), speech])
    (classes,) = networks.segmentation(samples[None]).argmax(axis=2)
    assert len(classes) == frame_count(len(samples))
    assert not classes[: RATE // STEP].any() and classes[-2 * RATE // STEP :].astype(bool).mean() > 0.7


def test_a_lone_file_gives_only_itself(downloaded, neural_model):
    networks = load_networks(neural_model)
    assert networks == Networks(networks.speaker) and networks.speaker.path == neural_model


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(SidError, match="holds none of"):
        load_networks(tmp_path)


@pytest.mark.parametrize(("name", "other"), [("speaker", "segmentation"), ("segmentation", "speaker")])
def test_one_wrong_file_leaves_the_other_working(downloaded, name, other):
    shutil.copy(downloaded / f"{other}.onnx", downloaded / f"{name}.onnx")
    networks, problem = chosen_networks(AUTO)
    assert getattr(networks, other) and not getattr(networks, name) and f"not a {name} model" in problem
    with pytest.raises(SidError, match=f"not a {name} model"):
        load_networks(downloaded)


def test_by_default_whatever_is_there_is_used(downloaded):
    networks, problem = chosen_networks(load_settings().neural_model)
    assert networks.speaker and networks.segmentation and problem is None


def test_what_the_first_release_turned_off_stays_off(downloaded):
    save_settings(Settings())
    settings_path().write_text('{"sensitivity": "balanced", "neural_model": null}')
    assert chosen_networks(load_settings().neural_model) == (Networks(), None)


def test_another_network_of_the_same_shape_is_refused(neural_model, monkeypatch):
    embed = Network.embed
    monkeypatch.setattr(Network, "embed", lambda self, samples: embed(self, samples)[::-1])
    with pytest.raises(SidError, match="another network"):
        Network(neural_model)


def test_a_runtime_that_is_right_only_at_whole_pools_is_refused(neural_model, monkeypatch):
    embed = Network.embed_filterbanks
    monkeypatch.setattr(
        Network, "embed_filterbanks", lambda self, rows: embed(self, rows) + (len(rows) % 200 > 0)
    )
    with pytest.raises(SidError, match=r"onnxruntime 1\.29"):
        Network(neural_model)


@pytest.mark.parametrize(
    ("error", "cure"),
    [(ModuleNotFoundError(name="onnxruntime"), "extra"), (ImportError("DLL load failed"), "MSVCP140")],
)
def test_an_absent_runtime_is_told_from_one_that_cannot_load(monkeypatch, error, cure):
    def fail(name, *arguments):
        raise error

    with pytest.raises(SidError) as raised, monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(builtins, "__import__", fail)
        import_runtime()
    assert [word for word in ("extra", "MSVCP140") if word in str(raised.value)] == [cure]
