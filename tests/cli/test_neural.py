import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sid_desktop.settings import Settings, load_settings, save_settings
from tests.cli.running import ENROLL, OTHER, records, refusal, sid
from tests.hub import local_hub, serving

pytest.importorskip("onnxruntime")


def john():
    return records("identify", OTHER["John"])[0]


def status(*options):
    return sid(*options, "neural", "status").stdout


def test_a_refused_download_is_one_line_and_changes_nothing(enrolled):
    with local_hub():
        (line,) = refusal("neural", "fetch").splitlines()
    assert "403" in line and load_settings() == Settings() and john()["speaker"] == "John"


def test_a_wrong_file_is_not_remembered(enrolled):
    Path("notes.onnx").write_text("not a model")
    assert "notes.onnx" in refusal("neural", "use", "notes.onnx")
    assert "notes.onnx" in refusal("--neural", "notes.onnx", "identify", OTHER["John"])
    assert load_settings() == Settings()


def test_a_model_that_has_gone_leaves_the_built_in_engine_working(enrolled):
    save_settings(Settings(neural_model="gone.onnx"))
    result = sid("identify", OTHER["John"])
    assert ": John" in result.stdout and "gone.onnx" in result.stderr
    assert not sid("--neural", "off", "identify", OTHER["John"]).stderr


def test_fetched_networks_are_on_until_they_are_turned_off(enrolled, networks_folder):
    alone = john()
    with serving(networks_folder, "speaker", "segmentation") as hub:
        sid("neural", "fetch")
        assert "is on." in status()
        assert john()["speaker"] == "John" and john() != alone
        sid("neural", "off")
        sid("neural", "fetch", "--unless-off")
        assert "is off" in status() and john() == alone
        hub.requests.clear()
        sid("neural", "fetch")
        assert "is on." in status() and not hub.requests


def test_the_network_that_arrived_works_and_a_file_completes_it(enrolled, networks_folder):
    with serving(networks_folder, "segmentation"):
        assert "The rest of it is on" in refusal("neural", "fetch")
    assert "partly on" in status() and john()["speaker"] == "John"
    sid("neural", "use", networks_folder / "speaker.onnx")
    assert "is on." in status()
    assert "lacks" in status("--neural", networks_folder / "speaker.onnx")


def test_a_fetch_mends_a_setting_whose_file_has_gone(networks_folder):
    save_settings(Settings(neural_model="gone.onnx"))
    with serving(networks_folder, "speaker", "segmentation"):
        assert not sid("neural", "fetch").stderr
    assert load_settings() == Settings()


def test_a_newcomer_is_told_how_to_get_it_unless_it_is_off():
    assert "sid neural fetch" in sid("enroll", "John", ENROLL["John"]).stderr
    assert "sid neural fetch" not in sid("identify", OTHER["John"]).stderr
    sid("neural", "off")
    assert "sid neural fetch" not in sid("--library", "new", "identify", OTHER["John"]).stderr


def test_a_notice_is_printed_once(enrolled, monkeypatch):
    monkeypatch.setattr("sid_desktop.engine.recognizer.outdated_notices", lambda library: ["Train it again."])
    assert sid("identify", OTHER["John"]).stderr.count("Train it again.") == 1


def test_the_neural_runtime_opens_no_socket_and_keeps_no_device_id():
    """Its telemetry is native code, which only a trace of system calls shows. A wrong file loads it too."""
    traced = [
        "unshare",
        "--map-root-user",
        "--net",
        "strace",
        "-fo",
        "calls",
        "-e",
        "trace=socket,mkdir,mkdirat",
    ]
    if not all(map(shutil.which, ("unshare", "strace"))) or subprocess.run([*traced, "true"]).returncode:
        pytest.skip("needs strace and a private network namespace")
    Path("notes.onnx").write_text("not a model")
    command = [sys.executable, "-B", "-m", "sid_desktop.cli", "neural", "use", "notes.onnx"]
    environment = {
        name: value for name, value in os.environ.items() if name not in ("CI", "ORT_DISABLE_TELEMETRY")
    }
    done = subprocess.run([*traced, *command], capture_output=True, text=True, env=environment)
    assert "not a speaker model" in done.stderr
    calls = Path("calls").read_text()
    assert "AF_INET" not in calls and "Microsoft" not in calls
