"""One meeting of a listener: its voices, turns and words on a clock of its own, and the thread of its log."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Protocol

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.recent import RecentAudio
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.engine.result import SILENCE, Result
from sid_desktop.features import FRAME_RATE, HOP, Frames
from sid_desktop.live.captions import Captions
from sid_desktop.live.failure import explain
from sid_desktop.live.features import FeatureBlock
from sid_desktop.live.tracker import Tracker
from sid_desktop.store.turn import Turn, Word
from sid_desktop.transcription.words import assign_words


class Log(Protocol):
    """A write may wait for the disk. One that fails is made up for later, and told of in `problem`."""

    @property
    def problem(self) -> str | None: ...

    def attach(self, listened: "LiveMeeting") -> object: ...

    def add(self, turn: Turn) -> object: ...

    def add_words(self, words: list[Word]) -> object: ...

    def set_sound(self, path: Path, start: float) -> object: ...

    def finish(self, timeline: Timeline | None) -> object: ...


class LiveMeeting:
    """Fronts use `log`, `started`, `timeline`, `recent_audio` and `voice_sample`, from any thread."""

    def __init__(
        self,
        tracker: Tracker,
        captions: Captions,
        recent: RecentAudio,
        log: Log | None,
        started: datetime,
        origin: int = 0,  # the listener's position at this meeting's zero
    ) -> None:
        self.log, self.started, self.captions = log, started, captions
        self.turns: tuple[Turn, ...] = ()
        self.timeline: Timeline | None = None  # the second pass, once it is over
        self.seconds = self.silent_seconds = 0.0
        self._tracker, self._recent, self._origin = tracker, recent, origin
        self._frame, self._channels = origin // HOP, 0
        self._last_speech = 0.0
        self._sound: tuple[Path, int] | None = None
        self._writer = ThreadPoolExecutor(1, "log")
        self._failure: str | None = None
        self._write("attach", self)

    @property
    def speaking(self) -> tuple[Turn, ...]:
        return self._tracker.speaking

    @property
    def unlogged(self) -> tuple[Turn, ...]:
        return self._tracker.unlogged

    @property
    def log_problem(self) -> str | None:
        return self._failure or (self.log.problem if self.log else None)

    def recent_audio(self, start: float, end: float) -> Floats | None:
        """What is still held of a span of the last `RECENT_SECONDS`."""
        zero = self._origin / RATE
        return self._recent.between(zero + max(start, 0), zero + end)

    def voice_sample(self, stranger: int) -> Floats | None:
        """The best half minute of an unnamed voice."""
        return self._tracker.voice_sample(stranger)

    def follow(self, blocks: Sequence[FeatureBlock]) -> Result:
        """One decision for all the blocks, so that a late worker is current again at once."""
        unbroken: list[FeatureBlock] = []
        for block in blocks:
            if block.first_frame != self._frame or len(block.channels) != self._channels:
                self._decide(unbroken)
                self._tracker.skip((block.first_frame - self._frame) / FRAME_RATE)
                unbroken = []
            unbroken.append(block)
            self._frame, self._channels = block.first_frame + len(block.channels[0]), len(block.channels)
            self.captions.push(block.samples, (block.start - self._origin) / RATE, block.speaking)
        result = self._decide(unbroken)
        self.seconds = (blocks[-1].end - self._origin) / RATE
        self._keep_news()
        self._last_speech = max([self._last_speech, *(turn.end for turn in self.speaking)])
        self.silent_seconds = self.seconds - self._last_speech
        return result

    def note_sound(self, began: tuple[Path, int] | None) -> None:
        """Tells the log of a recording that began during this meeting."""
        if began and began != self._sound and began[1] >= self._origin:
            self._sound = began
            self._write("set_sound", began[0], (began[1] - self._origin) / RATE)

    def close(self) -> None:
        """Logs the rest and makes the second pass. The log is closed even if that fails."""
        try:
            self._tracker.finish()
            self.captions.finish()
            self._keep_news()
            self.timeline = self._tracker.timeline()
            self.turns = tuple(assign_words(self.timeline.turns, self.captions.words))
        finally:
            self._write("finish", self.timeline)
            self._writer.shutdown()

    def _decide(self, blocks: list[FeatureBlock]) -> Result:
        if not blocks:
            return SILENCE
        channels = zip(*(block.channels for block in blocks), strict=True)
        return self._tracker.update([Frames.join(parts) for parts in channels])

    def _keep_news(self) -> None:
        if finished := self._tracker.take_finished():
            self.turns += tuple(finished)
        for turn in finished:
            self._last_speech = max(self._last_speech, turn.end)
            self._write("add", turn)
        for turn in self.speaking:
            self.captions.end_turn(turn.start)
        if words := self.captions.take_words():
            self._write("add_words", words)

    def _write(self, method: str, *arguments: object) -> None:
        if self.log:
            self._writer.submit(getattr(self.log, method), *arguments).add_done_callback(self._check)

    def _check(self, write: Future) -> None:
        if isinstance(error := write.exception(), Exception):
            self._failure = f"The meeting's log is not being saved. {explain(error)}"
