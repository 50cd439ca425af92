from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.people.duplicates import Duplicates
from sid_desktop.gui.people.groups import GroupsMenu
from sid_desktop.gui.people.rows import PeopleTable
from sid_desktop.gui.widgets.buttons import button, menu_button
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, card, column, row
from sid_desktop.gui.widgets.table import Column
from sid_desktop.gui.widgets.text import Line, heading
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import clock
from sid_desktop.store.library import Speaker


class PeoplePage(QWidget):
    """Everyone in the library, named guests included."""

    opened = Signal(Speaker)

    def __init__(self, workspace: Workspace, actions: PeopleActions, add_menu: QMenu) -> None:
        super().__init__()
        columns = (
            Column("Groups", lambda person: ", ".join(workspace.roster.groups_of(person))),
            Column(
                "Samples", lambda person: f"{person.recordings:,}", widest="000", key=lambda p: p.recordings
            ),
            Column("Speech", _speech, widest="Name only", key=lambda person: person.speech_seconds),
        )
        self.table = table = PeopleTable(workspace, actions, columns, guests=True)
        table.sort_by_header()
        self.duplicates = Duplicates(self, workspace, actions)
        self.summary = Line(role="muted")
        self._open = button("Open", lambda: self.opened.emit(table.selected()[0]))
        self._merge = button("Merge…", lambda: actions.merge_pair(*table.selected()))
        self._merge.setToolTip("Select two people to merge them")
        self._delete = button("Delete…", lambda: actions.delete(table.selected()))

        groups = menu_button("Here today", GroupsMenu(self, workspace, actions))
        header = row((heading("People"), 1), (table.search, 1), groups, menu_button("Add", add_menu), gap=6)
        tools = row((self.summary, 1), self._open, self._merge, self._delete, gap=6)
        self.setLayout(column(header, self.duplicates, (card(tools, (table, 1)), 1), margin=PAGE_MARGIN))
        table.activated.connect(lambda index: self.opened.emit(table.rows.items[index.row()]))
        workspace.changed.connect(lambda: table.fill() if self.isVisible() else None)
        table.filled.connect(self._describe)
        table.picked.connect(self._describe)

    def showEvent(self, event: QShowEvent) -> None:
        self.table.fill()

    def _describe(self) -> None:
        chosen = len(self.table.selected())
        self.summary.setText(f"{chosen:,} selected" if chosen > 1 else self.table.summary())
        self._open.setEnabled(chosen == 1)
        self._merge.setEnabled(chosen == 2)
        self._delete.setEnabled(chosen > 0)


def _speech(person: Speaker) -> str:
    return clock(person.speech_seconds) if person.recordings else "Name only"
