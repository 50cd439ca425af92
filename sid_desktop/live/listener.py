"""The live pipeline: source -> feature thread -> identification worker -> snapshot."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain
from typing import TYPE_CHECKING

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.chunk import Source
from sid_desktop.audio.files import AnyPath
from sid_desktop.audio.levels import level_db
from sid_desktop.engine.result import SILENCE, Result
from sid_desktop.errors import SidError
from sid_desktop.live.captions import Captions
from sid_desktop.live.failure import explain
from sid_desktop.live.features import FeatureBlock, FeatureWorker
from sid_desktop.live.meeting import LiveMeeting, Log
from sid_desktop.live.snapshot import Snapshot, State
from sid_desktop.live.tracker import Tracker
from sid_desktop.parallel import one_blas_thread
from sid_desktop.transcription.transcriber import Transcriber

if TYPE_CHECKING:
    from sid_desktop.engine.identifier import Identifier

LEAD_IN_SECONDS = 2  # between meetings, so much is held, for the next one to begin with
OPENING_SPEECH_SECONDS = 0.5  # within the lead-in

Batches = Generator[list[FeatureBlock], None, None]
Opened = tuple[LiveMeeting, list[FeatureBlock]]  # a new meeting, and the sound that it begins with


class Listener:
    """Listens once, from `start` to `stop`. Errors in its threads end in a failed snapshot.

    With `break_seconds`, so long a silence closes the meeting, and the next speech opens another, whose log
    comes from `next_log`. `speakers` is the number of people, if it is known.
    """

    def __init__(
        self,
        identifier: Callable[[], "Identifier"],
        source: Source,
        log: Log | None = None,
        *,
        speakers: int | None = None,
        next_log: Callable[[datetime], Log | None] = lambda started: None,
        break_seconds: float | None = None,
    ) -> None:
        self._identifier, self._first_log, self._speakers = identifier, log, speakers
        self._next_log, self._break_seconds = next_log, break_seconds
        self._features = FeatureWorker(source)
        self._worker = threading.Thread(target=self._work, name="identification", daemon=True)
        self._transcriber: Transcriber | None = None
        self._snapshot = Snapshot()
        self._published = threading.Condition()
        self._meeting: LiveMeeting | None = None
        self._replaying = False

    def __enter__(self) -> "Listener":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._worker.start()

    def stop(self, wait: bool = True) -> None:
        """Frees the device and closes the meeting. Without `wait`, a later snapshot tells when."""
        self._features.stop()
        if wait and self._worker.is_alive():
            self._worker.join()

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def updates(self) -> Iterator[Snapshot]:
        """Waits for each new snapshot, of which a slow reader misses some. After a failed one, it raises."""
        seen = None
        while not (seen and seen.ended):
            with self._published:
                while self._snapshot is seen:
                    self._published.wait(timeout=1)  # Windows cannot interrupt an endless wait
                seen = self._snapshot
            yield seen
        self._raise_failure()

    def replay(self) -> Generator[Snapshot, None, None]:
        """In place of `start` and `updates`, for a file: a snapshot for every chunk, with nothing dropped."""
        self._replaying = True

        def one_by_one() -> Batches:
            with closing(self._features.blocks()) as blocks:
                yield from ([block] for block in blocks)

        yield from self._listen(one_by_one())
        yield self._snapshot
        self._raise_failure()

    def recent_audio(self, start: float, end: float) -> Floats | None:
        """What is still held of a span of the latest meeting's last `RECENT_SECONDS`."""
        return self._meeting.recent_audio(start, end) if self._meeting else None

    def record_to(self, path: AnyPath | None) -> None:
        """Save the rest of this meeting as a new FLAC file, or with None, stop saving."""
        if path is None:
            self._features.recorder.stop()
        elif self._snapshot.ended:
            raise SidError("Start listening before you record.")
        elif self._snapshot.between_meetings:
            raise SidError("There is no meeting to record. One begins when someone speaks.")
        else:
            self._features.recorder.start(path)

    def transcribe_with(self, transcriber: Transcriber | None) -> None:
        """Give turns their words from now on, or with None, stop."""
        self._transcriber = transcriber

    def _work(self) -> None:
        for _ in self._listen(self._features.backlogs()):
            pass

    def _listen(self, batches: Batches) -> Iterator[Snapshot]:
        """Publishes each snapshot as it yields it. The last one is only published."""
        failure = None
        try:
            with one_blas_thread():  # idle BLAS threads would spin through the wait between updates
                yield from self._hold_meetings(batches)
        except Exception as error:
            failure = explain(error)
        finally:
            self._features.recorder.stop()
            self._publish(self._last_snapshot(failure))

    def _hold_meetings(self, batches: Batches) -> Iterator[Snapshot]:
        with closing(batches):
            try:
                self._identifier()  # may build models, so the microphone opens afterwards
            except Exception:
                if self._first_log:
                    self._first_log.finish(None)
                raise
            opened: Opened | None = self._open(self._first_log, datetime.now(), 0), []
            while opened:
                meeting, lead_in = opened
                self._meeting = meeting
                with closing(meeting), ExitStack() as first:
                    first.callback(
                        self._features.recorder.stop
                    )  # the log knows its sound by the finished file
                    is_break = yield from self._follow(meeting, chain([lead_in] if lead_in else [], batches))
                opened = (yield from self._await_speech(meeting, batches)) if is_break else None

    def _follow(
        self, meeting: LiveMeeting, batches: Iterable[list[FeatureBlock]]
    ) -> Generator[Snapshot, None, bool]:
        """Returns whether a long silence ended the meeting."""
        for blocks in batches:
            meeting.captions.use(self._transcriber)
            result = meeting.follow(blocks)
            meeting.note_sound(self._features.recorder.began)
            yield self._publish(self._describe(meeting, blocks[-1], result))
            if self._break_seconds and meeting.silent_seconds >= self._break_seconds:
                return True
        return False

    def _await_speech(
        self, closed: LiveMeeting, batches: Batches
    ) -> Generator[Snapshot, None, Opened | None]:
        """Returns None if listening ends first."""
        held = deque[FeatureBlock]()
        opening: Future[LiveMeeting] | None = None
        with ThreadPoolExecutor(1, "log") as opener:  # a new log may have to wait for the library
            for blocks in batches:
                held += blocks
                if opening is None:
                    while held[0].start < held[-1].start - LEAD_IN_SECONDS * RATE:
                        held.popleft()
                    speech = sum(max(frames.speech_seconds for frames in block.channels) for block in held)
                    if speech >= OPENING_SPEECH_SECONDS:
                        started = datetime.now() - timedelta(seconds=(held[-1].end - held[0].start) / RATE)
                        opening = opener.submit(self._open_next, started, held[0].start)
                yield self._publish(replace(self._describe(closed, blocks[-1]), between_meetings=True))
                if opening and (self._replaying or opening.done()):
                    break
        return (opening.result(), list(held)) if opening else None

    def _open_next(self, started: datetime, origin: int) -> LiveMeeting:
        return self._open(self._next_log(started), started, origin)

    def _open(self, log: Log | None, started: datetime, origin: int) -> LiveMeeting:
        captions = Captions(wait=self._replaying)
        captions.use(self._transcriber)
        tracker = Tracker(self._identifier, self._speakers)
        return LiveMeeting(tracker, captions, self._features.recent, log, started, origin)

    def _describe(self, meeting: LiveMeeting, newest: FeatureBlock, result: Result = SILENCE) -> Snapshot:
        recorder, speaking = self._features.recorder, meeting.speaking
        waiting = not len(newest.samples)
        return Snapshot(
            time=meeting.seconds,
            result=SILENCE if waiting else result,
            level_db=level_db(newest.samples),
            speaking=newest.speaking,
            dropped_seconds=self._features.dropped / RATE,
            state=State.WAITING if waiting else State.LISTENING,
            problem=newest.problem or meeting.log_problem or recorder.problem or meeting.captions.problem,
            deaf=newest.deaf,
            turns=meeting.turns,
            speaking_turns=speaking,
            captions=meeting.captions.shown(meeting.turns, meeting.unlogged),
            captions_behind=meeting.captions.behind,
            recording=recorder.running,
            meeting=meeting,
        )

    def _last_snapshot(self, failure: str | None) -> Snapshot:
        last = Snapshot(dropped_seconds=self._features.dropped / RATE)
        if meeting := self._meeting:
            captions = meeting.captions.shown(meeting.turns, ())
            last = replace(
                last, time=meeting.seconds, turns=meeting.turns, captions=captions, meeting=meeting
            )
            failure = failure or meeting.log_problem
        return replace(last, state=State.FAILED if failure else State.FINISHED, problem=failure)

    def _publish(self, snapshot: Snapshot) -> Snapshot:
        with self._published:
            self._snapshot = snapshot
            self._published.notify_all()
        return snapshot

    def _raise_failure(self) -> None:
        if self._snapshot.state is State.FAILED:
            raise SidError(self._snapshot.problem)
