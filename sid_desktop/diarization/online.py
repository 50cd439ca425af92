"""The voices of a meeting that is still going on."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.diarization.clustering import assignment_logits, softmax
from sid_desktop.diarization.diarizer import Diarizer
from sid_desktop.diarization.names import Attribution, Voice, number_strangers
from sid_desktop.diarization.scoring import Centring, are_linked, link_features, link_messages, voice_llrs
from sid_desktop.diarization.stretch import Stretch
from sid_desktop.models.compensation import unit

REGROUPED_PER_SECOND = 30  # stretches, so that clustering takes the same share of a core in any meeting


class OnlineVoices:
    """A new stretch joins its likeliest voice at once. Every few seconds the held stretches are clustered
    afresh, so that an early mistake does not last.
    """

    def __init__(self, diarizer: Diarizer) -> None:
        self.voices: list[Voice] = []
        self._diarizer, self._regrouped = diarizer, 0.0
        self._posteriors: dict[Stretch, Floats] = {}  # over the voices of that moment
        self._latest: dict[tuple[int, int], Stretch] = {}  # on each track of each source
        self._centring = Centring([], diarizer.parameters)
        self._centres, self._sizes = np.zeros((0, 0)), np.zeros(0)

    def add(self, stretches: Sequence[Stretch]) -> None:
        """Takes those that the diarizer has just completed."""
        if self._diarizer.seconds - self._regrouped >= len(self._diarizer.held) / REGROUPED_PER_SECOND:
            self.regroup()
            return
        for stretch in stretches:
            [posteriors], groups = self.follow([stretch]), [voice.stretches for voice in self.voices]
            if (best := int(posteriors.argmax())) == len(groups):
                groups.append([])
            else:
                posteriors = posteriors[:-1]
            groups[best] = [*groups[best], stretch]
            self._posteriors[stretch], self._latest[stretch.source, stretch.track] = posteriors, stretch
            self._set(groups)

    def regroup(self) -> None:
        held, posteriors = self._diarizer.regroup()
        labels = posteriors.argmax(axis=1)
        present = np.setdiff1d(labels, posteriors.shape[1] - 1)
        self._posteriors = dict(zip(held, posteriors[:, present], strict=True))
        self._latest = {(s.source, s.track): s for s in sorted(held, key=lambda stretch: stretch.start)}
        self._regrouped, self._centring = self._diarizer.seconds, Centring(held, self._diarizer.parameters)
        self._set([[held[row] for row in (labels == label).nonzero()[0]] for label in present])

    def follow(self, stretches: Sequence[Stretch]) -> list[Floats]:
        """(voices + 1,) posteriors for each of some stretches that come next, in order. Changes nothing."""
        parameters, latest = self._diarizer.parameters, dict(self._latest)
        found: dict[Stretch, Floats] = {}
        for stretch in stretches:
            [vector] = unit(self._centring.vectors([stretch]))
            cosines = self._centres @ vector if self.voices else self._sizes
            llrs = voice_llrs(cosines, np.array(stretch.seconds), self._sizes, parameters)
            logits = assignment_logits(llrs[None], self._sizes, parameters)[0]
            logits[-1] = np.logaddexp(
                logits[-1], -np.log1p(len(self._diarizer.stretches))
            )  # early, many are new
            for other in latest.values():
                if are_linked(*(pair := sorted([other, stretch], key=lambda s: s.start))):
                    link = np.array([np.dot(link_features(*pair), parameters.link_weights)])
                    opinion = found[other] if other in found else self._posteriors_of(other)
                    logits[:-1] += link_messages(link, opinion[:-1])[0]
            found[stretch], latest[stretch.source, stretch.track] = softmax(logits), stretch
        return list(found.values())

    def attribute(self, stretch: Stretch) -> Attribution:
        return self._diarizer.namer.attribute(stretch, self.voices, self._posteriors_of(stretch))

    def _posteriors_of(self, stretch: Stretch) -> Floats:
        """Voices may have been added since they were worked out."""
        known = self._posteriors.get(stretch, self._sizes[:0])
        return np.r_[known, np.zeros(len(self.voices) - len(known)), max(1 - known.sum(), 0)]

    def _set(self, groups: list[list[Stretch]]) -> None:
        diarizer = self._diarizer
        voices = diarizer.namer.name(groups)
        number_strangers(voices, diarizer.parameters.least_voice_seconds, diarizer.stranger_numbers)
        self._centres = np.array([unit(self._centring.vectors(group).sum(axis=0)) for group in groups])
        self.voices, self._sizes = voices, np.array([voice.seconds for voice in voices])
