"""The pipeline: segmenter -> embedder -> voices -> names -> turns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join as join_samples
from sid_desktop.diarization.clustering import cluster, members_of
from sid_desktop.diarization.names import Attribution, Namer, Voice, number_strangers
from sid_desktop.diarization.parameters import Parameters, fitted, key_of
from sid_desktop.diarization.stretch import Stretch, best_sample, sound_of
from sid_desktop.diarization.timeline import Span, Timeline, UnnamedVoice
from sid_desktop.diarization.turns import join
from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.result import Verdict
from sid_desktop.features import FRAME_RATE, Frames, extract
from sid_desktop.neural.networks import Networks
from sid_desktop.segmentation.built_in import VadSegmenter
from sid_desktop.segmentation.network import NetworkSegmenter
from sid_desktop.segmentation.protocol import Segmenter
from sid_desktop.segmentation.stream import Mapper, Segment, SegmentStream

RECENT_SECONDS = 120  # a newcomer has this long to show as a voice, before their sound may be let go
SAMPLE_SECONDS = 30
REEMBEDDED_SECONDS = 6
FINER_BY = 5.0  # log odds


class Diarizer:
    """Takes the frames of one or more sources on one clock, and keeps a stretch for each segment.

    Sound is kept only of the recent stretches, and of each voice's best half minute. Those are `held`.
    """

    def __init__(
        self, identifier: Identifier, live: bool = False, parameters: Parameters | None = None
    ) -> None:
        self.stretches: list[Stretch] = []
        self.held: list[Stretch] = []
        self.streams: list[SegmentStream] = []
        self.stranger_numbers = count(1)
        self._live, self._position = live, 0
        self._adopt(identifier, parameters)

    @property
    def seconds(self) -> float:
        return self._position / FRAME_RATE

    @property
    def parameters(self) -> Parameters:
        return self.namer.parameters

    def push(self, sources: Sequence[Frames], mapper: Mapper = map) -> list[Stretch]:
        """The stretches that these frames complete. The sources are equally long."""
        pace = self._segmenter.live if self._live else self._segmenter.offline
        self.streams = self.streams or [SegmentStream(self._segmenter, pace, self._position) for _ in sources]
        self._position += len(sources[0])
        closed = [stream.push(frames, mapper) for stream, frames in zip(self.streams, sources, strict=True)]
        return self._add(closed, mapper)

    def interrupt(self, seconds: float = 0, mapper: Mapper = map) -> list[Stretch]:
        """Completes the open stretches, because the sound has ended or so many seconds of it are lost."""
        closed, self.streams = [stream.finish() for stream in self.streams], []
        self._position += round(seconds * FRAME_RATE)
        return self._add(closed, mapper)

    def use(self, identifier: Identifier) -> list[Stretch]:
        """Goes on with another library or other networks. Returns the stretches that this completes."""
        old = self.identifier
        completed = self.interrupt() if identifier.networks != old.networks else []
        if identifier.networks.speaker is not old.networks.speaker or identifier.space is not old.space:
            self._embed_anew(identifier)
        self._adopt(identifier)
        return completed

    def regroup(self) -> tuple[list[Stretch], Floats]:
        """Clusters the held stretches, and lets go of the sound that is no longer needed.

        Returns those that stay, with their posteriors.
        """
        posteriors = self._cluster(self.held, self.parameters)
        samples = {
            stretch
            for voice in members_of(self.held, posteriors)
            for stretch in best_sample(voice, SAMPLE_SECONDS)
        }
        stays = np.array([s in samples or s.end > self.seconds - RECENT_SECONDS for s in self.held], bool)
        for row in (~stays).nonzero()[0]:
            self.held[row].frames = None
        self.held = [self.held[row] for row in stays.nonzero()[0]]
        return self.held, posteriors[stays]

    def timeline(self, speakers: int | None = None) -> Timeline:
        """Clusters all stretches afresh from their embeddings."""
        voices, parts = self._name(self.parameters, speakers)
        if speakers:
            present = {None, *(voice.result.speaker_id for voice in voices)}
            parts = [part if part.result.speaker_id in present else _nameless(part) for part in parts]
        elif any(voice.result.speaker for voice in voices):
            parts = self._without_intruders(parts)
            voices = list(dict.fromkeys(part.voice for part in parts if part.voice))
        number_strangers(
            voices, 0 if speakers else self.parameters.least_voice_seconds, self.stranger_numbers
        )
        runs = join(parts, self.parameters)
        turns = [run.turn(self.seconds) for run in runs]
        talk = {
            voice: sum(t.end - t.start for t in turns if t.stranger == voice.stranger) for voice in voices
        }
        unnamed = [
            _unnamed(voice, voice.stranger, talk[voice]) for voice in voices if voice.stranger and talk[voice]
        ]
        unnamed.sort(key=lambda voice: voice.stranger)
        return Timeline(turns, self.seconds, [run.result for run in runs], voices=tuple(unnamed))

    def _cluster(
        self, stretches: Sequence[Stretch], parameters: Parameters, speakers: int | None = None
    ) -> Floats:
        return cluster(stretches, parameters, speakers, list(map(self.namer.own_llrs, stretches)))

    def _name(
        self, parameters: Parameters, speakers: int | None = None
    ) -> tuple[list[Voice], list[Attribution]]:
        posteriors = self._cluster(self.stretches, parameters, speakers)
        voices = self.namer.name(members_of(self.stretches, posteriors))
        rows = zip(self.stretches, posteriors, strict=True)
        return voices, [self.namer.attribute(stretch, voices, row) for stretch, row in rows]

    def _without_intruders(self, parts: list[Attribution]) -> list[Attribution]:
        """A named voice may hold two people. A finer cluster leaves it, if it is more like someone else."""
        finer = replace(self.parameters, merge_bias=self.parameters.merge_bias - FINER_BY)

        def choose(part: Attribution, fine: Attribution) -> Attribution:
            if not (part.voice and part.voice.result.speaker and fine.voice and fine.voice.evidence.seconds):
                return part
            return (
                part if fine.voice.result.candidates[0].speaker_id == part.voice.result.speaker_id else fine
            )

        return list(map(choose, parts, self._name(finer)[1]))

    def _adopt(self, identifier: Identifier, parameters: Parameters | None = None) -> None:
        self.identifier, self._segmenter = identifier, segmenter_of(identifier.networks)
        self.namer = Namer(identifier, parameters or fitted(key_of(identifier.networks)))

    def _add(self, closed: Sequence[list[Segment]], mapper: Mapper) -> list[Stretch]:
        def embed(found: tuple[Segment, int]) -> Stretch:
            self.namer.check(stretch := Stretch.of(*found, self.identifier.embedder))
            return stretch

        segments = [(segment, source) for source, own in enumerate(closed) for segment in own]
        stretches = list(mapper(embed, sorted(segments, key=lambda found: found[0].start)))
        self.stretches += stretches
        self.held += stretches
        return stretches

    def _embed_anew(self, identifier: Identifier) -> None:
        """Most of the sound is gone, so each stretch takes the new embedding of its voice's best seconds."""
        renewed: dict[Stretch, Floats] = {}
        for voice in members_of(self.stretches, self._cluster(self.stretches, self.parameters)):
            if sample := sound_of(best_sample(voice, REEMBEDDED_SECONDS)):
                renewed |= dict.fromkeys(voice, identifier.embedder.embed(Frames.join(sample)))
        nothing = 0 * identifier.embedder.embed(extract(np.random.default_rng(0).random(RATE, np.float32)))
        for stretch in self.stretches:
            stretch.embedding = renewed.get(stretch, nothing)


def segmenter_of(networks: Networks) -> Segmenter:
    return NetworkSegmenter(networks.segmentation) if networks.segmentation else VadSegmenter()


def sample_of(voice: Voice) -> tuple[Floats, tuple[Span, ...]]:
    """Its best half minute, and where that is from."""
    sample = best_sample(voice.stretches, SAMPLE_SECONDS)
    spans = tuple((stretch.start, stretch.end) for stretch in sample)
    return join_samples(frames.samples for frames in sound_of(sample)), spans


def _nameless(part: Attribution) -> Attribution:
    return replace(part, result=replace(part.result, verdict=Verdict.UNSURE), confidence=0)


def _unnamed(voice: Voice, number: int, seconds: float) -> UnnamedVoice:
    return UnnamedVoice(number, seconds, *sample_of(voice), voice.result.candidates)
