import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QFileDialog, QWidget

from sid_desktop.gui import theme
from sid_desktop.gui.captions import Caption, Captions
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets import dialogs
from sid_desktop.gui.widgets.avatar import initials
from sid_desktop.gui.widgets.layout import Adaptive
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import Label, elided
from sid_desktop.store.turn import Turn
from tests.gui.user import User


@pytest.mark.parametrize(
    ("name", "letters"),
    [
        ("Linda", "L"),
        ("ada king lovelace", "AL"),
        ("E\u0301mile Zola (sales)", "E\u0301Z"),
        ("Guest 12", "G12"),
        ("Room 1001", "R1"),
        ("", ""),
    ],
)
def test_initials(name, letters):
    assert initials(name) == letters


@pytest.mark.parametrize(("name", "side"), [("אברהם בן יצחק הכהן הגדול", min), ("Abraham son of Isaac", max)])
def test_a_long_name_is_cut_where_it_ends(name, side):
    label = Label()
    text = elided(name, label.fontMetrics(), 70)
    layout = QTextLayout(text, label.font())
    option = layout.textOption()
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)  # as in any widget of ours
    layout.setTextOption(option)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    places = {c: layout.glyphRuns(text.index(c), 1)[0].positions()[0].x() for c in (name[0], "…")}
    assert side(places, key=places.get) == "…"


def test_fifty_guests_have_colours_of_their_own():
    guests = {Roster().turn_colour(Turn(0, 1, stranger=number)).name() for number in range(1, 51)}
    assert len(guests) == 50 and not guests & set(theme.SPEAKER_COLOURS.values())


def test_a_sorted_table_keeps_its_order_and_selection(qtbot):
    table = Table("Numbers", Rows([Column("Number", str, key=int)]))
    qtbot.addWidget(table)
    table.sort_by_header()
    table.rows.replace([10, 9, 100])
    assert table.rows.items == [9, 10, 100]
    table.selectRow(0)
    table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    assert (table.rows.items, table.selected()) == ([100, 10, 9], [9])


def test_a_row_stacks_when_narrow(qtbot):
    left, right = Label("x" * 20), Label("x" * 20)
    both = Adaptive(left, right, below=500)
    qtbot.addWidget(both)
    both.resize(600, 100)
    both.show()
    assert left.y() == right.y()
    both.resize(450, 100)
    qtbot.waitUntil(lambda: left.y() < right.y())


def test_file_dialogs_remember_their_folder(qtbot, tmp_path):
    user = User(qtbot, QWidget())
    qtbot.addWidget(user.window)
    user.window.show()
    (tmp_path / "calls").mkdir()
    (tmp_path / "calls" / "a.wav").touch()
    dialogs.choose_file(user.window, "Open", dialogs.AUDIO_FILES, print)
    user.choose(tmp_path / "calls" / "a.wav")
    dialogs.choose_files(user.window, "Add", dialogs.AUDIO_FILES, print)
    assert user.dialog(QFileDialog).directory().path() == (tmp_path / "calls").as_posix()


def test_a_caption_takes_its_direction_from_its_words_and_follows_the_newest(qtbot):
    view, colour = Captions(), theme.guest_colour(1)
    qtbot.addWidget(view)
    view.resize(200, 80)
    view.show()
    view.show_lines([Caption("אברהם", colour, "Hello."), Caption("Ada", colour, "שלום.")] * 9)
    ways = [view.document().findBlockByNumber(number).textDirection() for number in (0, 1)]
    assert ways == [Qt.LayoutDirection.LeftToRight, Qt.LayoutDirection.RightToLeft]
    bar = view.verticalScrollBar()
    qtbot.waitUntil(lambda: bar.value() == bar.maximum() > 0)
    bar.triggerAction(bar.SliderAction.SliderToMinimum)
    view.show_lines([*view.lines, Caption("Ada", colour, "More.")])
    assert bar.value() == 0
