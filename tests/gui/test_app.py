import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDockWidget,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QTabBar,
    QWidget,
)

from sid_desktop.evaluation import protocol
from sid_desktop.gui.app import run
from sid_desktop.gui.backup import offer_rescue
from sid_desktop.gui.enroll.wizards import FilesWizard, VoiceWizard
from sid_desktop.gui.pages.evaluation import EvaluationForm
from sid_desktop.gui.settings.dialog import SettingsDialog
from sid_desktop.gui.settings.search import SearchDialog
from sid_desktop.gui.sidebar import PLACES
from sid_desktop.store.backup import back_up
from sid_desktop.store.library import Library
from tests.corpora import record_speakers

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", [name for name in ("SIGINT", "SIGHUP") if hasattr(signal, name)])
def test_main_starts_and_closes_cleanly_on_a_signal(name, library_folder, user_folders):
    """The signal is raised from the event loop, so the window is up by then."""
    script = f"""if True:
        import runpy, signal
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication
        signal.signal(signal.{name}, signal.SIG_DFL)
        loop = QApplication.exec
        interrupt = lambda: signal.raise_signal(signal.{name})
        QApplication.exec = lambda _: (QTimer.singleShot(0, interrupt), loop())[1]
        runpy.run_path("main.py", run_name="__main__")"""
    command = [sys.executable, "-c", script, "--library", library_folder, "--neural", "off"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert list(library_folder.iterdir()) and list(user_folders.rglob("window.ini"))


def test_a_damaged_library_is_explained_and_left_alone(app, library_folder):
    library_folder.mkdir()
    (library_folder / "library.sqlite").write_text("not a database, " * 100)
    shown = []

    def read_and_dismiss():
        if box := app.activeModalWidget():
            box.close()
            shown.append(box.text())

    watcher = QTimer(interval=10)
    watcher.timeout.connect(read_and_dismiss)
    watcher.start()
    try:
        assert run(app, library_folder, False) == 1
    finally:
        watcher.stop()
    assert "damaged" in shown[0]
    assert (library_folder / "library.sqlite").read_text() == "not a database, " * 100


def test_a_backup_can_take_the_place_of_a_damaged_library(
    linda_and_john, library_folder, tmp_path, monkeypatch
):
    with Library(linda_and_john) as library:
        back_up(library, tmp_path / "backup")
    library_folder.mkdir()
    (library_folder / "library.sqlite").write_text("not a database, " * 100)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "backup"), ""))
    monkeypatch.setattr(QMessageBox, "exec", lambda box: box.buttons()[0].click())
    assert offer_rescue(library_folder, "It is damaged.")
    with Library(library_folder) as library:
        assert [speaker.name for speaker in library.speakers()] == ["John", "Linda"]
    assert len(list(library_folder.glob("*.damaged-*"))) == 1


def test_every_page_fits_half_of_a_small_laptop(user):
    places = user.window.places
    user.window.resize(1366 // 2, 700)
    for show in (*(partial(places.go, place) for place in PLACES), partial(user.open_person, "Linda")):
        show()
        user.wait(lambda: places.page.width() <= places.width() - places.sidebar.width())
        assert user.window.width() == 1366 // 2 and places.page.minimumSizeHint().height() <= places.height()


def test_every_control_has_a_name_and_takes_the_keyboard(user):
    window = user.window
    for dialog in (VoiceWizard, FilesWizard, SettingsDialog, SearchDialog):
        dialog(window, window.workspace)
    EvaluationForm(window)
    inner_parts = (
        QLineEdit | QHeaderView | QTabBar | QAbstractItemView | QAbstractSpinBox | QComboBox | QDockWidget
    )
    controls = [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, QAbstractButton | QLineEdit | QAbstractItemView | QAbstractSpinBox | QComboBox)
        and not isinstance(widget.parent(), inner_parts)
        and not widget.objectName().startswith(("qt_", "__qt"))
        and widget.window().windowType() != Qt.WindowType.Popup
    ]
    assert len(controls) > 60
    for control in controls:
        assert QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name), control
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, control


def test_evaluation_shows_its_plots_and_tables(newcomer, tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "LEAST_TIMED_SECONDS", 0.002)
    record_speakers(tmp_path / "speakers", "abc", range(4))
    page = newcomer.window.places.evaluation
    newcomer.menu("Evaluation")
    newcomer.click("Evaluate a folder…")
    form = newcomer.dialog(EvaluationForm)
    form.speakers.field.setText(str(tmp_path / "speakers"))
    form.out.field.setText(str(tmp_path / "report"))
    newcomer.click("Evaluate")
    newcomer.wait(page.figure.isVisible)
    assert page.figure.listDataItems() and list((tmp_path / "report").glob("*.html"))
    page.choice.setCurrentIndex(page.choice.count() - 1)
    assert page.view.currentWidget().model().columnCount() > 1
