"""Who spoke when in a recording. Each turn is named with the help of all else that its voice says."""

from dataclasses import dataclass, replace

import numpy as np

from sid_desktop.audio import RATE
from sid_desktop.audio.files import AnyPath, in_pieces, read_blocks
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.embedding.speech import LONGEST_SECONDS, SHORTEST_SECONDS, Speech, split, spread
from sid_desktop.engine import Recognizer
from sid_desktop.engine.identifier import Evidence, Identifier
from sid_desktop.engine.result import SILENCE, Result, Verdict
from sid_desktop.features import FRAME_RATE, Frames, FrontEnd
from sid_desktop.live.company import conclude_together
from sid_desktop.live.diarization import SAME_VOICE, find_segments, group
from sid_desktop.live.joining import joined
from sid_desktop.progress import Progress, silent
from sid_desktop.store.turn import Turn

CHAPTER_SECONDS = 180  # analysed at once; with the remembered voices, this bounds the memory
REMEMBERED_VOICES = 24
TOLD_APART_SECONDS = 3  # a stranger who says less gets no number
OVERRULES_FROM = 0.98  # a segment this sure keeps its own name, whatever its voice is called
CONSENTS_FROM = 0.01  # a segment takes its voice's name only if it leaves this much room for it


@dataclass(eq=False)
class _Voice:
    seconds: float = 0.0
    evidence: Evidence | None = None
    result: Result = SILENCE


@dataclass(frozen=True)
class _Segment:
    start: int
    end: int
    result: Result
    voice: _Voice


def timeline(recognizer: Recognizer, path: AnyPath, progress: Progress = silent) -> Timeline:
    cast, front_end, samples = _Cast(recognizer.identifier(progress=progress)), FrontEnd(), 0
    parts: list[Frames] = []
    warnings: list[str] = []
    for block in in_pieces(read_blocks(path, progress, warn=warnings.append), 10):
        samples += len(block)
        parts.append(front_end.push(block))
        if sum(map(len, parts)) >= CHAPTER_SECONDS * FRAME_RATE:
            parts = [cast.hear(Frames.join(parts), last=False)]
    if parts:
        cast.hear(Frames.join(parts), last=True)
    return replace(_assemble(cast.segments, samples / RATE), warnings=tuple(warnings))


class _Cast:
    """Takes a recording chapter by chapter, and keeps a sample of each voice to know it again."""

    def __init__(self, identifier: Identifier) -> None:
        self.segments: list[_Segment] = []
        self._identifier, self._position = identifier, 0
        self._samples: dict[_Voice, Frames] = {}  # the longest unheard first

    def hear(self, frames: Frames, last: bool) -> Frames:
        """Returns the frames that are left for the next chapter, as their turn may go on there."""
        spans, used = find_segments(self._identifier, frames), len(frames)
        if spans and not last and spans[-1].start > len(frames) // 2:
            used = spans.pop().start
        spans = [span for span in spans if frames[span].speech_seconds >= SHORTEST_SECONDS]
        speeches = [Speech.of(frames[span]) for span in spans]
        known = list(self._samples)
        remembered = [Speech.of(sample) for sample in self._samples.values()]
        clusters = group(self._identifier, remembered + speeches, SAME_VOICE)
        voices = dict(zip(clusters[: len(known)][::-1].tolist(), known[::-1], strict=True))
        heard: dict[_Voice, list[Frames]] = {}
        for span, speech, cluster in zip(spans, speeches, clusters[len(known) :].tolist(), strict=True):
            voice = voices.setdefault(cluster, _Voice())
            heard.setdefault(voice, []).append(frames[span].without_silence())
            start, end = self._position + span.start, self._position + span.stop
            self.segments.append(_Segment(start, end, self._identify(speech), voice))
        for voice, parts in heard.items():
            self._learn(voice, Frames.join(parts))
        self._name_voices()
        self._samples = dict(list(self._samples.items())[-REMEMBERED_VOICES:])
        self._position += used
        return frames[used:]

    def _learn(self, voice: _Voice, frames: Frames) -> None:
        voice.seconds += frames.speech_seconds
        seconds = spread(split(frames, 1), LONGEST_SECONDS)
        if voice in self._samples:
            seconds = spread(split(self._samples.pop(voice), 1) + seconds, LONGEST_SECONDS)
        sample = Frames.join(seconds)
        self._samples[voice] = sample[np.arange(len(sample))]  # a copy, as a view would keep the chapter
        voice.evidence = self._identifier.score(Speech.of(sample))

    def _name_voices(self) -> None:
        heard = {voice: voice.evidence for voice in self._samples if voice.evidence}
        for voice, result in zip(
            heard, conclude_together(self._identifier, list(heard.values())), strict=True
        ):
            voice.result = result

    def _identify(self, speech: Speech) -> Result:
        return self._identifier.decide(self._identifier.score(speech))


def _settle(segment: _Segment) -> Result:
    own, shared = segment.result, segment.voice.result
    if own.speaker and own.candidates[0].probability >= OVERRULES_FROM:
        return own
    if shared.speaker and not any(
        c.name == shared.speaker and c.probability >= CONSENTS_FROM for c in own.candidates
    ):
        return replace(own, verdict=Verdict.UNSURE) if own.speaker else own
    return shared


def _assemble(segments: list[_Segment], duration: float) -> Timeline:
    """A turn of several segments keeps the result that rests on the most speech."""
    strangers: dict[_Voice, int] = {}
    turns: list[Turn] = []
    results: list[Result] = []
    for segment in segments:
        result, voice = _settle(segment), segment.voice
        turn = Turn(segment.start / FRAME_RATE, segment.end / FRAME_RATE, result.speaker_id, result.speaker)
        if not (result.speaker or voice.result.speaker) and voice.seconds >= TOLD_APART_SECONDS:
            turn = replace(turn, stranger=strangers.setdefault(voice, len(strangers) + 1))
        if turns and (longer := joined(turns[-1], turn)):
            turns[-1], results[-1] = longer, max(results[-1], result, key=lambda r: r.speech_seconds)
        else:
            turns.append(turn)
            results.append(result)
    return Timeline(turns, duration, results)
