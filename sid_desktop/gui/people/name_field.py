from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from sid_desktop.errors import SidError
from sid_desktop.gui.roster import Roster
from sid_desktop.store.library import Speaker
from sid_desktop.store.names import clean_name


class NameField(QLineEdit):
    """Takes a new name, or completes an enrolled one."""

    def __init__(self, roster: Roster, label: str = "Name", complete: bool = True) -> None:
        super().__init__()
        self._roster = roster
        self.setPlaceholderText(label)
        self.setAccessibleName(label)
        if complete:
            completer = QCompleter([speaker.name for speaker in roster.people], self)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            self.setCompleter(completer)

    @property
    def name(self) -> str:
        """As it would be stored. Empty if it cannot be."""
        return self._cleaned()[0]

    @property
    def problem(self) -> str:
        return self._cleaned()[1] if self.text().strip() else ""

    @property
    def existing(self) -> Speaker | None:
        return self._roster.find(self.name)

    def _cleaned(self) -> tuple[str, str]:
        try:
            return clean_name(self.text()), ""
        except SidError as error:
            return "", str(error)
