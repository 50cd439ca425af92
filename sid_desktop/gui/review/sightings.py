"""Looking for a newly learned voice in past meetings. Nothing is named until the user agrees."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from sid_desktop.gui.jobs import Job, ignore, run_with_progress
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import Form, present
from sid_desktop.gui.widgets.layout import STRETCH, column, frame, row, scrolling
from sid_desktop.gui.widgets.text import Line, Paragraph, heading
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.naming import Sighting, accept, look_for, may_be_elsewhere, sample
from sid_desktop.quantities import clock, count, percent
from sid_desktop.store.library import Speaker


def offer_to_look(parent: QWidget, workspace: Workspace, speaker: Speaker) -> None:
    """It stays quiet when there is nowhere to look."""
    window = parent.window()

    def offer(found: bool) -> None:
        if found:
            text = f"{speaker.name} may be among the guests of past meetings."
            workspace.offer(text, "Look for them", partial(look, window, workspace, speaker))

    Job(window, lambda _: may_be_elsewhere(workspace.archive, speaker), offer, ignore)


def look(window: QWidget, workspace: Workspace, speaker: Speaker) -> None:
    def show(sightings: Sequence[Sighting]) -> None:
        if sightings:
            present(SightingsForm(window, workspace, speaker, sightings))
        else:
            workspace.report(f"{speaker.name} was not heard in any past meeting whose sound is at hand.")

    looking = partial(look_for, workspace.recognizer, workspace.archive, speaker.id)
    run_with_progress(window, "Looking through past meetings", looking, show)


class SightingsForm(Form):
    def __init__(
        self, parent: QWidget, workspace: Workspace, speaker: Speaker, sightings: Sequence[Sighting]
    ) -> None:
        super().__init__(parent, "Found in past meetings", "Name them")
        self._workspace, self._speaker, self._sightings = workspace, speaker, sightings
        self.ticks = [QCheckBox() for _ in sightings]
        rows = column(*map(self._row, self.ticks, sightings), STRETCH)
        area = scrolling(frame(rows))
        area.setMinimumHeight(min(rows.sizeHint().height(), 260))
        intro = Paragraph(
            "These guests sound like them. Listen, and untick any who is someone else.", "muted"
        )
        self.lay_out(heading(f"Is this {speaker.name}?"), intro, (area, 1))
        self.setMinimumWidth(500)

    def accept(self) -> None:
        chosen, speaker = self._chosen(), self._speaker
        meetings = count(len({sighting.meeting.id for sighting in chosen}), "meeting")

        def named(undo: Action) -> None:
            self._workspace.report(f"Named {speaker.name} in {meetings}.", undo)
            super(SightingsForm, self).accept()

        run_with_progress(self, "Naming", lambda _: accept(chosen, speaker.id), named)

    def _chosen(self) -> list[Sighting]:
        return [
            sighting for sighting, tick in zip(self._sightings, self.ticks, strict=True) if tick.isChecked()
        ]

    def _row(self, tick: QCheckBox, sighting: Sighting) -> QWidget:
        meeting, voice = sighting.meeting, sighting.voice
        likely = percent(sighting.probability)
        facts = f"{meeting.started:%Y-%m-%d} · spoke for {clock(voice.seconds)} · {likely} likely"
        play = PlayButton(lambda: partial(sample, meeting, voice.who))
        play.failed.connect(self._workspace.warned)
        tick.setAccessibleName(f"{meeting.title}, {facts}")
        tick.setChecked(True)
        tick.toggled.connect(lambda: self.ok.setEnabled(bool(self._chosen())))
        return frame(
            row(tick, (column(Line(meeting.title, bold=True), Line(facts, "muted"), gap=0), 1), play)
        )
