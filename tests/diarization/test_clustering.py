from itertools import product

import numpy as np
import pytest

from sid_desktop.diarization import clustering
from sid_desktop.diarization.clustering import cluster, labels_of, propagate
from sid_desktop.diarization.parameters import fitted
from sid_desktop.diarization.scoring import Links
from sid_desktop.diarization.stretch import Stretch
from sid_desktop.models.compensation import unit

PARAMETERS = fitted("network segmenter, network embedder")
VOICES = unit(np.random.default_rng(0).normal(size=(8, 192)))


def meeting(speakers, voices=VOICES, seconds=2.5):
    """A stretch for each, so far apart that the segmenter has no opinion."""
    noises = unit(np.random.default_rng(1).normal(size=(len(speakers), 192)))
    embeddings = unit(voices[speakers] + 0.8 * noises)
    return [
        Stretch(10 * n, 10 * n + seconds, 0, 0, seconds, vector, vector)
        for n, vector in enumerate(embeddings)
    ]


def same_groups(labels, others):
    return len(set(labels)) == len(set(others)) == len(set(zip(labels, others, strict=True)))


@pytest.mark.parametrize("people", [1, 2, 8])
def test_the_voices_are_found(people):
    speakers = np.arange(40) % people
    posteriors = cluster(meeting(speakers), PARAMETERS)
    assert same_groups(labels_of(posteriors), speakers)
    assert posteriors.sum(axis=1) == pytest.approx(1)


def test_labels_hold_over_hours_and_no_step_compares_all_with_all(monkeypatch):
    sizes, merge = [], clustering._Clustering._merge
    monkeypatch.setattr(
        clustering._Clustering,
        "_merge",
        lambda *args, **rest: sizes.append(len(args[2])) or merge(*args, **rest),
    )
    speakers = np.r_[7, 7, 7, np.arange(1500) % 6, 6, 7, 6, 6]  # one comes back, and one comes late
    assert same_groups(labels_of(cluster(meeting(speakers), PARAMETERS)), speakers)
    assert max(sizes) < clustering.BLOCK + 10


def test_a_known_number_of_speakers_splits_lookalikes_and_merges_the_closest():
    twins = unit(VOICES[[0, 0, 1]] + 0.55 * VOICES[[2, 3, 4]])
    speakers = np.arange(60) % 3
    assert same_groups(labels_of(cluster(meeting(speakers, twins), PARAMETERS)), speakers // 2)
    assert same_groups(labels_of(cluster(meeting(speakers, twins), PARAMETERS, 3)), speakers)
    cousins = unit(VOICES[[0, 0, 1]] + 1.5 * VOICES[[2, 3, 4]])
    assert same_groups(labels_of(cluster(meeting(speakers, cousins), PARAMETERS)), speakers)
    assert same_groups(labels_of(cluster(meeting(speakers, cousins), PARAMETERS, 2)), speakers // 2)


def test_lookalikes_stay_apart_if_the_library_says_that_they_are_two_people():
    speakers = np.arange(40) % 2

    def voices_found(difference, llrs=()):
        twins = meeting(speakers, unit(VOICES[[0, 0]] + difference * VOICES[[2, 3]]))
        return len(set(labels_of(cluster(twins, PARAMETERS, llrs=llrs))))

    barely_one = max(d for d in np.arange(0.5, 1.5, 0.05) if voices_found(d) == 1)
    assert voices_found(barely_one, np.array([[8, -8], [-8, 8]])[speakers]) == 2
    assert voices_found(barely_one, np.array([[8, -8], [8, -8]])[speakers]) == 1


@pytest.mark.parametrize(("stretches", "speakers"), [(1, 1), (1, 3), (2, 1), (2, 5), (9, 1), (9, 4)])
def test_any_number_of_speakers_can_be_asked_for(stretches, speakers):
    labels = labels_of(cluster(meeting(np.arange(stretches) % 8), PARAMETERS, speakers))
    assert set(labels) == set(range(min(stretches, speakers)))


def test_a_word_said_over_someone_is_not_theirs():
    stretches = meeting(np.arange(20) % 2)
    mixture = unit(VOICES[0] + 0.6 * VOICES[1] + 3 * VOICES[2])
    for track, speaker in ((1, 1), (0, 0)):
        word = (
            Stretch(1, 2, 0, 1, 0.2, mixture, mixture, overlapped=True)
            if track
            else Stretch(2.8, 3.8, 0, 0, 0.2, mixture, mixture)
        )
        labels = labels_of(cluster([*stretches, word], PARAMETERS))
        assert labels[-1] == labels[speaker]


def test_propagation_along_a_chain_equals_summing_over_all_labellings():
    rng = np.random.default_rng(0)
    logits, links = rng.normal(size=(4, 3)), Links(np.arange(3), np.arange(1, 4), rng.normal(0, 2, 3))
    expected = np.zeros_like(logits)
    for labels in map(np.array, product(range(3), repeat=4)):
        same = (labels[:-1] == labels[1:]) & (labels[1:] < 2)  # the last label is no voice
        expected[range(4), labels] += np.exp(logits[range(4), labels].sum() + links.llrs @ same)
    assert propagate(logits, links) == pytest.approx(expected / expected[0].sum())
