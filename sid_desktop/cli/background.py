from pathlib import Path

import click

from sid_desktop.cli.console import progress_bar, say
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import FILE, FOLDER, force_option
from sid_desktop.files import replacing


@click.command("train-background")
@click.argument("folder", type=FOLDER, required=False, metavar="[FOLDER]")
@click.option("--noise", type=FOLDER, metavar="DIR", help="Recordings of noise to mix into simulated rooms.")
@click.option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same model.")
@click.option("--output", "-o", type=FILE, help="Write the model to this file, and leave the library alone.")
@force_option
@click.option("--built-in", is_flag=True, help="Return the library to the built-in model.")
@click.pass_obj
def train_background(
    invocation: Invocation,
    folder: Path | None,
    noise: Path | None,
    seed: int,
    output: Path | None,
    force: bool,
    built_in: bool,
) -> None:
    """Train a background model on your own audio.

    FOLDER has one subfolder per speaker. The model is calibrated and stored in the library. Speakers are
    rebuilt from their recordings, so nobody enrolls again.
    """
    if built_in == bool(folder) or (built_in and output):
        raise click.UsageError("Give either a folder of speakers to train on, or --built-in.")
    if folder and output:
        invocation.check_output(output, force, [folder, *filter(None, [noise])])
        model = _train(folder, noise, seed)
        with replacing(output) as file:
            file.write(model)
        say(f"Wrote {output}")
        return
    library = invocation.library()  # first, so that a damaged one costs no training
    library.set_background(_train(folder, noise, seed) if folder else None)
    invocation.built()
    say(f"The library now uses {'your own' if folder else 'the built-in'} background model.")


def _train(folder: Path, noise: Path | None, seed: int) -> bytes:
    from sid_desktop.training.background import train_background

    with progress_bar("Training") as progress:
        return train_background(folder, noise, seed, progress).to_bytes()
