from PySide6.QtWidgets import QRadioButton, QWidget

from sid_desktop.gui.people.name_field import NameField
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets.dialogs import Form
from sid_desktop.gui.widgets.text import Paragraph, menu_text
from sid_desktop.quantities import people
from sid_desktop.store.library import Speaker
from sid_desktop.store.names import name_key


class RenameForm(Form):
    def __init__(self, parent: QWidget, roster: Roster, speaker: Speaker) -> None:
        super().__init__(parent, "Rename", "Rename")
        self._speaker = speaker
        self.field = NameField(roster, "New name", complete=False)
        self.hint = Paragraph(role="bad")
        self.lay_out(Paragraph("Past meetings will show the new name too."), self.field, self.hint)
        self.field.textChanged.connect(self._check)
        self.field.setText(speaker.name)
        self.field.selectAll()

    def _check(self) -> None:
        holder = self.field.existing
        taken = holder is not None and holder.id != self._speaker.id
        self.hint.setText(
            "That name is taken. If they are one person, merge them." if taken else self.field.problem
        )
        self.ok.setEnabled(bool(self.field.name) and not taken)


class MergeForm(Form):
    def __init__(self, parent: QWidget, roster: Roster, speaker: Speaker) -> None:
        super().__init__(parent, "Merge", "Merge")
        self._speaker = speaker
        self.field = NameField(roster, "The name to keep")
        self.hint = Paragraph(role="muted")
        self.lay_out(Paragraph(f"Under which other name is {speaker.name} enrolled?"), self.field, self.hint)
        self.field.textChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        target = self.field.existing
        if target and target.id != self._speaker.id:
            self.hint.setText(f"All voice samples and turns go to {target.name}.")
            self.ok.setEnabled(True)
        else:
            self.hint.setText("Type the name of someone else in the library.")
            self.ok.setEnabled(False)


class PairForm(Form):
    """Asks which of two names one person keeps."""

    def __init__(self, parent: QWidget, first: Speaker, second: Speaker) -> None:
        super().__init__(parent, "Merge", "Merge")
        self._pair = first, second
        self.options = [QRadioButton(menu_text(speaker.name)) for speaker in self._pair]
        self.options[second.id < first.id].setChecked(True)
        self.lay_out(
            Paragraph("Their voice samples and turns go to one person. Which name stays?"), *self.options
        )

    @property
    def source_and_target(self) -> tuple[Speaker, Speaker]:
        first, second = self._pair
        return (second, first) if self.options[0].isChecked() else (first, second)


class GroupForm(Form):
    def __init__(self, parent: QWidget, roster: Roster, members: int) -> None:
        super().__init__(parent, "Save a group", "Save")
        self._taken = {name_key(group.name) for group in roster.groups}
        self.field = NameField(roster, "The group's name", complete=False)
        self.hint = Paragraph(role="muted")
        about = f"A group of {people(members)}. Choose it under Here today to tick just them."
        self.lay_out(Paragraph(about), self.field, self.hint)
        self.field.textChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        taken = name_key(self.field.name) in self._taken
        self.hint.setText(
            "This replaces the members of the group of that name." if taken else self.field.problem
        )
        self.ok.setEnabled(bool(self.field.name))
