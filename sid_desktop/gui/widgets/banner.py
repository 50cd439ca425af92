from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from sid_desktop.gui.widgets.buttons import Action, button, icon_button
from sid_desktop.gui.widgets.layout import row
from sid_desktop.gui.widgets.text import Paragraph, set_role


def announce(source: QWidget, text: str) -> None:
    """Have a screen reader, if one runs, say `text`."""
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(source, text))


class Banner(QFrame):
    """A message across the page, with buttons. It is hidden while it has nothing to say."""

    dismissed = Signal()

    def __init__(
        self, role: str = "notice", actions: Mapping[str, Action] = {}, closable: bool = False
    ) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.message = Paragraph()
        self.buttons = {text: button(text, action) for text, action in actions.items()}
        close = [icon_button("Dismiss", self.dismiss, "close")] if closable else []
        layout = row((self.message, 1), *self.buttons.values(), *close)
        layout.setContentsMargins(12, 8, 8, 8)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str | None, role: str | None = None) -> None:
        if role:
            set_role(self, role)
        if (text or "") != self.message.text():
            self.message.setText(text or "")
            self.setVisible(bool(text))
            if text:
                announce(self, text)

    def clear(self) -> None:
        self.say(None)

    def dismiss(self) -> None:
        self.clear()
        self.dismissed.emit()
