from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sid_desktop.arrayfile import pack, unpack
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.background import RECIPE, Background, built_in_background, read_background
from sid_desktop.engine.calibration import probabilities
from sid_desktop.engine.gallery import ALL_MEASURED_UP_TO, Comparison, Gallery
from sid_desktop.engine.identifier import Identifier, Member, Roster
from sid_desktop.features.views import CEPSTRA, VIEWS
from sid_desktop.models.adaptation import adapt_means
from sid_desktop.neural.networks import Networks
from sid_desktop.search.cosine import MOST, CosineSearch
from sid_desktop.search.full import FullSearch
from sid_desktop.search.protocol import Query
from tests.populations import mean_log_likelihood
from tests.voices import speak

SPACE = built_in_background().space
VOICES = ALL_MEASURED_UP_TO + 8


@pytest.fixture(scope="module")
def enrolled():
    pieces = [np.split(speak(voice, 6), 2) for voice in range(VOICES)]
    return pieces, [SPACE.voiceprint(own, copies=0) for own in pieces]


def test_rescoring_gives_the_ratio_of_whole_gmms(enrolled):
    pieces, voiceprints = enrolled
    speech, expected = Speech.of_piece(speak(1, 2, take=1)), np.zeros(3)
    for row, view in np.ndindex(3, len(VIEWS)):
        ubm = SPACE.view_ubm(view)
        means = adapt_means(ubm, np.concatenate([Speech.of_piece(p).features[view] for p in pieces[row]]))
        means[:, CEPSTRA:] = ubm.means[:, CEPSTRA:]
        own, usual = (mean_log_likelihood(m, speech.features[view]) for m in (replace(ubm, means=means), ubm))
        expected[row] += (own - usual) / len(VIEWS)
    assert np.abs(expected).max() > 0.1
    comparison = Comparison(Gallery(voiceprints[:3]), SPACE.probe(speech))
    np.testing.assert_allclose(comparison.likelihood_ratios(np.arange(3)), expected, atol=2e-3)


def test_pruning_finds_the_winner_of_full_search_with_its_score(enrolled):
    roster = Roster(
        built_in_background(), Networks(), [Member(n, str(n), v) for n, v in enumerate(enrolled[1])]
    )
    identifiers = [Identifier(roster, search, "balanced") for search in (CosineSearch(), FullSearch(VOICES))]
    for voice in range(VOICES):
        pruned, full = (own.score(Speech.of_piece(speak(voice, 3, take=1))) for own in identifiers)
        assert len(pruned.rescored) <= MOST
        assert pruned.llrs.argmax() == full.llrs.argmax()
        assert pruned.llrs.max() == pytest.approx(full.llrs.max(), abs=1e-3)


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
