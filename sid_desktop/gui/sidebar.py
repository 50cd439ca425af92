from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QMenu

from sid_desktop.gui import theme
from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.people.list import PeopleList
from sid_desktop.gui.widgets.layout import STRETCH, column
from sid_desktop.gui.workspace import Workspace

PLACES = ("listen", "meetings", "people")
FOLDED_PIXELS = 57
UNFOLDED_LETTERS = 33


class Sidebar(QFrame):
    """The app's places, and below them its people. In a narrow window it folds to the places' icons."""

    chosen = Signal(str)

    def __init__(self, workspace: Workspace, actions: PeopleActions, add_menu: QMenu) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.places = QListWidget()
        self.places.setIconSize(QSize(20, 20))
        self.places.setProperty("role", "plain")
        self.places.setAccessibleName("Pages")
        self.places.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.places.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        height = self.fontMetrics().height() + 17
        for place in PLACES:
            item = QListWidgetItem(theme.icon(place), "", self.places)
            item.setSizeHint(QSize(0, height))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, place.capitalize())
        self.places.setFixedHeight(len(PLACES) * height + 4)
        self.people = PeopleList(workspace, actions, add_menu)
        self.setLayout(column(self.places, (self.people, 1000), STRETCH, margin=10))
        self.places.itemSelectionChanged.connect(self._place_selected)
        self.places.clicked.connect(self._place_selected)  # even the selected one leads to its first page
        self.fold(False)

    def fold(self, folded: bool) -> None:
        self.setFixedWidth(
            FOLDED_PIXELS if folded else UNFOLDED_LETTERS * self.fontMetrics().averageCharWidth()
        )
        self.people.setHidden(folded)
        for number, place in enumerate(PLACES):
            self.places.item(number).setText("" if folded else place.capitalize())
            self.places.item(number).setToolTip(place.capitalize() if folded else "")

    def mark(self, place: str) -> None:
        """Shows where the user is, which may be none of the places."""
        self.people.table.clearSelection()
        self._select(PLACES.index(place) if place in PLACES else -1)

    def mark_person(self) -> None:
        """Keeps the list's selection, since a person may have been opened from it."""
        self._select(PLACES.index("people"))

    def _select(self, number: int) -> None:
        with QSignalBlocker(self.places):
            self.places.clearSelection()
            if number >= 0:
                self.places.setCurrentRow(number)
                self.places.item(number).setSelected(True)

    def _place_selected(self) -> None:
        if selected := self.places.selectedIndexes():
            self.chosen.emit(PLACES[selected[0].row()])
