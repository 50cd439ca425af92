"""Asking who spoke, and whether the app may remember their voice."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.engine.enrollment import LEAST_SECONDS
from sid_desktop.gui.enroll.consent import storage_notice
from sid_desktop.gui.jobs import Latest, run_with_progress
from sid_desktop.gui.people.name_field import NameField
from sid_desktop.gui.review.editor import Editor
from sid_desktop.gui.review.sightings import offer_to_look
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.widgets.dialogs import Form, present
from sid_desktop.gui.widgets.layout import row
from sid_desktop.gui.widgets.text import Paragraph, heading
from sid_desktop.gui.wording import speaker_name
from sid_desktop.meetings.naming import Named, name_voice, sample
from sid_desktop.quantities import count, length
from sid_desktop.store.turn import Turn, Who


def ask_who(
    page: QWidget, editor: Editor, turns: Sequence[Turn], suggestion: str = "", with_undo: bool = False
) -> None:
    """`with_undo` puts an Undo in the notice, for a page that has none of its own."""
    present(NameForm(page, editor, turns, suggestion, with_undo))


class NameForm(Form):
    def __init__(
        self, page: QWidget, editor: Editor, turns: Sequence[Turn], suggestion: str, with_undo: bool
    ) -> None:
        super().__init__(page.window(), "Who was this?", "Save the name")
        self._page, self._editor, self._turns, workspace = page, editor, turns, editor.workspace
        self._voice = [turn for turn in editor.meeting.turns if turn.who == turns[0].who]
        self._sample: Floats = np.zeros(0, np.float32)
        self._with_undo = with_undo
        self._sampling = Latest(self)
        one_voice = {turn.who for turn in turns} == {turns[0].who} != {Who()}
        self.about, self.hint, self.limit = Paragraph(role="muted"), Paragraph(), Paragraph(role="muted")
        self.play = PlayButton(lambda: lambda: self._sample)
        self.field = NameField(workspace.roster)
        self.whole_voice = QCheckBox(f"All {len(self._voice):,} turns of this voice")
        self.whole_voice.setChecked(one_voice and (not turns[0].name or len(turns) == len(self._voice)))
        self.consent = QCheckBox("Remember this voice. The person agrees to have it stored.")
        self.stored = storage_notice(workspace.library.folder)
        title = heading(
            f"Who is {speaker_name(turns[0])}?"
            if self.whole_voice.isChecked() and not turns[0].name
            else "Who was this?"
        )
        self.lay_out(
            title,
            row((self.about, 1), self.play),
            self.field,
            self.hint,
            self.whole_voice,
            self.consent,
            self.limit,
            self.stored,
        )
        self.whole_voice.setVisible(one_voice and len(self._voice) > len(turns))
        self.setMinimumWidth(500)
        self.field.setText(suggestion)
        self.field.setFocus()
        self.field.textChanged.connect(self._explain)
        self.consent.toggled.connect(self._explain)
        self.whole_voice.toggled.connect(self._fetch_sample)
        self.play.failed.connect(lambda why: self.limit.say(why, "bad"))
        self._fetch_sample()

    def accept(self) -> None:
        workspace, learn = self._editor.workspace, self._learning
        naming = partial(
            name_voice, workspace.recognizer, self._editor.meeting, self._target, self.field.name, learn
        )
        run_with_progress(self, "Learning the voice" if learn else "Naming", naming, self._named)

    @property
    def _target(self) -> Who | Sequence[Turn]:
        return self._turns[0].who if self.whole_voice.isChecked() else self._turns

    @property
    def _learning(self) -> bool:
        return self.consent.isChecked() and self.consent.isEnabled()

    def _fetch_sample(self) -> None:
        turns, meeting, target = (
            self._voice if self.whole_voice.isChecked() else self._turns,
            self._editor.meeting,
            self._target,
        )
        self.about.setText(f"{count(len(turns), 'turn')}, {length(sum(t.seconds for t in turns))} in all")
        self._offer(np.zeros(0, np.float32), "Fetching the sound…")
        self._sampling.run(
            lambda _: sample(meeting, target), self._take_sample, partial(self._offer, self._sample)
        )

    def _take_sample(self, samples: Floats) -> None:
        if not len(samples):
            self._offer(samples, "Their sound is not at hand, so only the name can be saved.")
        elif len(samples) < LEAST_SECONDS * RATE:
            self._offer(
                samples,
                f"It takes {LEAST_SECONDS} seconds to learn a voice, so only the name can be saved.",
            )
        else:
            self._offer(samples, "Listen first: it should be one person alone.")

    def _offer(self, samples: Floats, limit: str) -> None:
        self._sample = samples
        self.play.setEnabled(len(samples) > 0)
        self.consent.setEnabled(len(samples) >= LEAST_SECONDS * RATE)
        self.limit.say(limit, "muted")
        self._explain()

    def _explain(self) -> None:
        known = self.field.existing
        if self.field.problem:
            self.hint.say(self.field.problem, "bad")
        elif known:
            self.hint.say(
                f"This is the {known.name} whom the app knows. For someone else, use another name.", ""
            )
        else:
            self.hint.say("Type a new name, or that of someone whom the app knows.", "muted")
        self.ok.setText("Save the name and voice" if self._learning else "Save the name")
        self.ok.setEnabled(bool(self.field.name) and self._learning == self.consent.isChecked())

    def _named(self, named: Named) -> None:
        self._editor.catch_up()
        self._editor.workspace.report(named.summary, named.undo if self._with_undo else None)
        if named.learned:
            offer_to_look(self._page, self._editor.workspace, named.speaker)
        super().accept()
        self._page.setFocus()
