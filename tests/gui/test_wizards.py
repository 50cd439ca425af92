import shutil
import threading

import numpy as np
from PySide6.QtWidgets import QMessageBox

from sid_desktop.audio.files import read_audio
from sid_desktop.errors import SidError
from sid_desktop.gui.enroll.summary import SummaryDialog
from sid_desktop.gui.enroll.wizards import FilesWizard, VoiceWizard
from sid_desktop.gui.jobs import ProgressDialog
from sid_desktop.live.demo import DEMO
from sid_desktop.live.soundcheck import Flaw
from tests.demo_voices import cut_short
from tests.gui.user import enrollment_file, other_speech
from tests.waiting import wait_for


def reach_recording(user, name):
    user.menu("Enroll by voice…")
    wizard = user.dialog(VoiceWizard)
    user.say_who(wizard.who.form, name)
    user.click("Next")
    user.click("Next")
    return wizard


def record(user, wizard, fake_audio, samples, seconds):
    fake_audio.keep_playing(samples)
    user.click("Record")
    user.wait(lambda: wizard.record.speech_seconds > seconds)
    user.click("Next")
    user.wait(wizard.playback.isComplete)


def reach_review(user, name, *files):
    user.menu("Enroll from files…")
    wizard = user.dialog(FilesWizard)
    for file in files:
        user.click("Add files…")
        user.choose(file)
    user.click("Next")
    user.say_who(wizard.who.form, name)
    user.click("Next")
    return wizard


def test_it_takes_a_usable_name_and_consent(newcomer, library_folder):
    newcomer.click("Enroll by voice…")
    form = newcomer.dialog(VoiceWizard).who.form
    form.field.setText("Ada")
    assert not newcomer.button("Next").isEnabled()
    form.consent.click()
    assert newcomer.button("Next").isEnabled()
    form.field.setText("a" * 300)
    assert not newcomer.button("Next").isEnabled() and "at most" in form.hint.text()


def test_record_play_back_try_and_save(newcomer, fake_audio):
    wizard = reach_recording(newcomer, "Zoë <b>&")
    assert fake_audio.opened == 0 and not newcomer.button("Next").isEnabled()
    record(newcomer, wizard, fake_audio, read_audio(enrollment_file("Linda")), 20)
    newcomer.wait(lambda: not fake_audio.streams)
    newcomer.click("Play")
    newcomer.wait(lambda: fake_audio.played)
    newcomer.click("Next")
    fake_audio.keep_playing(other_speech("Linda"))
    newcomer.click("Try it")
    newcomer.wait(lambda: wizard.trial.now.plate.name.text() == "Zoë <b>&")
    assert newcomer.window.workspace.library.speakers() == []
    newcomer.click("Save")
    newcomer.sees_people("Zoë <b>&")
    assert newcomer.window.page is newcomer.window.listen
    newcomer.wait(lambda: not fake_audio.streams)


def test_the_microphone_check_tells_good_from_clipping(newcomer, fake_audio):
    wizard = reach_recording(newcomer, "Ada")
    newcomer.click("Back")
    fake_audio.keep_playing(other_speech("John"))
    newcomer.click("Test the microphone")
    newcomer.wait(lambda: "good" in wizard.check.verdict.text())
    fake_audio.keep_playing(np.clip(50 * other_speech("John"), -1, 1))
    newcomer.wait(lambda: wizard.check.problem.message.text() == Flaw.CLIPPING)
    assert not wizard.check.verdict.text()


def test_the_badge_shows_while_the_wizard_records(newcomer):
    status, tray = newcomer.window.status.microphone, newcomer.window.tray
    reach_recording(newcomer, "Ada")
    newcomer.click("Record")
    newcomer.wait(lambda: "Microphone on" in status.text() and tray.toolTip().endswith(": listening"))
    newcomer.click("Pause")
    newcomer.wait(lambda: status.text() == "Not listening" and "not listening" in tray.toolTip())


def test_silence_makes_no_progress_and_it_says_why(newcomer):
    wizard = reach_recording(newcomer, "Ada")
    newcomer.click("Record")
    newcomer.wait(lambda: wizard.record.problem.message.text() == Flaw.NO_SPEECH)
    assert wizard.record.progress.value() == 0


def test_redo_discards_and_cancel_leaves_nothing(newcomer, fake_audio, library_folder):
    before = {path: path.read_bytes() for path in library_folder.iterdir()}
    wizard = reach_recording(newcomer, "Ada")
    record(newcomer, wizard, fake_audio, other_speech("John"), 4)
    newcomer.click("Discard and record again")
    assert wizard.currentPage() is wizard.record and wizard.record.speech_seconds == 0
    newcomer.click("Record")
    newcomer.wait(lambda: fake_audio.streams)
    newcomer.click("Cancel")
    newcomer.wait(lambda: not fake_audio.streams)
    assert {path: path.read_bytes() for path in library_folder.iterdir()} == before


def test_it_warns_of_a_voice_that_is_already_enrolled(user, fake_audio):
    wizard = reach_recording(user, "Someone new")
    record(user, wizard, fake_audio, other_speech("Linda"), 8)
    assert "Linda" in wizard.playback.warnings.message.text()


def test_it_warns_of_two_people(newcomer):
    wizard = reach_review(newcomer, "Ada", enrollment_file("Linda"), enrollment_file("John"))
    assert "more than one person" in newcomer.wait(wizard.review.warnings.message.text)


def test_it_warns_of_a_file_that_was_cut_short(newcomer, tmp_path):
    wizard = reach_review(newcomer, "Ada", cut_short("Linda", tmp_path / "cut.flac"))
    assert "cut.flac is damaged" in newcomer.wait(wizard.review.warnings.message.text)


def test_files_add_to_someone_enrolled_and_that_can_be_undone(user):
    library = user.window.workspace.library
    wizard = reach_review(user, " linda ", DEMO / "other" / "Linda.opus")
    assert "adds to Linda" in wizard.who.form.hint.text()
    user.click("Save")
    user.reads("Added to the voice samples of Linda")
    assert library.named("Linda").recordings == 2
    user.click("Undo")
    user.reads("Undone")
    assert library.named("Linda").recordings == 1


def test_an_unreadable_file_is_named_and_cannot_be_saved(newcomer, tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    wizard = reach_review(newcomer, "Ada", tmp_path / "notes.wav")
    newcomer.wait(lambda: "notes.wav" in wizard.review.verdict.text())
    assert not newcomer.button("Save").isEnabled()


def test_a_failed_save_can_be_tried_again(newcomer, monkeypatch):
    def refuse(*arguments, **options):
        raise SidError("The disk is full.")

    reach_review(newcomer, "Ada", enrollment_file("Linda"))
    with monkeypatch.context() as patch:
        patch.setattr(newcomer.window.workspace.library, "enroll", refuse)
        newcomer.click("Save")
        assert "The disk is full." in newcomer.dialog(QMessageBox).text()
    newcomer.click("OK")
    newcomer.click("Save")
    newcomer.sees_people("Ada")


def choose_many(user, folder):
    user.click("Many people, from a folder with a subfolder for each")
    user.click("Choose the folder…")
    user.choose(folder)
    user.click("Next")


def test_a_folder_enrolls_everyone_and_lists_what_it_skipped(newcomer, tmp_path):
    for name in ("Linda", "John"):
        (tmp_path / "team" / name).mkdir(parents=True)
        shutil.copy(enrollment_file(name), tmp_path / "team" / name)
    (tmp_path / "team" / "John" / "broken.mp3").write_text("not audio")
    newcomer.click("Use files…")
    choose_many(newcomer, tmp_path / "team")
    assert not newcomer.button("Save").isEnabled()
    newcomer.click("Everyone in the folder agrees to have their voice stored")
    newcomer.click("Save")
    assert "broken.mp3" in newcomer.dialog(SummaryDialog).detail.text()
    newcomer.sees_people("John", "Linda")


def test_cancelling_a_folder_tells_who_was_saved_and_their_warnings(user, tmp_path, monkeypatch):
    library, saving, cancelled = user.window.workspace.library, threading.Event(), threading.Event()

    def save_slowly(*arguments, save=library.enroll):
        saving.set()
        wait_for(cancelled.is_set)
        return save(*arguments)

    monkeypatch.setattr(library, "enroll", save_slowly)
    for name, voice in (("Twin", "Linda"), ("Zoë", "Cori")):
        (tmp_path / "team" / name).mkdir(parents=True)
        shutil.copy(DEMO / "other" / f"{voice}.opus", tmp_path / "team" / name)
    user.menu("Enroll from files…")
    choose_many(user, tmp_path / "team")
    user.click("Everyone in the folder agrees to have their voice stored")
    user.click("Save")
    user.wait(saving.is_set)
    user.dialog(ProgressDialog)
    user.click("Cancel")
    cancelled.set()
    summary = user.dialog(SummaryDialog)
    assert "Cancelled after enrolling 1 person" in summary.title.text()
    assert any(row.name == "Twin" and "Linda" in row.detail for row in summary.table.rows.items)
    user.sees_people("John", "Linda", "Twin")
