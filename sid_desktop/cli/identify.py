"""Who speaks in files."""

from typing import TYPE_CHECKING, Any

import click

from sid_desktop.cli.console import note, progress_bar, say, say_json, warn
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import json_option
from sid_desktop.cli.settings import tuning_options
from sid_desktop.quantities import percent

if TYPE_CHECKING:
    from sid_desktop.engine.result import Result


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@json_option
@tuning_options
@click.pass_obj
def identify(invocation: Invocation, files: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Say who speaks in each file.

    The exit status is 1 if a file could not be read. For a file with several speakers, use timeline.
    """
    recognizer, failed, advised = invocation.identifying(choices), False, False
    with progress_bar("Identifying") as progress:
        for file, result in zip(files, recognizer.identify_files(files, progress), strict=True):
            failed |= result.verdict == "error"
            for warning in result.warnings:
                warn(warning)
            if as_json:
                say_json({"file": file, **result.as_json()})
            elif result.error:
                note(f"Error: {result.error}")
            else:
                say(f"{file}: {in_words(result)}")
                if result.advice and not advised:
                    advised = True
                    note(result.advice)
    if failed:
        raise click.exceptions.Exit(1)


def in_words(result: "Result") -> str:
    match result.verdict, result.candidates:
        case "known", [best, *_]:
            return f"{best.name} ({percent(best.probability)})"
        case "unsure", [best, *_]:
            return f"unsure, perhaps {best.name} ({percent(best.probability)})"
        case "unknown", _:
            return "unknown voice"
    return result.verdict.replace("_", " ")
