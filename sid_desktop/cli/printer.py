"""A listener's snapshots as lines of text or JSON."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

from sid_desktop.cli.console import note, say, say_json, warn
from sid_desktop.cli.documents import say_talk_time
from sid_desktop.cli.identify import in_words
from sid_desktop.quantities import clock, length
from sid_desktop.store.turn import Turn, Word, text_of

if TYPE_CHECKING:
    from sid_desktop.live.snapshot import Snapshot

LAG_WARNING_SECONDS = 5
RECENT_TURNS = 200  # more than a late transcriber can be behind


class Printer:
    def __init__(self, as_json: bool, words: bool = False) -> None:
        self._as_json, self._words = as_json, words
        self._problem: str | None = None
        self._behind = self._closed = False
        self._dropped = 0.0
        self._begin_meeting()

    def show(self, snapshot: "Snapshot") -> None:
        closed = snapshot.ended or snapshot.between_meetings
        if self._closed and not closed:
            self._begin_meeting()
            note("A new meeting begins.")
        said = self._new_words(snapshot)
        if self._as_json:
            self._say_json(snapshot, said)
        else:
            self._say_text(snapshot, said)
            if closed and not self._closed:
                say_talk_time(snapshot.turns)
        self._closed = closed
        if not snapshot.ended:
            self._warn(snapshot)

    def _begin_meeting(self) -> None:
        self._shown: object = None
        self._said, self._next_lag_warning = 0, 0.0

    def _new_words(self, snapshot: "Snapshot") -> list[tuple[Turn, Word]]:
        """A word whose turn has not appeared yet waits for it, until a later word is said."""
        from sid_desktop.transcription.words import assign_words

        if not (snapshot.meeting and (new := snapshot.meeting.captions.words[self._said :])):
            return []
        turns = assign_words([*snapshot.turns[-RECENT_TURNS:], *snapshot.speaking_turns], new)
        owners = {word: turn for turn in turns for word in turn.words}
        self._said += max((count for count, word in enumerate(new, 1) if word in owners), default=0)
        return [(owners[word], word) for word in new if word in owners]

    def _say_json(self, snapshot: "Snapshot", said: list[tuple[Turn, Word]]) -> None:
        if snapshot.ended and not said:
            return
        fields: dict[str, Any] = {"time": round(snapshot.time, 2), **snapshot.result.as_json()}
        fields["speaking"] = [turn.label for turn in snapshot.speaking_turns]
        if self._words:
            fields["words"] = [
                {
                    "start": round(word.start, 2),
                    "end": round(word.end, 2),
                    "text": word.text,
                    "label": turn.label,
                }
                for turn, word in said
            ]
        say_json(fields)

    def _say_text(self, snapshot: "Snapshot", said: list[tuple[Turn, Word]]) -> None:
        for label, pairs in groupby(said, lambda pair: pair[0].label):
            words = [word for _, word in pairs]
            say(f"{clock(words[0].start):>7}  {label}: {text_of(words)}")
        result, current = snapshot.result, next(iter(snapshot.speaking_turns), None)
        if self._words or result.verdict not in ("known", "unknown"):
            return
        stranger = current.label if current and current.stranger and not result.speaker else None
        if self._shown != (shown := (result.speaker, stranger)):
            self._shown = shown
            say(f"{clock(snapshot.time):>7}  {stranger or in_words(result)}")

    def _warn(self, snapshot: "Snapshot") -> None:
        if snapshot.problem != self._problem:
            self._problem = snapshot.problem
            note(f"Warning: {self._problem}" if self._problem else "Listening again.")
        if snapshot.dropped_seconds > self._dropped and snapshot.time >= self._next_lag_warning:
            self._dropped, self._next_lag_warning = (
                snapshot.dropped_seconds,
                snapshot.time + LAG_WARNING_SECONDS,
            )
            warn(f"The computer is too busy: {length(self._dropped)} of audio has been dropped so far.")
        if snapshot.captions_behind and not self._behind:
            warn("The words are behind, and are catching up.")
        self._behind = snapshot.captions_behind
