import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QMessageBox

from sid_desktop.gui import theme
from sid_desktop.gui.jobs import Job
from sid_desktop.gui.people.forms import GroupForm, MergeForm, PairForm, RenameForm
from sid_desktop.store import backup
from sid_desktop.store.exchange import SUFFIX
from tests.gui.user import other_speech


@pytest.fixture
def library(user):
    return user.window.workspace.library


def listed(user):
    return [person.name for person in user.window.places.people.table.rows.items]


def test_search_ignores_case(user):
    user.menu("Search")
    user.qtbot.keyClicks(user.window.focusWidget(), "LIN")
    assert listed(user) == ["Linda"]


def test_rename_refuses_a_taken_name_and_keeps_the_person_selected(user):
    page = user.open_person("Linda")
    user.click("Rename…")
    form = user.dialog(RenameForm)
    form.field.setText("JOHN")
    assert not form.ok.isEnabled() and "taken" in form.hint.text()
    form.field.setText("Ada")
    user.click("Rename")
    user.sees_people("Ada", "John")
    assert page.name.text() == "Ada"
    assert [speaker.name for speaker in user.window.places.sidebar.people.table.selected()] == ["Ada"]


def test_a_name_is_never_read_as_markup(user, library):
    name = "<b>x</b> & <img src=y>"
    library.rename(library.named("Linda").id, name)
    user.open_person(name)
    user.click("Delete…")
    user.dialog(QMessageBox)
    showing = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert len(showing) >= 2
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    tip = user.window.places.sidebar.people.table.rows.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;x" in tip


def test_recolour(user, library):
    user.open_person("Linda")
    user.menu("Indigo")
    workspace, linda = user.window.workspace, library.named("Linda")
    user.wait(lambda: workspace.roster.colour(linda.id).name() == theme.SPEAKER_COLOURS["Indigo"])


def test_merge_then_play_and_remove_a_recording(user, library, fake_audio):
    page = user.open_person("Linda")
    assert not page.remove.isEnabled(), "the last recording cannot be removed"
    user.click("Merge…")
    user.dialog(MergeForm).field.setText("john")
    user.click("Merge")
    user.sees_people("John")
    user.wait(lambda: len(page.recordings.rows.items) == 2)
    user.click("Play")
    user.wait(lambda: fake_audio.played)
    user.click("Remove…")
    user.click("Remove")
    user.wait(lambda: library.named("John").recordings == 1)


def test_delete_asks_first_and_can_be_undone(user, library):
    user.open_person("John")
    user.click("Delete…")
    user.press(user.dialog(QMessageBox), "Return")
    user.dialog_closes(QMessageBox)
    assert library.find("John")
    user.click("Delete…")
    user.click("Delete")
    user.sees_people("Linda")
    assert user.window.page is user.window.places.people
    user.click("Undo")
    user.sees_people("John", "Linda")
    assert user.window.workspace.recognizer.identify(other_speech("John")).speaker == "John"


def test_quality_names_whom_someone_is_confused_with(user):
    user.window.workspace.recognizer.enroll("Twin", [other_speech("Linda")])
    page = user.open_person("Twin")
    user.wait(lambda: "Linda" in page.confusion.text())
    assert page.advice.text()


def test_only_the_ticked_are_searched_for(user):
    people, recognizer = user.window.places.sidebar.people, user.window.workspace.recognizer
    user.open_person("Linda")
    user.press(people.table, "Space")
    user.wait(lambda: people.summary.text() == "1 of 2 here today")
    assert recognizer.identify(other_speech("Linda")).speaker is None
    user.menu("Everyone")
    user.wait(lambda: people.summary.text() == "2 people enrolled")
    assert recognizer.identify(other_speech("Linda")).speaker == "Linda"


def test_clicking_a_tick_stays_on_the_listening_page(user, library):
    table = user.window.places.sidebar.people.table
    user.qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(16, table.rowHeight(0) // 2)
    )
    user.wait(lambda: not library.named("John").present)
    assert user.window.page is user.window.listen


def test_export_delete_and_import(user, tmp_path):
    user.menu("Export everyone…")
    user.choose(tmp_path / "team")
    user.reads("Exported 2 people")
    user.menu("People")
    user.window.places.people.table.selectAll()
    user.click("Delete…")
    user.click("Delete")
    user.sees_people()
    user.menu("Import…")
    user.choose(tmp_path / f"team{SUFFIX}")
    user.sees_people("John", "Linda")


def test_the_table_sorts_and_has_named_guests(user, library):
    library.add_guest("Zoë")
    user.menu("People")
    user.wait(lambda: listed(user) == ["John", "Linda", "Zoë"])
    table = user.window.places.people.table
    table.horizontalHeader().setSortIndicator(3, Qt.SortOrder.AscendingOrder)
    assert listed(user)[0] == "Zoë" and user.names() == ["John", "Linda"]
    table.selectRow(0)
    user.click("Open")
    assert user.window.places.person.summary.text() == "A name only"


def test_someone_enrolled_twice_is_pointed_out_and_merged_with_undo(user, library):
    user.window.workspace.recognizer.enroll("Twin", [other_speech("Linda")])
    user.reads("sound like one person")
    user.click("Show")
    user.window.places.people.duplicates.buttons["Merge…"].click()
    assert [option.text() for option in user.dialog(PairForm).options if option.isChecked()] == ["Linda"]
    user.click("Merge")
    user.sees_people("John", "Linda")
    assert library.named("Linda").recordings == 2 and user.window.places.people.duplicates.isHidden()
    user.click("Undo")
    user.sees_people("John", "Linda", "Twin")


def test_two_people_who_sound_alike_are_asked_about_once(user, launch):
    user.window.workspace.recognizer.enroll("Twin", [other_speech("Linda")])
    user.click("Show")
    user.click("Two people")
    user.window.close()
    later = launch()
    later.wait(lambda: not later.window.findChildren(Job))
    assert len(later.window.workspace.recognizer.duplicates()) == 1
    assert later.window.places.people.duplicates.pairs == []


def test_a_group_says_who_is_here_today(user, library):
    workspace, linda = user.window.workspace, library.named("Linda")
    workspace.set_present([linda.id])
    user.wait(lambda: workspace.roster.present == {linda.id})
    user.menu("Save the ticked as a group…")
    user.dialog(GroupForm).field.setText("Sales")
    user.click("Save")
    user.wait(lambda: workspace.roster.groups_of(linda) == ["Sales"])
    user.menu("Everyone")
    user.wait(lambda: len(workspace.roster.present) == 2)
    user.menu("Sales")
    user.wait(lambda: workspace.roster.present == {linda.id})


def test_back_up_and_restore(user, library, tmp_path):
    user.menu("Back up everything…")
    user.choose(tmp_path / "all")
    user.reads("Backed up")
    library.delete(library.named("John").id)
    user.sees_people("Linda")
    user.menu("Restore a backup…")
    user.choose(tmp_path / f"all{backup.SUFFIX}")
    assert "2 people" in user.dialog(QMessageBox).text()
    user.click("Replace everything")
    user.sees_people("John", "Linda")


def test_a_file_that_is_no_backup_changes_nothing(user, tmp_path):
    (tmp_path / "notes.txt").write_text("not a backup, " * 100)
    user.menu("Restore a backup…")
    user.choose(tmp_path / "notes.txt")
    assert "not a backup" in user.dialog(QMessageBox).text()
    assert user.names() == ["John", "Linda"]
