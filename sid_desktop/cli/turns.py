"""Corrections to single turns of a saved meeting."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from sid_desktop.cli.console import confirm, note, progress_bar, say, say_json, say_table
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import id_argument, json_option, yes_option
from sid_desktop.cli.questions import agree_to_learning
from sid_desktop.errors import SidError
from sid_desktop.meetings.formats.labels import STRANGER
from sid_desktop.quantities import clock, count
from sid_desktop.store.turn import Turn, Who

if TYPE_CHECKING:
    from sid_desktop.meetings.meeting import Meeting


class Time(click.ParamType):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not re.fullmatch(r"(\d{1,7}|\d{1,4}(:[0-5]?\d){1,2})(\.\d+)?", value):
            self.fail(f"{value!r} is not a time such as 83.5 or 1:23.5.", param, ctx)
        return sum(float(part) * 60**place for place, part in enumerate(reversed(value.split(":"))))


turn_argument = click.argument("chosen", type=int, metavar="TURN")
turns_argument = click.argument("chosen", type=int, nargs=-1, required=True, metavar="TURN...")


@click.group()
def turns() -> None:
    """Correct the turns of a meeting. ID is the meeting's number, and TURN a number from `list`."""


@turns.command("list")
@id_argument
@click.option("--doubtful", is_flag=True, help="List only those whose speaker is in doubt.")
@json_option
@click.pass_obj
def list_(invocation: Invocation, number: int, doubtful: bool, as_json: bool) -> None:
    """List the turns with their numbers. A question mark means doubt."""
    found = [turn for turn in invocation.archive().open(number).turns if turn.doubtful or not doubtful]
    if as_json:
        for turn in found:
            span = {"turn": turn.id, "start": round(turn.start, 3), "end": round(turn.end, 3)}
            speaker = {"speaker": turn.name, "label": turn.label, "doubtful": turn.doubtful}
            say_json({**span, **speaker, "text": turn.text})
    elif found:
        _say_numbered(found)
    else:
        note("No turn is in doubt." if doubtful else "The meeting has no turns.")


@turns.command()
@id_argument
@turn_argument
@click.argument("time", type=Time())
@click.pass_obj
def split(invocation: Invocation, number: int, chosen: int, time: float) -> None:
    """Split a turn at TIME, such as 1:23.5. The second part gets a new number."""
    with _editing(invocation, number) as meeting:
        meeting.split(_find(meeting, [chosen])[0], time)


@turns.command()
@id_argument
@turns_argument
@click.pass_obj
def merge(invocation: Invocation, number: int, chosen: tuple[int, ...]) -> None:
    """Make one turn of several. It goes to whoever spoke most of them."""
    with _editing(invocation, number) as meeting:
        meeting.merge(_find(meeting, chosen))


@turns.command()
@id_argument
@turn_argument
@click.option("--start", type=Time(), help="Such as 1:23.5.")
@click.option("--end", type=Time())
@click.pass_obj
def move(invocation: Invocation, number: int, chosen: int, start: float | None, end: float | None) -> None:
    """Move a turn's start, its end, or both."""
    if start is None and end is None:
        raise click.UsageError("Give --start, --end or both.")
    with _editing(invocation, number) as meeting:
        [turn] = _find(meeting, [chosen])
        meeting.resize(turn, turn.start if start is None else start, turn.end if end is None else end)


@turns.command()
@id_argument
@turns_argument
@click.option("--to", "name", required=True, metavar="NAME", help="Anyone, or a label such as unknown-2.")
@click.option("--learn", is_flag=True, help="Also learn their voice from these turns. Ask them first.")
@yes_option
@click.pass_obj
def give(
    invocation: Invocation, number: int, chosen: tuple[int, ...], name: str, learn: bool, yes: bool
) -> None:
    """Give turns to another speaker, who may be new."""
    from sid_desktop.meetings.naming import label_voice, name_voice

    stranger = _stranger(name)
    if stranger is not None and learn:
        raise click.UsageError("--learn needs a person's name.")
    recognizer = invocation.recognizer() if learn else None
    with _editing(invocation, number) as meeting:
        found = _find(meeting, chosen)
        if stranger is not None:
            meeting.reassign(found, stranger)
        elif recognizer:
            agree_to_learning(name, "or leave out --learn to keep none", yes)
            with progress_bar("Learning") as progress:
                note(name_voice(recognizer, meeting, found, name, True, progress).summary)
        else:
            label_voice(meeting, found, name)


@turns.command("confirm")
@id_argument
@turns_argument
@click.pass_obj
def confirm_(invocation: Invocation, number: int, chosen: tuple[int, ...]) -> None:
    """Say that the speaker is right, which clears the doubt."""
    with _editing(invocation, number) as meeting:
        meeting.confirm(_find(meeting, chosen))


@turns.command()
@id_argument
@turn_argument
@click.argument("text")
@click.pass_obj
def retype(invocation: Invocation, number: int, chosen: int, text: str) -> None:
    """Correct a turn's words. Those that stay keep their times."""
    with _editing(invocation, number) as meeting:
        meeting.set_text(_find(meeting, [chosen])[0], text)


@turns.command()
@id_argument
@turns_argument
@yes_option
@click.pass_obj
def delete(invocation: Invocation, number: int, chosen: tuple[int, ...], yes: bool) -> None:
    """Delete turns, with their words."""
    with _editing(invocation, number) as meeting:
        found = _find(meeting, chosen)
        confirm(f"Delete {count(len(found), 'turn')} of meeting {number} ({meeting.title})?", yes)
        meeting.delete(found)
    say(f"Deleted {count(len(found), 'turn')}.")


@contextmanager
def _editing(invocation: Invocation, number: int) -> Iterator["Meeting"]:
    """Saves the meeting, and then shows the turns that have changed."""
    meeting = invocation.archive().open(number)
    before = set(meeting.turns)
    yield meeting
    meeting.save()
    _say_numbered([turn for turn in meeting.turns if turn not in before])


def _find(meeting: "Meeting", numbers: Sequence[int]) -> list[Turn]:
    known = {turn.id: turn for turn in meeting.turns}
    if absent := [number for number in numbers if number not in known]:
        raise SidError(f"Meeting {meeting.id} has no turn {absent[0]}. See: sid turns list {meeting.id}")
    return [known[number] for number in dict.fromkeys(numbers)]


def _stranger(label: str) -> Who | None:
    """None for a person's name."""
    if not STRANGER.fullmatch(label := label.strip()):
        return None
    _, _, digits = label.partition("-")
    if digits and not (len(digits) <= 6 and int(digits)):
        raise click.UsageError("Strangers are numbered from unknown-1 to unknown-999999.")
    return Who(None, int(digits) if digits else None)


def _say_numbered(found: Sequence[Turn]) -> None:
    say_table(
        [(str(t.id), _exactly(t.start), _exactly(t.end), t.label + "?" * t.doubtful, t.text) for t in found]
    )


def _exactly(seconds: float) -> str:
    whole, hundredths = divmod(round(100 * seconds), 100)
    return f"{clock(whole)}.{hundredths:02}"
