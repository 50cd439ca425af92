import csv
import io
import json
from urllib.parse import unquote

import av
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.identification import IdentificationErrorRate

from sid_desktop import SidError
from sid_desktop.meetings.export import FORMATS, TalkTime, export_turns, save_turns, talk_time
from sid_desktop.store.turn import Turn

NAMES = [
    "Ada Lovelace",
    "Doe, Jo",
    '"Kid" O\'Brien',
    "=1+1",
    "'=2",
    "@home",
    "李明",
    "<b>x</b> & y",
    "100%20",
    "a --> b",
]
NAMES += [r"{\an8}a\Nb", "NA", "null", "<NA>", "#1", "7", "unknown", "unknown-1"]
TURNS = [Turn(250 * n + 0.125, 250 * n + 9.5, n + 1, name) for n, name in enumerate(NAMES)]
TURNS += [Turn(5000, 5001, stranger=1), Turn(5002, 5003)]
LABELS = [*NAMES, "unknown-1", "unknown"]
CAPTIONS = [*NAMES[:-2], '"unknown"', '"unknown-1"', "unknown-1", "unknown"]


def test_pyannote_reads_the_rttm_and_finds_no_error(tmp_path):
    save_turns(TURNS, "rttm", "Weekly meeting", tmp_path / "turns.rttm")
    [(title, found)] = load_rttm(tmp_path / "turns.rttm").items()
    assert unquote(title) == "Weekly meeting"
    assert len(found.labels()) == len(TURNS)  # nobody was taken for a stranger, or for a missing value
    truth = Annotation()
    for turn in TURNS:
        truth[Segment(turn.start, turn.end)] = turn.label
    decoded = found.rename_labels({label: unquote(label) for label in found.labels()})
    assert IdentificationErrorRate()(truth, decoded, uem=Timeline([Segment(0, 6000)])) == 0


def test_csv_cells_are_never_formulas(tmp_path):
    save_turns(TURNS, "csv", "Weekly", tmp_path / "turns.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "turns.csv").read_text("utf-8-sig"))))
    assert not any(row["speaker"][0] in "=+-@" for row in rows)
    assert [row["speaker"].removeprefix("'") for row in rows] == LABELS
    assert [row["enrolled"] for row in rows[-4:]] == ["yes", "yes", "no", "no"]
    assert [(float(row["start"]), float(row["end"])) for row in rows] == [(t.start, t.end) for t in TURNS]


def test_json_tells_names_from_strangers():
    document = json.loads(export_turns(TURNS, "json", "Weekly"))
    assert [turn["speaker"] for turn in document["turns"]] == [*NAMES, None, None]
    assert [turn["label"] for turn in document["turns"]] == LABELS
    assert len(document["talk_time"]) == len(TURNS)


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_ffmpeg_reads_the_subtitles_as_plain_text(tmp_path, format):
    save_turns(TURNS, format, "Weekly", path := tmp_path / f"turns.{format}")
    with av.open(path) as container:
        packets = [packet for packet in container.demux() if packet.size]
        times = [(p.pts * p.time_base, (p.pts + p.duration) * p.time_base) for p in packets]
        # FFmpeg decodes to ASS, where it would turn markup into {\codes}.
        shown = [packet.decode()[0].text or packet.decode()[0].ass.split(b",", 8)[8] for packet in packets]
    assert times == [(turn.start, turn.end) for turn in TURNS]
    for text, caption in zip(shown, CAPTIONS, strict=True):
        if "\\" not in caption:
            assert text.decode().replace("\u2060", "") == caption
        assert b"{\\an8" not in text and b"\\N" not in text


def test_audacity_labels_have_three_columns():
    rows = [line.split("\t") for line in export_turns(TURNS, "audacity", "Weekly").splitlines()]
    assert [(float(a), float(b), c) for a, b, c in rows] == [
        (t.start, t.end, c) for t, c in zip(TURNS, CAPTIONS, strict=True)
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_a_silent_meeting_can_be_exported(format):
    assert "unknown" not in export_turns([], format, "caf\udce9").encode().decode()


def test_times_round_up_into_the_next_hour():
    assert "01:00:00,000 --> 01:00:01,000" in export_turns([Turn(3599.9996, 3601)], "srt", "")


def test_talk_time_sums_each_person_longest_first():
    turns = [Turn(0, 1, 1, "unknown"), Turn(1, 3), Turn(3, 5, 1, "unknown")]
    assert talk_time(turns) == [TalkTime("unknown", 1, 3, 2), TalkTime("unknown", None, 2, 1)]


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SidError, match=r"Cannot write .*missing"):
        save_turns(TURNS, "csv", "Weekly", tmp_path / "missing" / "turns.csv")
