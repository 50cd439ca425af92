"""Read-only lists and tables that stay quick at any length."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from sid_desktop.gui.widgets.text import isolated

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
SORT_ARROW_PIXELS = 16


class Column(NamedTuple):
    title: str
    text: Callable[[Any], str]
    icon: Callable[[Any], QIcon] | None = None
    widest: str = ""  # a sample that sets the width; without one, the column takes the spare room
    key: Callable[[Any], Any] | None = None  # what it sorts by, if not its text


class Rows(QAbstractTableModel, Generic[T]):
    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.columns = columns
        self.items: list[T] = []
        self.order: tuple[Column, bool] | None = None  # and whether it is reversed

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.columns[section].title if wanted else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.columns[index.column()].text(self.items[index.row()])
        if role == Role.DecorationRole and (icon := self.columns[index.column()].icon):
            return icon(self.items[index.row()])
        return None

    def replace(self, items: Sequence[T]) -> None:
        """Rows keep their place, so the selection and the scroll position survive."""
        if self.order:
            column, reverse = self.order
            items = sorted(
                items, key=column.key or (lambda item: column.text(item).casefold()), reverse=reverse
            )
        old, new = len(self.items), len(items)
        if new > old:
            self.beginInsertRows(ROOT, old, new - 1)
            self.items = list(items)
            self.endInsertRows()
        elif new < old:
            self.beginRemoveRows(ROOT, new, old - 1)
            self.items = list(items)
            self.endRemoveRows()
        else:
            self.items = list(items)
        if items:
            self.dataChanged.emit(self.index(0, 0), self.index(new - 1, len(self.columns) - 1))


class _Cells(QStyledItemDelegate):
    def displayText(self, value: Any, locale: QLocale | QLocale.Language) -> str:
        return isolated(value)


class Table(QTableView, Generic[T]):
    def __init__(self, name: str, rows: Rows[T]) -> None:
        super().__init__()
        self.rows = rows
        rows.setParent(self)
        self.setModel(rows)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setIconSize(QSize(20, 20))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for number, column in enumerate(rows.columns):
            if column.widest:
                width = max(map(self.fontMetrics().horizontalAdvance, (column.widest, column.title)))
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Fixed)
                header.resizeSection(number, width + 22)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def selected(self) -> list[T]:
        spans = self.selectionModel().selection().toList()
        numbers = {number for span in spans for number in range(span.top(), span.bottom() + 1)}
        return [self.rows.items[number] for number in sorted(numbers)]

    def select(self, wanted: Callable[[T], bool]) -> None:
        selection, start = QItemSelection(), 0
        for chosen, run in groupby(map(wanted, self.rows.items)):
            end = start + len(list(run))
            if chosen:
                selection.select(
                    self.rows.index(start, 0), self.rows.index(end - 1, len(self.rows.columns) - 1)
                )
            start = end
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def sort_by_header(self, column: int = 0, descending: bool = False) -> None:
        """From now on, a click on a column's title sorts by it."""
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        for number, each in enumerate(self.rows.columns):
            if each.widest:
                header.resizeSection(number, header.sectionSize(number) + SORT_ARROW_PIXELS)
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        header.setSortIndicator(column, order)
        header.sortIndicatorChanged.connect(self._sort)
        self._sort(column, order)

    def fit_columns(self) -> None:
        """For short tables, since it measures every cell."""
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setStretchLastSection(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        chosen = {id(item) for item in self.selected()}
        self.rows.order = self.rows.columns[column], order == Qt.SortOrder.DescendingOrder
        self.rows.replace(self.rows.items)
        self.select(lambda item: id(item) in chosen)
