import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from sid_desktop import autostart
from sid_desktop.gui import theme
from sid_desktop.gui.settings.dialog import SettingsDialog
from sid_desktop.gui.settings.search import SearchDialog
from sid_desktop.gui.widgets.dialogs import Form
from sid_desktop.search import methods
from sid_desktop.settings import METHODS, SearchOptions, Settings, load_settings
from tests.gui.user import other_speech


def open_settings(user):
    user.menu("Settings…")
    return user.dialog(SettingsDialog)


def pick(box, value):
    box.setCurrentIndex(box.findData(value))


def open_search(user):
    user.menu("Search method…")
    return user.dialog(SearchDialog)


def save(user):
    user.click("Save")
    user.dialog_closes(Form)


def test_choices_apply_at_once_and_are_saved(user):
    open_settings(user)
    user.click("Cautious")
    save(user)
    dialog = open_search(user)
    pick(dialog.distance, "kl")
    dialog.shortlist.setValue(7)
    save(user)
    wanted = Settings("cautious", search=SearchOptions(distance="kl", shortlist=7))
    assert user.window.workspace.recognizer.settings == load_settings() == wanted


def test_the_app_starts_and_listens_by_itself_only_when_asked(user, launch, fake_audio):
    assert not autostart.enabled() and not user.window.listen.listening.meeting
    dialog = open_settings(user)
    dialog.tabs.setCurrentIndex(2)
    user.click("Start the app when I log in")
    user.click("Listen as soon as the app starts")
    save(user)
    assert autostart.enabled() and fake_audio.opened == 0
    user.window.close()
    later = launch()
    later.wait(lambda: fake_audio.streams)


def test_every_method_works_live(user, fake_audio):
    user.click("Start listening")
    for method, voice in zip(METHODS, ["Linda", "John"] * 3, strict=True):
        pick(open_search(user).method, method)
        save(user)
        fake_audio.keep_playing(other_speech(voice)[:80000])
        user.sees_speaking(voice)


def test_a_method_that_cannot_be_built_changes_nothing(user, monkeypatch):
    monkeypatch.setitem(methods.MOST_SPEAKERS, "ohmc", 1)
    pick(open_search(user).method, "ohmc")
    user.click("Save")
    assert "up to 1 speakers" in user.dialog(QMessageBox).text()
    assert user.window.workspace.recognizer.settings == load_settings() == Settings()


@pytest.fixture
def system_colours_afterwards():
    yield
    theme.apply("system")


def test_dark_colours_reach_the_charts(system_colours_afterwards, user):
    pick(open_settings(user).appearance, "dark")
    save(user)
    user.wait(lambda: user.window.listen.strip.grab().toImage().pixelColor(1, 1).name() == theme.DARK.card)


def test_the_colours_follow_the_system(system_colours_afterwards, app, monkeypatch):
    hints = app.styleHints()
    with monkeypatch.context() as system:
        system.setattr(hints, "colorScheme", lambda: Qt.ColorScheme.Dark)
        hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.current() is theme.DARK


def test_the_layout_is_remembered(user, launch):
    user.window.resize(790, 560)
    user.menu("The method at work")
    user.window.close()
    later = launch().window
    assert (later.height(), later.method.isVisible()) == (560, True)
