from pathlib import Path

import pytest

from sid_desktop.neural.networks import Networks
from sid_desktop.settings import Settings, load_settings
from sid_desktop.transcription.models import find_whisper
from tests.cli.running import refusal, sid
from tests.hub import local_hub

FILES = {"config.json": b"{}", "model.bin": b"weights"}


def test_a_size_counts_only_once_all_its_files_are_there():
    with local_hub(whisper=FILES) as hub:
        del hub.files["model.bin"]
        assert "403" in refusal("words", "fetch")
        assert find_whisper(Networks(), load_settings()) is None and "downloaded" not in sid("words").stdout
        hub.files |= FILES
        hub.requests.clear()
        sid("words", "fetch")
        assert all(path.endswith("model.bin") for path, _ in hub.requests)
        folder = find_whisper(Networks(), load_settings())
        assert {file.name: file.read_bytes() for file in folder.iterdir()} == FILES
        assert "downloaded" in sid("words").stdout


def test_a_refused_size_is_not_chosen():
    with local_hub():
        assert "403" in refusal("words", "fetch", "small")
    assert load_settings() == Settings()


def test_a_wrong_folder_is_not_remembered():
    pytest.importorskip("faster_whisper")
    for name in ("model.bin", "config.json"):
        Path(name).write_text("not a model")
    assert "no tokenizer.json" in refusal("words", "use", ".")
    Path("tokenizer.json").write_text("{}")
    assert "not a faster-whisper model" in refusal("words", "use", ".")
    assert load_settings() == Settings()


def test_the_language_is_saved_if_it_is_one():
    sid("settings", "--language", "DE")
    assert "must be one of" in refusal("settings", "--language", "german")
    assert load_settings().language == "de"
