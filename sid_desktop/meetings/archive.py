"""A library's meetings: beginning, finding, searching and deleting them."""

import re
import threading
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from sid_desktop.meetings.meeting import Meeting
from sid_desktop.meetings.sound import at_hand, fingerprint
from sid_desktop.store.erasure import Undo
from sid_desktop.store.library import Library
from sid_desktop.store.logs import Listing, Log, Logs
from sid_desktop.store.names import clean_title
from sid_desktop.store.transcripts import fold
from sid_desktop.store.turn import UNSPACED, Turn, Word, text_of

__all__ = ["Archive", "Hit", "Listing"]

WORDS_BEFORE, WORDS_AFTER = 3, 12  # of a snippet, whose match must show in a narrow column


class Hit(NamedTuple):
    meeting_id: int
    title: str
    started: datetime
    turn: Turn
    time: float  # of the first word that matches
    snippet: str


class Archive:
    """Everyone who opens a meeting here gets the same object, and so shares its history."""

    def __init__(self, library: Library) -> None:
        self.library, self._logs = library, Logs(library)
        self._open = WeakValueDictionary[int | None, Meeting]()
        self._opening = threading.Lock()
        self._listings = lru_cache(1)(lambda revision: self._logs.listings())  # a search asks at each key

    def draft(self, title: str, started: datetime, keep_words: bool = False) -> Meeting:
        """A meeting that enters the library with its first change."""
        meeting = Meeting(self.library, Log(clean_title(title), started, 0, keep_words), None, self._register)
        meeting.refresh()
        return meeting

    def begin(
        self, title: str | None = None, started: datetime | None = None, keep_words: bool = False
    ) -> Meeting:
        """A meeting for a listener to log."""
        started = started or datetime.now()
        title = title if title and title.strip() else f"Meeting {started:%Y-%m-%d %H:%M}"
        meeting = self.draft(title, started, keep_words)
        meeting.live = True
        meeting.set_keep_words(keep_words)  # the first change, so that it has an id
        return meeting

    def open(self, meeting_id: int) -> Meeting:
        if meeting := self._open.get(meeting_id):
            meeting.refresh()
        with self._opening:
            meeting = self._open.get(meeting_id)
            if meeting is None or meeting.id != meeting_id or self._logs.revision(meeting_id) is None:
                stored = self._logs.read(meeting_id)
                meeting = self._open[meeting_id] = Meeting(self.library, stored.log, stored, self._register)
                meeting.refresh()
        return meeting

    def find(self, path: Path) -> Meeting | None:
        """The meeting of this recording, whatever it is called now. It learns where a lost file went."""
        if not (found := fingerprint(path)) or not (meeting_id := self._logs.with_sound(found)):
            return None
        meeting = self.open(meeting_id)
        if any(file.fingerprint == found and not at_hand(file) for file in meeting.sound.files):
            meeting.relocate(path)
        return meeting

    def delete(self, meeting_ids: Iterable[int]) -> Undo:
        """Erases their logs and words, and guests who were named nowhere else. Files of sound stay."""
        return self._logs.delete(meeting_ids)

    def revision(self) -> tuple[int | None, int]:
        """Changes whenever `list` may have."""
        return self._logs.revision(), self.library.revision()

    def search_words(self, text: str, speaker_id: int | None = None, most: int | None = None) -> list[Hit]:
        """Each turn in which a word begins the text, whatever the case, accents and punctuation.

        The last meetings come first, and the search ends with `most` hits.
        """
        if not (wanted := fold(text)):
            return []
        listings, hits = {listing.id: listing for listing in self.list()}, []
        for meeting_id, turn in self._logs.saying(text, speaker_id):
            listing, first = listings.get(meeting_id), _first_match(turn.words, wanted)
            if listing and first is not None:
                snippet = _snippet(turn.words, first, len(text.split()))
                hits.append(
                    Hit(meeting_id, listing.title, listing.started, turn, turn.words[first].start, snippet)
                )
                if len(hits) == most:
                    break
        return hits

    def list(self, search: str = "") -> list[Listing]:
        """The last to be added first. Each word of `search` must be in the title, a name or the date."""
        terms = [fold(term) or term for term in search.split()]
        return [listing for listing in self._listings(self.revision()) if _matches(listing, terms)]

    def _register(self, meeting: Meeting) -> None:
        self._open[meeting.id] = meeting


def _matches(listing: Listing, terms: Iterable[str]) -> bool:
    facts = listing.title, *listing.people, *f"{listing.started:%Y-%m-%d %A %B}".split()
    return all(any(term in fold(fact) or term in fact for fact in facts) for term in terms)


def _first_match(words: tuple[Word, ...], wanted: str) -> int | None:
    parts = [fold(word.text) for word in words]
    text, starts = "".join(parts), [0, *accumulate(map(len, parts))]
    for index, part in enumerate(parts):
        # Scripts without spaces may have a word begin anywhere.
        reach = len(part) if re.search(UNSPACED, part) else 1
        if part and text.find(wanted, starts[index], starts[index] + reach - 1 + len(wanted)) >= 0:
            return index
    return None


def _snippet(words: tuple[Word, ...], first: int, length: int) -> str:
    start, end = max(first - WORDS_BEFORE, 0), first + length + WORDS_AFTER
    return ("… " if start else "") + text_of(words[start:end]) + (" …" if end < len(words) else "")
