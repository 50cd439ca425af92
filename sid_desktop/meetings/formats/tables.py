"""One row for each turn: RTTM, CSV, JSON and Audacity's labels."""

import csv
import io
import json
import re
from urllib.parse import quote

from sid_desktop.meetings.document import Document
from sid_desktop.meetings.formats.labels import STRANGER, caption
from sid_desktop.store.turn import Turn

# Readers of RTTM that are built on pandas take these for a missing value.
_MISSING = re.compile(r"<na>|n/?a|-?nan|null|none|true|false|inf(inity)?", re.IGNORECASE)


def as_rttm(document: Document) -> str:
    recording = _rttm_field(document.title or "recording")
    return "".join(
        f"SPEAKER {recording} 1 {turn.start:.3f} {_duration(turn):.3f} <NA> <NA> "
        f"{_rttm_field(turn.name) if turn.name else turn.label} <NA> <NA>\n"
        for turn in document.turns
    )


def as_csv(document: Document) -> str:
    text, worded = io.StringIO(), document.has_words
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["start", "end", "duration", "speaker", "enrolled", *["text"] * worded])
    for turn in document.turns:
        times = (f"{seconds:.3f}" for seconds in (turn.start, turn.end, _duration(turn)))
        speaker = spreadsheet_text(turn.label), "yes" if turn.name else "no"
        table.writerow([*times, *speaker, *[spreadsheet_text(turn.text)] * worded])
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.startswith(tuple("=+-@'\t\r")) else text


def as_json(document: Document, indent: int | None = 2) -> str:
    worded = document.has_words
    fields = {
        "title": document.title,
        "turns": [
            {
                "start": round(turn.start, 3),
                "end": round(turn.end, 3),
                "speaker": turn.name,
                "label": turn.label,
            }
            | ({"doubtful": True} if turn.doubtful else {})
            | (_words(turn) if worded else {})
            for turn in document.turns
        ],
        "talk_time": [
            {
                "speaker": voice.label if voice.named else None,
                "label": voice.label,
                "seconds": round(voice.seconds, 3),
                "turns": voice.turns,
                "share": round(voice.share, 4),
                "interruptions": voice.interruptions,
            }
            for voice in document.voices
        ],
    }
    return json.dumps(fields, indent=indent, ensure_ascii=False) + "\n"


def as_audacity(document: Document) -> str:
    return "".join(
        f"{turn.start:.6f}\t{turn.end:.6f}\t{': '.join(filter(None, [caption(turn), turn.text]))}\n"
        for turn in document.turns
    )


def _words(turn: Turn) -> dict[str, object]:
    words = [{"start": round(w.start, 3), "end": round(w.end, 3), "text": w.text} for w in turn.words]
    return {"text": turn.text, "words": words}


def _rttm_field(text: str) -> str:
    """`urllib.parse.unquote` gives the text back."""
    field = re.sub(r"""[\s%"#;]|^[=+\-@]""", lambda found: _percent(found[0]), text)
    if STRANGER.fullmatch(field) or _MISSING.fullmatch(field):
        return _percent(field[0]) + field[1:]
    return field


def _percent(character: str) -> str:
    return f"%{ord(character):02X}" if character.isascii() else quote(character)


def _duration(turn: Turn) -> float:
    """Between the rounded times, so that rounding cannot make neighbours overlap."""
    return round(turn.end, 3) - round(turn.start, 3)
