"""The commands that change which models are used."""

import os
from pathlib import Path

import pytest

from sid_desktop.cli import background
from sid_desktop.store.library import Library
from tests.cli.running import OTHER, records, refusal, sid
from tests.corpora import record_speakers


@pytest.fixture
def neural_model():
    if not os.environ.get("SID_NEURAL_MODEL"):
        pytest.skip("needs the neural model; set SID_NEURAL_MODEL to its absolute path")
    return Path(os.environ["SID_NEURAL_MODEL"])


def john():
    return records("identify", OTHER["John"])[0]


def test_too_few_voices_leave_the_background_alone(enrolled, tmp_path):
    folder = record_speakers(tmp_path / "few", "ab", range(4))
    assert "at least 20" in refusal("train-background", folder)
    assert "either" in refusal("train-background", folder, "--built-in", status=2)
    with Library(enrolled) as library:
        assert library.background() is None


def test_a_trained_background_is_used_until_the_built_in_one_is_asked_for(enrolled, tmp_path):
    built_in = john()
    folder = record_speakers(tmp_path / "voices", "abcdefghijklmnopqrst", range(4))
    sid("train-background", folder, "--seed", 1)
    own = john()
    assert own != built_in and own["candidates"][0]["name"] == "John"
    sid("train-background", "--built-in")
    assert john() == built_in


def test_a_background_for_a_file_leaves_the_library_alone(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(background, "_train", lambda *arguments: asked.append(arguments) or b"model")
    sid("--library", "untouched", "train-background", tmp_path, "--noise", ".", "--seed", 7, "-o", "out.npz")
    assert asked == [(tmp_path, Path(), 7)]
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"out.npz": b"model"}
