"""What the benchmarks of the window share."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from sid_desktop import Recognizer
from sid_desktop.gui import preferences
from sid_desktop.gui.app import configure, open_window


@contextmanager
def running_app(library, neural=False):
    """The real window, on a copy of the library and with none of the user's own preferences."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(preferences, "config_folder", lambda: Path(scratch)),
    ):
        app = QApplication.instance() or QApplication([])
        configure(app)
        with Recognizer(shutil.copytree(library, Path(scratch, "library")), neural) as recognizer:
            window = open_window(recognizer)
            try:
                yield window
            finally:
                window.close_without_asking()


def run_until(condition):
    loop, timer = QEventLoop(), QTimer(interval=20)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
