"""What can be done to turns and to voices, by key and by menu."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from sid_desktop.gui.review.editor import Editor
from sid_desktop.gui.review.lane import Lane
from sid_desktop.gui.review.naming import ask_who
from sid_desktop.gui.review.player import Player
from sid_desktop.gui.review.scene import NUMBER_KEYS
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.text import menu_text
from sid_desktop.meetings.edits import SHORTEST_SECONDS
from sid_desktop.store.turn import Turn, Who

STEP_SECONDS = 5


class Commands(QObject):
    """The keys work on the timeline and in the list, and leave text fields and buttons alone."""

    def __init__(self, page: QWidget, editor: Editor, player: Player) -> None:
        super().__init__(page)
        self._page, self._editor, self._player, self._meeting = page, editor, player, editor.meeting
        self.play = self._add("Play from here", lambda: player.play_from(player.position), "Return", "Enter")
        self.name = self._add_edit("Who was this?", self._ask_who, "W")
        self.confirm = self._add_edit("The name is right", self._confirm, "Y")
        self.split = self._add_edit("Split here", self._split, "S")
        self.merge = self._add_edit("Merge", self._merge, "M")
        self.correct = self._add_edit("Correct the words", self._correct, "F2")
        self.delete = self._add_edit("Delete", self._delete, "Del", "Backspace")
        self.next_doubt = self._add_edit("Next turn to check", self._next_doubt, "N")
        self._new_guest = self._add_edit("A new guest", self._give_to_new_guest, "0")
        self._add("Play or pause", player.button.click, "Space")
        self._add("Back", partial(player.skip, -STEP_SECONDS), "Left")
        self._add("Forward", partial(player.skip, STEP_SECONDS), "Right")
        self._add("Zoom in", partial(player.timeline.zoom, 1), "+", "=")
        self._add("Zoom out", partial(player.timeline.zoom, -1), "-")
        for number in range(NUMBER_KEYS):
            self._add_edit(
                f"Give to lane {number + 1}", partial(self._give_to_number, number), str(number + 1)
            )
        self.menu = QMenu(page)
        self._give_menu, self.lane_menu = QMenu("Give to", page), QMenu(page)
        self._merge_menu = QMenu("Is the same person as", page)
        self.menu.addActions([self.play, self.name])
        self.menu.addMenu(self._give_menu)
        self.menu.addAction(self.confirm)
        self.menu.addSeparator()
        self.menu.addActions([self.split, self.merge, self.correct, self.delete])
        self.menu.addSeparator()
        self.menu.addAction(self.next_doubt)

        self.menu.aboutToShow.connect(self._list_voices)
        player.moved.connect(self._enable)
        editor.changed.connect(self._enable)
        player.list.menu_wanted.connect(self.menu.popup)
        player.list.doubleClicked.connect(
            lambda: (self.correct if self._editor.has_words else self.play).trigger()
        )
        player.list.painter.corrected.connect(
            lambda *text: editor.apply(partial(self._meeting.set_text, *text))
        )
        timeline = player.timeline
        timeline.turn_menu_wanted.connect(self.menu.popup)
        timeline.lane_menu_wanted.connect(self._show_lane_menu)
        timeline.lane_activated.connect(self.name_lane)
        timeline.resized.connect(lambda *span: editor.apply(partial(self._meeting.resize, *span)))
        timeline.carried.connect(lambda turn, lane: self._give([turn], lane.who))
        self._enable()

    def name_lane(self, lane: Lane, suggestion: str = "") -> None:
        if lane.who != Who():  # those turns may be anyone's
            ask_who(self._page, self._editor, lane.turns, suggestion)

    def _add(self, text: str, action: Action, *keys: str) -> QAction:
        entry = QAction(text, self)
        entry.setShortcuts([QKeySequence(key) for key in keys])
        entry.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        entry.setShortcutVisibleInContextMenu(True)
        entry.triggered.connect(lambda: action())
        self._player.timeline.addAction(entry)
        self._player.list.addAction(entry)
        return entry

    def _add_edit(self, text: str, action: Action, *keys: str) -> QAction:
        def run() -> None:
            if entry.isEnabled():
                action()

        entry = self._add(text, partial(self._editor.when_settled, run), *keys)
        return entry

    def _enable(self) -> None:
        chosen, position = self._player.selected, self._player.position
        alone = len(chosen) == 1
        for action in (self.name, self.delete, self._new_guest, self._give_menu.menuAction()):
            action.setEnabled(bool(chosen))
        self.play.setEnabled(self._player.audible)
        self.confirm.setEnabled(any(turn.doubtful for turn in chosen))
        self.split.setEnabled(
            alone and min(position - chosen[0].start, chosen[0].end - position) > SHORTEST_SECONDS
        )
        self.merge.setText("Merge with their next turn" if alone else "Merge")
        self.merge.setEnabled(len(self._to_merge(chosen)) > 1)
        self.correct.setEnabled(alone)
        self.correct.setVisible(self._editor.has_words)
        self.next_doubt.setEnabled(bool(self._editor.doubtful))

    def _list_voices(self) -> None:
        self._give_menu.clear()
        for number, lane in enumerate(self._editor.lanes, 1):
            key = f"\t{number}" if number <= NUMBER_KEYS else ""
            self._give_menu.addAction(
                lane.icon, menu_text(lane.name) + key, partial(self._give_selection, lane.who)
            )
        self._give_menu.addSeparator()
        self._give_menu.addAction(self._new_guest)

    def _show_lane_menu(self, lane: Lane, place: QPoint) -> None:
        menu, editor, meeting = self.lane_menu, self._editor, self._meeting
        menu.clear()
        self._merge_menu.clear()
        for other in editor.lanes:
            if other.who not in (lane.who, Who()):
                merge = partial(meeting.merge_voices, lane.who, other.who)
                self._merge_menu.addAction(other.icon, menu_text(other.name), partial(editor.apply, merge))
        self._merge_menu.setEnabled(not self._merge_menu.isEmpty())
        if lane.who != Who():
            menu.addAction("Who is this?", partial(self.name_lane, lane))
        menu.addMenu(self._merge_menu)
        if lane.who.speaker_id:
            menu.addAction("Take the name off", partial(editor.apply, partial(meeting.unname, lane.who)))
        menu.addSeparator()
        menu.addAction("Select their turns", partial(self._player.list.choose, lane.turns))
        menu.popup(place)

    def _ask_who(self) -> None:
        ask_who(self._page, self._editor, self._player.selected)

    def _give(self, turns: Sequence[Turn], who: Who) -> None:
        self._editor.apply(partial(self._meeting.reassign, turns, who))

    def _give_selection(self, who: Who) -> None:
        if chosen := self._player.selected:
            self._give(chosen, who)

    def _give_to_number(self, number: int) -> None:
        if number < len(self._editor.lanes):
            self._give_selection(self._editor.lanes[number].who)

    def _give_to_new_guest(self) -> None:
        chosen, meeting = self._player.selected, self._meeting
        self._editor.apply(lambda: meeting.reassign(chosen, meeting.new_stranger()))

    def _confirm(self) -> None:
        self._editor.apply(partial(self._meeting.confirm, self._player.selected))

    def _split(self) -> None:
        """The second part is selected, ready for a number key."""
        [turn], moment = self._player.selected, self._player.position

        def select(_: object) -> None:
            self._player.list.choose(
                [t for t in self._editor.turns if (t.who, t.end) == (turn.who, turn.end)]
            )

        self._editor.apply(partial(self._meeting.split, turn, moment), select)

    def _to_merge(self, chosen: list[Turn]) -> list[Turn]:
        """One turn alone goes with its voice's next, unless someone else takes the floor in between."""
        if len(chosen) != 1:
            return chosen
        [turn], lanes = chosen, self._editor.lanes
        following = [lane.after(turn.start) for lane in lanes if lane.who == turn.who]
        if not (following and (later := following[0])):
            return chosen
        others = (lane.after(turn.end) for lane in lanes)
        return chosen if any(other and other.start < later.start for other in others) else [turn, later]

    def _merge(self) -> None:
        self._editor.apply(partial(self._meeting.merge, self._to_merge(self._player.selected)))

    def _correct(self) -> None:
        self._player.button.stop()
        self._player.list.correct(self._player.selected[0])

    def _delete(self) -> None:
        self._editor.apply(partial(self._meeting.delete, self._player.selected))

    def _next_doubt(self) -> None:
        doubtful, chosen = self._editor.doubtful, self._player.selected
        here = (chosen[0].start, chosen[0].end) if len(chosen) == 1 else (self._player.position, -1)
        later = (turn for turn in doubtful if (turn.start, turn.end) > here)
        self._player.go_to(next(later, doubtful[0]), closely=True)
        self._player.list.setFocus()
