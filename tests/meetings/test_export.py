import csv
import io
import json
from html import unescape
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import av
import pytest
import tgt
import webvtt
from markdown_it import MarkdownIt
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.identification import IdentificationErrorRate
from speach import elan

from sid_desktop import SidError
from sid_desktop.meetings.export import FORMATS, Document, render, save
from sid_desktop.store.turn import Turn, Word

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


SAYINGS = ["=SUM(A1) <script>alert(1)</script>", '*a* _b_ `c` [d](e) &amp; "f" # g --> h']


def said(start, text, pace=0.3):
    return tuple(Word(start + n * pace, start + (n + 1) * pace, w) for n, w in enumerate(text.split()))


TALK = Document(
    "<i>Plans</i> & *more*",
    [
        Turn(0, 4, 1, "<b>x</b> & y", words=said(0, SAYINGS[0])),
        Turn(3, 8, stranger=1, words=said(3, SAYINGS[1])),
        Turn(9, 10, 1, "<b>x</b> & y"),
    ],
    seconds=12,
    media=Path("a b.wav").absolute(),
)


def export_turns(turns, format, title):
    return render(Document(title, turns), format)


def save_turns(turns, format, title, path):
    save(Document(title, turns), format, path)


def read_tiers(document, format, path):
    save(document, format, path)
    if format == "eaf":
        return {t.ID: [(a.from_ts.sec, a.to_ts.sec, a.text) for a in t] for t in elan.read_eaf(path)}
    # This reader leaves Praat's doubled quotation marks as they are.
    return {
        t.name.replace('""', '"'): [
            (float(i.start_time), float(i.end_time), i.text.replace('""', '"')) for i in t
        ]
        for t in tgt.read_textgrid(path).tiers
    }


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


@pytest.mark.parametrize("format", ["textgrid", "eaf"])
def test_each_person_has_a_tier(format, tmp_path):
    tiers = read_tiers(Document("Weekly", TURNS), format, tmp_path / "turns")
    assert tiers == {name: [(t.start, t.end, name)] for name, t in zip(CAPTIONS, TURNS, strict=True)}


@pytest.mark.parametrize("format", ["textgrid", "eaf"])
def test_tiers_hold_words_and_overlaps(format, tmp_path):
    assert read_tiers(TALK, format, tmp_path / "talk") == {
        "<b>x</b> & y": [(0, 4, SAYINGS[0]), (9, 10, "…")],
        "unknown-1": [(3, 8, SAYINGS[1])],
    }
    twice = [Turn(0, 2, stranger=1, words=said(0, "a")), Turn(1, 3, stranger=1, words=said(1, "b"))]
    assert read_tiers(Document("", twice), format, tmp_path / "twice") == {"unknown-1": [(0, 3, "a b")]}


def test_elan_is_told_where_the_sound_is_and_gets_its_times_in_order(tmp_path):
    save(TALK, "eaf", tmp_path / "talk.eaf")
    assert elan.read_eaf(tmp_path / "talk.eaf").media_url == TALK.media.as_uri()
    slots = ElementTree.parse(tmp_path / "talk.eaf").iter("TIME_SLOT")
    assert [int(slot.get("TIME_VALUE")) // 1000 for slot in slots] == [0, 3, 4, 8, 9, 10]


def test_webvtt_has_voice_tags():
    cues = webvtt.from_string(render(Document("", TURNS), "vtt"))
    assert [unescape(cue.voice) for cue in cues] == CAPTIONS
    cues = webvtt.from_string(render(TALK, "vtt"))
    assert [(unescape(cue.voice), cue.text) for cue in cues] == [
        ("<b>x</b> & y", SAYINGS[0]),
        ("unknown-1", SAYINGS[1]),
    ]


@pytest.mark.parametrize(
    ("text", "columns"), [("So we shall meet again, on Monday. " * 30, 1), ("你好 " * 200, 2)]
)
@pytest.mark.parametrize("pace", [0.15, 0.9])
def test_subtitles_are_short_enough_to_read_and_lose_no_word(tmp_path, text, columns, pace):
    save(Document("", [Turn(0, 200, 1, "Ada", words=said(0, text, pace))]), "srt", tmp_path / "long.srt")
    cues = list(webvtt.from_srt(str(tmp_path / "long.srt")))
    assert "".join("".join(cue.text for cue in cues).split()) == "Ada:" + "".join(text.split())
    for cue, following in pairwise(cues):
        assert cue.start < cue.end <= following.start and cue.end_in_seconds - cue.start_in_seconds <= 7
    assert max(len(cue.lines) for cue in cues) <= 2
    assert max(len(line.removeprefix("Ada: ")) * columns for cue in cues for line in cue.lines) <= 42


def test_words_stay_text_in_tables():
    rows = list(csv.DictReader(io.StringIO(render(TALK, "csv"))))
    assert [row["text"] for row in rows] == ["'" + SAYINGS[0], SAYINGS[1], ""]
    assert [turn["text"] for turn in json.loads(render(TALK, "json"))["turns"]] == [*SAYINGS, ""]
    assert render(TALK, "audacity").splitlines()[1].split("\t")[2] == f"unknown-1: {SAYINGS[1]}"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts += filter(None, [data.strip()])


def test_markdown_shows_words_as_they_were_said():
    page = Page(MarkdownIt().render(render(TALK, "markdown")))
    assert page.tags == {"h1", "p", "strong"}
    assert page.texts[0] == TALK.title
    assert page.texts[2:] == ["<b>x</b> & y", f"(0:00): {SAYINGS[0]}", "Guest 1", f"(0:03): {SAYINGS[1]}"]


def test_the_summary_has_shares_turns_interruptions_and_words():
    page = Page(render(TALK, "html"))
    assert not page.tags & {"script", "i"} and "img" in page.tags
    assert {TALK.title, "<b>x</b> & y", *SAYINGS} <= set(page.texts)
    row = page.texts.index("Guest 1")
    assert page.texts[row + 1 : row + 5] == ["50%", "0:05", "1", "1"]
    lines = render(TALK, "summary").splitlines()
    assert "<b>x</b> & y: 50% of the talk (0:05), 2 turns, 0 interruptions" in lines
    assert lines[-1] == render(TALK, "text").splitlines()[-1] == f"[0:03] Guest 1: {SAYINGS[1]}"


def test_only_taking_the_floor_is_an_interruption():
    talk = [(0, 10, 1), (2, 3, 2), (9.8, 15, 2), (13, 20, 3), (14, 16, 1), (19, 25, 3)]
    found = Document("", [Turn(start, end, stranger=who) for start, end, who in talk]).voices
    assert [(v.label, v.seconds, v.interruptions) for v in found] == [
        ("unknown-1", 12, 0),
        ("unknown-3", 12, 1),
        ("unknown-2", pytest.approx(6.2), 0),
    ]


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SidError, match=r"Cannot write .*missing"):
        save_turns(TURNS, "csv", "Weekly", tmp_path / "missing" / "turns.csv")
