"""Turns' words on disk. They are personal, so each row is padded (see `schema`), and holds many turns."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import groupby
from sqlite3 import Connection

from sid_desktop.store.turn import Word

TURNS_IN_A_PART = 64
_TURN_ID = re.compile(r'"(\d+)":(?=\[)')  # no word can hold this, as its quotes are escaped

Words = tuple[Word, ...]


def fold(text: str) -> str:
    """Only the letters and digits, without case or accents: what a search compares."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def read(sql: Connection, meeting_id: int) -> dict[int, Words]:
    """By turn id."""
    parts = sql.execute("SELECT words FROM transcripts WHERE meeting_id = ?", (meeting_id,))
    return {turn_id: words for (part,) in parts for turn_id, words in _decode(part).items()}


def write(sql: Connection, meeting_id: int, changes: Mapping[int, Words]) -> dict[int, Words]:
    """Replaces these turns' words, and returns those that they had."""
    former = {}
    for part, turn_ids in groupby(sorted(changes), lambda turn_id: turn_id // TURNS_IN_A_PART):
        where = "FROM transcripts WHERE meeting_id = ? AND part = ?"
        row = sql.execute(f"SELECT words {where}", (meeting_id, part)).fetchone()
        held = _decode(row[0]) if row else {}
        for turn_id in turn_ids:
            if turn_id in held:
                former[turn_id] = held.pop(turn_id)
            if changes[turn_id]:
                held[turn_id] = changes[turn_id]
        sql.execute(f"DELETE {where}", (meeting_id, part))
        if held:
            sql.execute(
                "INSERT INTO transcripts (meeting_id, part, folded, words) VALUES (?, ?, ?, ?)",
                (meeting_id, part, " ".join(map(_folded, held.values())), _encode(held)),
            )
    return former


def containing(sql: Connection, meeting_id: int, text: str) -> dict[int, Words]:
    """By turn id, the words of the turns whose letters hold those of `text`."""
    wanted = fold(text)
    query = "SELECT folded, words FROM transcripts WHERE meeting_id = ? AND instr(folded, ?)"
    found = {}
    for folded, part in sql.execute(query, (meeting_id, wanted)):
        _, *fields = _TURN_ID.split(part[:-1])  # parsing all the turns would take most of the time
        for letters, turn_id, words in zip(folded.split(" "), fields[::2], fields[1::2], strict=True):
            if wanted in letters:
                found[int(turn_id)] = tuple(map(Word._make, json.loads(words.removesuffix(","))))
    return found


def _folded(words: Iterable[Word]) -> str:
    return fold("".join(word.text for word in words))


def _encode(held: Mapping[int, Words]) -> str:
    plain = {
        turn_id: [(round(float(start), 3), round(float(end), 3), text) for start, end, text in words]
        for turn_id, words in held.items()
    }
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))


def _decode(part: str) -> dict[int, Words]:
    return {int(turn_id): tuple(map(Word._make, words)) for turn_id, words in json.loads(part).items()}
