"""The review page: one meeting, whether it was heard live or read from a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QWidget

from sid_desktop.gui.jobs import Latest, run_with_progress
from sid_desktop.gui.review.cards import Cards
from sid_desktop.gui.review.commands import Commands
from sid_desktop.gui.review.editor import Editor, History
from sid_desktop.gui.review.player import Player
from sid_desktop.gui.review.sending import SendMenu
from sid_desktop.gui.review.title import ask_title
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.widgets.buttons import button, icon_button, menu_button
from sid_desktop.gui.widgets.dialogs import AUDIO_FILES, choose_file
from sid_desktop.gui.widgets.layout import GAP, PAGE_MARGIN, STRETCH, card, column, frame, row, scrolling
from sid_desktop.gui.widgets.text import Line, heading, tooltip
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.quantities import clock, count, people
from sid_desktop.store.logs import SoundFile
from sid_desktop.store.turn import Who

SIDE_BY_SIDE_PIXELS = 780
UNSAVED_WORDS = "These words are not saved. They are in memory only."


class ReviewPage(QWidget):
    left = Signal()
    deletion_wanted = Signal()
    analysis_wanted = Signal()
    transcript_wanted = Signal()

    def __init__(self, workspace: Workspace, meeting: Meeting, history: History) -> None:
        super().__init__()
        self.meeting = meeting
        self.editor = Editor(self, workspace, meeting)
        self.player = Player(self.editor)
        self.commands = Commands(self, self.editor, self.player)
        self.cards = Cards(self.editor)
        self._cards_put_off, self._checking = False, Latest(self)
        self._share = 0
        self._checked: tuple[SoundFile, ...] = ()
        self._missing: SoundFile | None = None
        self.title, self.facts = heading(), Line(role="muted")
        self.lost = Banner("warning", {"Find it…": self._ask_where})
        self.problem = Banner("warning")
        self.unsaved = Banner("notice", {"Save them": partial(self._keep_words, True)})
        self.send = menu_button("Send", SendMenu(self, workspace, meeting))
        self._show_cards = button("", self._reopen_cards)
        self.check = button("", self.commands.next_doubt.trigger)
        self.check.setToolTip("Go to the next turn whose speaker the app is not sure of (N)")
        self.write = button("Transcribe", self.transcript_wanted.emit)
        self._lay_out(history)

        self.editor.changed.connect(self._show)
        self.cards.named.connect(self.commands.name_lane)
        self.cards.dismissed.connect(self._put_off_cards)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self.editor.refresh()
        self._check_sound()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) is self.title:
            self._ask_title()

    def _check_sound(self) -> None:
        self._checked = self.meeting.sound.files
        self._checking.run(
            lambda _: self.meeting.sound.missing, self._take_sound, self.editor.workspace.warned.emit
        )

    def _lay_out(self, history: History) -> None:
        player = self.player
        self.more = more = icon_button("More", lambda: None, "more")
        menu = QMenu(self)
        menu.addAction("Rename…", self._ask_title)
        self._again = menu.addAction("Label again…", self.analysis_wanted.emit)
        self._rewrite = menu.addAction("Transcribe again", self.transcript_wanted.emit)
        menu.addSeparator()
        self._erase = menu.addAction("Erase the transcript", partial(self._keep_words, False))
        self._delete = menu.addAction("Delete this meeting", self.deletion_wanted.emit)
        more.setMenu(menu)
        back = icon_button("All meetings", self.left.emit, "back")
        steps = _StepButton("Undo the last edit", history.undo), _StepButton("Redo", history.redo)
        header = row(back, (column(self.title, self.facts, gap=0), 1), *steps, self.send, more, gap=4)
        zooms = [
            icon_button("Zoom out", partial(player.timeline.zoom, -1), "zoom-out"),
            icon_button("Zoom in", partial(player.timeline.zoom, 1), "zoom-in"),
        ]
        controls = row(player.button, player.time, STRETCH, self._show_cards, *zooms, gap=6)
        tools = row(menu_button("Edit", self.commands.menu), self.check, STRETCH, self.write, gap=4)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=GAP)
        self._splitter.addWidget(frame(column((card(controls, (player.timeline, 1)), 3), (self.cards, 2))))
        self._splitter.addWidget(card(tools, (player.list, 1)))
        self.setLayout(
            column(
                header,
                self.lost,
                self.problem,
                self.unsaved,
                (scrolling(self._splitter), 1),
                margin=PAGE_MARGIN,
            )
        )
        self.setFocusProxy(player.timeline)
        for each in self.findChildren(QPushButton):  # after a click, Space must still play
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _show(self) -> None:
        meeting, editor = self.meeting, self.editor
        voices, files = sum(lane.who != Who() for lane in editor.lanes), meeting.sound.files
        source = ", ".join(file.path.name for file in files) or "the sound was not kept"
        self.title.setText(meeting.title)
        facts = (
            f"{meeting.started:%Y-%m-%d %H:%M}",
            clock(editor.seconds),
            people(voices) if voices else "",
            source,
        )
        self.facts.setText(" · ".join(filter(None, facts)))
        self.facts.setToolTip(tooltip(", ".join(str(file.path) for file in files)))
        silent = not (editor.turns or meeting.live or meeting.undo_label)
        self.problem.say(meeting.problem or ("No speech was found." if silent else None))
        self.send.setEnabled(bool(editor.turns))
        self.check.setText(f"{len(editor.doubtful):,} to check")
        self.check.setVisible(bool(editor.doubtful))
        self._show_cards.setText(f"Name {count(len(editor.unnamed), 'guest')}")
        self._show_cards.setVisible(bool(editor.unnamed) and self._cards_put_off)
        self.cards.setVisible(bool(editor.unnamed) and not self._cards_put_off)
        settled = self.player.audible and not meeting.live
        self.unsaved.say(UNSAVED_WORDS if editor.has_words and not meeting.keep_words else None)
        self.write.setVisible(settled and not editor.has_words)
        self._rewrite.setVisible(settled and editor.has_words)
        self._erase.setVisible(editor.has_words and meeting.keep_words)
        self._again.setEnabled(settled and [file.start for file in files] == [0])
        self._delete.setEnabled(not meeting.live)
        self._share_room()
        if files != self._checked:
            self._check_sound()

    def _share_room(self) -> None:
        """Only when the arrangement changes, since the user may have dragged the divider."""
        wide = self.width() >= SIDE_BY_SIDE_PIXELS
        share = 620 if wide else 480 if self.cards.isHidden() else 700  # of a thousand, for the timeline
        if share != self._share:
            self._share = share
            self._splitter.setOrientation(Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical)
            self._splitter.setSizes([10 * share, 10 * (1000 - share)])

    def _put_off_cards(self) -> None:
        self._cards_put_off = True
        self._show()

    def _reopen_cards(self) -> None:
        self._cards_put_off = False
        self._show()

    def _take_sound(self, missing: SoundFile | None) -> None:
        self._missing = missing
        self.lost.say(f"The sound is no longer at {missing.path}. Where did it go?" if missing else None)
        if self.player.use_sound(() if missing else self.meeting.sound.files):
            self.cards.compare_again()
        self._show()

    def _ask_where(self) -> None:
        def relocate(path: Path) -> None:
            run_with_progress(
                self, "Using this file", lambda _: self.meeting.relocate(path), lambda _: self._check_sound()
            )

        if self._missing:
            choose_file(self, f"Where is {self._missing.path.name}?", AUDIO_FILES, relocate)

    def _keep_words(self, keep: bool) -> None:
        self.editor.apply(partial(self.meeting.set_keep_words, keep))

    def _ask_title(self) -> None:
        ask_title(
            self, self.meeting.title, lambda title: self.editor.apply(partial(self.meeting.rename, title))
        )


class _StepButton(QPushButton):
    """Undo or redo. Its tooltip says of what."""

    def __init__(self, name: str, action: QAction) -> None:
        super().__init__(action.icon(), "")
        self._action = action
        self.setProperty("role", "flat")
        self.setAccessibleName(name)
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setEnabled(self._action.isEnabled())
        self.setToolTip(tooltip(self._action.iconText()))
