from collections import Counter

import numpy as np
import pytest

from sid_desktop.evaluation.corpus import Subject
from sid_desktop.evaluation.distance_paper import accuracy_curve
from sid_desktop.evaluation.metrics import Answers
from sid_desktop.evaluation.ohmc_paper import choose_groups
from sid_desktop.evaluation.protocol import trials_of
from sid_desktop.evaluation.report import Axis


def test_the_accuracy_curve_equals_rescoring_each_shortlist():
    rng = np.random.default_rng(0)
    bonus = np.eye(8)[3]
    trials = [(3, rng.integers(6, size=8) + 3 * bonus, rng.normal(size=8) - bonus) for _ in range(50)]

    def answer(likelihoods, distances, n):
        return max(np.argsort(distances)[:n], key=likelihoods.__getitem__)

    expected = [2 * sum(answer(*scores, n) == truth for truth, *scores in trials) for n in range(1, 9)]
    assert accuracy_curve(trials) == expected
    assert len(set(expected)) > 3


def test_the_det_curve_counts_a_wrong_or_missing_name_as_a_miss():
    friends = [(True, True, 0.9), (True, True, 0.4), (True, False, 0.8), (True, False, -np.inf)]
    answers = Answers.of([*friends, (False, False, 0.6), (False, False, -np.inf)])
    assert list(zip(*answers.det_curve(), strict=True)) == [(0, 100), (0, 75), (50, 75), (50, 50)]
    assert (answers.named_at(1), answers.named_at(50), answers.equal_error_rate()) == (25, 50, 50)
    assert answers.rates(0.5) == (25, 25, 50)


def test_groups_are_of_80_women_80_men_and_both():
    subjects = [Subject(str(n), "f" if n < 90 else "m", [], []) for n in range(300)]
    groups = choose_groups(subjects, seed=1)
    assert [(name, Counter(s.sex for s in members)) for name, members in groups] == [
        ("Women", {"f": 80}),
        ("Men", {"m": 80}),
        ("Mixed", {"f": 40, "m": 40}),
        ("Mixed", {"f": 80, "m": 80}),
    ]
    assert groups == choose_groups(subjects, seed=1) != choose_groups(subjects, seed=2)


def test_two_utterance_trials_pair_a_speakers_own_files():
    subjects = [Subject("", None, [], list(files)) for files in ("abcde", "f", "gh")]
    assert [(row, "".join(files)) for row, files in trials_of(subjects, 2)] == [
        (0, "ab"),
        (0, "cd"),
        (2, "gh"),
    ]


@pytest.mark.parametrize(("low", "high"), [(0, 2), (0, 87), (0, 100), (100, 100), (97.3, 100), (12.5, 100)])
def test_a_linear_axis_covers_its_data_with_few_ticks(low, high):
    ticks = Axis.linear("", low, high).ticks
    assert ticks[0] <= low <= high <= ticks[-1] <= 100
    assert 3 <= len(ticks) <= 10


def test_an_error_rate_axis_is_in_normal_deviates():
    axis = Axis.error_rate("")
    assert (axis.position(0), axis.position(100)) == (0, 1)
    steps = np.diff([axis.position(percent) for percent in (0.135, 2.275, 15.866, 50)])
    np.testing.assert_allclose(steps, steps[0], rtol=1e-3)
