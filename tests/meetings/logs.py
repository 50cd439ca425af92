"""Short ways to write meetings down and to read them."""

from sid_desktop.diarization.timeline import Timeline
from sid_desktop.meetings.archive import Archive
from sid_desktop.store.turn import Word
from tests.takes import opaque_take


def enroll(library, *names):
    return [library.enroll(name, [opaque_take(name)])[0].id for name in names]


def said(start, text):
    """A word each second."""
    return tuple(Word(start + n, start + n + 1, word) for n, word in enumerate(text.split()))


def logged(archive, *turns, title="Weekly", live=False):
    meeting = archive.begin(title, keep_words=True)
    for turn in turns:
        meeting.add(turn)
    if not live:
        meeting.finish()
    return meeting


def found(*turns, voices=()):
    return Timeline(list(turns), max(turn.end for turn in turns), [], voices=voices)


def rows(meeting):
    return [(turn.start, turn.end, turn.label, *filter(None, [turn.text])) for turn in meeting.turns]


def reopened(meeting):
    """As another program would see it."""
    return Archive(meeting.library).open(meeting.id)
