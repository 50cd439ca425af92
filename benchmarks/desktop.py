"""What the benchmarks of the window share."""

import shutil
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from sid_desktop import Recognizer
from sid_desktop.gui import preferences
from sid_desktop.gui.app import configure, open_window


@contextmanager
def running_app(library, neural=False):
    """The real window, on a copy of the library and with none of the user's own preferences."""
    if neural:
        with Recognizer(library, neural) as recognizer:
            recognizer.prepare()  # or the built-in engine would stand in for the speaker network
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


def longest_stall(title, work):
    """The longest gap, in milliseconds, between the beats of a 1 ms timer while `work` runs the loop."""
    beats, timer = [time.perf_counter()], QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    work()
    timer.stop()
    stall = 1000 * max(later - earlier for earlier, later in pairwise(beats))
    print(f"  {title:44}{stall:6.1f} ms", flush=True)
    return stall
