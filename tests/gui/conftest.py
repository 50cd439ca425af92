import gc
import shutil
import threading
from contextlib import ExitStack

import pytest
from PySide6.QtCore import QEvent, Qt

from sid_desktop import Recognizer
from sid_desktop.audio import capture
from sid_desktop.gui.app import configure, open_window
from sid_desktop.live import features
from tests.gui.user import User, enrollment_file

LIVE_THREADS = {"identification", "features", "recorder", "playback"}


@pytest.fixture(scope="session")
def app(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    configure(qapp)
    return qapp


@pytest.fixture(autouse=True)
def collection_in_the_gui_thread(app):
    """As in the app. Other packages' tests get automatic collection back, with no Qt garbage left."""
    gc.disable()
    yield
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()


@pytest.fixture
def fake_audio(fake_audio, monkeypatch):
    """It runs faster than real time, so the app may fall that much further behind before it drops sound."""
    monkeypatch.setattr(capture, "QUEUE_SECONDS", fake_audio.speed * capture.QUEUE_SECONDS)
    monkeypatch.setattr(features, "BACKLOG_SECONDS", fake_audio.speed * features.BACKLOG_SECONDS)
    return fake_audio


@pytest.fixture(scope="session")
def linda_and_john(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with Recognizer(folder, neural=False) as recognizer:
        for name in ("Linda", "John"):
            recognizer.enroll(name, [enrollment_file(name)])
    return folder


@pytest.fixture
def library_folder(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def launch(app, qtbot, library_folder):
    """Starts the app. At the end of the test it is closed, and must have left no thread behind."""
    with ExitStack() as running:

        def start():
            window = open_window(running.enter_context(Recognizer(library_folder)))
            running.callback(window.deleteLater)
            running.callback(window.close_without_asking)
            return User(qtbot, window)

        yield start
    assert not LIVE_THREADS & {thread.name for thread in threading.enumerate()}


@pytest.fixture
def newcomer(fake_audio, launch):
    """Someone whose library is empty."""
    return launch()


@pytest.fixture
def user(fake_audio, launch, linda_and_john, library_folder):
    """Someone who has enrolled Linda and John."""
    shutil.copytree(linda_and_john, library_folder)
    return launch()
