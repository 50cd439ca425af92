from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from sid_desktop.arrays import Floats
from sid_desktop.engine import Quality
from sid_desktop.gui import theme
from sid_desktop.gui.enroll.wizards import enroll_by_voice, enroll_from_files
from sid_desktop.gui.jobs import Latest
from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.widgets.avatar import Avatar, avatar_icon
from sid_desktop.gui.widgets.buttons import Action, button, icon_button, menu_button
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, STRETCH, caption_card, card, column, row
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import Label, Line, Paragraph, caption
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import count, length
from sid_desktop.store.library import Recording, Speaker

GRADES = {"good": ("●●●  Good", "good"), "fair": ("●●○  Fair", ""), "poor": ("●○○  Poor", "bad")}
RECORDING_COLUMNS = (
    Column("From", lambda r: r.label),
    Column("Added", lambda r: f"{r.added:%Y-%m-%d}", widest="2000-00-00"),
    Column("Speech", lambda r: length(r.speech_seconds), widest="00:00"),
)


class PersonPage(QWidget):
    speaker: Speaker

    def __init__(self, workspace: Workspace, actions: PeopleActions, go_back: Action) -> None:
        super().__init__()
        self._workspace, self._actions = workspace, actions
        self._loading_recordings, self._loading_quality = Latest(self), Latest(self)
        self._avatar = Avatar(64)
        self.name, self.summary = Line(scale=2, bold=True), Line(role="muted")
        self.grade, self.advice = Label(bold=True), Paragraph()
        self.confusion = Paragraph(role="muted")
        self.recordings = Table("Voice samples", Rows[Recording](RECORDING_COLUMNS))
        self.play = PlayButton(self._load_selected)
        self.play.failed.connect(workspace.warned)
        self.remove = button("Remove…", lambda: actions.remove_recordings(self.recordings.selected()))
        self.recordings.selectionModel().selectionChanged.connect(self._enable)
        self.recordings.activated.connect(lambda: self.play.play())

        back = icon_button("All people", go_back, "arrow-left")
        header = row(back, self._avatar, (column(self.name, self.summary, gap=0), 1), gap=14)
        commands = row(
            button("Rename…", lambda: actions.rename(self.speaker)),
            self._colour_button(),
            button("Merge…", lambda: actions.merge(self.speaker)),
            button("Export…", lambda: actions.export([self.speaker])),
            STRETCH,
            button("Delete…", lambda: actions.delete([self.speaker])),
            gap=6,
        )
        quality = caption_card("Enrollment quality", self.grade, self.advice, self.confusion)
        tools = row(caption("Voice samples"), STRETCH, self.play, self.remove, self._add_button(), gap=6)
        self.setLayout(
            column(header, commands, quality, (card(tools, self.recordings), 1), margin=PAGE_MARGIN)
        )

    def show_speaker(self, speaker: Speaker) -> None:
        self.speaker = speaker
        self._avatar.show_person(speaker.name, theme.speaker_colour(speaker.colour))
        self.name.setText(speaker.name)
        self._show_recordings([])
        if not speaker.recordings:
            self._loading_recordings.forget()
            self._loading_quality.forget()
            self.summary.setText("A name only")
            self._show_no_quality(
                "No voice is stored, so the app cannot name them. Add a sample to enroll them."
            )
            return
        self.summary.setText(
            f"{length(speaker.speech_seconds)} of speech in {count(speaker.recordings, 'voice sample')}"
        )
        self._show_no_quality("Checking…")
        library, recognizer = self._workspace.library, self._workspace.recognizer
        self._loading_recordings.run(
            lambda _: library.recordings(speaker.id), self._show_recordings, self._workspace.warned.emit
        )
        self._loading_quality.run(
            self._workspace.with_models(lambda: recognizer.quality(speaker.id)),
            self._show_quality,
            self._show_no_quality,
        )

    def _colour_button(self) -> QPushButton:
        menu = QMenu(self)
        for index, name in enumerate(theme.SPEAKER_COLOURS):
            swatch = avatar_icon("", theme.speaker_colour(index))
            menu.addAction(swatch, name, lambda index=index: self._actions.recolour(self.speaker, index))
        return menu_button("Colour", menu)

    def _add_button(self) -> QPushButton:
        menu = QMenu(self)
        menu.addAction("By voice…", lambda: enroll_by_voice(self, self._workspace, self.speaker.name))
        menu.addAction("From files…", lambda: enroll_from_files(self, self._workspace, self.speaker.name))
        return menu_button("Add", menu)

    def _load_selected(self) -> Callable[[], Floats]:
        recording = self.recordings.selected()[0]
        return lambda: self._workspace.library.audio(recording.id)

    def _show_recordings(self, recordings: list[Recording]) -> None:
        self.play.stop()
        self.recordings.rows.replace(recordings)
        self.recordings.selectRow(0)
        self._enable()

    def _enable(self) -> None:
        chosen = len(self.recordings.selected())
        self.play.setEnabled(chosen == 1)
        self.remove.setEnabled(0 < chosen < len(self.recordings.rows.items))

    def _show_quality(self, quality: Quality) -> None:
        self.grade.say(*GRADES[quality.grade])
        self.advice.setText(quality.advice)
        names = ", ".join(quality.confused_with)
        self.confusion.setText(
            f"May be confused with {names}." if names else "Sounds like nobody else in the library."
        )

    def _show_no_quality(self, why: str) -> None:
        self.grade.say("○○○", "muted")
        self.advice.setText(why)
        self.confusion.setText(" ")
