"""What can be told about a recording before it is labelled."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from sid_desktop.audio.files import Track, list_tracks
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.settings.words import with_model
from sid_desktop.gui.widgets.dialogs import Form, present
from sid_desktop.gui.widgets.layout import labelled
from sid_desktop.gui.widgets.text import Paragraph, caption, heading, menu_text
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.recordings import Analysis

MOST_PEOPLE = 99
Then = Callable[[Analysis], object]


def ask_options(
    page: QWidget, workspace: Workspace, paths: Sequence[Path], then: Then, heard: Sequence[int] | None = None
) -> None:
    """Tracks can be chosen for one file at a time. `heard` are those that were chosen before."""

    def read_tracks(progress: object) -> list[Track]:
        return list_tracks(paths[0]) if len(paths) == 1 and not paths[0].is_dir() else []

    def ask(tracks: list[Track]) -> None:
        present(OptionsForm(page, workspace, tracks, heard, then))

    run_with_progress(page, "Opening the recording", read_tracks, ask)


class OptionsForm(Form):
    def __init__(
        self,
        page: QWidget,
        workspace: Workspace,
        tracks: Sequence[Track],
        heard: Sequence[int] | None,
        then: Then,
    ) -> None:
        super().__init__(page.window(), "How to label it", "Label it")
        self._page, self._workspace, self._then = page, workspace, then
        self._untouched = heard is None
        self.speakers = QSpinBox(maximum=MOST_PEOPLE)
        self.speakers.setSpecialValueText("Let the app find out")
        self.tracks = {track.number: QCheckBox(menu_text(track.label)) for track in tracks if len(tracks) > 1}
        self.words = QCheckBox("Write a transcript too, and keep it with the meeting")
        for number, box in self.tracks.items():
            box.setChecked(heard is None or number in heard)
            box.toggled.connect(lambda: self.ok.setEnabled(bool(self._ticked())))
        self.lay_out(
            heading("How to label it"),
            labelled({"People who speak": self.speakers}),
            *([caption("Tracks to listen to"), *self.tracks.values()] if self.tracks else []),
            self.words,
            Paragraph("If it has been labelled before, your corrections and names stay.", "muted"),
        )

    def accept(self) -> None:
        ticked, then = self._ticked(), self._then
        tracks = None if self._untouched and len(ticked) == len(self.tracks) else ticked
        analysis = Analysis(self.speakers.value() or None, tracks, self.words.isChecked())
        super().accept()
        if analysis.words:
            with_model(self._page, self._workspace, lambda: then(analysis))
        else:
            then(analysis)

    def _ticked(self) -> tuple[int, ...]:
        return tuple(number for number, box in self.tracks.items() if box.isChecked())
