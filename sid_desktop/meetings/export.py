"""Turns in the formats that other tools read. In each of them a name stays text, and never becomes syntax."""

import csv
import html
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sid_desktop.errors import SidError
from sid_desktop.files import replacing
from sid_desktop.store.names import printable
from sid_desktop.store.turn import Turn

_STRANGER = re.compile(r"unknown(-\d+)?", re.IGNORECASE)
# Readers of RTTM that are built on pandas take these for a missing value.
_MISSING = re.compile(r"<na>|n/?a|-?nan|null|none|true|false|inf(inity)?", re.IGNORECASE)
_WORD_JOINER = "\u2060"  # has no width


class Format(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Sequence[Turn], str], str]
    encoding: str = "utf-8"


class TalkTime(NamedTuple):
    label: str
    speaker_id: int | None
    seconds: float
    turns: int


def talk_time(turns: Iterable[Turn]) -> list[TalkTime]:
    """Each person's total, the longest first."""
    lengths = defaultdict(list)
    for turn in turns:
        lengths[turn.label, turn.speaker_id].append(turn.end - turn.start)
    totals = (TalkTime(*person, sum(own), len(own)) for person, own in lengths.items())
    return sorted(totals, key=lambda total: -total.seconds)


def export_turns(turns: Sequence[Turn], format: str, title: str) -> str:
    if format not in FORMATS:
        raise SidError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
    return FORMATS[format].write(turns, printable(title))


def save_turns(turns: Sequence[Turn], format: str, title: str, path: Path | str) -> None:
    text = export_turns(turns, format, title)
    with replacing(Path(path)) as file:
        file.write(text.encode(FORMATS[format].encoding))


def _rttm(turns: Sequence[Turn], title: str) -> str:
    recording = _rttm_field(title or "recording")
    return "".join(
        f"SPEAKER {recording} 1 {turn.start:.3f} {_duration(turn):.3f} <NA> <NA> "
        f"{_rttm_field(turn.name) if turn.name else turn.label} <NA> <NA>\n"
        for turn in turns
    )


def _rttm_field(text: str) -> str:
    """`urllib.parse.unquote` gives the text back."""
    field = re.sub(r"""[\s%"#;]|^[=+\-@]""", lambda found: _percent(found[0]), text)
    if _STRANGER.fullmatch(field) or _MISSING.fullmatch(field):
        return _percent(field[0]) + field[1:]
    return field


def _percent(character: str) -> str:
    return f"%{ord(character):02X}" if character.isascii() else quote(character)


def _csv(turns: Sequence[Turn], title: str) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["start", "end", "duration", "speaker", "enrolled"])
    for turn in turns:
        times = (f"{seconds:.3f}" for seconds in (turn.start, turn.end, _duration(turn)))
        table.writerow([*times, spreadsheet_text(turn.label), "yes" if turn.name else "no"])
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.startswith(tuple("=+-@'\t\r")) else text


def _json(turns: Sequence[Turn], title: str) -> str:
    document = {
        "title": title,
        "turns": [
            {
                "start": round(turn.start, 3),
                "end": round(turn.end, 3),
                "speaker": turn.name,
                "label": turn.label,
            }
            for turn in turns
        ],
        "talk_time": [
            {
                "speaker": None if total.speaker_id is None else total.label,
                "label": total.label,
                "seconds": round(total.seconds, 3),
                "turns": total.turns,
            }
            for total in talk_time(turns)
        ],
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _srt(turns: Sequence[Turn], title: str) -> str:
    # SRT has no escapes, so an invisible mark breaks up whatever a player would take for a tag or a time.
    return "".join(
        f"{number}\n{_span(turn, ',')}\n"
        + re.sub(r"([<{\\&]|--(?=>))", rf"\1{_WORD_JOINER}", _caption(turn))
        + "\n\n"
        for number, turn in enumerate(turns, 1)
    )


def _vtt(turns: Sequence[Turn], title: str) -> str:
    cues = (f"\n{_span(turn, '.')}\n{html.escape(_caption(turn), quote=False)}\n" for turn in turns)
    return "WEBVTT\n" + "".join(cues)


def _audacity(turns: Sequence[Turn], title: str) -> str:
    return "".join(f"{turn.start:.6f}\t{turn.end:.6f}\t{_caption(turn)}\n" for turn in turns)


def _caption(turn: Turn) -> str:
    """Quotation marks tell someone who is called "unknown" from a stranger."""
    return f'"{turn.name}"' if turn.name and _STRANGER.fullmatch(turn.name) else turn.label


def _duration(turn: Turn) -> float:
    """Between the rounded times, so that rounding cannot make neighbours overlap."""
    return round(turn.end, 3) - round(turn.start, 3)


def _span(turn: Turn, decimal_mark: str) -> str:
    def clock(seconds: float) -> str:
        whole, millis = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{millis:03}"

    return f"{clock(turn.start)} --> {clock(turn.end)}"


FORMATS = {
    "rttm": Format("RTTM", ".rttm", _rttm),
    "csv": Format("CSV", ".csv", _csv, "utf-8-sig"),  # Excel needs the byte order mark to read UTF-8
    "json": Format("JSON", ".json", _json),
    "srt": Format("SubRip subtitles", ".srt", _srt),
    "vtt": Format("WebVTT subtitles", ".vtt", _vtt),
    "audacity": Format("Audacity labels", ".txt", _audacity),
}
