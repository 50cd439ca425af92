"""Who was here? A card for each voice that has no name yet."""

from collections.abc import Callable, Sequence
from functools import partial
from math import isqrt

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton

from sid_desktop.arrays import Floats
from sid_desktop.engine.result import Candidate
from sid_desktop.gui.jobs import Job
from sid_desktop.gui.review.editor import Editor
from sid_desktop.gui.review.lane import Lane
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.widgets.avatar import Avatar
from sid_desktop.gui.widgets.buttons import button, icon_button
from sid_desktop.gui.widgets.layout import STRETCH, column, frame, row, scrolling
from sid_desktop.gui.widgets.text import Label, Line, menu_text, tooltip
from sid_desktop.meetings.naming import likeliest, sample
from sid_desktop.progress import Progress
from sid_desktop.quantities import clock, count, percent
from sid_desktop.store.turn import Who

SUGGESTIONS = 2
SUGGESTION_PIXELS = 100  # for the name
SUGGESTED_FROM = 0.05


class Card(QFrame):
    named = Signal(object, str)  # the lane, and a name to begin with

    def __init__(self, lane: Lane, voice: Callable[[], Floats]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.avatar, self.name, self.talk = Avatar(38), Line(bold=True), Line(role="muted")
        self.play = PlayButton(lambda: voice)
        self.ask = button("Name…", lambda: self.named.emit(self.lane, ""), "primary")
        self.hint = Label(role="muted")
        self.suggestions = [button("", partial(self._take, place)) for place in range(SUGGESTIONS)]
        self._candidates: Sequence[Candidate] = ()
        top = row(self.avatar, (column(self.name, self.talk, gap=0), 1), self.play, self.ask, gap=8)
        self.setLayout(column(top, row(self.hint, *self.suggestions, STRETCH, gap=6), gap=4, margin=8))
        self.hint.setMinimumHeight(self.suggestions[0].sizeHint().height())
        self.hint.setIndent(4)
        self.show_lane(lane)
        self.suggest((), "Comparing with the people whom the app knows…")

    def show_lane(self, lane: Lane) -> None:
        self.lane = lane
        self.avatar.show_person(lane.name, lane.colour)
        self.name.setText(lane.name)
        self.talk.setText(f"{clock(lane.seconds)} · {lane.share:.0%} · {count(len(lane.turns), 'turn')}")
        self.ask.setAccessibleName(f"Name {lane.name}")
        self.play.setAccessibleDescription(f"A sample of {lane.name}")

    def suggest(self, candidates: Sequence[Candidate], otherwise: str) -> None:
        """If nobody is likely, the closest is still offered, since a new room can disguise a voice."""
        likely = [candidate for candidate in candidates if candidate.probability >= SUGGESTED_FROM]
        self._candidates = candidates = likely or candidates[:1]
        self.hint.setText("Perhaps:" if likely else "Sounds new. Closest:" if candidates else otherwise)
        for place, chip in enumerate(self.suggestions):
            chip.setVisible(place < len(candidates))
            if place < len(candidates):
                self._label(chip, candidates[place])

    def _label(self, chip: QPushButton, candidate: Candidate) -> None:
        name = menu_text(candidate.name, SUGGESTION_PIXELS)
        likely = candidate.probability >= SUGGESTED_FROM
        chip.setText(f"{name} {percent(candidate.probability)}" if likely else name)
        chip.setAccessibleName(f"{self.lane.name} is {candidate.name}")
        chip.setToolTip(tooltip(f"Name this voice {candidate.name}"))

    def _take(self, place: int) -> None:
        self.named.emit(self.lane, self._candidates[place].name)


class Cards(QFrame):
    named = Signal(object, str)
    dismissed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.cards: dict[Who, Card] = {}
        self._compared: dict[Who, object] = {}  # what each card's suggestions rest on
        self._comparing = False
        self._stack = column(gap=6)
        self.left = Line(role="muted")
        self._area = scrolling(frame(column(self._stack, STRETCH, gap=0)))
        later = icon_button("Name them later", self.dismissed.emit, "close")
        self._header = row(Label("Who was here?", scale=1.15, bold=True), (self.left, 1), later)
        self.setLayout(column(self._header, (self._area, 1), gap=4))
        editor.changed.connect(self._show)
        self._show()

    def minimumSizeHint(self) -> QSize:
        return self._room_for(1)

    def showEvent(self, event: QShowEvent) -> None:
        self._compare_next()

    def compare_again(self) -> None:
        self._compared.clear()
        self._compare_next()

    def _room_for(self, cards: int) -> QSize:
        each = max((card.sizeHint().height() for card in list(self.cards.values())[:1]), default=0)
        return QSize(300, cards * (each + self._stack.spacing()) + self._header.sizeHint().height())

    def _show(self) -> None:
        lanes = {lane.who: lane for lane in self._editor.unnamed}
        for who in self.cards.keys() - lanes.keys():
            card = self.cards.pop(who)
            self._stack.removeWidget(card)
            card.hide()
            card.deleteLater()
        for place, (who, lane) in enumerate(lanes.items()):
            if who not in self.cards:
                self.cards[who] = card = Card(lane, partial(sample, self._editor.meeting, who))
                card.named.connect(self.named)
                card.play.failed.connect(self._editor.workspace.warned)
                self._stack.insertWidget(place, card)
                self._compared.pop(who, None)
            self.cards[who].show_lane(lane)
        self.left.setText(f"{count(len(lanes), 'voice')} to name")
        self.setMaximumHeight(self._room_for(max(len(lanes), 1)).height())
        self._compare_next()

    def _compare_next(self) -> None:
        """One voice at a time, and again only when the people have changed, or the voice's turns by much."""
        meeting, workspace = self._editor.meeting, self._editor.workspace
        people = [(person.id, person.name, person.recordings) for person in workspace.roster.speakers]
        bases = {lane.who: (isqrt(round(lane.seconds)), people) for lane in self._editor.unnamed}
        who = next((who for who, basis in bases.items() if self._compared.get(who) != basis), None)
        if who is None or self._comparing or not self.isVisible():
            return

        def compare(progress: Progress) -> tuple[bool, Sequence[Candidate]]:
            workspace.build_models(progress)
            samples = sample(meeting, who)
            return len(samples) > 0, likeliest(workspace.recognizer, samples)

        def done(audible: bool, candidates: Sequence[Candidate], otherwise: str = "") -> None:
            self._comparing = False
            if card := self.cards.get(who):
                card.play.setEnabled(audible)
                card.suggest(
                    candidates, otherwise or ("Sounds new" if audible else "Their sound is not at hand")
                )
            self._compare_next()

        self._comparing, self._compared[who] = True, bases[who]
        Job(
            self,
            compare,
            lambda found: done(*found),
            lambda why: done(False, (), "Their sound cannot be read"),
        )
