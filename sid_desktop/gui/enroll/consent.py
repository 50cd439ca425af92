"""Whose voice this is, and their consent. Both wizards and teaching ask in the same way."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from sid_desktop.gui.people.name_field import NameField
from sid_desktop.gui.widgets.layout import caption_card, column
from sid_desktop.gui.widgets.text import Paragraph
from sid_desktop.gui.workspace import Workspace


def storage_notice(folder: Path) -> QWidget:
    place = Paragraph(str(folder), "muted")
    place.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return caption_card(
        "What is stored",
        Paragraph("The name, the voice samples and a model of the voice. They stay on this computer, in:"),
        place,
        Paragraph("To erase them all, select the person under People and choose Delete."),
    )


class WhoForm(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, name: str = "") -> None:
        super().__init__()
        self.field = NameField(workspace.roster)
        self.hint = Paragraph()
        self.consent = QCheckBox("This person agrees to have their voice stored")
        self.setFocusProxy(self.field)
        self.setLayout(column(self.field, self.hint, storage_notice(workspace.library.folder), self.consent))
        self.field.textChanged.connect(self._explain)
        self.consent.toggled.connect(self.changed)
        self.field.setText(name)
        self._explain()

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def adding(self) -> bool:
        return bool(self.field.existing and self.field.existing.recordings)

    @property
    def agreed(self) -> bool:
        return bool(self.name) and self.consent.isChecked()

    def _explain(self) -> None:
        if self.field.problem:
            self.hint.say(self.field.problem, "bad")
        elif speaker := self.field.existing:
            standing = "is enrolled" if self.adding else "was named in a meeting"
            self.hint.say(
                f"This adds to {speaker.name}, who {standing}. For someone else, use another name.", ""
            )
        else:
            self.hint.say("Type a new name, or an enrolled one to add to that person.", "muted")
        self.changed.emit()
