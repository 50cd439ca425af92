"""From voices to names. A voice is named from all that it has said, and each stretch is then checked.

Shapes: V voices, M members. Probabilities have M + 1 values, of which the last is a stranger's.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.diarization.parameters import Parameters
from sid_desktop.diarization.stretch import Stretch, best_sample, pooled, sound_of
from sid_desktop.embedding.speech import LONGEST_SECONDS, SHORTEST_SECONDS, Speech
from sid_desktop.engine.calibration import EXTRA_STRANGERS, probabilities
from sid_desktop.engine.identifier import Evidence, Identifier
from sid_desktop.engine.result import Result
from sid_desktop.features import Frames
from sid_desktop.models.compensation import unit

IMPURITY = 0.05  # the share of a voice's stretches that are someone else's, as in simulated meetings
CHECKED_SECONDS, NEIGHBOURS = 5, 3  # a stretch is checked with its voice's others in this span, on each side
RIVAL_WEIGHT = 0.25  # well below one, as a person's speech is sometimes split into two voices
DOUBT_TO_OVERRULE = 0.1  # of what the sensitivity allows: a stretch takes another name from 0.98 by default
DOUBT_UNCHECKED = 3.0  # and one that is too short or overlapped to score keeps its voice's down to 0.4
REMEMBERED_SAMPLES = 200


@dataclass(eq=False)
class Voice:
    stretches: list[Stretch]
    evidence: Evidence
    result: Result
    stranger: int | None = None
    is_person: bool = True  # music, cries and chatter cluster into voices too

    @property
    def seconds(self) -> float:
        return sum(stretch.seconds for stretch in self.stretches)


@dataclass(frozen=True, eq=False)
class Attribution:
    """Whom one stretch is given to."""

    stretch: Stretch
    result: Result
    voice: Voice | None  # None if it is thought to be someone else's than any voice's
    confidence: float


class Namer:
    """Serves one identifier."""

    def __init__(self, identifier: Identifier, parameters: Parameters) -> None:
        self._identifier, self.parameters = identifier, parameters
        self._rows = {(member.id, member.stamp): row for row, member in enumerate(identifier.members)}
        nothing = np.zeros(len(self._rows), np.float32)
        self._no_evidence = Evidence(nothing, nothing, np.arange(len(nothing)), 0.0)
        self._prior = _probabilities(nothing)
        self._beside: dict[Stretch, list[Stretch]] = {}
        self._score_voice = lru_cache(REMEMBERED_SAMPLES)(self._score)

    def check(self, stretch: Stretch) -> Evidence:
        """Notes what the stretch says by itself, while its sound is at hand."""
        evidence = self._score([stretch] if stretch.frames else [])
        stretch.llrs, stretch.rows = evidence.llrs, self._rows
        return evidence

    def name(self, groups: Sequence[list[Stretch]]) -> list[Voice]:
        self._beside = {stretch: near for group in groups for stretch, near in _in_one_breath(group)}
        samples = [tuple(best_sample(group, LONGEST_SECONDS)) for group in groups]
        together = assign_speakers(self._identifier, list(map(self._score_voice, samples)))
        return list(map(self._voice, groups, together))

    def attribute(self, stretch: Stretch, voices: Sequence[Voice], posteriors: Floats) -> Attribution:
        """The stretch goes with its likeliest voice, unless its own sound says otherwise."""
        voice = [*voices, None][best := int(posteriors.argmax())]
        if voice and not self._rows:
            return Attribution(stretch, voice.result, voice, posteriors.item(best))
        evidence = self.believe(stretch, voices, posteriors)
        if voice and voice.result.speaker:
            doubt = self.parameters.doubt_to_inherit if self.own_llrs(stretch).any() else DOUBT_UNCHECKED
            own = self._identifier.decide(evidence, doubt)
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
        likely = (posteriors[:-1] > 1e-4).nonzero()[0].tolist()
        likeliest = voices[max(likely, key=posteriors.item)] if likely else None
        llrs = self._checked(stretch, likeliest)
        inherited = sum(posteriors[v] * _probabilities(voices[v].evidence.llrs) for v in likely)
        evidence = np.append(llrs, 0).clip(-60, 60).astype(np.float64)
        elsewhere = posteriors[-1] + IMPURITY * (1 - posteriors[-1])
        joint = (1 - IMPURITY) * inherited * np.exp(evidence)
        joint += elsewhere * self._prior * np.exp(evidence)
        ratios = np.log(joint / self._prior + 1e-300)
        if not (own and own.seconds):
            own = likeliest.evidence if likeliest else self._no_evidence
        rescored = np.union1d(own.rescored, ratios[:-1].argsort()[-1:])
        return own._replace(llrs=ratios[:-1] - ratios[-1], rescored=rescored)

    def _checked(self, stretch: Stretch, voice: Voice | None) -> Floats:
        """Its own ratios. Its voice's speech in the same breath counts too, but only against its name."""
        llrs = self.own_llrs(stretch)
        if not (voice and voice.result.speaker):
            return llrs
        still_open = stretch not in self._beside
        around = _near(stretch, voice.stretches[-NEIGHBOURS:]) if still_open else self._beside[stretch]
        weight = self.parameters.neighbour_weight if llrs.any() else 1  # then they are all there is to go by
        named = np.arange(len(llrs)) == voice.evidence.llrs.argmax()
        return llrs + weight * np.minimum(sum(map(self.own_llrs, around)), 0) * named

    def _voice(self, group: list[Stretch], evidence: Evidence) -> Voice:
        result = self._identifier.decide(evidence)
        certainty = np.average([s.certainty for s in group], weights=[s.seconds for s in group])
        is_person = bool(result.speaker or certainty >= self.parameters.least_certainty)
        return Voice(group, evidence, result, is_person=is_person)

    def _score(self, sample: Sequence[Stretch]) -> Evidence:
        seconds = sum(stretch.seconds for stretch in sample)
        if not self._rows or seconds < SHORTEST_SECONDS:
            return self._no_evidence._replace(seconds=0.0 if self._rows else seconds)
        speech = Speech.of(Frames.join(sound_of(sample)))
        return self._identifier.score(speech, embedding=unit(pooled(sample)))

    def own_llrs(self, stretch: Stretch) -> Floats:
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
        around = ordered[max(row - NEIGHBOURS, 0) : row] + ordered[row + 1 : row + 1 + NEIGHBOURS]
        yield stretch, _near(stretch, around)


def _near(stretch: Stretch, others: Sequence[Stretch]) -> list[Stretch]:
    reach = (CHECKED_SECONDS - (stretch.end - stretch.start)) / 2
    return [s for s in others if stretch.start - reach < (s.start + s.end) / 2 < stretch.end + reach]


def _probabilities(llrs: Floats) -> Floats:
    return np.append(*probabilities(llrs))
