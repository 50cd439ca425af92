"""Drives the window as a person would: by the words on its buttons and menus."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QLineEdit, QMenu

from sid_desktop.audio.files import read_audio
from sid_desktop.live.demo import DEMO

PATIENCE_MS = 60_000


def enrollment_file(voice):
    return DEMO / "enroll" / f"{voice}.opus"


def other_speech(voice):
    return read_audio(DEMO / "other" / f"{voice}.opus")


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    def wait(self, condition):
        def check():
            assert condition(), f"The window says: {self.words_on_screen()}"

        self.qtbot.waitUntil(check, timeout=PATIENCE_MS)
        return condition()

    def words_on_screen(self):
        return [label.text() for label in self.window.findChildren(QLabel) if label.isVisible()]

    def dialog(self, kind):
        return self.wait(lambda: next((d for d in self.window.findChildren(kind) if d.isVisible()), None))

    def dialog_closes(self, kind):
        self.wait(lambda: not any(dialog.isVisible() for dialog in self.window.findChildren(kind)))

    def button(self, text):
        """The visible button of that name in the frontmost window, or None."""
        front = QApplication.activeModalWidget() or self.window
        buttons = (button for button in front.findChildren(QAbstractButton) if button.isVisible())
        return next((b for b in buttons if text in (b.text().replace("&", ""), b.accessibleName())), None)

    def click(self, text):
        self.wait(lambda: self.button(text) and self.button(text).isEnabled())
        self.button(text).click()

    def menu(self, text):
        for menu in self.window.findChildren(QMenu):
            menu.aboutToShow.emit()
        actions = (action for menu in self.window.findChildren(QMenu) for action in menu.actions())
        action: QAction = next(action for action in actions if action.text().replace("&", "") == text)
        assert action.isEnabled()
        action.trigger()

    def choose(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def press(self, widget, key):
        self.qtbot.keyClick(widget, getattr(Qt.Key, f"Key_{key}"))

    def pick(self, box, text):
        box.setCurrentText(text)
        assert box.currentText() == text
        box.activated.emit(box.currentIndex())

    def names(self):
        return [speaker.name for speaker in self.window.places.sidebar.people.table.rows.items]

    def sees_people(self, *names):
        self.wait(lambda: self.names() == list(names))

    def sees_speaking(self, name):
        self.wait(lambda: self.window.listen.now.plate.name.text() == name)

    def reads(self, words):
        self.wait(lambda: any(words in text for text in self.window.notices.texts))

    def open_person(self, name):
        self.wait(lambda: name in self.names())
        self.window.places.sidebar.people.table.selectRow(self.names().index(name))
        self.wait(lambda: self.window.places.person.recordings.rows.items)
        return self.window.places.person

    def say_who(self, form, name):
        form.field.setText(name)
        form.consent.click()

    def stop_listening(self):
        with self.qtbot.waitSignal(self.window.listen.listening.switch.stopped, timeout=PATIENCE_MS):
            self.click("Stop listening")
