"""News, in cards that float over the page's lower corner. The page never moves for them."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, column, frame
from sid_desktop.gui.workspace import Workspace

NOTICE_MS = 8000
UNDO_MS = 30_000
MOST_SHOWN = 3  # beyond this the oldest go, unless they can still be undone
WIDTH = 440


class Notice(Banner):
    def __init__(self, role: str, actions: Mapping[str, Action], undo: Action | None = None) -> None:
        super().__init__(role, actions, closable=True)
        self.undo = undo
        self._expiry = QTimer(self)
        self._expiry.timeout.connect(lambda: None if self.underMouse() else self.dismiss())

    def expire_in(self, milliseconds: int) -> None:
        self._expiry.start(milliseconds)


class Notices(QScrollArea):
    """Warnings and offers stay until they are dismissed. No notice takes the place of an Undo."""

    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        super().__init__(page)
        self._workspace, self._page = workspace, page
        self.shown: list[Notice] = []
        self._stack = column(gap=6)
        self.setWidget(frame(self._stack))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()
        page.installEventFilter(self)
        workspace.noticed.connect(self._report)
        workspace.offered.connect(self._offer)
        workspace.warned.connect(self.warn)

    @property
    def texts(self) -> list[str]:
        return [notice.message.text() for notice in self.shown]

    def warn(self, text: str) -> None:
        self._add(text, Notice("warning", {}))

    def undo_latest(self) -> None:
        if undoable := [notice for notice in self.shown if notice.undo]:
            self._undo(undoable[-1])

    def withdraw(self, text: str) -> None:
        """Takes back a notice that is no longer true."""
        for notice in [old for old in self.shown if not old.undo and old.message.text() == text]:
            notice.dismiss()

    def clear(self) -> None:
        for notice in self.shown.copy():
            notice.dismiss()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self.parent():
            self._place()
        return super().eventFilter(watched, event)

    def _report(self, text: str, undo: Action | None) -> None:
        if text:
            notice: Notice = Notice("notice", {"Undo": lambda: self._undo(notice)} if undo else {}, undo)
            notice.expire_in(UNDO_MS if undo else NOTICE_MS)
            self._add(text, notice)

    def _offer(self, text: str, verb: str, action: Action) -> None:
        def accept() -> None:
            notice.dismiss()
            action()

        notice = Notice("notice", {verb: accept})
        self._add(text, notice)

    def _add(self, text: str, notice: Notice) -> None:
        self.withdraw(text)
        dispensable = [old for old in self.shown if not old.undo]
        for old in dispensable[: 1 - MOST_SHOWN]:
            old.dismiss()
        self.shown.append(notice)
        self._stack.insertWidget(0, notice)  # on top, so that no Undo slides from under the pointer
        notice.dismissed.connect(lambda: self._remove(notice))
        notice.say(text)
        self._place()

    def _undo(self, notice: Notice) -> None:
        if undo := notice.undo:
            notice.dismiss()
            self._workspace.edit(undo, "Undone.")

    def _remove(self, notice: Notice) -> None:
        if notice in self.shown:
            self.shown.remove(notice)
            self._stack.removeWidget(notice)
            notice.undo = None  # it may hold the only copy of what was deleted
            notice.deleteLater()
            self._place()

    def _place(self) -> None:
        room = self._page.rect().adjusted(PAGE_MARGIN, PAGE_MARGIN, -PAGE_MARGIN, -PAGE_MARGIN)
        width = min(WIDTH, room.width())
        height = min(self._stack.totalHeightForWidth(width), room.height())
        self.setGeometry(room.right() + 1 - width, room.bottom() + 1 - height, width, height)
        self.setVisible(bool(self.shown))
        self.raise_()
