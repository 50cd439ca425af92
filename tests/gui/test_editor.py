"""The review page as an editor: the timeline, the list of turns, playback and the transcript."""

import time
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QPlainTextEdit

from sid_desktop.audio import RATE
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.gui.charts.timeline import shares
from sid_desktop.gui.review.lane import arrange
from sid_desktop.gui.review.loudness import Loudness
from sid_desktop.gui.roster import Roster
from sid_desktop.live.demo import CONVERSATION
from sid_desktop.meetings.archive import Archive
from sid_desktop.store.turn import Turn
from tests.gui.reviewing import LEFT, Reviewer, log_meeting, pick, right_click, spoken

TURNS = [(0, 20, "Linda"), (18, 30, "John"), (32, 40, "unknown-1"), (42, 50, "Linda")]


@pytest.fixture
def review(user):
    linda, john = (user.window.workspace.library.named(name).id for name in ("Linda", "John"))
    turns = [
        Turn(0, 20, linda, words=spoken("🙂 the <b>budget</b> is late again", 1)),
        Turn(18, 30, john, doubtful=True, words=spoken("whose budget", 22)),
        Turn(32, 40, stranger=1),
        Turn(42, 50, linda, doubtful=True),
    ]
    return Reviewer(user, log_meeting(user, turns, sound=CONVERSATION))


def selected(review):
    return [round(turn.start) for turn in review.player.selected]


def test_people_who_speak_at_once_are_each_drawn_and_clicked_in_their_lane(review):
    picture = review.timeline.viewport().grab().toImage()
    linda, _, guest = review.timeline.lanes
    assert review.lanes() == ["Linda", "John", "Guest 1"]
    assert picture.pixelColor(review.point("Linda", 19)).name() == linda.colour.name()
    assert picture.pixelColor(review.point("Guest 1", 36)).name() == guest.colour.name()
    assert picture.pixelColor(review.point("John", 19)) != picture.pixelColor(review.point("John", 9))
    review.click("John", 19)
    assert selected(review) == [18] and review.player.position == pytest.approx(19, abs=0.3)
    assert len(review.list.painter.heard) == 2
    review.click("Linda", 19)
    assert selected(review) == [0]


def test_a_turn_is_split_and_its_second_part_given_away_by_number(review):
    review.click("Linda", 10)
    review.press("S", "3")
    review.sees((0, 10, "Linda"), (10, 20, "unknown-1"), *TURNS[1:])
    assert review.lanes() == ["Linda", "John", "Guest 1"], "the number keys must keep their meaning"
    stored = Archive(review.meeting.library).open(review.meeting.id)
    assert stored.turns == review.meeting.turns


def test_every_edit_can_be_undone_and_redone(review, user):
    history = [review.turns()]

    def edited():
        history.append(user.wait(lambda: review.turns() != history[-1] and review.turns()))

    review.drag(("Guest 1", 40), ("Guest 1", 36))
    edited()
    review.drag(("John", 24), ("Guest 1", 24))
    edited()
    review.click("Guest 1", 24)
    review.press("M")
    edited()
    review.click("Linda", 45)
    review.press("0")
    edited()
    review.lane_menu("Guest 2", "Is the same person as", "Guest 1")
    edited()
    review.click("Linda", 5)
    review.press("Delete")
    edited()
    assert history[-1] == [(18, 36, "unknown-1"), (42, 50, "unknown-1")]
    for earlier in reversed(history[:-1]):
        user.click("Undo the last edit")
        review.sees(*earlier)
    assert not user.window.meetings.undo_action.isEnabled()
    for later in history[1:]:
        user.click("Redo")
        review.sees(*later)


def test_a_boundary_cannot_be_dragged_past_the_other(review):
    review.drag(("Guest 1", 40), ("Guest 1", 10))
    review.sees(*TURNS[:2], (32, 32, "unknown-1"), TURNS[3])


def test_one_turn_does_not_merge_across_someone_elses(review):
    review.click("Linda", 5)
    assert not review.page.commands.merge.isEnabled()


def test_the_right_click_menu_acts_on_all_that_is_selected(review):
    review.click("Linda", 5)
    review.click("Guest 1", 36, Qt.KeyboardModifier.ControlModifier)
    right_click(review.timeline.viewport(), review.point("Linda", 5))
    assert review.page.commands.menu.isVisible()
    pick(review.page.commands.menu, "Give to", "John")
    review.sees((0, 20, "John"), TURNS[1], (32, 40, "John"), TURNS[3])


def test_a_key_goes_round_the_doubtful_turns_until_they_are_confirmed(review, user):
    for start in (18, 42, 18):
        review.press("N")
        user.wait(lambda start=start: selected(review) == [start])
    review.press("Y")
    user.wait(lambda: review.page.check.text() == "1 to check")


def test_space_plays_and_pauses_and_the_selection_follows(review, user, fake_audio):
    review.click("John", 29)
    review.press("Space")
    user.wait(lambda: review.player.position > 32 and selected(review) in ([32], [42]))
    review.press("Space")
    assert not review.player.button.switch.on and fake_audio.played
    assert review.player.button.position == review.player.position > 32


def test_keys_zoom_and_skip(review):
    whole = review.timeline.scene.seconds
    review.press("Plus", *["Right"] * 9)
    scene = review.timeline.scene
    assert scene.seconds < 0.7 * whole
    assert scene.start < review.player.position == 45 < scene.start + scene.seconds


def test_a_clicked_word_plays_from_there(review, user):
    row, turn = review.list.visualRect(review.list.rows.index(0, 0)), review.list.rows.items[0]
    points = (QPointF(x, y) for y, x in product(range(row.top(), row.bottom(), 6), range(0, row.right(), 6)))
    words = {review.list.painter.word_at(turn, row, point): point for point in points}
    assert set(words) == {None, *turn.words}
    user.qtbot.mouseClick(review.list.viewport(), LEFT, pos=words[turn.words[2]].toPoint())
    assert review.player.position == 3 and review.player.button.switch.on
    assert review.list.painter.heard[turn.id].text == "<b>budget</b>"


def test_the_spoken_word_stays_in_view_through_a_long_turn(user):
    review = Reviewer(user, log_meeting(user, [Turn(0, 900, words=spoken("and so forth " * 300, 0))]))
    [turn], turns = review.meeting.turns, review.list
    review.player.look_at(500)
    for seconds in range(500, 900, 3):
        review.player.seek(seconds)
        bottom = turns.painter.bottom_of_spoken(turn, turns.visualRect(turns.rows.index(0, 0)))
        assert 0 < bottom <= turns.viewport().height()


def test_words_are_corrected_in_place_where_keys_are_only_letters(review, user):
    review.click("John", 25)
    review.press("F2")
    field = user.wait(lambda: review.list.findChild(QPlainTextEdit))
    user.qtbot.keyClicks(field, " is 1 mess")
    with user.qtbot.waitSignal(review.page.editor.changed):
        user.window.workspace.refresh(force=True)
    user.press(field, "Return")
    user.wait(lambda: review.list.rows.items[1].text == "whose budget is 1 mess")
    assert review.turns() == TURNS and not review.player.button.switch.on


def test_turns_on_screen_follow_the_library_and_other_programs(review, user):
    library = user.window.workspace.library
    library.rename(library.named("John").id, "李明")
    user.wait(lambda: review.lanes() == ["Linda", "李明", "Guest 1"])
    elsewhere = Archive(library).open(review.meeting.id)
    elsewhere.delete(elsewhere.turns[1:])
    review.sees(TURNS[0])


def test_four_hours_and_fifty_voices_stay_readable_and_quick(user):
    words = "well, no"
    meeting = log_meeting(user, [Turn(0, 1)])
    found = long_timeline(words)
    meeting.finish(found)
    meeting.set_words(found.turns)
    review = Reviewer(user, meeting)
    timeline = review.timeline
    assert timeline.scene.lane_height > timeline.fontMetrics().height()
    last = meeting.turns[-1]
    began = time.thread_time()
    review.player.go_to(last, closely=True)
    review.page.grab()
    assert time.thread_time() - began < 0.5
    assert review.list.in_view(last)
    assert timeline.viewport().rect().contains(review.point("Guest 50", last.start + 1))
    assert timeline.scene.turn_at(QPointF(review.point("Guest 50", last.start + 1))) == last


def long_timeline(words):
    turns = [Turn(3 * n, 3 * n + 2.5, stranger=n % 50 + 1, words=spoken(words, 3 * n)) for n in range(4800)]
    return Timeline(turns, 4 * 3600, [])


def test_the_waveform_is_the_same_however_the_sound_arrives():
    samples = np.random.default_rng(0).normal(size=4 * RATE).astype(np.float32)
    samples[RATE : 2 * RATE] = 0
    samples[2 * RATE : 3 * RATE] *= 0.1
    whole, pieces = Loudness(4), Loudness(4)
    whole.measure([samples])
    pieces.measure(np.array_split(0.01 * samples, 997))
    heights = whole.heights(np.arange(5.0))
    assert heights[1] == 0 < heights[2] < 0.3 < 0.8 < heights[0]
    assert pieces.heights(np.arange(5.0)) == pytest.approx(heights, abs=1e-4)


def test_people_who_speak_at_once_share_the_live_strip():
    long, short = turns = Turn(0, 10), Turn(4, 6, stranger=1)
    assert [part.getRect() for part in shares(long, turns)] == [(0, 0, 4, 1), (4, 0, 2, 0.5), (6, 0, 4, 1)]
    assert [part.getRect() for part in shares(short, turns)] == [(4, 0.5, 2, 0.5)]


def test_a_lane_counts_its_speech_in_each_span(app):
    [lane] = arrange([Turn(0.5, 2), Turn(1.5, 2.25), Turn(3.5, 9)], Roster())
    assert lane.spoken(np.arange(5.0)) == pytest.approx([0.5, 1, 0.25, 0.5])
