from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from sid_desktop.gui.widgets.dialogs import Form, present
from sid_desktop.gui.widgets.text import heading
from sid_desktop.store.names import LONGEST_NAME


def ask_title(parent: QWidget, title: str, then: Callable[[str], object]) -> None:
    form = Form(parent.window(), "Rename the meeting", "Rename")
    field = QLineEdit(title, maxLength=LONGEST_NAME)
    field.setAccessibleName("Title")
    field.selectAll()
    field.textChanged.connect(lambda text: form.ok.setEnabled(bool(text.strip())))
    form.lay_out(heading("Rename the meeting"), field)
    form.accepted.connect(lambda: then(field.text().strip()))
    field.setFocus()
    present(form)
