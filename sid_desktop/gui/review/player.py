"""Playback, the timeline and the list of turns, kept in step. The selection follows the sound."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from sid_desktop.arrays import Floats
from sid_desktop.gui.jobs import Job, ignore
from sid_desktop.gui.review.editor import Editor
from sid_desktop.gui.review.lane import Lane
from sid_desktop.gui.review.loudness import Loudness
from sid_desktop.gui.review.timeline import Timeline
from sid_desktop.gui.review.turn_list import TurnList
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.widgets.text import Label
from sid_desktop.progress import Progress
from sid_desktop.quantities import clock
from sid_desktop.store.logs import SoundFile
from sid_desktop.store.turn import Turn

WAVEFORM_MS = 400  # between redraws, while the sound is still being read


class Player(QObject):
    moved = Signal()  # the playhead or the selection

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, meeting = editor, editor.meeting
        self.button = PlayButton(lambda: lambda: meeting.sound.blocks, resumes=True)
        self.time = Label(role="muted")
        self.timeline, self.list = Timeline(meeting.seconds), TurnList(editor.workspace)
        self._files: Sequence[SoundFile] = ()
        self.button.setEnabled(False)
        self._shown: Sequence[Lane] | None = None
        self._measuring: Job | None = None
        self._growing = QTimer(self, interval=WAVEFORM_MS)
        self._growing.timeout.connect(self.timeline.redraw)

        editor.changed.connect(self._show_turns)
        self.button.moved.connect(self._follow)
        self.button.failed.connect(editor.workspace.warned)
        self.timeline.picked.connect(self._pick_block)
        self.timeline.activated.connect(self.play_from)
        self.timeline.lane_picked.connect(self._pick_lane)
        self.list.picked.connect(self.go_to)
        self.list.word_clicked.connect(self.play_from)
        self.list.word_pointed_at.connect(self.seek)
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        self._show_turns()

    @property
    def audible(self) -> bool:
        return bool(self._files)

    @property
    def position(self) -> float:
        return self.timeline.playhead

    @property
    def selected(self) -> list[Turn]:
        return self.list.selected()

    def use_sound(self, files: Sequence[SoundFile]) -> bool:
        """Takes the meeting's files that are at hand. True if they are new."""
        if files == self._files:
            return False
        meeting, self._files, audible = self._editor.meeting, files, bool(files)
        loudness = Loudness(meeting.seconds)

        def blocks(progress: Progress) -> Iterator[Floats]:
            for block in meeting.sound.blocks(0):
                progress(0, 0)
                yield block

        self.button.stop()
        self.button.setEnabled(audible)
        self.timeline.show_loudness(loudness if audible else None)
        if self._measuring:
            self._measuring.cancel()
        if audible:
            # An unreadable file says so when it is played.
            self._measuring = Job(self, lambda progress: loudness.measure(blocks(progress)), ignore, ignore)
            self._measuring.ended.connect(self._growing.stop)
            self._measuring.ended.connect(self.timeline.redraw)
            self._growing.start()
        return True

    def seek(self, seconds: float) -> None:
        seconds = min(max(seconds, 0.0), self._editor.seconds)
        self.button.position = seconds
        if self.button.switch.on:
            self.button.play(seconds)
        self._show_moment(seconds)

    def skip(self, seconds: float) -> None:
        self.seek(self.position + seconds)
        self._follow(self.position)

    def play_from(self, seconds: float) -> None:
        self.seek(seconds)
        if self.audible and not self.button.switch.on:
            self.button.play(self.position)

    def look_at(self, seconds: float) -> None:
        self._pick_block(seconds, None, joining=False)

    def go_to(self, turn: Turn, closely: bool = False) -> None:
        self.list.choose([turn])
        self.seek(turn.start)
        self.list.reveal(turn)
        self.timeline.reveal(turn, closely)

    def _show_turns(self) -> None:
        if self._editor.lanes is not self._shown:
            self._shown = self._editor.lanes
            self.timeline.show_lanes(self._editor.lanes, self._editor.seconds)
            self.list.show_turns(self._editor.turns)
            self._show_selection()
            self._show_moment(self.position)

    def _show_selection(self) -> None:
        self.timeline.show_selection(self.selected)
        self.moved.emit()

    def _show_moment(self, seconds: float) -> list[Turn]:
        heard = [turn for lane in self._editor.lanes for turn in lane.at(seconds)]
        self.timeline.move_playhead(seconds)
        self.time.setText(f"{clock(seconds)} / {clock(self._editor.seconds)}")
        self.list.mark_heard(heard, seconds)
        self.moved.emit()
        return heard

    def _follow(self, seconds: float) -> None:
        """Unless the user is at work on the selection. Whoever has scrolled away is left there."""
        heard, chosen = self._show_moment(seconds), self.selected
        asking = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        working = asking or self.timeline.dragging or self.list.correcting or len(chosen) > 1
        if heard and not working and not (chosen and chosen[0] in heard):
            turn = max(heard, key=lambda turn: turn.start)
            watching = not chosen or self.list.in_view(chosen[0])
            self.list.choose([turn])
            if watching:
                self.list.reveal(turn)

    def _pick_block(self, seconds: float, turn: Turn | None, joining: bool) -> None:
        if turn and joining:
            chosen = self.selected
            self.list.choose([t for t in chosen if t != turn] if turn in chosen else [*chosen, turn])
            return
        self.seek(seconds)
        heard = [turn for lane in self._editor.lanes for turn in lane.at(seconds)]
        self.list.choose([turn] if turn else heard[:1])
        for chosen_turn in self.selected:
            self.list.reveal(chosen_turn)

    def _pick_lane(self, lane: Lane) -> None:
        """Each click on a name goes on to that voice's next turn."""
        self.go_to(next((turn for turn in lane.turns if turn.start > self.position), lane.turns[0]))
