"""Captions, calls, the compact view, the tray, and meetings that follow one another."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from sid_desktop.audio import RATE
from sid_desktop.audio.sources import Hear, Microphone
from sid_desktop.gui import preferences, sources
from sid_desktop.gui.captions import caption_lines
from sid_desktop.gui.pages import listen
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.tray import Tray, call_hidden_window
from sid_desktop.gui.widgets.text import isolated
from sid_desktop.live.snapshot import Snapshot
from sid_desktop.store.turn import Turn, Word
from tests.gui.user import other_speech

SAID = "<b>hello</b>"


class Parrot:
    def transcribe(self, passage, known=()):
        return passage.place(Word(second + 0.2, second + 0.5, SAID) for second in range(len(passage) // RATE))


@pytest.fixture
def captions(monkeypatch):
    monkeypatch.setattr(listen, "with_transcriber", lambda parent, workspace, then: then(Parrot()))


@pytest.mark.parametrize("saved", [False, True])
def test_captions_show_under_the_name_and_are_saved_only_on_request(saved, captions, user, fake_audio):
    window = user.window
    user.menu("Compact view")
    user.click("Start listening")
    user.click("Captions")
    if saved:
        user.click("Save the words")
        user.wait(lambda: window.status.saving.text() == "● Saving the words")
    fake_audio.keep_playing(other_speech("Linda"))
    for view in (window.listen.captions.text, window.compact.captions):
        user.wait(lambda view=view: f"{isolated('Linda')}\n{SAID}" in view.toPlainText())
    assert window.status.saving.isVisible() == saved
    user.stop_listening()
    assert bool(window.workspace.archive.search_words(SAID)) == saved

    user.menu("Listen")
    user.click("Start listening")
    user.wait(lambda: window.listen.listening.switch.on)
    assert not window.listen.captions.keep.isChecked(), "the choice is for one meeting"


def test_captions_and_their_size_are_remembered(captions, user, launch):
    user.click("Captions")
    before = preferences.recall("caption_scale")
    user.click("Larger captions")
    user.window.close()
    assert launch().window.listen.captions.isVisible() and preferences.recall("caption_scale") > before


def test_the_kind_of_source_can_change_while_listening_and_is_remembered(user, launch, monkeypatch):
    asked = []
    monkeypatch.setattr(sources, "choose_source", lambda kind, label: asked.append(kind) or Microphone(label))
    user.click("Start listening")
    user.pick(user.window.listen.picker.kinds, "Both")
    user.wait(lambda: "Microphone and computer on" in user.window.status.microphone.text())
    assert asked == [Hear.MICROPHONE, Hear.BOTH]
    assert launch().window.listen.picker.kind is Hear.BOTH


def test_the_compact_view_starts_listening_and_shows_a_muted_microphone(user, fake_audio):
    compact = user.window.compact
    user.menu("Compact view")
    compact.resize(compact.minimumSize())
    fake_audio.microphone.hiss = 0
    compact.button.click()
    user.wait(lambda: compact.plate.name.text() == "Cannot hear")
    message = compact.problem.message
    assert "muted" in message.text()
    user.wait(lambda: message.height() >= message.heightForWidth(message.width()))
    compact.button.click()
    user.wait(lambda: compact.plate.name.text() == "Not listening")


def test_the_compact_view_scales_and_opens_again_as_it_was(user, launch):
    compact = user.window.compact
    user.menu("Compact view")
    small = compact.plate.name.font().pointSizeF()
    compact.setGeometry(20, 40, 760, 520)
    user.wait(lambda: compact.plate.name.font().pointSizeF() > 1.9 * small)
    user.window.close()
    later = launch().window
    assert later.compact.isVisible() and later.compact.geometry() == compact.geometry()
    later.compact.close()
    later.close()
    assert not launch().window.compact.isVisible()


def test_it_says_where_it_cannot_stay_on_top(user, monkeypatch):
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: "wayland")
    user.menu("Compact view")
    assert "Wayland" in user.window.compact.on_top.message.text()


def test_listening_goes_on_in_the_tray(user, fake_audio, library_folder, monkeypatch):
    monkeypatch.setattr(Tray, "available", True)
    user.click("Start listening")
    user.wait(lambda: fake_audio.streams)
    user.window.close()
    user.click("Go on in the tray")
    assert user.window.isHidden()
    fake_audio.keep_playing(other_speech("John"))
    user.sees_speaking("John")
    messages = []
    monkeypatch.setattr(user.window.tray, "showMessage", lambda title, text, icon: messages.append(text))
    user.window.listen.listening.updated.emit(Snapshot(problem="An earlier fault."))
    user.window.listen.listening.updated.emit(Snapshot(problem="Another."))
    fake_audio.plugged.clear()
    user.wait(lambda: len(messages) > 2)
    assert messages[:2] == ["An earlier fault.", "Another."] and "microphone" in messages[2]
    assert call_hidden_window(library_folder), "as a second start of the app does"
    user.wait(user.window.isVisible)
    assert not call_hidden_window(library_folder)


def test_a_long_silence_ends_a_meeting_and_speech_begins_the_next(user, fake_audio, monkeypatch):
    monkeypatch.setitem(preferences.DEFAULTS, "break_minutes", 0.1)
    fake_audio.keep_playing(other_speech("Linda"))
    user.click("Start listening")
    user.sees_speaking("Linda")
    fake_audio.keep_playing(np.random.default_rng(0).normal(0, 1e-4, RATE).astype(np.float32))
    user.reads("has ended")
    assert user.window.page is user.window.listen and fake_audio.opened == 1
    fake_audio.keep_playing(other_speech("John"))
    user.sees_speaking("John")
    user.stop_listening()
    assert [set(meeting.people) for meeting in user.window.workspace.archive.list()] == [{"John"}, {"Linda"}]


def test_a_turn_without_words_shows_only_until_later_words_come(app):
    def names(*worded):
        turns = [Turn(n, n + 1, stranger=n, words=(Word(n, n, "so"),) * (n in worded)) for n in (1, 2, 3, 4)]
        return [line.name[-1] for line in caption_lines(turns, Roster())]

    assert names() == ["1", "2", "3", "4"] and names(1, 3) == ["1", "3", "4"]
