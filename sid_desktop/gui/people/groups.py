from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.widgets.text import menu_text
from sid_desktop.gui.workspace import Workspace


class GroupsMenu(QMenu):
    """Ticks everyone, nobody or a named group as here today."""

    def __init__(self, parent: QWidget, workspace: Workspace, actions: PeopleActions) -> None:
        super().__init__("&Here today", parent)
        self._workspace, self._actions = workspace, actions
        self._deleting = QMenu("Delete a group", self)
        self.aboutToShow.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        roster = self._workspace.roster
        enrolled = {speaker.id for speaker in roster.speakers}
        self.clear()
        self._deleting.clear()
        groups = [(menu_text(group.name), group.members & enrolled) for group in roster.groups]
        for text, members in (("Everyone", enrolled), *groups, ("Nobody", set())):
            entry = self.addAction(text, partial(self._workspace.set_present, members))
            entry.setCheckable(True)
            entry.setChecked(members == roster.present)
        self.addSeparator()
        ticked = [speaker for speaker in roster.speakers if speaker.id in roster.present]
        save = self.addAction("Save the ticked as a group…", partial(self._actions.save_group, ticked))
        save.setEnabled(bool(ticked))
        for group in roster.groups:
            self._deleting.addAction(menu_text(group.name), partial(self._actions.delete_group, group))
        self.addMenu(self._deleting).setEnabled(bool(roster.groups))
