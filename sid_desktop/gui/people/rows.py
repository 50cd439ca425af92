"""People as rows with a tick, for the sidebar and the People page alike."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QLineEdit

from sid_desktop.gui import theme
from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets.table import Column, Index, Role, Rows, Table
from sid_desktop.gui.widgets.text import tooltip
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import people
from sid_desktop.store.library import Speaker

TICK_PIXELS = 28


class PeopleRows(Rows[Speaker]):
    """A tick means that the person is here today. Only they are searched for."""

    def __init__(self, workspace: Workspace, columns: Sequence[Column]) -> None:
        super().__init__([Column("Name", lambda s: s.name, lambda s: workspace.roster.icon(s.id)), *columns])
        self._workspace = workspace

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if self._has_tick(index) else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.CheckStateRole and self._has_tick(index):
            present = self.items[index.row()].id in self._workspace.roster.present
            return Qt.CheckState.Checked if present else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole and self._has_tick(index):
            return tooltip(f"{self.items[index.row()].name}. Tick the people who are here today.")
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self._workspace.roster.present ^= {self.items[index.row()].id}
        self._workspace.set_present(self._workspace.roster.present)
        self.dataChanged.emit(index, index)
        return True

    def _has_tick(self, index: Index) -> bool:
        return index.column() == 0 and self.items[index.row()].recordings > 0


class PeopleTable(Table[Speaker]):
    """It follows its own `search` field. Its right-click menu acts on the selected people."""

    picked = Signal()  # the user changed the selection
    filled = Signal()

    def __init__(
        self,
        workspace: Workspace,
        actions: PeopleActions,
        columns: Sequence[Column] = (),
        guests: bool = False,
    ) -> None:
        super().__init__("People. A tick means here today", PeopleRows(workspace, columns))
        self._workspace, self._guests = workspace, guests
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search people")
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, act in {
            "Only these are here today": lambda chosen: workspace.set_present(s.id for s in chosen),
            "Save as a group…": actions.save_group,
            "Export…": actions.export,
            "Delete…": actions.delete,
        }.items():
            self.addAction(entry := QAction(text, self))
            entry.triggered.connect(lambda _=False, act=act: act(self.selected()))
        self.search.textChanged.connect(self.fill)
        self.selectionModel().selectionChanged.connect(self._follow_selection)
        self._follow_selection()

    def fill(self) -> None:
        chosen = {speaker.id for speaker in self.selected()}
        found = self._workspace.roster.search(self.search.text())
        with QSignalBlocker(self):
            self.rows.replace(found if self._guests else [person for person in found if person.recordings])
            self.select(lambda speaker: speaker.id in chosen)
        self.filled.emit()

    def summary(self) -> str:
        return (
            f"{len(self.rows.items):,} found" if self.search.text() else _attendance(self._workspace.roster)
        )

    def selectionCommand(
        self, index: Index, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        """A click on the tick leaves the selection alone, and so the page that is showing."""
        if isinstance(event, QMouseEvent) and event.position().x() < TICK_PIXELS:
            return QItemSelectionModel.SelectionFlag.NoUpdate
        return super().selectionCommand(index, event)

    def _follow_selection(self) -> None:
        for action in self.actions():
            action.setEnabled(self.selectionModel().hasSelection())
        self.picked.emit()


def _attendance(roster: Roster) -> str:
    total, here = len(roster.speakers), len(roster.present)
    if here < total:
        return f"{here:,} of {total:,} here today"
    return f"{people(total)} enrolled" if total else "Nobody is enrolled yet"
