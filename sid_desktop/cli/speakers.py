"""Managing the library."""

import shlex
import time
from pathlib import Path

import click

from sid_desktop.cli.console import confirm, note, progress_bar, say, say_json, say_table
from sid_desktop.cli.groups import groups
from sid_desktop.cli.invocation import NOBODY_YET, Invocation
from sid_desktop.cli.options import FILE, ListingGroup, force_option, json_option, yes_option
from sid_desktop.cli.questions import offer
from sid_desktop.errors import SidError
from sid_desktop.quantities import count, length, people
from sid_desktop.store.colours import COLOURS
from sid_desktop.store.groups import Groups
from sid_desktop.store.library import Library, Recording, Speaker
from sid_desktop.store.names import name_key

_COLOURS = [colour.lower().replace(" ", "-") for colour in COLOURS]


@click.group(cls=ListingGroup)
def speakers() -> None:
    """List the speakers, or manage them."""


speakers.add_command(groups)


@speakers.command("list")
@json_option
@click.option("--search", default="", metavar="TEXT", help="List only the names that contain this.")
@click.option("--guests", is_flag=True, help="List those who are named in meetings, without a voiceprint.")
@click.pass_obj
def list_(invocation: Invocation, as_json: bool, search: str, guests: bool) -> None:
    """List the speakers. This is the default."""
    library = invocation.library()
    listed = [person for person in library.people() if bool(person.recordings) != guests]
    found = [s for s in listed if name_key(search) in name_key(s.name)]
    if as_json:
        for speaker in found:
            say_json(_fields(speaker))
    elif found:
        say_table([_row(speaker) for speaker in found])
    else:
        note("No name contains that." if search else "There is no guest." if guests else NOBODY_YET)


@speakers.command()
@json_option
@click.pass_obj
def duplicates(invocation: Invocation, as_json: bool) -> None:
    """Show speakers who seem to be one person, and offer to merge them."""
    recognizer = invocation.built()
    if not (pairs := recognizer.duplicates()) and not as_json:
        note("Nobody seems to be enrolled twice.")
    for pair in pairs:
        current = recognizer.library.current()  # after the merges so far
        lesser, greater = sorted((current[s.id] for s in pair), key=lambda speaker: speaker.speech_seconds)
        if as_json:
            say_json({"names": [lesser.name, greater.name]})
        elif lesser != greater:
            say(f"{lesser.name} and {greater.name} seem to be one person, which keeps both from being named.")
            if offer(f"Merge {lesser.name} into {greater.name}? This cannot be undone."):
                recognizer.library.merge(lesser.id, greater.id)
                say(f"Merged {lesser.name} into {greater.name}.")
            else:
                say(f"To merge them: sid speakers merge {shlex.join([lesser.name, greater.name])}")


@speakers.command()
@click.argument("name")
@json_option
@click.pass_obj
def show(invocation: Invocation, name: str, as_json: bool) -> None:
    """Show a speaker's recordings and enrollment quality."""
    recognizer = invocation.built()
    speaker = recognizer.library.named(name)
    quality, recordings = recognizer.quality(speaker.id), recognizer.library.recordings(speaker.id)
    if as_json:
        judged = {"quality": quality.grade, "advice": quality.advice, "confused_with": quality.confused_with}
        say_json(_fields(speaker) | judged | {"recordings": list(map(_recording_fields, recordings))})
        return
    say_table([_row(speaker)])
    say(f"Quality: {quality.grade}. {quality.advice}".rstrip())
    if quality.confused_with:
        say(f"Can be confused with: {', '.join(quality.confused_with)}")
    rows = [
        (str(r.id), f"{r.added:%Y-%m-%d}", length(r.seconds), length(r.speech_seconds), r.label)
        for r in recordings
    ]
    say("")
    say_table([("Id", "Added", "Length", "Speech", "From"), *rows])


@speakers.command()
@click.argument("name")
@click.argument("new_name")
@click.pass_obj
def rename(invocation: Invocation, name: str, new_name: str) -> None:
    """Rename a speaker, in past meetings too."""
    library = invocation.library()
    speaker = library.anyone(name)
    library.rename(speaker.id, new_name)
    say(f"{speaker.name} is now {library.anyone(new_name).name}.")


@speakers.command()
@click.argument("name")
@click.argument("colour", type=click.Choice(_COLOURS, case_sensitive=False))
@click.pass_obj
def recolour(invocation: Invocation, name: str, colour: str) -> None:
    """Choose a speaker's colour in the app."""
    library = invocation.library()
    library.recolour(library.anyone(name).id, _COLOURS.index(colour))


@speakers.command()
@click.argument("name")
@click.argument("into")
@yes_option
@click.pass_obj
def merge(invocation: Invocation, name: str, into: str, yes: bool) -> None:
    """Give NAME's recordings and turns to INTO, and remove NAME."""
    library = invocation.library()
    source, target = library.anyone(name), library.anyone(into)
    confirm(f"Merge {source.name} into {target.name}?", yes)
    library.merge(source.id, target.id)
    say(f"Merged {source.name} into {target.name}.")


@speakers.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@yes_option
@click.pass_obj
def delete(invocation: Invocation, names: tuple[str, ...], yes: bool) -> None:
    """Erase speakers and their recordings.

    Their turns in past meetings become anonymous, and lose their words.
    """
    library = invocation.library()
    doomed = dict.fromkeys(map(library.anyone, names))
    recordings = count(sum(speaker.recordings for speaker in doomed), "recording")
    confirm(f"Delete {', '.join(speaker.name for speaker in doomed)} and {recordings}?", yes)
    for speaker in doomed:
        library.delete(speaker.id)
        say(f"Deleted {speaker.name}.")


@speakers.command()
@click.argument("name")
@click.argument("ids", nargs=-1, type=int, metavar="[ID]...")
@click.pass_obj
def play(invocation: Invocation, name: str, ids: tuple[int, ...]) -> None:
    """Play a speaker's recordings, or those with these ids."""
    from sid_desktop.audio.playback import Player

    library, player = invocation.library(), Player()
    click.get_current_context().call_on_close(player.stop)
    for recording in _recordings(library, name, ids):
        player.play(library.audio(recording.id))
        note(f"Playing {recording.id} ({length(recording.seconds)}) {recording.label}")
        while player.playing:
            time.sleep(0.05)


@speakers.command("remove-recording")
@click.argument("name")
@click.argument("ids", nargs=-1, required=True, type=int, metavar="ID...")
@yes_option
@click.pass_obj
def remove_recording(invocation: Invocation, name: str, ids: tuple[int, ...], yes: bool) -> None:
    """Erase recordings, by the ids that `show` lists."""
    library = invocation.library()
    doomed = _recordings(library, name, ids)
    confirm(f"Erase {', '.join(recording.label or str(recording.id) for recording in doomed)}?", yes)
    library.remove_recordings(recording.id for recording in doomed)
    say(f"Removed {count(len(doomed), 'recording')}.")


@speakers.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--everyone", is_flag=True, help="Search the whole library again.")
@click.option("--group", "chosen", multiple=True, metavar="GROUP", help="Its members are present too.")
@click.pass_obj
def present(invocation: Invocation, names: tuple[str, ...], everyone: bool, chosen: tuple[str, ...]) -> None:
    """Narrow the search to these speakers, or show who is present."""
    if (names or chosen) and everyone:
        raise click.UsageError("Give either names or --everyone.")
    library = invocation.library()
    if names or chosen or everyone:
        members = [member for group in chosen for member in Groups(library).named(group).members]
        library.set_present(None if everyone else [*members, *(library.named(name).id for name in names)])
    listed = library.speakers()
    here = [speaker.name for speaker in listed if speaker.present]
    say("Everyone is present." if len(here) == len(listed) else f"Present: {', '.join(here) or 'nobody'}")


@speakers.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--output", "-o", type=FILE, required=True, metavar="FILE.sidspeakers", help="The file to write."
)
@force_option
@click.pass_obj
def export(invocation: Invocation, names: tuple[str, ...], output: Path, force: bool) -> None:
    """Write these speakers, or everyone, to a file.

    The file holds their names and recordings, and is not encrypted.
    """
    from sid_desktop.store.exchange import export_speakers

    invocation.check_output(output, force)
    library = invocation.library()
    ids = {library.named(name).id for name in names} or None
    with progress_bar("Exporting") as progress:
        exported = export_speakers(library, output, ids, progress)
    say(f"Exported {people(exported)} to {output}")


@speakers.command("import")
@click.argument("file", type=FILE)
@click.pass_obj
def import_(invocation: Invocation, file: Path) -> None:
    """Add the speakers of an exported file."""
    from sid_desktop.store.exchange import import_speakers

    with progress_bar("Importing") as progress:
        summary = import_speakers(invocation.library(), file, progress)
    say(str(summary))


def _recordings(library: Library, name: str, ids: tuple[int, ...]) -> list[Recording]:
    """Those with these ids, or without any, all of them."""
    speaker = library.named(name)
    own = {recording.id: recording for recording in library.recordings(speaker.id)}
    if others := set(ids) - set(own):
        raise SidError(
            f"{speaker.name} has no recording {min(others)}. Theirs are {', '.join(map(str, own))}."
        )
    return [own[number] for number in dict.fromkeys(ids or own)]


def _row(speaker: Speaker) -> tuple[str, ...]:
    speech = f"{length(speaker.speech_seconds)} of speech"
    return speaker.name, count(speaker.recordings, "recording"), speech, "" if speaker.present else "absent"


def _fields(speaker: Speaker) -> dict[str, object]:
    return {
        "name": speaker.name,
        "recordings": speaker.recordings,
        "speech_seconds": round(speaker.speech_seconds, 2),
        "present": speaker.present,
        "colour": _COLOURS[speaker.colour % len(_COLOURS)],
    }


def _recording_fields(recording: Recording) -> dict[str, object]:
    return {
        "id": recording.id,
        "label": recording.label,
        "seconds": round(recording.seconds, 2),
        "speech_seconds": round(recording.speech_seconds, 2),
        "added": recording.added.astimezone().isoformat(timespec="seconds"),
    }
