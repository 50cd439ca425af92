import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from sid_desktop.meetings.export import FORMATS
from sid_desktop.settings import DISTANCES, METHODS, SearchOptions, Settings, load_settings, settings_path
from tests.cli.running import DEMO, OTHER, records, refusal, sid
from tests.demo_voices import cut_short

CONVERSATION = DEMO / "conversation.opus"


def test_one_line_per_file_in_order_and_as_typed(enrolled):
    soundfile.write("silent.wav", np.zeros(48_000), 16000)
    files = [str(OTHER["John"]), "./missing.wav", ".//silent.wav", str(OTHER["Cori"]), str(OTHER["Linda"])]
    lines = records("identify", *files, status=1)
    assert [line["file"] for line in lines] == files
    assert [(line["verdict"], line["speaker"]) for line in lines] == [
        ("known", "John"),
        ("error", None),
        ("no_speech", None),
        ("unknown", None),
        ("known", "Linda"),
    ]
    assert "missing.wav" in lines[1]["error"]
    assert set(lines[0]) == {"file", "verdict", "speaker", "candidates", "speech_seconds"}
    assert set(lines[0]["candidates"][0]) == {"name", "probability", "score"}


def test_plain_output_is_for_people(enrolled):
    result = sid("identify", OTHER["John"], "\x1b[2Jmissing.wav", OTHER["Cori"], status=1)
    john, cori = result.stdout.splitlines()
    assert ": John (9" in john and cori.endswith(": unknown voice")
    assert "\ufffd[2Jmissing.wav" in result.stderr


def test_a_file_that_was_cut_short_is_identified_with_a_warning(enrolled):
    result = sid("identify", "--json", cut_short("John", Path("cut.flac")))
    assert json.loads(result.stdout)["speaker"] == "John"
    assert "Warning: cut.flac is damaged or cut short" in result.stderr


def test_an_empty_library_says_how_to_begin():
    result = sid("identify", OTHER["John"])
    assert "unknown" in result.stdout and "sid enroll" in result.stderr


@pytest.mark.parametrize(
    "options",
    [["--method", m] for m in METHODS] + [["--distance", d, "--shortlist", 1] for d in DISTANCES],
    ids=str,
)
def test_every_method_names_the_speaker(enrolled, options):
    assert records("identify", OTHER["Linda"], *options)[0]["speaker"] == "Linda"
    assert not settings_path().exists()


def test_settings_are_saved_changed_and_reset():
    sid("settings", "--sensitivity", "eager", "--shortlist", 5, "--method", "hmc", "--cluster-size", 8)
    sid("settings", "--shortlist", "auto")
    assert load_settings() == Settings("eager", search=SearchOptions("hmc", cluster_size=8))
    assert "from 1" in refusal("settings", "--shortlist", 0)
    assert "whole number" in refusal("settings", "--shortlist", "few", status=2)
    settings_path().write_text("{")
    assert "settings.json" in refusal("settings")
    sid("settings", "--reset")
    assert load_settings() == Settings()


def test_a_timeline_names_the_enrolled_and_not_the_stranger(enrolled):
    rows = [line.split() for line in sid("timeline", CONVERSATION, "--format", "rttm").stdout.splitlines()]
    for turn in json.loads((DEMO / "conversation.json").read_text()):
        middle = (turn["start"] + turn["end"]) / 2
        [label] = [row[7] for row in rows if 0 <= middle - float(row[3]) < float(row[4])]
        assert label.startswith("unknown" if turn["voice"] == "Cori" else turn["voice"])


@pytest.mark.parametrize("format", [name for name in FORMATS if name not in ("summary", "text")])
def test_a_timeline_is_saved_in_the_format_of_its_suffix(enrolled, format):
    sid("timeline", OTHER["John"], "-o", output := Path("turns" + FORMATS[format].suffix))
    printed = sid("timeline", OTHER["John"], "--format", format).stdout
    assert "John" in printed and output.read_text("utf-8-sig") == printed


def test_a_timeline_of_a_file_that_was_cut_short_warns(enrolled):
    result = sid("timeline", cut_short("John", Path("cut.flac")))
    assert "John" in result.stdout and "cut.flac is damaged" in result.stderr


def test_a_timeline_replaces_no_file_unasked(enrolled):
    Path("turns.csv").write_text("mine")
    assert "--force" in refusal("timeline", OTHER["John"], "-o", "turns.csv")
    assert "library itself" in refusal(
        "timeline", OTHER["John"], "-o", enrolled / "library.sqlite", "--force"
    )
    assert "missing.wav" in refusal("timeline", "missing.wav", "-o", "turns.csv", "--force")
    assert Path("turns.csv").read_text() == "mine"
