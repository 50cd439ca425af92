"""Who speaks now."""

from contextlib import ExitStack, closing
from datetime import datetime
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sid_desktop.cli.console import note, progress_bar, say_json, say_table, warn
from sid_desktop.cli.interruption import stop_requests
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import FILE, json_option, words_options
from sid_desktop.cli.printer import Printer
from sid_desktop.cli.settings import tuning_options
from sid_desktop.errors import SidError

if TYPE_CHECKING:
    from sid_desktop.live.listener import Listener
    from sid_desktop.meetings.meeting import Meeting


@click.command()
@json_option
def devices(as_json: bool) -> None:
    """List the microphones."""
    from sid_desktop.audio.devices import input_devices

    found = input_devices()
    if not found:
        raise SidError("No microphone was found. Plug one in, or check the system's sound settings.")
    if as_json:
        for device in found:
            say_json({"name": device.label, "default": device.default})
    else:
        say_table([(device.label, "default" if device.default else "") for device in found])


@click.command()
@json_option
@click.option(
    "--hear",
    type=click.Choice(["microphone", "computer", "both"]),
    help="The microphone, which is the default; this computer's sound; or both, for a call.",
)
@click.option("--device", metavar="NAME", help="A name from `sid devices`, or a part of one.")
@click.option("--from", "file", type=FILE, help="Listen to a file instead, as fast as it goes.")
@click.option("--speakers", type=click.IntRange(1), metavar="N", help="How many people speak, if you know.")
@words_options
@click.option("--log", "title", metavar="TITLE", help="Keep the turns in the library, as a meeting.")
@click.option("--record", type=FILE, metavar="FILE.flac", help="Save the audio too, in this new file.")
@click.option(
    "--break-after",
    type=click.FloatRange(0, min_open=True),
    metavar="MINUTES",
    help="Close the meeting after so long a silence. The next speech opens another.",
)
@tuning_options
@click.pass_obj
def listen(
    invocation: Invocation,
    as_json: bool,
    hear: str | None,
    device: str | None,
    file: Path | None,
    speakers: int | None,
    words: bool,
    language: str | None,
    title: str | None,
    record: Path | None,
    break_after: float | None,
    **choices: Any,
) -> None:
    """Say who speaks, until Ctrl-C.

    Nothing is saved without --log or --record.
    """
    from sid_desktop.audio.sources import FileSource, Hear, choose_source
    from sid_desktop.live.listener import Listener
    from sid_desktop.meetings.archive import Archive

    if file and (hear or device):
        raise click.UsageError("--from takes the place of --hear and --device.")
    if device and hear == Hear.COMPUTER:
        raise click.UsageError("--device chooses a microphone, which --hear computer does not use.")
    recognizer = invocation.identifying(choices)
    transcriber = invocation.transcriber(recognizer, language) if words else None
    archive, logs = Archive(recognizer.library), list["Meeting"]()

    def begin_log(started: datetime | None = None) -> "Meeting | None":
        if title is None:
            return None
        logs.append(archive.begin(title, started, keep_words=words))
        if file and not break_after:
            logs[-1].set_sound(file, 0)
        return logs[-1]

    try:
        listener = Listener(
            recognizer.identifier if file else recognizer.live_identifier,
            FileSource(file, speed=inf, warn=warn)
            if file
            else choose_source(hear or Hear.MICROPHONE, device),
            begin_log(),
            speakers=speakers,
            next_log=begin_log,
            break_seconds=break_after and 60 * break_after,
        )
        listener.transcribe_with(transcriber)
        if record:
            listener.record_to(record)
            note(f"Recording to {record}")
        if not file:
            note("Listening. Press Ctrl-C to stop.")
        _follow(listener, Printer(as_json, words), replay=file is not None)
    finally:
        for log in logs:
            if log.live:  # listening never began
                log.finish()
            if log.id:
                note(f"Saved as meeting {log.id}. To see it: sid meetings export {log.id}")


@click.command()
@json_option
@click.option("--mute", is_flag=True, help="Do not play the conversation aloud.")
@click.option(
    "--speed", type=click.IntRange(1, 20), default=1, help="Run this many times faster, without sound."
)
@click.pass_obj
def demo(invocation: Invocation, as_json: bool, mute: bool, speed: int) -> None:
    """Hear it work on synthetic voices. Your library is not touched."""
    from sid_desktop.audio.sources import FileSource
    from sid_desktop.live.demo import CONVERSATION, ENROLLED, demo_recognizer
    from sid_desktop.live.listener import Listener

    with progress_bar("Enrolling") as progress:
        recognizer = click.get_current_context().with_resource(demo_recognizer(progress, invocation.neural))
    note(f"{' and '.join(ENROLLED)} are enrolled, and talk with a stranger. Press Ctrl-C to stop.")
    source = FileSource(CONVERSATION, audible=not mute and speed == 1, speed=speed)
    _follow(Listener(recognizer.identifier, source), Printer(as_json))


def _follow(listener: "Listener", printer: Printer, replay: bool = False) -> None:
    with stop_requests() as requests, ExitStack() as running:  # raising could break into the listener's locks
        snapshots = (
            running.enter_context(closing(listener.replay()))
            if replay
            else running.enter_context(listener).updates()
        )
        for snapshot in snapshots:
            if requests:
                listener.stop(wait=False)
            printer.show(snapshot)
