"""The demo: the whole app on a throwaway library, in the place of the user's own window."""

from contextlib import ExitStack

from PySide6.QtCore import Qt

from sid_desktop.audio.sources import FileSource
from sid_desktop.engine import Recognizer
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.window import MainWindow
from sid_desktop.live.demo import CONVERSATION, ENROLLED, demo_recognizer
from sid_desktop.paths import APP

INTRO = (
    f"These voices are synthetic. {' and '.join(ENROLLED)} are enrolled. Stop listening to name the third."
)


def open_demo(home: MainWindow) -> None:
    cleanup = ExitStack()

    def show(recognizer: Recognizer) -> None:
        home.listen.listening.stop()
        home.compact.hide()
        home.tray.hide()
        DemoWindow(home, recognizer, cleanup).show()
        home.hide()

    run_with_progress(
        home, "Preparing the demo", lambda progress: cleanup.enter_context(demo_recognizer(progress)), show
    )


class DemoWindow(MainWindow):
    shown: "DemoWindow | None" = None  # a window without a parent lives only while Python refers to it

    def __init__(self, home: MainWindow, recognizer: Recognizer, cleanup: ExitStack) -> None:
        super().__init__(recognizer, FileSource(CONVERSATION, audible=True))
        DemoWindow.shown = self
        self._home, self._cleanup = home, cleanup
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{APP} demo")
        self.restoreGeometry(home.saveGeometry())
        self.asks_before_closing = False
        for action in self.menus.demo, self.menus.settings, self.menus.search:
            action.setEnabled(False)
        self.closed.connect(self._leave)
        self.intro = Banner("notice", {"Leave the demo": self.close})
        self.places.banners.insertWidget(0, self.intro)
        self.intro.say(INTRO)
        self.places.toggle_listening()

    def quit(self) -> None:
        self.close()
        self._home.quit()

    def _leave(self) -> None:
        self._cleanup.close()
        self._home.tray.follow_preference()
        self._home.show()
        self._home.compact.resume()
