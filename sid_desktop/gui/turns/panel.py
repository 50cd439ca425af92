from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from sid_desktop.gui.charts.bars import Bar, BarChart
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.turns.teach import TeachForm
from sid_desktop.gui.widgets.buttons import button, menu_button
from sid_desktop.gui.widgets.dialogs import choose_target, present
from sid_desktop.gui.widgets.layout import STRETCH, caption_card, card, row, scrolling
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import caption
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.conversation import Conversation
from sid_desktop.meetings.export import FORMATS, save_turns, talk_time
from sid_desktop.quantities import clock, length
from sid_desktop.store.database import refuse_library_file
from sid_desktop.store.turn import Turn


class TurnsPanel(QWidget):
    """A conversation's turns beside each person's talk time."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.conversation = Conversation("")
        columns = (
            Column("Start", lambda turn: clock(turn.start), widest="0:00:00"),
            Column("Speaker", lambda turn: turn.label, lambda turn: workspace.roster.icon(turn.speaker_id)),
            Column("Length", lambda turn: length(turn.end - turn.start), widest="00:00"),
        )
        self.table = Table("Turns", Rows[Turn](columns))
        self.table.setMinimumHeight(4 * self.table.verticalHeader().defaultSectionSize())
        self.teach = button("Who was this?", self._ask_who)
        self.teach.setToolTip("Name the selected turns, and teach the app that voice")
        formats = QMenu(self)
        for name, kind in FORMATS.items():
            formats.addAction(f"{kind.title}…", partial(self._export, name))
        self.export = menu_button("Export", formats)
        self.talk_time = BarChart("Talk time", 3, widest_note="0:00:00")
        tools = row(caption("Turns"), STRETCH, self.teach, self.export, gap=6)
        chart = caption_card("Talk time", (scrolling(self.talk_time), 1))
        self.setLayout(row((card(tools, self.table), 5), (chart, 4)))
        self.table.selectionModel().selectionChanged.connect(self._enable)
        workspace.changed.connect(self.refresh)
        self.refresh()

    @property
    def turns(self) -> list[Turn]:
        return self.table.rows.items

    def show_conversation(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.table.clearSelection()
        self.refresh()
        self.table.scrollToTop()

    def refresh(self) -> None:
        roster = self._workspace.roster
        self.table.rows.replace(self.conversation.turns(roster.by_id))
        totals = talk_time(self.turns)
        most = max((total.seconds for total in totals), default=0) or 1
        self.talk_time.show_bars(
            [
                Bar(
                    (t.speaker_id, t.label),
                    t.label,
                    t.seconds / most,
                    clock(t.seconds),
                    roster.colour(t.speaker_id),
                )
                for t in totals
            ]
        )
        self._enable()
        self.changed.emit()

    def follow(self, heard: Sequence[Turn]) -> None:
        """Take a growing list of turns, and stay at its end unless the user has scrolled away."""
        if len(heard) != len(self.conversation.heard):
            bar = self.table.verticalScrollBar()
            at_end = bar.value() == bar.maximum()
            self.conversation.heard = heard
            self.refresh()
            if at_end:
                self.table.scrollToBottom()

    def _enable(self) -> None:
        self.teach.setEnabled(self.table.selectionModel().hasSelection())
        self.export.setEnabled(bool(self.turns))

    def _ask_who(self) -> None:
        conversation, turns = self.conversation, self.table.selected()
        run_with_progress(
            self,
            "Fetching the sound",
            lambda _: conversation.voice(turns),
            lambda voice: present(TeachForm(self.window(), self._workspace, conversation, turns, voice)),
        )

    def _export(self, kind: str) -> None:
        title = self.conversation.title

        def write(turns: list[Turn], path: Path) -> None:
            refuse_library_file(self._workspace.library.folder, path)
            save_turns(turns, kind, title, path)

        def save(path: Path) -> None:
            turns = self.turns
            run_with_progress(
                self,
                "Exporting",
                lambda _: write(turns, path),
                lambda _: self._workspace.report(f"Saved the turns as {path}."),
            )

        choose_target(self, "Export the turns", title + FORMATS[kind].suffix, save)
