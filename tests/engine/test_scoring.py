from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sid_desktop.arrayfile import pack, unpack
from sid_desktop.embedding.space import RESCORED_VIEWS, RESCORED_WIDTH
from sid_desktop.embedding.speech import Speech, pieces_of
from sid_desktop.engine.background import RECIPE, Background, built_in_background, read_background
from sid_desktop.engine.calibration import Conditions, probabilities
from sid_desktop.engine.gallery import Gallery, ratio_weight
from sid_desktop.models.adaptation import adapt_means
from sid_desktop.search.cosine import MOST, CosineSearch
from sid_desktop.search.protocol import Query
from sid_desktop.training.calibrate import draw_cases, fit_calibration
from sid_desktop.training.trials import Trial
from tests.populations import mean_log_likelihood
from tests.voices import speak

SPACE = built_in_background().space


@pytest.fixture(scope="module")
def enrolled():
    pieces = [pieces_of([speak(voice, 6)]) for voice in range(24)]
    return pieces, [SPACE.voiceprint(own, copies=0) for own in pieces]


def test_rescoring_adds_the_ratio_of_whole_gmms(enrolled):
    pieces, voiceprints = enrolled
    speech, gallery = Speech.of_samples(speak(1, 2, take=1)), Gallery(voiceprints[:3])
    similarities = gallery.similarities(probe := SPACE.probe(speech))
    expected = np.zeros(3)
    for row, view in np.ndindex(3, RESCORED_VIEWS):
        ubm = SPACE.view_ubm(view)
        means = adapt_means(ubm, np.concatenate([Speech.of_samples(p).features[view] for p in pieces[row]]))
        means[:, RESCORED_WIDTH:] = ubm.means[:, RESCORED_WIDTH:]
        own, usual = (mean_log_likelihood(m, speech.features[view]) for m in (replace(ubm, means=means), ubm))
        expected[row] += ratio_weight(probe) * (own - usual) / RESCORED_VIEWS
    assert np.abs(expected).max() > 0.1
    np.testing.assert_allclose(
        gallery.rescore(probe, similarities, np.arange(3)) - similarities, expected, atol=2e-3
    )


def test_pruning_finds_the_winner_of_full_search_with_its_score(enrolled):
    gallery = Gallery(enrolled[1])
    for voice in range(24):
        similarities = gallery.similarities(probe := SPACE.probe(Speech.of_samples(speak(voice, 3, take=1))))
        rows = CosineSearch().shortlist(Query([], similarities)).rows
        pruned, full = (gallery.rescore(probe, similarities, chosen) for chosen in (rows, np.arange(24)))
        assert pruned.argmax() == full.argmax()
        assert pruned.max() == pytest.approx(full.max(), abs=1e-3)


def test_the_shortlist_is_short_when_the_first_stage_is_sure():
    def rows(similarities, length=None):
        return CosineSearch(length).shortlist(Query([], np.array(similarities))).rows.tolist()

    assert rows([0, 9, 1.0]) == [1]
    assert rows([4.9, 0, 5]) == [2, 0]
    assert len(rows([0.0] * 50)) == MOST
    assert rows([0, 9, 1.0], length=2) == [1, 2]


def test_models_survive_their_bytes(enrolled):
    voiceprint, background = enrolled[1][0], built_in_background()
    for read, written in zip(SPACE.read_voiceprint(voiceprint.to_bytes()), voiceprint, strict=True):
        np.testing.assert_allclose(read, written, rtol=1e-6)
    assert pack(unpack(Background, pack(background))) == pack(background)


def test_a_background_is_used_only_with_the_features_it_was_trained_on():
    background = built_in_background()
    assert background.recipe == RECIPE
    assert read_background(pack(background)) is not background
    assert read_background(pack(replace(background, recipe="older"))) is background


@given(st.lists(st.floats(-2000, 2000), max_size=20))
def test_probabilities_leave_room_for_a_stranger(llrs):
    shares, stranger = probabilities(np.array(llrs))
    assert stranger > 0 and shares.sum() + stranger == pytest.approx(1)


def test_a_larger_library_needs_more_evidence():
    small, large = (probabilities(np.r_[5, np.full(size, -9)])[0][0] for size in (11, 599))
    assert small > 0.9 and large < 0.25


def test_the_fit_recovers_a_known_likelihood_ratio():
    """Scores are N(4, 1) for the speaker and N(0, 1) for others, so the log ratio is 4 * score - 8."""
    rng, conditions = np.random.default_rng(0), Conditions(3, 0, 0, np.zeros(13))
    trials = [
        Trial(0, conditions, rng.normal(size=13) + 4 * np.eye(13)[0], np.zeros(13), False, False)
        for _ in range(600)
    ]
    calibration = fit_calibration(trials, lambda case: [case.scores], rng)
    case = next(draw_cases(trials[0], 12, rng))
    np.testing.assert_allclose(calibration.llrs(case.conditions, np.array([2.0, 3])), [0, 4], atol=0.6)
