from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.people.groups import GroupsMenu
from sid_desktop.gui.people.rows import PeopleTable
from sid_desktop.gui.widgets.buttons import icon_button, menu_button
from sid_desktop.gui.widgets.layout import STRETCH, column, row
from sid_desktop.gui.widgets.text import Line
from sid_desktop.gui.workspace import Workspace
from sid_desktop.store.library import Speaker

SEARCH_FROM = 8  # people


class PeopleList(QWidget):
    """The sidebar's list, for ticking who is here today."""

    opened = Signal(Speaker)

    def __init__(self, workspace: Workspace, actions: PeopleActions, add_menu: QMenu) -> None:
        super().__init__()
        self._workspace = workspace
        add = icon_button("Add people", lambda: None, "add")
        add.setMenu(add_menu)
        self.groups = menu_button("Here today", GroupsMenu(self, workspace, actions), "flat")
        self.table = PeopleTable(workspace, actions)
        self.table.horizontalHeader().hide()
        self.search, self.summary = self.table.search, Line(role="muted")
        self.setLayout(
            column(row(self.groups, STRETCH, add), self.search, (self.table, 1), self.summary, gap=6)
        )
        workspace.changed.connect(self.table.fill)
        self.table.filled.connect(self._describe)
        self.table.picked.connect(self._open_selected)

    def _describe(self) -> None:
        total = len(self._workspace.roster.speakers)
        self.search.setVisible(total >= SEARCH_FROM or bool(self.search.text()))
        self.groups.setEnabled(total > 0)
        self.summary.setText(self.table.summary())

    def _open_selected(self) -> None:
        if len(chosen := self.table.selected()) == 1:
            self.opened.emit(chosen[0])
