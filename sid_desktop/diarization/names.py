"""From voices to names. A voice is named from all that it has said, and each stretch is then checked.

Shapes: V voices, M members. Probabilities have M + 1 values, of which the last is a stranger's.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.diarization.stretch import Stretch, best_sample, pooled, sound_of
from sid_desktop.embedding.speech import LONGEST_SECONDS, SHORTEST_SECONDS, Speech
from sid_desktop.engine.calibration import EXTRA_STRANGERS, probabilities
from sid_desktop.engine.identifier import Evidence, Identifier
from sid_desktop.engine.result import Result
from sid_desktop.features import Frames
from sid_desktop.models.compensation import unit

LEAST_HEARD = 0.2  # of a person's speech, the share that the VAD is sure of
IMPURITY = 0.05  # the share of a voice's stretches that are someone else's, as in simulated meetings
CHECKED_SECONDS, NEIGHBOUR_WEIGHT = 5, 0.75  # a stretch is checked with its voice's speech in this span
RIVAL_WEIGHT = 0.25  # well below one, as a person's speech is sometimes split into two voices
# As multiples of the doubt that the sensitivity allows: at the default, a stretch keeps its voice's name
# down to a probability of 0.7, or 0.4 if it is too short or overlapped to check. It takes another from 0.98.
DOUBT_TO_INHERIT, DOUBT_UNCHECKED, DOUBT_TO_OVERRULE = 1.5, 3.0, 0.1


@dataclass(eq=False)
class Voice:
    stretches: list[Stretch]
    evidence: Evidence
    result: Result
    stranger: int | None = None

    @property
    def seconds(self) -> float:
        return sum(stretch.seconds for stretch in self.stretches)

    @cached_property
    def is_person(self) -> bool:
        """Music and cries cluster into voices too, but the VAD is hardly ever sure of those."""
        heard = sum(stretch.heard * stretch.seconds for stretch in self.stretches)
        return bool(self.result.speaker) or heard >= LEAST_HEARD * self.seconds


@dataclass(frozen=True, eq=False)
class Attribution:
    """Whom one stretch is given to."""

    stretch: Stretch
    result: Result
    voice: Voice | None  # None if it is thought to be someone else's than any voice's
    confidence: float

    @property
    def is_speech(self) -> bool:
        if self.result.speaker:
            return True
        return self.voice.is_person if self.voice else self.stretch.heard >= LEAST_HEARD


class Namer:
    """Serves one identifier."""

    def __init__(self, identifier: Identifier) -> None:
        self._identifier = identifier
        self._rows = {(member.id, member.stamp): row for row, member in enumerate(identifier.members)}
        nothing = np.zeros(len(self._rows), np.float32)
        self._no_evidence = Evidence(nothing, nothing, nothing, np.arange(len(nothing)), 0.0)
        self._prior = _probabilities(nothing)
        self._beside: dict[Stretch, list[Stretch]] = {}
        self._scored: dict[tuple[Stretch, ...], Evidence] = {}

    def check(self, stretch: Stretch) -> Evidence:
        """Notes what the stretch says by itself, while its sound is at hand."""
        evidence = self._score([stretch] if stretch.frames else [])
        stretch.llrs, stretch.rows = evidence.llrs, self._rows
        return evidence

    def name(self, groups: Sequence[list[Stretch]]) -> list[Voice]:
        self._beside = {stretch: near for group in groups for stretch, near in _in_one_breath(group)}
        samples = [tuple(best_sample(group, LONGEST_SECONDS)) for group in groups]
        self._scored = {sample: self._scored.get(sample) or self._score(sample) for sample in samples}
        together = assign_speakers(self._identifier, [self._scored[sample] for sample in samples])
        return [Voice(g, e, self._identifier.decide(e)) for g, e in zip(groups, together, strict=True)]

    def attribute(self, stretch: Stretch, voices: Sequence[Voice], posteriors: Floats) -> Attribution:
        """The stretch goes with its likeliest voice, unless its own sound says otherwise."""
        voice = [*voices, None][best := int(posteriors.argmax())]
        if voice and not self._rows:
            return Attribution(stretch, voice.result, voice, posteriors.item(best))
        evidence = self.believe(stretch, voices, posteriors)
        if voice and voice.result.speaker:
            checked = self._own_llrs(stretch).any()
            own = self._identifier.decide(evidence, DOUBT_TO_INHERIT if checked else DOUBT_UNCHECKED)
            if own.speaker_id == voice.result.speaker_id:
                return Attribution(stretch, voice.result, voice, own.candidates[0].probability)
        own = self._identifier.decide(evidence, DOUBT_TO_OVERRULE if voice else 1)
        if own.speaker:
            return Attribution(stretch, own, None, own.candidates[0].probability)
        if voice and not voice.result.speaker:
            return Attribution(stretch, voice.result, voice, posteriors.item(best))
        return Attribution(stretch, own, None, 0)

    def believe(
        self, stretch: Stretch, voices: Sequence[Voice], posteriors: Floats, own: Evidence | None = None
    ) -> Evidence:
        """The evidence for a stretch's speaker, summed over the voices that it may belong to.

        `posteriors` are (V + 1,), as clustering gives them. `own` is what `check` gave, if that is at hand.
        """
        around = sum(map(self._own_llrs, self._beside.get(stretch, ())))
        llrs = self._own_llrs(stretch) + NEIGHBOUR_WEIGHT * np.minimum(around, 0)  # they only withhold a name
        likely = (posteriors[:-1] > 1e-4).nonzero()[0].tolist()
        inherited = sum(posteriors[v] * _probabilities(voices[v].evidence.llrs) for v in likely)
        evidence = np.append(llrs, 0).clip(-60, 60).astype(np.float64)
        elsewhere = posteriors[-1] + IMPURITY * (1 - posteriors[-1])
        joint = (1 - IMPURITY) * inherited * np.exp(evidence)
        joint += elsewhere * self._prior * np.exp(evidence)
        ratios = np.log(joint / self._prior + 1e-300)
        if not (own and own.seconds):
            own = voices[max(likely, key=posteriors.item)].evidence if likely else self._no_evidence
        rescored = np.union1d(own.rescored, ratios[:-1].argsort()[-1:])
        return own._replace(llrs=ratios[:-1] - ratios[-1], rescored=rescored)

    def _score(self, sample: Sequence[Stretch]) -> Evidence:
        seconds = sum(stretch.seconds for stretch in sample)
        if not self._rows or seconds < SHORTEST_SECONDS:
            return self._no_evidence._replace(seconds=0.0 if self._rows else seconds)
        speech = Speech.of(Frames.join(sound_of(sample)))
        return self._identifier.score(speech, embedding=unit(pooled(sample)))

    def _own_llrs(self, stretch: Stretch) -> Floats:
        """A stretch says nothing about someone who was enrolled, or learned anew, after it."""
        if stretch.llrs is None or stretch.rows is None:
            return self._no_evidence.llrs
        if stretch.rows is self._rows:
            return stretch.llrs
        return np.append(stretch.llrs, 0)[[stretch.rows.get(member, -1) for member in self._rows]]


def assign_speakers(identifier: Identifier, voices: Sequence[Evidence]) -> list[Evidence]:
    """Each voice's evidence in the light of the others'.

    The more of the library the other voices account for, the likelier that the rest are there too.
    But a voice is less likely to be someone whom another voice matches better.
    """
    if not (voices and identifier.members):
        return list(voices)
    alone = np.array([identifier.decide(voice).speaker_id or -1 for voice in voices])
    named = alone[:, None] == [member.id for member in identifier.members]
    taken = named.sum(axis=0) > named  # (V, M): by another voice
    found, places = taken.sum(axis=1, keepdims=True), len(identifier.members) + EXTRA_STRANGERS
    llrs = np.array([voice.llrs for voice in voices])
    llrs -= RIVAL_WEIGHT * (llrs.max(axis=0) - llrs)
    llrs += ~taken * np.log((found + 1) * places / (places - found))
    return [v._replace(llrs=own) if v.seconds else v for v, own in zip(voices, llrs, strict=True)]


def number_strangers(voices: Sequence[Voice], least_seconds: float, unused: Iterator[int]) -> None:
    """Each number goes to the voice that has most of the speech which has had it."""
    strangers = [voice for voice in voices if voice.is_person and not voice.result.speaker]
    claims = Counter[tuple[Voice, int]]()
    for voice in strangers:
        for stretch in voice.stretches:
            if stretch.stranger:
                claims[voice, stretch.stranger] += round(100 * stretch.seconds)
    given = set()
    for (voice, number), _ in claims.most_common():
        if not voice.stranger and number not in given:
            voice.stranger = number
            given.add(number)
    for voice in sorted(strangers, key=lambda voice: min(stretch.start for stretch in voice.stretches)):
        if is_new := not voice.stranger and voice.seconds >= least_seconds:
            voice.stranger = next(unused)
        for stretch in voice.stretches:
            if is_new or not stretch.stranger:
                stretch.stranger = voice.stranger


def _in_one_breath(voice: Sequence[Stretch]) -> Iterator[tuple[Stretch, list[Stretch]]]:
    """Each stretch with those of its voice around it. A second says too little to show an intruder."""
    ordered = sorted(voice, key=lambda stretch: stretch.start)
    for row, stretch in enumerate(ordered):
        reach = (CHECKED_SECONDS - (stretch.end - stretch.start)) / 2
        around = ordered[max(row - 3, 0) : row] + ordered[row + 1 : row + 4]
        yield (
            stretch,
            [s for s in around if stretch.start - reach < (s.start + s.end) / 2 < stretch.end + reach],
        )


def _probabilities(llrs: Floats) -> Floats:
    return np.append(*probabilities(llrs))
