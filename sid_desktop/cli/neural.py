"""Better recognition: the speaker and segmentation networks."""

from pathlib import Path
from typing import Literal

import click

from sid_desktop.cli.console import progress_bar, say, warn
from sid_desktop.cli.invocation import Invocation
from sid_desktop.settings import load_settings


@click.group()
def neural() -> None:
    """Fetch, choose or turn off Better recognition."""


@neural.command()
@click.option("--unless-off", is_flag=True, help="Do nothing if it has been turned off.")
def fetch(unless_off: bool) -> None:
    """Download its two models (34 MB) from Hugging Face, and turn it on."""
    from sid_desktop.neural import switch

    if unless_off and load_settings().neural_model is None:
        return
    with progress_bar("Downloading Better recognition") as progress:
        switch.turn_on(progress)
    _say_state(None)


@neural.command()
@click.argument("path", type=click.Path(path_type=Path), metavar="FOLDER|MODEL.onnx")
def use(path: Path) -> None:
    """Turn it on with a folder of models, or a speaker model, that you have. Keep it there."""
    from sid_desktop.neural import switch

    switch.use(path)
    _say_state(None)


@neural.command()
def off() -> None:
    """Use the built-in engine only."""
    from sid_desktop.neural import switch

    switch.turn_off()
    say("Better recognition is off.")


@neural.command()
@click.pass_obj
def status(invocation: Invocation) -> None:
    """Say whether it is on, and with which models."""
    _say_state(invocation.neural)


def _say_state(choice: Path | Literal[False] | None) -> None:
    from sid_desktop.neural import switch
    from sid_desktop.neural.networks import Networks, chosen_networks, load_networks

    if choice is None:
        networks, problem = chosen_networks(load_settings().neural_model)
    else:
        networks, problem = load_networks(choice) if choice else Networks(), None
    if problem:
        warn(problem)
    say(switch.describe(networks) + (" To get it all: sid neural fetch" if switch.missing(networks) else ""))
    for kind, network in (("Speaker", networks.speaker), ("Segmentation", networks.segmentation)):
        if network:
            say(f"{kind} model: {network.path}")
