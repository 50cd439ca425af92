import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sid_desktop.engine import Recognizer
from sid_desktop.errors import SidError
from sid_desktop.gui import preferences, theme
from sid_desktop.gui.backup import offer_rescue
from sid_desktop.gui.demo import DemoWindow, open_demo
from sid_desktop.gui.jobs import explain
from sid_desktop.gui.tray import call_hidden_window
from sid_desktop.gui.widgets.dialogs import message_box
from sid_desktop.gui.window import MainWindow
from sid_desktop.paths import APP, default_library
from sid_desktop.store.database import Damaged

ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def configure(app: QApplication) -> None:
    app.setApplicationName(APP)
    app.setDesktopFileName(APP)
    app.setWindowIcon(theme.app_icon())
    app.setStyle("Fusion")
    theme.apply(preferences.recall("appearance"))
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(preferences.recall("appearance")))
    gc.freeze()  # or each full collection would walk all that was imported, and stall the window
    # Python collects in whichever thread is running, and Qt's objects must die in the GUI thread.
    app.setProperty("collector", GarbageCollector())


def open_window(recognizer: Recognizer) -> MainWindow:
    """The user's own window, as they left it."""
    window = MainWindow(recognizer)
    window.demo_requested.connect(lambda: open_demo(window))
    window.menus.settings_closed.connect(window.tray.follow_preference)
    window.menus.settings_closed.connect(window.listen.resume_captions)
    window.neural_offer.watch()
    window.tray.follow_preference()
    window.show()
    window.listen.resume_captions()
    window.compact.resume()
    if preferences.recall("listen_on_launch"):
        window.places.toggle_listening()
    return window


def start(library: Path | None, neural: Path | Literal[False] | None, recordings: Sequence[Path] = ()) -> int:
    app = QApplication(sys.argv[:1])
    if not recordings and call_hidden_window(library or default_library()):
        return 0
    configure(app)
    return run(app, library, neural, recordings)


def run(
    app: QApplication,
    library: Path | None,
    neural: Path | Literal[False] | None,
    recordings: Sequence[Path] = (),
) -> int:
    with ExitStack() as cleanup:
        try:
            window = open_window(cleanup.enter_context(Recognizer(library, neural)))
        except SidError as error:
            print(error, file=sys.stderr)
            if not isinstance(error, Damaged):
                message_box(None, f"{APP} cannot start", str(error)).exec()
            elif offer_rescue(library or default_library(), str(error)):
                return run(app, library, neural, recordings)
            return 1
        sys.excepthook = lambda kind, error, traceback: window.workspace.warned.emit(explain(error))
        app.setQuitOnLastWindowClosed(False)  # it may be listening with only its icon in the tray
        window.closed.connect(lambda: app.exit())
        app.commitDataRequest.connect(lambda _: _stop_asking())  # a question would hold up the logout
        for number in ENDING_SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda *_: QTimer.singleShot(0, _end))
        if recordings:
            window.meetings.open_files(recordings)
        return app.exec()


def _stop_asking() -> None:
    for window in _windows():
        window.asks_before_closing = False


def _end() -> None:
    _stop_asking()
    for window in _windows():
        window.quit()


def _windows() -> list[MainWindow]:
    """The demo's comes first, since closing it brings back the user's own."""
    windows = [window for window in QApplication.topLevelWidgets() if isinstance(window, MainWindow)]
    return sorted(windows, key=lambda window: not isinstance(window, DemoWindow))
