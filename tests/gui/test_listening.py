import threading
from dataclasses import replace

from PySide6.QtWidgets import QMessageBox

from sid_desktop import Recognizer
from sid_desktop.audio.files import read_audio
from sid_desktop.engine.result import Result, Verdict
from sid_desktop.errors import SidError
from sid_desktop.gui import now_speaking
from sid_desktop.gui.demo import DemoWindow
from sid_desktop.live.snapshot import Snapshot, State
from sid_desktop.live.tracker import Tracker
from sid_desktop.search import methods
from sid_desktop.settings import SearchOptions
from sid_desktop.store.logs import Logs
from sid_desktop.store.turn import Turn
from tests.fake_sounddevice import FakeDevice
from tests.gui.user import User, enrollment_file, other_speech


def test_an_empty_library_shows_how_to_begin(newcomer):
    welcome = newcomer.window.places.welcome
    assert newcomer.window.page is welcome and welcome.better_recognition.isVisible()
    assert newcomer.button("Enroll by voice…") and newcomer.button("Try the demo")


def test_a_meeting_needs_nobody_enrolled_and_opens_for_review(newcomer, fake_audio):
    window = newcomer.window
    newcomer.click("Start listening")
    fake_audio.keep_playing(other_speech("Cori"))
    newcomer.sees_speaking("Guest 1")
    newcomer.stop_listening()
    newcomer.wait(lambda: window.page is window.meetings)
    assert {turn.label for turn in window.meetings.review.meeting.turns} == {"unknown-1"}


def test_the_microphone_is_open_only_when_asked_and_the_window_says_so(user, fake_audio):
    status = user.window.status.microphone
    assert (fake_audio.opened, status.text()) == (0, "Not listening")
    user.click("Start listening")
    user.wait(lambda: "Microphone on" in status.text())
    assert len(fake_audio.streams) == 1
    user.stop_listening()
    assert (fake_audio.streams, status.text()) == ([], "Not listening")


def test_each_speaker_is_shown_and_announced_once(user, fake_audio, monkeypatch):
    announced = []
    monkeypatch.setattr(now_speaking, "announce", lambda source, text: announced.append(text))
    user.menu("Compact view")
    user.click("Start listening")
    for voice, shown in (("Linda", "Linda"), ("John", "John"), ("Cori", "Guest 1")):
        fake_audio.keep_playing(other_speech(voice))
        user.sees_speaking(shown)
        bars = user.window.listen.now.chart.bars
        assert {bar.label for bar in bars} == {"Linda", "John", "Unknown"}
        assert user.window.compact.isVisible() and user.window.compact.plate.name.text() == shown
    assert [name for name in announced if name in ("Linda", "John")] == ["Linda", "John"]
    assert announced[-1] == "Guest 1"


def test_closing_the_window_asks_first_and_keeps_the_log(user, fake_audio, launch):
    user.click("Start listening")
    fake_audio.keep_playing(other_speech("John"))
    user.sees_speaking("John")
    user.menu("Quit")
    user.click("Cancel")
    assert user.window.isVisible() and fake_audio.streams
    user.window.close()
    user.press(user.dialog(QMessageBox), "Return")
    user.wait(user.window.isHidden)
    assert not fake_audio.streams
    [meeting] = launch().window.workspace.archive.list()
    assert "John" in meeting.people


def test_a_quick_restart_still_offers_the_meeting_before(user, fake_audio):
    page = user.window.listen
    user.click("Start listening")
    fake_audio.keep_playing(other_speech("John"))
    user.sees_speaking("John")
    first = page.listening.meeting
    page.toggle()
    page.toggle()
    user.reads("has ended")
    user.wait(lambda: page.listening.switch.on)
    assert user.window.page is page and page.listening.meeting is not first
    user.click("Open")
    assert user.window.meetings.review.meeting is first


def show(user, **fields):
    """As if the listener had published this."""
    listening = user.window.listen.listening
    listening.meeting = user.window.workspace.archive.begin()
    listening.snapshot = Snapshot(state=State.LISTENING, **fields)
    listening.updated.emit(listening.snapshot)
    return user.window.listen


def test_two_people_at_once_both_show(user):
    john = user.window.workspace.library.named("John")
    both = Turn(0, 2, stranger=2), Turn(1, 2, john.id, john.name)
    plate = show(user, result=Result(Verdict.UNKNOWN), speaking_turns=both).now.plate
    assert (plate.name.text(), plate.detail.text()) == ("Guest 2", "and John")


def test_the_strip_shows_turns_that_the_log_does_not_have_yet(user):
    turns = Turn(0, 2, stranger=1), Turn(2, 3, stranger=2)
    page = show(user, time=3, captions=turns, speaking_turns=turns[1:])
    assert [turn.stranger for turn in page.strip.blocks.turns] == [1, 2]


def test_advice_on_poor_sound_stays_long_enough_to_read(user):
    user.window.compact.toggle()
    show(user, result=Result(Verdict.UNKNOWN, advice="Move closer."))
    assert show(user).problem.message.text() == "Move closer."
    assert not user.window.compact.problem.isVisible()


def test_what_the_engine_has_to_say_is_shown_once(user):
    recognizer = user.window.workspace.recognizer
    recognizer.notices.append("Train the background model again.")
    user.reads("Train the background model again.")
    assert recognizer.notices == []


def test_an_unplugged_microphone_is_reported_and_listening_resumes(user, fake_audio):
    problem = user.window.listen.problem
    user.click("Start listening")
    user.wait(lambda: fake_audio.streams)
    fake_audio.plugged.clear()
    user.wait(problem.isVisible)
    assert "microphone" in problem.message.text()
    fake_audio.plugged.append(fake_audio.microphone)
    fake_audio.keep_playing(other_speech("Linda"))
    user.sees_speaking("Linda")
    assert not problem.isVisible()


def test_an_error_in_a_worker_reaches_the_window(user, monkeypatch):
    monkeypatch.setattr(Tracker, "update", lambda *_: 1 / 0)
    user.click("Start listening")
    user.wait(lambda: "ZeroDivisionError" in user.window.listen.problem.message.text())
    assert user.button("Start listening")


def test_listening_goes_on_when_the_log_cannot_be_written(user, fake_audio, monkeypatch):
    def refuse(*arguments):
        raise SidError("The disk is full.")

    monkeypatch.setattr(Logs, "write", refuse)
    user.click("Start listening")
    user.wait(lambda: "The disk is full." in user.window.listen.problem.message.text())
    fake_audio.keep_playing(other_speech("Linda"))
    user.sees_speaking("Linda")


def pick_the_last_microphone(user):
    picker = user.window.listen.picker.microphones
    assert picker.isEnabled()
    picker.showPopup()
    user.wait(picker.view().isVisible)
    user.press(picker.view(), "End")
    user.press(picker.view(), "Return")


def test_the_meeting_goes_on_through_another_microphone(user, fake_audio):
    fake_audio.plugged.append(headset := FakeDevice("Headset"))
    user.click("Start listening")
    fake_audio.keep_playing(other_speech("Linda"))
    user.sees_speaking("Linda")
    pick_the_last_microphone(user)
    fake_audio.keep_playing(other_speech("John"), headset)
    user.sees_speaking("John")
    assert len(fake_audio.streams) == 1
    user.stop_listening()
    archive = user.window.workspace.archive
    [meeting] = archive.list()
    names = [turn.name for turn in archive.open(meeting.id).turns if turn.name]
    assert (names[0], names[-1]) == ("Linda", "John")


def test_a_microphone_is_remembered_and_waited_for(user, fake_audio, launch):
    fake_audio.plugged.append(headset := FakeDevice("Headset"))
    pick_the_last_microphone(user)
    user.click("Start listening")
    fake_audio.keep_playing(other_speech("John"), headset)
    user.sees_speaking("John")
    user.window.close_without_asking()

    fake_audio.plugged.remove(headset)
    later, opened = launch(), fake_audio.opened
    later.wait(
        lambda: later.window.listen.picker.microphones.currentText().startswith("Not connected: Headset")
    )
    later.click("Start listening")
    later.wait(lambda: "Headset" in later.window.listen.problem.message.text())
    assert fake_audio.opened == opened, "no other microphone is opened in its place"
    fake_audio.plugged.append(headset)
    later.sees_speaking("John")


def test_a_speaker_enrolled_by_another_program_is_picked_up(user, fake_audio, library_folder):
    user.click("Start listening")
    with Recognizer(library_folder, neural=False) as other:
        other.enroll("Cori", [enrollment_file("Cori")])
    user.sees_people("Cori", "John", "Linda")
    fake_audio.keep_playing(other_speech("Cori"))
    user.sees_speaking("Cori")


def test_names_stay_current_while_an_index_is_rebuilt(user, fake_audio, monkeypatch):
    recognizer, released = user.window.workspace.recognizer, threading.Event()

    def build_slowly(*arguments, build=methods.TreeSearch):
        released.wait()
        return build(*arguments)

    recognizer.settings = replace(recognizer.settings, search=SearchOptions("ohmc"))
    user.click("Start listening")
    user.wait(lambda: fake_audio.streams)
    monkeypatch.setattr(methods, "TreeSearch", build_slowly)
    try:
        recognizer.enroll("Cori", [enrollment_file("Cori")])
        fake_audio.keep_playing(other_speech("Cori"))
        user.sees_speaking("Cori")
        recognizer.library.delete(recognizer.library.named("John").id)
        assert [member.name for member in recognizer.live_identifier().members] == ["Linda", "Cori"]
    finally:
        released.set()
    user.wait(lambda: recognizer.live_identifier() is recognizer.identifier())


def test_sound_is_saved_only_on_request_and_that_is_shown(user, fake_audio, tmp_path):
    saving = user.window.status.saving
    user.click("Start listening")
    user.click("Save the sound…")
    assert not saving.isVisible()
    user.choose(tmp_path / "meeting")
    user.wait(saving.isVisible)
    fake_audio.keep_playing(other_speech("Linda"))
    user.sees_speaking("Linda")
    user.click("Stop saving")
    user.wait(lambda: not saving.isVisible())
    assert abs(read_audio(tmp_path / "meeting.flac")).max() > 0.05


def test_dropped_sound_is_counted(user, fake_audio):
    user.click("Start listening")
    user.wait(lambda: fake_audio.streams)
    fake_audio.microphone.overflow = True
    user.wait(lambda: "dropped" in user.window.status.dropped.text())


def test_the_method_panel_shows_each_stage(user, fake_audio):
    panel = user.window.method
    user.menu("The method at work")
    user.click("Start listening")
    fake_audio.keep_playing(other_speech("Linda"))
    user.wait(lambda: panel.speed_up.text().endswith("×") and panel.scores.bars)
    assert panel.distances.bars[0].label == panel.scores.bars[0].label == "Linda"
    assert [bar.label for bar in panel.times.bars] == ["Features", "First stage", "Rescoring"]


def test_the_demo_names_its_voices_and_leaves_nothing(newcomer, qtbot, fake_audio):
    newcomer.click("Try the demo")
    newcomer.wait(newcomer.window.isHidden)
    visitor = User(qtbot, DemoWindow.shown)
    throwaway = visitor.window.workspace.library.folder
    visitor.wait(lambda: visitor.window.listen.now.plate.name.text() in ("Linda", "John"))
    visitor.click("Leave the demo")
    assert newcomer.window.isVisible() and not throwaway.exists()
    assert fake_audio.opened == 0 and newcomer.window.workspace.library.speakers() == []
