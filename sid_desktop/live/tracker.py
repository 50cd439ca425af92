"""Follows a conversation: gathers evidence through a turn, and starts afresh when the speaker changes."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech, split
from sid_desktop.engine.calibration import probabilities
from sid_desktop.engine.identifier import Evidence, Identifier, too_little
from sid_desktop.engine.result import SILENCE, Result
from sid_desktop.features import FRAME_RATE, Frames
from sid_desktop.live.changes import Belief, ChangeDetector
from sid_desktop.live.joining import LONGEST_PAUSE_SECONDS, joined, without_stray_sounds
from sid_desktop.live.window import LENGTH, Window
from sid_desktop.store.turn import Turn

SETTLED, SETTLED_STEP = 250, 50  # in frames: a stretch this long is weighed anew only so often
LONGEST_TURN_SECONDS = 30  # then it is handed over, so that a crash loses little
NEURAL_GROWTH = 1.3  # the network listens again when doubtful speech has grown by this factor
BEYOND_DOUBT = 0.995
# The doubt allowed, as a multiple of a single answer's. A turn gets many looks, so it must be surer to gain
# a name. It may be less sure to keep it, so that the name does not flicker.
DOUBT_TO_GAIN, DOUBT_TO_KEEP = 0.75, 1.5


@dataclass
class _Stretch:
    """The speech since the last change."""

    start: int
    logged: int  # up to this position, it has gone into turns
    beliefs: deque[Belief] = field(default_factory=lambda: deque(maxlen=40))
    neural_correction: Floats | float = 0.0
    neural_frames: int = 0


class Tracker:
    def __init__(self, identifier: Callable[[], Identifier]) -> None:
        self._current_identifier = identifier
        self._identifier: Identifier | None = None
        self._window, self._speech_end = Window(), 0
        self._changes = ChangeDetector(self._window)
        self._stretch: _Stretch | None = None
        self._result = SILENCE
        self._open: Turn | None = None  # the last turn, until it is clear that it has ended
        self._finished: list[Turn] = []

    @property
    def current(self) -> Turn | None:
        if self._stretch is None:
            return None
        turn = _turn(self._stretch.logged, self._speech_end, self._result)
        if self._open and not turn.name:  # too early to say that it has ended
            return replace(self._open, end=turn.end) if not self._open.name else self._open
        return joined(self._open, turn) or turn

    def take_finished(self) -> list[Turn]:
        finished, self._finished = self._finished, []
        return finished

    def update(self, parts: Sequence[Frames]) -> Result:
        """One decision for the frames since the last call, or one a second if they are many."""
        for step in split(Frames.join(parts), 1) if parts else ():
            self._advance(step)
        return self._result

    def skip(self, seconds: float) -> None:
        """Audio was lost, so what comes next may be anyone's."""
        self.finish()
        self._window.skip(round(seconds * FRAME_RATE))

    def finish(self) -> None:
        if self._stretch:
            self._log(self._stretch, self._speech_end, self._result)
        self._hand_over()
        self._stretch, self._result = None, SILENCE

    def _advance(self, frames: Frames) -> None:
        before = self._window.end
        self._window.extend(frames)
        spoken = self._window.spoken()
        if self._stretch and self._has_died_away(self._stretch, spoken):
            self.finish()
        if len(spoken := spoken[spoken >= before]):
            self._stretch = self._stretch or _Stretch(int(spoken[0]), int(spoken[0]))
            self._speech_end = int(spoken[-1]) + 1
            self._listen(self._stretch)
        elif self._stretch and (
            self._window.end - self._speech_end > LONGEST_PAUSE_SECONDS * FRAME_RATE
            or self._current_identifier() is not self._identifier  # the name shown may have been deleted
        ):
            self.finish()

    def _has_died_away(self, stretch: _Stretch, spoken: Indices) -> bool:
        """Whether only stray sounds have filled its pauses of late."""
        last = without_stray_sounds(spoken).max(initial=stretch.start)
        return bool(self._window.end - last > 2 * LONGEST_PAUSE_SECONDS * FRAME_RATE)

    def _listen(self, stretch: _Stretch) -> None:
        now = self._window.end
        if (identifier := self._current_identifier()) is not self._identifier:
            self._identifier = identifier
            stretch = _Stretch(stretch.start, stretch.logged)  # the rows now stand for other people
        if change := self._changes.find(identifier, stretch.start, stretch.beliefs):
            spoken = self._window.spoken()
            self._log(stretch, int(spoken[spoken < change.start][-1]) + 1, change.before.result)
            if not change.before.result.speaker:
                self._hand_over()  # two unknown people must not share a turn, which someone may enroll from
            stretch = _Stretch(change.start, change.start)
        self._stretch = stretch
        if (
            not stretch.beliefs
            or now - stretch.start < SETTLED
            or now - stretch.beliefs[-1].position >= SETTLED_STEP
        ):
            self._decide(identifier, stretch)
        if now - stretch.logged > LENGTH:  # speech is logged while it is still part of the evidence
            self._log(stretch, now - LENGTH // 2, self._result)
        is_clear = self._result.speaker or now - stretch.start >= SETTLED
        if is_clear and not joined(self._open, _turn(stretch.logged, now, self._result)):
            self._hand_over()

    def _decide(self, identifier: Identifier, stretch: _Stretch) -> None:
        started = perf_counter()
        if (frames := self._window.between(stretch.start)).speech_seconds < SHORTEST_SECONDS:
            self._result = too_little(frames)
            return
        speech = Speech.of(frames)
        evidence = identifier.score(speech, neural=False, preparation=perf_counter() - started)
        if identifier.has_network:
            evidence = _with_network(identifier, speech, evidence, stretch, self._window.end - stretch.start)
        named = self._result.speaker_id
        self._result = identifier.decide(evidence, DOUBT_TO_KEEP)
        if self._result.speaker_id not in (None, named):
            self._result = identifier.decide(evidence, DOUBT_TO_GAIN)
        stretch.beliefs.append(Belief(self._window.end, evidence.llrs, self._result))

    def _log(self, stretch: _Stretch, end: int, result: Result) -> None:
        if result.speech_seconds < SHORTEST_SECONDS or end <= stretch.logged:
            return
        turn, stretch.logged = _turn(stretch.logged, end, result), end
        if not (longer := joined(self._open, turn)):
            self._hand_over()
        self._open = longer or turn
        if self._open.end - self._open.start > LONGEST_TURN_SECONDS:
            self._hand_over()

    def _hand_over(self) -> None:
        if self._open:
            self._finished.append(self._open)
            self._open = None


def _turn(start: int, end: int, result: Result) -> Turn:
    return Turn(start / FRAME_RATE, end / FRAME_RATE, result.speaker_id, result.speaker)


def _with_network(
    identifier: Identifier, speech: Speech, evidence: Evidence, stretch: _Stretch, frames: int
) -> Evidence:
    """The network runs on a new stretch and in doubt. In between, its last correction stands."""
    corrected = evidence.llrs + stretch.neural_correction
    shares, stranger = probabilities(corrected)
    doubtful = max(shares.max(initial=0), stranger) < BEYOND_DOUBT
    due = frames >= min(NEURAL_GROWTH * stretch.neural_frames, stretch.neural_frames + LENGTH / 2)
    if not stretch.neural_frames or (doubtful and due):
        fused = identifier.score(speech, preparation=evidence.timings.features)
        stretch.neural_correction, stretch.neural_frames = fused.llrs - evidence.llrs, frames
        return fused
    return evidence._replace(llrs=corrected, rescored=np.union1d(evidence.rescored, corrected.argmax()))
