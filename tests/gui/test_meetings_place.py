"""The Meetings place: opening recordings, naming guests, finding meetings and sending them."""

import csv
import shutil
import threading
from datetime import datetime
from functools import partial
from types import SimpleNamespace

import av
import numpy as np
import pypdf
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from sid_desktop.audio import RATE
from sid_desktop.errors import SidError
from sid_desktop.gui.review import place
from sid_desktop.gui.review.naming import NameForm
from sid_desktop.gui.review.options import OptionsForm
from sid_desktop.gui.review.sightings import SightingsForm
from sid_desktop.gui.widgets.dialogs import Form
from sid_desktop.live.demo import CONVERSATION, DEMO
from sid_desktop.meetings import recordings
from sid_desktop.store.logs import Logs
from sid_desktop.store.turn import Turn
from tests.demo_voices import cut_short
from tests.gui.reviewing import LEFT, Reviewer, drop, log_meeting, pick, spoken
from tests.gui.user import enrollment_file, other_speech


def clip(voice):
    return DEMO / "other" / f"{voice}.opus"


def titles(user):
    return [entry.title for entry in user.window.meetings.list.table.rows.items]


def enrolled(user):
    return sorted(speaker.name for speaker in user.window.workspace.library.speakers())


def click_row(user, table, number, held=Qt.KeyboardModifier.NoModifier):
    user.qtbot.mouseClick(
        table.viewport(), LEFT, held, table.visualRect(table.rows.index(number, 0)).center()
    )


@pytest.fixture
def with_guest(user):
    """A meeting at which Cori, who is not enrolled, spoke twice."""
    turns = [Turn(0, 9, stranger=1), Turn(10, 19, stranger=1)]
    return Reviewer(user, log_meeting(user, turns, sound=enrollment_file("Cori")))


def name_the_guest(user, name):
    user.click("Name Guest 1")
    form = user.dialog(NameForm)
    form.field.setText(name)
    user.wait(lambda: "Fetching" not in form.limit.text())
    return form


def test_a_dropped_file_opens_with_a_card_for_its_guest(user):
    drop(user, CONVERSATION)
    review = Reviewer(user)
    assert {"Linda", "John", "Guest 1"} <= set(review.lanes())
    card = next(iter(review.page.cards.cards.values()))
    user.wait(lambda: card.suggestions[0].isVisible())
    assert card.isVisible() and card.play.isEnabled()


def test_the_same_file_continues_the_same_work_even_after_a_restart(user, launch, tmp_path):
    drop(user, clip("John"))
    review = Reviewer(user)
    review.player.go_to(review.meeting.turns[0])
    review.press("0")
    corrected = user.wait(lambda: "Guest 1" in review.lanes() and review.turns())
    user.window.close_without_asking()
    later = launch()
    drop(later, shutil.copy(clip("John"), tmp_path / "copy.opus"))
    assert Reviewer(later).turns() == corrected
    assert len(later.window.workspace.archive.list()) == 1


def test_a_recording_that_is_unreadable_or_cut_short_says_so(user, tmp_path):
    (tmp_path / "empty.mp3").touch()
    drop(user, tmp_path / "empty.mp3")
    user.reads("It is empty")
    drop(user, cut_short("John", tmp_path / "cut.flac"))
    user.reads("cut.flac is damaged")
    assert "John" in Reviewer(user).lanes()


def test_a_folder_is_labelled_in_the_background_past_its_bad_files(user, tmp_path):
    folder = tmp_path / "talks"
    folder.mkdir()
    for voice in ("John", "Linda"):
        shutil.copy(clip(voice), folder)
    for name in ("a.wav", "Kim.mp3"):
        (folder / name).touch()
    drop(user, folder)
    user.reads("2 meetings are ready")
    user.wait(lambda: len(titles(user)) == 2)
    user.click("See why")
    assert "Kim.mp3" in user.dialog(QMessageBox).detailedText()


def test_the_queue_skips_takes_more_and_cancels_while_another_meeting_is_open(user, monkeypatch):
    begun, queue = [], user.window.meetings.queue

    def endless(recognizer, archive, path, analysis, progress):
        begun.append(path.stem)
        while not threading.Event().wait(0.01):
            progress(1, 2)

    monkeypatch.setattr(place, "analyse", endless)
    drop(user, clip("Cori"), clip("John"))
    user.wait(lambda: "1 of 2" in queue.left.text() and queue.bar.value() > 0)
    drop(user, clip("Linda"), clip("John"))
    review = Reviewer(user, log_meeting(user, [Turn(0, 5)]))
    user.click("Skip this one")
    user.wait(lambda: "2 of 3" in queue.left.text() and len(begun) == 2)
    user.click("Cancel all")
    user.wait(lambda: not user.window.meetings.busy)
    assert begun == ["Cori", "John"] and review.page.isVisible() and not queue.isVisible()


def test_the_number_of_people_can_be_given(newcomer):
    """Three people speak, so only the option can make them two."""
    newcomer.menu("Meetings")
    newcomer.menu("Open with options…")
    newcomer.choose(CONVERSATION)
    form = newcomer.dialog(OptionsForm)
    assert not form.tracks
    form.speakers.setValue(2)
    newcomer.click("Label it")
    assert set(Reviewer(newcomer).lanes()) - {"Unknown"} == {"Guest 1", "Guest 2"}


def test_a_track_can_be_left_out_and_taken_back(user, tmp_path):
    path = tmp_path / "call.mka"
    with av.open(path, "w") as file:
        streams = [file.add_stream("flac", RATE, layout="mono") for _ in range(2)]
        quiet = np.zeros(8 * RATE, np.float32)
        john, linda = (other_speech(voice)[: len(quiet)] for voice in ("John", "Linda"))
        for stream, parts in zip(streams, ([john, quiet], [quiet, linda]), strict=True):
            frame = av.AudioFrame.from_ndarray(np.concatenate(parts)[None], "flt", "mono")
            frame.rate, frame.pts = RATE, 0
            file.mux([*stream.encode(frame), *stream.encode()])
    drop(user, path)
    review = Reviewer(user)
    for heard in ({"Linda"}, {"John", "Linda"}):
        pick(review.page.more.menu(), "Label again")
        user.dialog(OptionsForm).tracks[1].click()
        user.click("Label it")
        user.wait(lambda heard=heard: set(review.lanes()) == heard and not user.window.meetings.busy)


def test_a_transcript_is_written_in_the_background_and_can_be_erased(user, with_guest, monkeypatch):
    greeter = SimpleNamespace(transcribe=lambda passage: passage.place(spoken("hello there", 1)))
    monkeypatch.setattr(place, "with_model", lambda parent, workspace, then: then())
    monkeypatch.setattr(recordings, "open_transcriber", lambda *settings: greeter)
    found = partial(user.window.workspace.archive.search_words, "hello")
    user.click("Transcribe")
    user.wait(lambda: with_guest.list.rows.items[0].text == "hello there")
    assert found() and not with_guest.page.unsaved.isVisible()
    pick(with_guest.page.more.menu(), "Erase the transcript")
    user.wait(with_guest.page.unsaved.isVisible)
    assert not found()
    user.click("Save them")
    user.wait(found)


def test_a_moved_sound_is_asked_for_and_another_is_refused(user, tmp_path):
    sound = shutil.copy(clip("John"), tmp_path / "before.opus")
    meeting = log_meeting(user, [Turn(0, 5)], sound=sound)
    moved = sound.rename(tmp_path / "after.opus")
    review = Reviewer(user, meeting)
    assert "before.opus" in review.page.lost.message.text() and not review.player.button.isEnabled()
    user.click("Find it…")
    user.choose(clip("Linda"))
    assert "not the sound" in user.dialog(QMessageBox).text()
    user.click("OK")
    user.click("Find it…")
    user.choose(moved)
    user.wait(lambda: review.player.button.isEnabled() and not review.page.lost.isVisible())


def test_one_name_labels_a_voice_and_with_consent_learns_it_until_undone(user, with_guest):
    name_the_guest(user, "Cori").consent.click()
    user.click("Save the name and voice")
    with_guest.sees((0, 9, "Cori"), (10, 19, "Cori"))
    assert not with_guest.page.cards.isVisible()
    assert user.window.workspace.recognizer.identify(other_speech("Cori")).speaker == "Cori"
    user.click("Undo the last edit")
    with_guest.sees((0, 9, "unknown-1"), (10, 19, "unknown-1"))
    assert enrolled(user) == ["John", "Linda"] and with_guest.page.cards.isVisible()


def test_without_consent_only_the_name_is_kept_and_it_can_be_taken_off(user, with_guest):
    name_the_guest(user, "<i>Cori</i> & co")
    user.click("Save the name")
    user.wait(lambda: with_guest.lanes() == ["<i>Cori</i> & co"])
    assert enrolled(user) == ["John", "Linda"]
    with_guest.lane_menu("<i>Cori</i> & co", "Take the name off")
    user.wait(lambda: with_guest.page.cards.isVisible() and not with_guest.meeting.turns[0].name)


def test_one_turn_can_be_named_apart_from_its_voice(user, with_guest):
    with_guest.click("Guest 1", 5)
    with_guest.press("W")
    form = user.dialog(NameForm)
    form.whole_voice.click()
    form.field.setText("john")
    user.click("Save the name")
    with_guest.sees((0, 9, "John"), (10, 19, "unknown-1"))


def test_a_card_suggests_the_enrolled_person_whom_the_voice_is_like(user):
    review = Reviewer(user, log_meeting(user, [Turn(0, 6, stranger=1)], sound=clip("John")))
    [card] = review.page.cards.cards.values()
    user.wait(lambda: "John" in card.suggestions[0].text())
    user.click("Guest 1 is John")
    user.click("Save the name")
    review.sees((0, 6, "John"))
    assert user.window.workspace.library.named("John").recordings == 1


def test_a_meeting_without_sound_takes_names_but_teaches_nothing(user):
    review = Reviewer(user, log_meeting(user, [Turn(0, 30, stranger=1)]))
    form = name_the_guest(user, "Cori")
    assert not form.consent.isEnabled() and "not at hand" in form.limit.text()
    user.click("Save the name")
    review.sees((0, 30, "Cori"))


def test_someone_who_is_learned_is_looked_for_in_past_meetings(user, with_guest):
    past = log_meeting(user, [Turn(0, 9, stranger=1)], "Last week", sound=clip("Cori"))
    other = log_meeting(user, [Turn(0, 9, stranger=1)], "Without her", sound=clip("John"))
    name_the_guest(user, "Cori").consent.click()
    user.click("Save the name and voice")
    user.click("Look for them")
    assert len(user.dialog(SightingsForm).ticks) == 1 and past.turns[0].name is None
    user.click("Name them")
    user.reads("Named Cori in 1 meeting")
    assert [meeting.turns[0].name for meeting in (past, other)] == ["Cori", None]


def hear_a_stranger(user, fake_audio):
    user.click("Start listening")
    fake_audio.play(other_speech("Cori"))
    user.wait(lambda: any(turn.seconds > 5 for turn in user.window.listen.log.turns))
    assert enrolled(user) == ["John", "Linda"], "it must never learn by itself"


def test_a_live_turn_teaches_without_stopping_the_meeting(user, fake_audio):
    hear_a_stranger(user, fake_audio)
    log = user.window.listen.log
    log.table.select(lambda turn: turn.seconds > 5)
    user.click("Who was this?")
    form = user.dialog(NameForm)
    form.field.setText("Cori")
    user.wait(form.consent.isEnabled)
    form.consent.click()
    user.click("Save the name and voice")
    user.wait(lambda: "Cori" in [turn.name for turn in log.turns])
    fake_audio.keep_playing(other_speech("Cori"))
    user.sees_speaking("Cori")


def test_a_guest_is_learned_after_listening_though_no_sound_was_saved(user, fake_audio):
    hear_a_stranger(user, fake_audio)
    user.stop_listening()
    assert not Reviewer(user).meeting.sound.files
    name_the_guest(user, "Cori").consent.click()
    user.click("Save the name and voice")
    user.wait(lambda: "Cori" in enrolled(user))


@pytest.fixture
def archive(user):
    linda, john = (user.window.workspace.library.named(name).id for name in ("Linda", "John"))
    words = spoken("about the budget", 10)
    log_meeting(user, [Turn(10, 20, linda, words=words)], "Plans", started=datetime(2026, 3, 2))
    log_meeting(user, [Turn(0, 5), Turn(10, 14, john, words=words)], "Retro", started=datetime(2026, 4, 7))
    user.menu("Meetings")
    user.wait(lambda: titles(user) == ["Retro", "Plans"])
    return user.window.meetings.list


def test_meetings_are_found_by_title_person_and_date(user, archive):
    for text, found in (("plan", ["Plans"]), ("john", ["Retro"]), ("2026-03", ["Plans"]), ("100%", [])):
        archive.search.setText(text)
        user.wait(lambda found=found: titles(user) == found)
    assert archive.nothing.isVisible()


def test_words_are_found_by_who_said_them_and_open_at_their_moment(user, archive):
    archive.search.setText("Budget")
    user.wait(lambda: len(archive.hits.rows.items) == 2)
    user.qtbot.keyClicks(archive.said_by, "Said by J")
    user.wait(lambda: [hit.title for hit in archive.hits.rows.items] == ["Retro"])
    click_row(user, archive.hits, 0)
    review = Reviewer(user)
    assert review.player.position == 12 and review.player.selected[0].name == "John"


def test_a_meeting_is_renamed_and_deleted_with_undo(user, archive):
    click_row(user, archive.table, 1)
    review = Reviewer(user)
    pick(review.page.more.menu(), "Rename")
    user.dialog(Form).findChild(QLineEdit).setText("Q2 <plans>")
    user.click("Rename")
    user.wait(lambda: review.page.title.text() == "Q2 <plans>")
    pick(review.page.more.menu(), "Delete")
    user.wait(lambda: archive.isVisible() and titles(user) == ["Retro"])
    user.click("Undo")
    user.wait(lambda: titles(user) == ["Retro", "Q2 <plans>"])


def test_several_meetings_are_deleted_at_once(user, archive):
    for number in (0, 1):
        click_row(user, archive.table, number, Qt.KeyboardModifier.ControlModifier)
    next(action for action in archive.table.actions() if action.text() == "Delete").trigger()
    user.reads("Deleted 2 meetings")
    user.wait(lambda: "Who spoke when?" in user.words_on_screen())


def test_the_meeting_that_is_going_on_is_not_deleted(user):
    live = user.window.workspace.archive.begin("Now")
    live.add(Turn(0, 5, stranger=1))
    user.menu("Meetings")
    table = user.window.meetings.list.table
    user.wait(lambda: titles(user) == ["Now"])
    table.selectAll()
    next(action for action in table.actions() if action.text() == "Delete").trigger()
    assert "still going on" in user.dialog(QMessageBox).text()
    assert len(user.window.workspace.archive.list()) == 1


def test_a_meeting_that_is_not_saved_is_said_to_be_so_and_saved_on_quitting(user, monkeypatch):
    def refuse(*arguments):
        raise SidError("The disk is full.")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(Logs, "write", refuse)
        drop(user, clip("John"))
        user.reads("The disk is full.")
        Reviewer(user)
        user.window.close()
        assert "The disk is full." in user.dialog(QMessageBox).text()
    user.click("Save and quit")
    user.wait(user.window.isHidden)
    assert [meeting.title for meeting in user.window.workspace.archive.list()] == ["John"]


def send(user, review, words, path):
    menu = review.page.send.menu()
    next(action for action in menu.actions() if words in action.text()).trigger()
    user.choose(path)


def test_a_meeting_is_copied_and_saved_for_sending(user, archive, tmp_path):
    click_row(user, archive.table, 0)
    review = Reviewer(user)
    pick(review.page.send.menu(), "Copy the summary")
    user.reads("Copied the summary")
    assert all(part in QApplication.clipboard().text() for part in ("Retro", "John", "44%"))
    send(user, review, "CSV", tmp_path / "retro")
    user.reads("retro.csv")
    rows = csv.DictReader((tmp_path / "retro.csv").read_text("utf-8-sig").splitlines())
    assert [row["speaker"] for row in rows] == ["unknown", "John"]
    send(user, review, "PDF", tmp_path / "retro")
    user.reads("retro.pdf")
    text = pypdf.PdfReader(tmp_path / "retro.pdf").pages[0].extract_text()
    assert all(part in text for part in ("Retro", "John", "44%"))
