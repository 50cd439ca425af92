"""Better recognition, and the model for words."""

import pytest
from PySide6.QtWidgets import QMessageBox

from sid_desktop.gui.jobs import ProgressDialog
from sid_desktop.gui.settings.dialog import SettingsDialog
from sid_desktop.gui.settings.words import WordsForm, WordsOffer, with_model
from sid_desktop.languages import LANGUAGES
from sid_desktop.settings import Settings, load_settings
from tests.gui.user import other_speech
from tests.hub import local_hub, serving

pytest.importorskip("faster_whisper")

DOWNLOAD = "Download (34 MB)"


def open_settings(user):
    user.dialog_closes(ProgressDialog)
    user.menu("Settings…")
    return user.dialog(SettingsDialog)


def test_better_recognition_is_offered_once(user, launch):
    assert user.window.neural_offer.isVisible()
    user.click("No thanks")
    user.window.close()
    assert not launch().window.neural_offer.isVisible()


def test_one_click_turns_it_on_and_one_off(user, networks_folder):
    recognizer = user.window.workspace.recognizer
    with serving(networks_folder, "speaker", "segmentation"):
        user.click(DOWNLOAD)
        user.reads("Better recognition is on.")
    assert recognizer.networks.speaker and recognizer.networks.segmentation
    user.wait(user.window.neural_offer.isHidden)
    assert recognizer.identify(other_speech("John")).speaker == "John"

    open_settings(user)
    user.click("Turn off")
    user.reads("Better recognition is off.")
    assert not recognizer.neural_active and load_settings().neural_model is None
    user.wait(lambda: user.button("Turn on"))


def test_what_arrives_of_a_refused_download_is_used(user, networks_folder):
    with serving(networks_folder, "segmentation"):
        user.click(DOWNLOAD)
        assert "403" in user.dialog(QMessageBox).text()
    assert user.window.workspace.recognizer.networks.segmentation


def test_a_wrong_model_file_leaves_the_engine_working(user, tmp_path):
    (tmp_path / "wrong.onnx").write_text("not a network")
    open_settings(user)
    user.click("Use a file…")
    user.choose(tmp_path / "wrong.onnx")
    assert "wrong.onnx" in user.dialog(QMessageBox).text()
    assert load_settings() == Settings()
    assert user.window.workspace.recognizer.identify(other_speech("John")).speaker == "John"


def test_the_model_for_words_is_offered_when_it_is_first_needed(newcomer):
    window, went_on = newcomer.window, []
    with local_hub(whisper={"model.bin": b"weights"}):
        with_model(window, window.workspace, lambda: went_on.append("after the download"))
        newcomer.dialog(WordsOffer).ok.click()
        newcomer.wait(lambda: went_on)
        with_model(window, window.workspace, lambda: went_on.append("at once"))
    assert went_on == ["after the download", "at once"]


def test_the_size_and_the_language_are_saved(newcomer, qtbot):
    form = WordsForm(newcomer.window.workspace)
    qtbot.addWidget(form)
    assert len({form.language.itemText(row) for row in range(form.language.count())}) == len(LANGUAGES) + 1
    for box, text in ((form.model, "Small (486 MB)"), (form.language, "German")):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
    assert newcomer.window.workspace.recognizer.settings == load_settings()
    assert load_settings() == Settings(words_model="small", language="de")
    assert form.download.text() == "Download (486 MB)"
