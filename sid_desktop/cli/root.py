"""The options that come before a command, and how every command ends when it fails."""

from pathlib import Path
from typing import Any

import click

from sid_desktop.cli import (
    INTERRUPTED,
    background,
    backup,
    enroll,
    evaluate,
    identify,
    listen,
    meetings,
    neural,
    prepare,
    settings,
    speakers,
    timeline,
    turns,
    words,
)
from sid_desktop.cli.console import note, readable
from sid_desktop.cli.invocation import Invocation
from sid_desktop.errors import Cancelled, SidError
from sid_desktop.paths import APP, default_library


class Root(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (SidError, OSError) as error:
            raise click.ClickException(readable(str(error))) from error
        except MemoryError as error:
            raise click.ClickException("There is not enough memory for this.") from error
        except (KeyboardInterrupt, Cancelled):
            note("Interrupted.")
            ctx.exit(INTERRUPTED)


@click.group(cls=Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--library",
    type=click.Path(file_okay=False),
    default=lambda: str(default_library()),
    metavar="DIR",
    help="The library's folder, in place of the one in your data folder.",
)
@click.option(
    "--neural",
    metavar="FOLDER|MODEL.onnx|off",
    help="Use these models of Better recognition, or none, for this run.",
)
@click.option("--dask", metavar="ADDRESS", help="Run bulk work on the Dask scheduler at this address.")
@click.version_option(package_name=APP)
@click.pass_context
def sid(context: click.Context, library: str, neural: str | None, dask: str | None) -> None:
    """Tell who is speaking, in files or live. Nothing leaves this computer unless you ask."""
    if "" in (library, neural, dask):  # usually a shell variable that is not set
        raise click.UsageError("The value of --library, --neural or --dask is empty.")
    context.obj = Invocation(Path(library), None if neural is None else neural != "off" and Path(neural))
    if dask:
        from sid_desktop.parallel import dask_cluster

        context.with_resource(dask_cluster(dask))


for command in (
    background.train_background,
    backup.backup,
    backup.restore,
    enroll.enroll,
    evaluate.evaluate,
    identify.identify,
    timeline.timeline,
    listen.demo,
    listen.devices,
    listen.listen,
    meetings.meetings,
    neural.neural,
    prepare.prepare,
    settings.settings,
    speakers.speakers,
    turns.turns,
    words.words,
):
    sid.add_command(command)
