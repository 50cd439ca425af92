from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.engine.enrollment import LEAST_SECONDS
from sid_desktop.gui.enroll.consent import WhoForm
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.dialogs import Form
from sid_desktop.gui.widgets.layout import row
from sid_desktop.gui.widgets.text import Paragraph, heading
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.conversation import Conversation, Lesson, correct, teach
from sid_desktop.quantities import count, length
from sid_desktop.store.turn import Turn


class TeachForm(Form):
    """Asks who spoke some turns, and then learns their voice or only corrects the label."""

    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        conversation: Conversation,
        turns: list[Turn],
        voice: Floats,
    ) -> None:
        super().__init__(parent, "Who was this?", "Learn this voice")
        self._workspace, self._conversation, self._turns, self._voice = workspace, conversation, turns, voice
        self._alike = _same_stranger(conversation.turns(workspace.roster.by_id), turns)
        self.who = WhoForm(workspace)
        self.label_all = QCheckBox(f"Label all {len(self._alike)} turns of this stranger")
        self.label_all.setChecked(True)
        self.label_only = button("Only correct the label", self._correct)
        self.about = Paragraph(_describe(turns, voice), "muted")
        play = PlayButton(lambda: lambda: voice)
        play.setEnabled(len(voice) > 0)
        play.failed.connect(lambda why: self.about.say(why, "bad"))
        self.lay_out(
            heading("Who was this?"),
            row((self.about, 1), play),
            self.who,
            self.label_all,
            extra=[self.label_only],
        )
        self.label_all.setVisible(len(self._alike) > len(turns))
        self.setMinimumWidth(540)
        self.who.setFocus()
        self.who.changed.connect(self._enable)
        self._enable()

    def accept(self) -> None:
        lesson = self._workspace.recognizer, self._conversation, self._labelled(), self.who.name, self._voice
        run_with_progress(self, "Teaching", partial(teach, *lesson, self.who.adding), self._taught)

    def _correct(self) -> None:
        turns, speaker = self._labelled(), self.who.field.existing
        if speaker:
            run_with_progress(
                self, "Correcting", lambda _: correct(self._conversation, turns, speaker), self._taught
            )

    def _taught(self, lesson: Lesson) -> None:
        self._workspace.report(lesson.summary, lesson.undo)
        super().accept()

    def _labelled(self) -> list[Turn]:
        return self._alike if self.label_all.isChecked() else self._turns

    def _enable(self) -> None:
        self.ok.setEnabled(self.who.agreed and len(self._voice) >= LEAST_SECONDS * RATE)
        self.label_only.setEnabled(self.who.adding)


def _same_stranger(everything: list[Turn], chosen: list[Turn]) -> list[Turn]:
    """All turns of the one recurring stranger who spoke the chosen turns, or else just those."""
    number = chosen[0].stranger
    alike = [turn for turn in everything if number and turn.stranger == number and turn.speaker_id is None]
    return alike if set(chosen) <= set(alike) else chosen


def _describe(turns: list[Turn], voice: Floats) -> str:
    seconds = len(voice) / RATE
    if not seconds:
        return "The sound was not kept, so the app can correct the label but cannot learn the voice."
    if seconds < LEAST_SECONDS:
        return (
            f"Learning a voice takes {LEAST_SECONDS} seconds of speech. Select more of this person's turns."
        )
    return f"{count(len(turns), 'turn')}, {length(seconds)}. Listen first: it should be one person alone."
