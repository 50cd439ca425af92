"""Meetings: the logs of listening, and saved timelines."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sid_desktop.cli.console import confirm, note, progress_bar, say, say_json, say_table
from sid_desktop.cli.documents import check_format, write
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import FILE, ListingGroup, id_argument, json_option, turn_options, yes_option
from sid_desktop.cli.questions import agree_to_learning
from sid_desktop.errors import SidError
from sid_desktop.meetings.formats.prose import share
from sid_desktop.meetings.voices import Voice
from sid_desktop.quantities import clock, count, percent
from sid_desktop.store.names import name_key, printable
from sid_desktop.store.turn import Who

if TYPE_CHECKING:
    from sid_desktop.meetings.meeting import Meeting


@click.group(cls=ListingGroup)
def meetings() -> None:
    """List past meetings, name their voices, search and export them."""


@meetings.command("list")
@json_option
@click.option("--search", default="", metavar="TEXT", help="List only those with this title, person or date.")
@click.pass_obj
def list_(invocation: Invocation, as_json: bool, search: str) -> None:
    """List the meetings, the last to be added first. This is the default."""
    found = invocation.archive().list(search)
    if as_json:
        for m in found:
            started = m.started.astimezone().isoformat(timespec="seconds")
            fields = {"id": m.id, "title": m.title, "started": started, "seconds": round(m.seconds, 2)}
            say_json(fields | {"turns": m.turns, "people": m.people, "unnamed": m.unnamed})
    elif found:
        rows = []
        for m in found:
            present = ", ".join([*m.people, *[f"{m.unnamed} unnamed"] * bool(m.unnamed)])
            when = f"{m.started:%Y-%m-%d %H:%M}"
            rows.append((str(m.id), when, clock(m.seconds), count(m.turns, "turn"), m.title, present))
        say_table(rows)
    elif search:
        note("No meeting matches that.")
    else:
        note("No meeting has been logged yet. Start one with: sid listen --log TITLE")


@meetings.command()
@id_argument
@json_option
@click.pass_obj
def voices(invocation: Invocation, number: int, as_json: bool) -> None:
    """Show who was there, and who each stranger may be."""
    from sid_desktop.meetings.archive import Archive
    from sid_desktop.meetings.naming import likeliest, sample

    recognizer, rows = invocation.built(), []
    meeting = Archive(recognizer.library).open(number)
    for voice in meeting.voices():
        likely = likeliest(recognizer, sample(meeting, voice.who)) if voice.who.stranger else ()
        if as_json:
            fields = {"label": voice.label, "speaker": voice.label if voice.named else None}
            totals = {"seconds": round(voice.seconds, 2), "turns": voice.turns}
            candidates = [{"name": c.name, "probability": round(c.probability, 4)} for c in likely]
            say_json({**fields, **totals, "candidates": candidates})
        else:
            guesses = ", ".join(f"{c.name} {percent(c.probability)}" for c in likely if c.probability >= 0.01)
            totals_row = clock(voice.seconds), count(voice.turns, "turn"), share(voice)
            rows.append((voice.label, *totals_row, guesses and f"perhaps {guesses}"))
    say_table(rows)


@meetings.command()
@id_argument
@click.argument("label")
@click.argument("name")
@click.option("--label-only", is_flag=True, help="Give the name, and do not learn the voice.")
@yes_option
@click.pass_obj
def name(invocation: Invocation, number: int, label: str, name: str, label_only: bool, yes: bool) -> None:
    """Give all turns of LABEL, such as unknown-2, to NAME, and learn the voice.

    Learning keeps up to 90 seconds of their speech in the library, so ask them first.
    """
    from sid_desktop.meetings.archive import Archive
    from sid_desktop.meetings.naming import label_voice, may_be_elsewhere, name_voice

    if label_only:
        meeting = invocation.archive().open(number)
        who = _renaming(meeting, label, name, yes)
        named = label_voice(meeting, who, name)
    else:
        recognizer = invocation.recognizer()
        meeting = Archive(recognizer.library).open(number)
        who = _renaming(meeting, label, name, yes)
        if not any(who):
            raise SidError("Turns labelled unknown may be of several people. Name them with --label-only.")
        agree_to_learning(name, "or --label-only to keep none", yes)
        with progress_bar("Learning") as progress:
            named = name_voice(recognizer, meeting, who, name, True, progress)
    meeting.save()
    say(named.summary)
    if named.learned and may_be_elsewhere(Archive(meeting.library), named.speaker):
        note(f"To look for them in past meetings: sid meetings look-for {shlex.quote(named.speaker.name)}")


@meetings.command()
@id_argument
@click.argument("name")
@yes_option
@click.pass_obj
def unname(invocation: Invocation, number: int, name: str, yes: bool) -> None:
    """Take a wrong name off a meeting, with any voice learned from it."""
    meeting = invocation.archive().open(number)
    voice = _voice(meeting, name, named=True)
    stranger, erased = meeting.new_stranger(), _confirm_loss(meeting, voice.who, None, yes)
    meeting.unname(voice.who)
    meeting.save()
    say(f"{voice.label} is now {meeting.turns_of(stranger)[0].label} in meeting {number}.{erased}")


@meetings.command("merge-voices")
@id_argument
@click.argument("label")
@click.argument("into")
@yes_option
@click.pass_obj
def merge_voices(invocation: Invocation, number: int, label: str, into: str, yes: bool) -> None:
    """Give all turns of LABEL to another voice of the meeting."""
    meeting = invocation.archive().open(number)
    source, target = _voice(meeting, label), _voice(meeting, into)
    if source == target:
        raise SidError("A voice cannot be merged with itself.")
    erased = _confirm_loss(meeting, source.who, target.who, yes)
    meeting.merge_voices(source.who, target.who)
    meeting.save()
    say(f"Gave {count(source.turns, 'turn')} to {target.label}.{erased}")


@meetings.command("look-for")
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Give them the voices that are found.")
@click.pass_obj
def look_for(invocation: Invocation, name: str, yes: bool) -> None:
    """Look for someone among the unnamed voices of past meetings."""
    from sid_desktop.meetings import naming
    from sid_desktop.meetings.archive import Archive

    recognizer = invocation.built()
    speaker = recognizer.library.named(name)
    if not speaker.present:
        raise SidError(f"{speaker.name} is marked absent. To undo: sid speakers present --everyone")
    with progress_bar("Looking") as progress:
        found = naming.look_for(recognizer, Archive(recognizer.library), speaker.id, progress)
    say_table([(str(m.id), m.title, v.label, clock(v.seconds), percent(sure)) for m, v, sure in found])
    if not found:
        note(f"No unnamed voice is that of {speaker.name}, in the meetings whose sound is at hand.")
    elif yes:
        naming.accept(found, speaker.id)
        for sighting in found:
            sighting.meeting.save()
        say(f"Labelled {count(len(found), 'voice')} as {speaker.name}.")
    else:
        note("Nothing was changed. To label these voices, add --yes.")


@meetings.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option("--speaker", metavar="NAME", help="Only what this person said.")
@json_option
@click.pass_obj
def search(invocation: Invocation, words: tuple[str, ...], speaker: str | None, as_json: bool) -> None:
    """Find where something was said, in all transcripts."""
    archive = invocation.archive()
    hits = archive.search_words(" ".join(words), archive.library.anyone(speaker).id if speaker else None)
    if as_json:
        for hit in hits:
            place = {"meeting": hit.meeting_id, "title": hit.title, "time": round(hit.time, 2)}
            say_json(place | {"speaker": hit.turn.name, "label": hit.turn.label, "text": hit.turn.text})
    elif hits:
        say_table([(str(h.meeting_id), h.title, clock(h.time), h.turn.label, h.snippet) for h in hits])
    else:
        note("No transcript holds that.")


@meetings.command()
@id_argument
@click.option("--language", metavar="CODE|auto", help="The language of the words, such as en or de.")
@yes_option
@click.pass_obj
def transcribe(invocation: Invocation, number: int, language: str | None, yes: bool) -> None:
    """Give a meeting its words, from its sound, and keep them."""
    from sid_desktop.meetings import recordings
    from sid_desktop.meetings.archive import Archive

    recognizer = invocation.recognizer()
    meeting = Archive(recognizer.library).open(number)
    if meeting.has_words:
        confirm("Replace its words, with any corrections to them?", yes)
    with progress_bar("Transcribing") as progress:
        recordings.transcribe(recognizer, meeting, language, progress)
    meeting.save()
    say(f"Meeting {number} has {count(sum(len(turn.words) for turn in meeting.turns), 'word')}.")


@meetings.command("delete-words")
@id_argument
@yes_option
@click.pass_obj
def delete_words(invocation: Invocation, number: int, yes: bool) -> None:
    """Erase a meeting's words, and keep its turns."""
    meeting = invocation.archive().open(number)
    confirm(f"Erase the words of meeting {number} ({meeting.title})?", yes)
    meeting.set_keep_words(False)
    meeting.save()
    say(f"Erased the words of meeting {number}.")


@meetings.command()
@id_argument
@click.argument("title")
@click.pass_obj
def rename(invocation: Invocation, number: int, title: str) -> None:
    """Give a meeting another title."""
    meeting = invocation.archive().open(number)
    meeting.rename(title)
    meeting.save()
    say(f"Meeting {number} is now {meeting.title}.")


@meetings.command()
@id_argument
@click.argument("file", type=FILE)
@click.pass_obj
def relocate(invocation: Invocation, number: int, file: Path) -> None:
    """Say where a meeting's sound has moved to."""
    meeting = invocation.archive().open(number)
    meeting.relocate(file)
    meeting.save()
    say(f"The sound of meeting {number} is now {file}.")


@meetings.command()
@id_argument
@turn_options
@click.pass_obj
def export(invocation: Invocation, number: int, format: str | None, output: Path | None, force: bool) -> None:
    """Show or save a meeting's turns, transcript or summary."""
    document = invocation.archive().open(number).document()
    if output:
        invocation.check_output(output, force, document.sources)
    check_format(format, output)
    write(document, format, output)


@meetings.command()
@id_argument
@yes_option
@click.pass_obj
def delete(invocation: Invocation, number: int, yes: bool) -> None:
    """Erase a meeting's log and words. Its sound's file stays."""
    archive = invocation.archive()
    confirm(f"Delete meeting {number} ({archive.open(number).title})?", yes)
    archive.delete([number])
    say(f"Deleted meeting {number}.")


def _renaming(meeting: "Meeting", label: str, name: str, yes: bool) -> Who:
    who, person = _voice(meeting, label).who, meeting.library.person(name)
    _confirm_loss(meeting, who, Who(person.id) if person else None, yes)
    return who


def _confirm_loss(meeting: "Meeting", who: Who, into: Who | None, yes: bool) -> str:
    """Returns a sentence to add afterwards, if a voiceprint is at stake."""
    from sid_desktop.meetings.naming import unlearning

    if not (lost := unlearning(meeting, who, into)):
        return ""
    if not yes:
        note(f"This erases {lost}.")
    confirm("Go on?", yes)
    return f" Erased {lost}."


def _voice(meeting: "Meeting", label: str, named: bool = False) -> Voice:
    """A stranger's label wins over a person who is called the same."""
    present = [voice for voice in meeting.voices() if voice.named or not named]
    for voice in sorted(present, key=lambda voice: voice.named):
        if name_key(voice.label) == name_key(label):
            return voice
    labels = ", ".join(voice.label for voice in present) or "nobody"
    raise SidError(f"Meeting {meeting.id} has no {printable(label)}. It has {labels}.")
