"""The menu bar, and with it the keyboard shortcuts."""

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from sid_desktop.gui import compact
from sid_desktop.gui.enroll.wizards import enroll_by_voice, enroll_from_files
from sid_desktop.gui.settings.dialog import SettingsDialog
from sid_desktop.gui.sidebar import PLACES
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import present, tell
from sid_desktop.paths import APP

if TYPE_CHECKING:
    from sid_desktop.gui.window import MainWindow

ABOUT = (
    "Shows who is speaking, live and offline.\n\n"
    "This is not a way to prove who someone is: a recording of a voice passes as the voice."
)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._people(bar.addMenu("&People"))
        self._view(bar.addMenu("&View"))
        self._help(bar.addMenu("&Help"))

    def _file(self, menu: QMenu) -> None:
        window = self._window
        _add(menu, "Start or stop &listening", window.toggle_listening, "Ctrl+L")
        _add(menu, "&Open a recording…", self._open_recording, "Ctrl+O")
        menu.addSeparator()
        self.settings = _add(
            menu, "&Settings…", lambda: present(SettingsDialog(window, window.workspace)), "Ctrl+,"
        )
        self.settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        _add(menu, "&Quit", QApplication.closeAllWindows, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _people(self, menu: QMenu) -> None:
        window, workspace, people = self._window, self._window.workspace, self._window.people
        table = window.sidebar.people.table
        adding = [
            _add(menu, "Enroll by &recording…", partial(enroll_by_voice, window, workspace), "Ctrl+N"),
            _add(menu, "Enroll from &files…", partial(enroll_from_files, window, workspace), "Ctrl+Shift+N"),
            _add(menu, "&Import…", people.import_file),
        ]
        everyone = _add(menu, "Export e&veryone…", lambda: people.export(workspace.roster.speakers))
        menu.addSeparator()
        selected = [
            _add(
                menu,
                "&Only the selected are here today",
                lambda: workspace.set_present(s.id for s in table.selected()),
            ),
            _add(menu, "&Export the selected…", lambda: people.export(table.selected())),
            _add(menu, "&Delete the selected…", lambda: people.delete(table.selected())),
        ]
        menu.addSeparator()
        _add(menu, "&Search", window.sidebar.people.search.setFocus, "Ctrl+F")
        _add(menu, "&Undo the last enrollment or correction", window.notices.undo_latest, "Ctrl+Z")
        window.add_menu.addActions(adding)
        table.addActions(selected)

        def enable() -> None:
            everyone.setEnabled(bool(workspace.roster.speakers))
            for action in selected:
                action.setEnabled(table.selectionModel().hasSelection())

        table.selectionModel().selectionChanged.connect(enable)
        workspace.changed.connect(enable)
        enable()

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for number, place in enumerate(PLACES, 1):
            _add(menu, f"&{place.capitalize()}", partial(window.sidebar.go, place), f"Ctrl+{number}")
        menu.addSeparator()
        method = window.method.toggleViewAction()
        method.setShortcut(QKeySequence("Ctrl+I"))
        menu.addAction(method)
        small = _add(
            menu, "&Compact view", lambda: window.compact.setVisible(small.isChecked()), compact.SHORTCUT
        )
        small.setCheckable(True)
        window.compact.closed.connect(lambda: small.setChecked(False))

    def _help(self, menu: QMenu) -> None:
        window = self._window
        self.demo = _add(menu, "Try the &demo", window.demo_requested.emit)
        about = _add(menu, "&About", lambda: tell(window, f"{window.windowTitle()} {version(APP)}", ABOUT))
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _open_recording(self) -> None:
        self._window.sidebar.go("recording")
        self._window.recording.choose()


def _add(menu: QMenu, text: str, action: Action, keys: str = "") -> QAction:
    entry = menu.addAction(text)
    entry.setShortcut(QKeySequence(keys))
    entry.triggered.connect(lambda: action())
    return entry
