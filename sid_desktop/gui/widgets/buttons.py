from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from sid_desktop.gui import theme
from sid_desktop.gui.widgets.text import set_role

Action = Callable[[], object]


def button(text: str, action: Action, role: str = "", icon: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    if icon:
        widget.setIcon(theme.icon(icon))
    return widget


def icon_button(name: str, action: Action, icon: str) -> QPushButton:
    """A button whose name only tooltips and screen readers give."""
    widget = button("", action, "flat", icon)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    return widget


def toggle_button(text: str, action: Callable[[bool], object], icon: str) -> QPushButton:
    widget = QPushButton(theme.icon(icon), text)
    widget.setCheckable(True)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action(widget.isChecked()))
    return widget


def menu_button(text: str, menu: QMenu, role: str = "") -> QPushButton:
    widget = QPushButton(theme.icon("down"), text)
    widget.setProperty("role", role)
    widget.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the arrow after the text
    widget.setAutoDefault(False)
    widget.setMenu(menu)
    return widget


class MicrophoneButton(QPushButton):
    """Opens and closes the microphone, and is red while it is open."""

    def __init__(self, start: str, stop: str, toggle: Action) -> None:
        super().__init__()
        self._looks = {False: (start, "start", "primary"), True: (stop, "stop", "alarm")}
        self.setAutoDefault(False)
        self.clicked.connect(lambda: toggle())
        self.show_open(False)
        self.setMinimumWidth(self.sizeHint().width() + 8)

    def show_open(self, is_open: bool) -> None:
        text, icon, role = self._looks[is_open]
        self.setText(text)
        self.setIcon(theme.icon(icon))
        set_role(self, role)
