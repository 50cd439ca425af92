"""Meetings to review, and the mouse and keys of someone who reviews them."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from sid_desktop.store.turn import Word

LEFT = Qt.MouseButton.LeftButton


def log_meeting(user, turns, title="Monday", sound=None, started=None):
    meeting = user.window.workspace.archive.begin(title, started, keep_words=True)
    for turn in turns:
        meeting.add(turn)
    if sound:
        meeting.set_sound(sound, 0)
    meeting.finish()
    return meeting


def spoken(text, start):
    """A word each second."""
    return tuple(Word(start + n, start + n + 1, word) for n, word in enumerate(text.split()))


def drop(user, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    held = LEFT, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *held))


def right_click(widget, point):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
    QApplication.sendEvent(widget, event)


def pick(menu, *texts):
    """An entry of a menu, or of its submenus."""
    menu.aboutToShow.emit()
    action = next(action for action in menu.actions() if action.text().startswith(texts[0]))
    assert action.isEnabled() and action.isVisible()
    menu.close()
    if texts[1:]:
        pick(action.menu(), *texts[1:])
    else:
        action.trigger()


class Reviewer:
    """Waits for the review page, after opening `meeting` if one is given."""

    def __init__(self, user, meeting=None):
        self.user, place = user, user.window.meetings
        if meeting:
            user.menu("Meetings")
            place.open_meeting(meeting)
        self.page = user.wait(lambda: place.review and place.review.isVisible() and place.review)
        self.meeting, self.player = self.page.meeting, self.page.player
        self.timeline, self.list = self.player.timeline, self.player.list
        if self.meeting.sound.files:
            user.wait(lambda: self.player.audible or self.page.lost.isVisible())
        QApplication.processEvents()

    def turns(self):
        return [(round(turn.start), round(turn.end), turn.label) for turn in self.list.rows.items]

    def sees(self, *turns):
        self.user.wait(lambda: self.turns() == list(turns))

    def lanes(self):
        return [lane.name for lane in self.timeline.lanes]

    def point(self, name, seconds=None):
        """In a lane, or without a time on its name."""
        scene = self.timeline.scene
        x = 40 if seconds is None else scene.x_of(seconds)
        return QPointF(x, scene.band(self.lanes().index(name)).center().y()).toPoint()

    def click(self, name, seconds, held=Qt.KeyboardModifier.NoModifier):
        self.user.qtbot.mouseClick(self.timeline.viewport(), LEFT, held, self.point(name, seconds))

    def drag(self, source, target):
        qtbot, viewport = self.user.qtbot, self.timeline.viewport()
        qtbot.mousePress(viewport, LEFT, pos=self.point(*source))
        qtbot.mouseMove(viewport, self.point(*target))
        qtbot.mouseRelease(viewport, LEFT, pos=self.point(*target))

    def press(self, *keys):
        self.user.window.activateWindow()
        self.timeline.setFocus()
        self.user.wait(self.timeline.hasFocus)
        for key in keys:
            self.user.press(self.timeline, key)

    def lane_menu(self, name, *texts):
        right_click(self.timeline.viewport(), self.point(name))
        pick(self.page.commands.lane_menu, *texts)
