"""For people to read: the summary as text, and the transcript as text or Markdown."""

import re

from sid_desktop.meetings.document import Document
from sid_desktop.meetings.voices import Voice, plain_name
from sid_desktop.quantities import clock, count, people
from sid_desktop.store.turn import Turn


def as_summary(document: Document) -> str:
    shares = [
        f"{voice.title}: {share(voice)} of the talk ({clock(voice.seconds)}), {count(voice.turns, 'turn')}, "
        + count(voice.interruptions, "interruption")
        for voice in document.voices
    ]
    said = ["", *map(_line, spoken(document))] if document.has_words else []
    return "\n".join([document.title, facts(document), "", *shares, *said]).rstrip() + "\n"


def as_text(document: Document) -> str:
    return "\n\n".join([f"{document.title}\n{facts(document)}", *map(_line, spoken(document))]) + "\n"


def as_markdown(document: Document) -> str:
    turns = (
        f"**{_escaped(speaker(turn))}** ({clock(turn.start)})"
        + (f": {_escaped(turn.text)}" if turn.words else "")
        for turn in spoken(document)
    )
    return "\n\n".join([f"# {_escaped(document.title)}", facts(document), *turns]) + "\n"


def facts(document: Document) -> str:
    present = sum(any(voice.who) for voice in document.voices)
    when = [f"{document.started:%A %Y-%m-%d %H:%M}"] if document.started else []
    return " · ".join([*when, f"{clock(document.end)} long", *[people(present)] * bool(present)])


def speaker(turn: Turn) -> str:
    return plain_name(turn.name, turn.stranger)


def share(voice: Voice) -> str:
    return f"{voice.share:.0%}" if voice.share >= 0.005 else "under 1%"


def spoken(document: Document) -> list[Turn]:
    """The turns that have words, or all of them if none has."""
    return [turn for turn in document.turns if turn.words] or list(document.turns)


def _line(turn: Turn) -> str:
    return f"[{clock(turn.start)}] {speaker(turn)}" + (f": {turn.text}" if turn.words else "")


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~$]", r"\\\g<0>", text)
