"""The menu bar, and with it the keyboard shortcuts."""

from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from sid_desktop.gui import backup
from sid_desktop.gui.compact import SHORTCUT, CompactView
from sid_desktop.gui.enroll.wizards import enroll_by_voice, enroll_from_files
from sid_desktop.gui.method_panel import MethodPanel
from sid_desktop.gui.people.groups import GroupsMenu
from sid_desktop.gui.places import Places
from sid_desktop.gui.settings.dialog import SettingsDialog
from sid_desktop.gui.settings.search import SearchDialog
from sid_desktop.gui.sidebar import PLACES
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import present, tell
from sid_desktop.gui.workspace import Workspace
from sid_desktop.paths import APP

ABOUT = (
    "Shows who is speaking, live and offline.\n\n"
    "This is not a way to prove who someone is: a recording of a voice passes as the voice."
)


class Menus(QObject):
    quit_requested = Signal()
    demo_requested = Signal()
    settings_closed = Signal()

    def __init__(
        self, bar: QMenuBar, workspace: Workspace, places: Places, compact: CompactView, method: MethodPanel
    ) -> None:
        super().__init__(bar)
        self._window, self._workspace, self._places = bar.window(), workspace, places
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._people(bar.addMenu("&People"))
        self._view(bar.addMenu("&View"), compact)
        self._advanced(bar.addMenu("&Advanced"), method)
        self._help(bar.addMenu("&Help"))

    def _file(self, menu: QMenu) -> None:
        places = self._places
        _add(menu, "Start or stop &listening", places.toggle_listening, "Ctrl+L")
        _add(menu, "&Open recordings…", places.meetings.choose_files, "Ctrl+O")
        _add(menu, "Open a &folder…", places.meetings.choose_folder)
        menu.addSeparator()
        _add(menu, "&Back up everything…", partial(backup.back_up, self._window, self._workspace))
        _add(menu, "&Restore a backup…", self._restore)
        menu.addSeparator()
        self.settings = _add(menu, "&Settings…", self._open_settings, "Ctrl+,")
        self.settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        _add(menu, "&Quit", self.quit_requested.emit, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        places = self._places
        _add(menu, "&Undo", places.undo, "Ctrl+Z")
        places.meetings.redo_action.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addAction(places.meetings.redo_action)
        menu.addSeparator()
        _add(menu, "&Search", places.search, "Ctrl+F")

    def _people(self, menu: QMenu) -> None:
        window, workspace, people = self._window, self._workspace, self._places.people_actions
        adding = [
            _add(menu, "Enroll by &voice…", partial(enroll_by_voice, window, workspace), "Ctrl+N"),
            _add(menu, "Enroll from &files…", partial(enroll_from_files, window, workspace), "Ctrl+Shift+N"),
            _add(menu, "&Import…", people.import_file),
        ]
        everyone = _add(menu, "&Export everyone…", lambda: people.export(workspace.roster.speakers))
        menu.addSeparator()
        menu.addMenu(GroupsMenu(menu, workspace, people))
        self._places.add_menu.addActions(adding)
        workspace.changed.connect(lambda: everyone.setEnabled(bool(workspace.roster.speakers)))

    def _view(self, menu: QMenu, compact: CompactView) -> None:
        for number, place in enumerate(PLACES, 1):
            _add(menu, f"&{place.capitalize()}", partial(self._places.go, place), f"Ctrl+{number}")
        menu.addSeparator()
        self.compact = _add(menu, "&Compact view", compact.toggle, SHORTCUT)
        self.compact.setCheckable(True)
        compact.toggled.connect(self.compact.setChecked)

    def _advanced(self, menu: QMenu, method: MethodPanel) -> None:
        self.search = _add(
            menu, "&Search method…", lambda: present(SearchDialog(self._window, self._workspace))
        )
        panel = method.toggleViewAction()
        panel.setShortcut(QKeySequence("Ctrl+I"))
        menu.addAction(panel)
        _add(menu, "&Evaluation", partial(self._places.go, "evaluation"))

    def _help(self, menu: QMenu) -> None:
        self.demo = _add(menu, "Try the &demo", self.demo_requested.emit)
        about = _add(menu, "&About", lambda: tell(self._window, f"{APP} {version(APP)}", ABOUT))
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _restore(self) -> None:
        if self._places.busy_with:
            tell(
                self._window, "A backup cannot be restored now", f"The app is still {self._places.busy_with}."
            )
        else:  # what the notices could undo is gone afterwards
            backup.restore(self._window, self._workspace, self._places.notices.clear)

    def _open_settings(self) -> None:
        dialog = SettingsDialog(self._window, self._workspace)
        dialog.finished.connect(self.settings_closed)
        present(dialog)


def _add(menu: QMenu, text: str, action: Action, keys: str = "") -> QAction:
    entry = menu.addAction(text)
    entry.setShortcut(QKeySequence(keys))
    entry.triggered.connect(lambda: action())
    return entry
