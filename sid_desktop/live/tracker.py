"""Runs the pipeline as sound arrives: says who is speaking now, and hands over the turns that have ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sid_desktop.arrays import Floats
from sid_desktop.diarization.diarizer import Diarizer, sample_of
from sid_desktop.diarization.names import Attribution
from sid_desktop.diarization.online import OnlineVoices
from sid_desktop.diarization.stretch import Stretch, worth
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.diarization.turns import LONGEST_PAUSE_SECONDS, Run, join
from sid_desktop.embedding.speech import SHORTEST_SECONDS
from sid_desktop.engine.identifier import Evidence, Identifier
from sid_desktop.engine.result import SILENCE, Result
from sid_desktop.features import FRAME_RATE, Frames
from sid_desktop.segmentation.stream import Segment
from sid_desktop.store.turn import Turn

GUESSED_FROM_SECONDS = 0.25  # of an open segment's speech without overlap
GROWTH, LEAST_GROWTH_SECONDS = 1.3, 0.15  # an open segment is embedded again when it has grown by both
SURE_FROM, SURE_FROM_SECONDS = 0.95, 0.8  # once its speaker is so likely, from so much speech,
RECHECKED_FRAMES = 100  # it is enough to embed each further piece of this length
SAME_START_SECONDS = 0.2  # later windows move an open segment's start by less
ACTIVE_SECONDS = 0.3  # someone whose speech ended longer ago is not shown beside another
SHOWN_SECONDS = 1.5  # a name stays for this long into a pause
SETTLED_SECONDS = 2.5  # after this long without speech, a turn goes to the log
LONGEST_TURN_SECONDS = 30  # then it goes there too, so that a crash loses little
# As multiples of the doubt that the sensitivity allows: at the default, a name appears from a probability
# of 0.85, because a turn gets many looks, and stays down to 0.40, so that it does not flicker.
DOUBT_TO_GAIN, DOUBT_TO_KEEP = 0.75, 3.0


@dataclass
class _Guess:
    """An open segment, as it was last embedded."""

    stretch: Stretch
    evidence: Evidence
    embedded_until: int
    is_sure: bool = False


class Tracker:
    def __init__(self, identifier: Callable[[], Identifier], speakers: int | None = None) -> None:
        self.speaking: tuple[Turn, ...] = ()  # the turns in progress, with the one to show first
        self.unlogged: tuple[Turn, ...] = ()  # those, and the ones that have ended but may yet be renamed
        self._identifier, self._speakers = identifier, speakers
        self._diarizer = Diarizer(identifier(), live=True)
        self._online = OnlineVoices(self._diarizer)
        self._closed: list[Attribution] = []
        self._guesses: list[_Guess] = []
        self._open: list[Attribution] = []
        self._finished: list[Turn] = []
        self._result, self._segmented = SILENCE, -1

    def update(self, sources: Sequence[Frames]) -> Result:
        """Takes the next frames of each source, which are equally many, and says whom to show."""
        if (identifier := self._identifier()) is not self._diarizer.identifier:
            completed = self._diarizer.use(identifier)
            self._online.regroup()
            self._attribute(completed)
            self._guesses, self._segmented = [], -1
        self._add(self._diarizer.push(sources))
        if (segmented := self._diarizer.streams[0].segmented) != self._segmented:
            self._segmented = segmented
            self._guess()
            self._show(segmented / FRAME_RATE)
        return self._result

    def skip(self, seconds: float) -> None:
        """Audio was lost, so what comes next may be anyone's."""
        self._add(self._diarizer.interrupt(seconds))
        self._finished += [run.turn(self._diarizer.seconds) for run in self._join(self._closed)]
        self._closed, self._guesses, self._open = [], [], []
        self.speaking, self.unlogged, self._result = (), (), SILENCE

    def finish(self) -> None:
        self.skip(0)

    def take_finished(self) -> list[Turn]:
        finished, self._finished = self._finished, []
        return finished

    def timeline(self) -> Timeline:
        """The second pass, after `finish`."""
        return self._diarizer.timeline(self._speakers)

    def voice_sample(self, stranger: int) -> Floats | None:
        """A stranger's best half minute so far. Any thread may ask."""
        return next((sample_of(v)[0] for v in self._online.voices if v.stranger == stranger), None)

    def _add(self, completed: list[Stretch]) -> None:
        if completed:
            self._online.add(completed)
            self._attribute(completed)

    def _attribute(self, completed: list[Stretch]) -> None:
        """What is not logged yet profits from all that was learned since."""
        stretches = [part.stretch for part in self._closed] + completed
        self._closed = [self._online.attribute(stretch) for stretch in stretches]

    def _guess(self) -> None:
        guesses = [
            self._guess_for(segment, source)
            for source, stream in enumerate(self._diarizer.streams)
            for segment in stream.open_segments()
            if worth(segment) >= GUESSED_FROM_SECONDS or len(segment.frames) >= SHORTEST_SECONDS * FRAME_RATE
        ]
        self._guesses = sorted(guesses, key=lambda guess: guess.stretch.start)
        posteriors = self._online.follow([guess.stretch for guess in self._guesses])
        parts = list(map(self._attribute_guess, self._guesses, posteriors))
        for guess, part in zip(self._guesses, parts, strict=True):
            guess.is_sure = part.confidence >= SURE_FROM and guess.stretch.seconds >= SURE_FROM_SECONDS
        # Speech that is too short to identify may bring a name, but takes none away.
        self._open = [
            p for p in parts if p.result.speaker or p.stretch.end - p.stretch.start >= SHORTEST_SECONDS
        ]

    def _guess_for(self, segment: Segment, source: int) -> _Guess:
        """Embedding is most of the work, so an earlier guess stands for as long as it can."""
        start, end, heard = segment.start / FRAME_RATE, segment.end / FRAME_RATE, segment
        for guess in self._guesses:
            known = guess.stretch
            same_track = (known.source, known.track) == (source, segment.track)
            if not same_track or start < known.start - SAME_START_SECONDS:
                continue
            if guess.is_sure and segment.start < guess.embedded_until:
                stands = segment.end < guess.embedded_until + RECHECKED_FRAMES
                heard = segment.newest(RECHECKED_FRAMES)
            else:
                enough = max(GROWTH * known.seconds, known.seconds + LEAST_GROWTH_SECONDS)
                stands = start < known.start + SAME_START_SECONDS and worth(segment) < enough
            if stands:
                return replace(guess, stretch=replace(known, start=start, end=end))
        stretch = replace(Stretch.of(heard, source, self._diarizer.identifier.embedder), start=start)
        return _Guess(stretch, self._diarizer.namer.check(stretch), segment.end)

    def _attribute_guess(self, guess: _Guess, posteriors: Floats) -> Attribution:
        voices, decide = self._online.voices, self._diarizer.identifier.decide
        evidence = self._diarizer.namer.believe(guess.stretch, voices, posteriors, guess.evidence)
        result = decide(evidence, DOUBT_TO_KEEP)
        continued = (t for t in self.unlogged if t.end > guess.stretch.start - LONGEST_PAUSE_SECONDS)
        if result.speaker_id not in (None, *(turn.speaker_id for turn in continued)):
            result = decide(evidence, DOUBT_TO_GAIN)
        confidence = result.candidates[0].probability if result.speaker else posteriors.max()
        return Attribution(guess.stretch, result, [*voices, None][posteriors.argmax()], confidence)

    def _join(self, parts: list[Attribution]) -> list[Run]:
        return join(parts, self._diarizer.parameters)

    def _show(self, now: float) -> None:
        self._log(now)
        turns = {run: run.turn(self._diarizer.seconds) for run in self._join(self._closed + self._open)}
        recent = [run for run in turns if run.end > now - SHOWN_SECONDS]
        last = max((run.end for run in recent), default=now)
        active = [run for run in recent if run.end > last - ACTIVE_SECONDS]
        active.sort(key=lambda run: (not run.parts[-1].result.speaker, -run.start))
        self.speaking, self.unlogged = tuple(turns[run] for run in active), tuple(turns.values())
        self._result = active[0].parts[-1].result if active else SILENCE

    def _log(self, now: float) -> None:
        """A turn is over when no open segment could still continue it."""
        horizon = min(
            [now - SETTLED_SECONDS, *(part.stretch.start - LONGEST_PAUSE_SECONDS for part in self._open)]
        )
        waiting = {part for part in self._closed if part.stretch.end >= horizon}  # some of them in no turn
        for run in self._join(self._closed):
            over = run.parts if run.end < horizon else []
            if not over and run.end - run.start > LONGEST_TURN_SECONDS:
                over = run.parts[:-1]  # the last stays, so that the name does
            self._finished += [logged.turn(self._diarizer.seconds) for logged in self._join(over)]
            waiting = waiting.union(run.parts).difference(over)
        self._closed = [part for part in self._closed if part in waiting]
