"""What the options before a command select. Whatever it opens is closed when the command ends."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from sid_desktop.cli.console import note, progress_bar, warn
from sid_desktop.cli.prepare import hand_over_learning
from sid_desktop.cli.settings import changed
from sid_desktop.errors import SidError
from sid_desktop.files import refuse_inputs
from sid_desktop.quantities import people
from sid_desktop.settings import AUTO
from sid_desktop.store.database import refuse_library_file
from sid_desktop.store.library import Library

if TYPE_CHECKING:
    from sid_desktop.engine import Recognizer
    from sid_desktop.meetings.archive import Archive
    from sid_desktop.transcription.transcriber import Transcriber

NOBODY_YET = "Nobody is enrolled yet. Start with: sid enroll NAME FILE"
BETTER = "Better recognition (34 MB) names far more people in real rooms. To get it: sid neural fetch"
MOST_COMPARED = 200  # in a larger library, comparing every pair would delay each command


@dataclass(frozen=True)
class Invocation:
    folder: Path
    neural: Path | Literal[False] | None  # None takes the user's setting

    def library(self) -> Library:
        return click.get_current_context().with_resource(Library(self.folder))

    def archive(self) -> "Archive":
        from sid_desktop.meetings.archive import Archive

        return Archive(self.library())

    def recognizer(self) -> "Recognizer":
        from sid_desktop.engine import Recognizer

        recognizer = click.get_current_context().with_resource(Recognizer(self.folder, self.neural))
        if recognizer.neural_problem:
            warn(recognizer.neural_problem)
        elif self._could_be_better(recognizer):
            note(BETTER)
        click.get_current_context().call_on_close(partial(_give_notices, recognizer))
        hand_over_learning(recognizer, self.neural)
        _give_notices(recognizer)
        return recognizer

    def built(self, choices: Mapping[str, Any] | None = None) -> "Recognizer":
        """Ready to answer, under the user's settings and this run's `tuning_options`."""
        recognizer = self.recognizer()
        recognizer.settings = changed(recognizer.settings, choices or {})
        with progress_bar("Building models") as progress:
            recognizer.identifier(progress=progress)
        _give_notices(recognizer)
        return recognizer

    def identifying(self, choices: Mapping[str, Any]) -> "Recognizer":
        """Also says what would keep it from naming someone."""
        recognizer = self.built(choices)
        speakers = recognizer.library.speakers()
        if not speakers:
            warn(NOBODY_YET)
        elif absent := sum(not speaker.present for speaker in speakers):
            warn(f"Leaving out {people(absent)} marked absent. To undo: sid speakers present --everyone")
        if len(speakers) <= MOST_COMPARED and (pairs := recognizer.duplicates()):
            names = " and ".join(speaker.name for speaker in pairs[0])
            warn(f"{names} seem to be one person, so neither may be named. See: sid speakers duplicates")
        return recognizer

    def transcriber(self, recognizer: "Recognizer", language: str | None) -> "Transcriber":
        from sid_desktop.transcription.transcriber import open_transcriber

        return open_transcriber(recognizer.networks, recognizer.settings, language)

    def check_output(self, output: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
        """Called before the work that would fill the file."""
        refuse_library_file(self.folder, output)
        refuse_inputs(output, inputs)
        if output.exists() and not force:
            raise SidError(f"{output} exists. Choose another file, or replace it with --force.")
        if not output.parent.is_dir():
            raise SidError(f"Cannot write {output}: there is no folder {output.parent}.")

    def _could_be_better(self, recognizer: "Recognizer") -> bool:
        """For someone who has not chosen. In a script it is said only while the library is empty."""
        undecided = self.neural is None and recognizer.settings.neural_model == AUTO
        watched = sys.stderr.isatty() or not recognizer.library.speakers()
        return undecided and not recognizer.neural_active and watched


def _give_notices(recognizer: "Recognizer") -> None:
    while recognizer.notices:
        warn(recognizer.notices.pop(0))
