"""The model and the language of transcripts and captions."""

from pathlib import Path

import click

from sid_desktop.cli.console import progress_bar, say, say_table
from sid_desktop.cli.options import FOLDER, ListingGroup
from sid_desktop.neural.catalogue import WHISPER, megabytes
from sid_desktop.settings import Settings, load_settings


@click.group(cls=ListingGroup)
def words() -> None:
    """Fetch or choose the model that --words needs."""


@words.command("list")
def list_sizes() -> None:
    """List the sizes. A star marks the choice."""
    from sid_desktop.transcription.models import is_downloaded

    choice = load_settings().words_model
    rows = [
        [name, "downloaded" if is_downloaded(name) else megabytes(model.size), model.merit]
        for name, model in WHISPER.items()
    ]
    say_table([["*" if row[0] == choice else "", *row] for row in rows])
    if choice not in WHISPER:
        say(f"*  {choice}")


@words.command()
@click.argument("size", type=click.Choice(list(WHISPER)), required=False)
def fetch(size: str | None) -> None:
    """Download a Whisper model from Hugging Face, and choose it."""
    from sid_desktop.transcription.models import download_whisper

    choice = load_settings().words_model
    size = size or (choice if choice in WHISPER else Settings.words_model)
    with progress_bar("Downloading") as progress:
        download_whisper(size, progress)
    say(f"Words come from the {size} model. Add --words to timeline or listen.")


@words.command()
@click.argument("folder", type=FOLDER)
def use(folder: Path) -> None:
    """Choose a faster-whisper model that you have. Keep it there."""
    from sid_desktop.transcription.transcriber import use_whisper

    use_whisper(folder)
    say(f"Words come from the model in {folder}. Add --words to timeline or listen.")
