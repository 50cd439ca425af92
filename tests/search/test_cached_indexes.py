import shutil
from dataclasses import replace

import pytest

from sid_desktop import Recognizer
from sid_desktop.engine import population
from sid_desktop.search.clusters import ClusterSearch
from sid_desktop.search.trees import TreeSearch
from sid_desktop.settings import SearchOptions
from tests.takes import bytes_on_disk
from tests.voices import speak

NARROW = SearchOptions(shortlist=2, cluster_size=2, clusters_searched=1)
OPTIONS = [
    replace(NARROW, distance="kl"),
    *(replace(NARROW, method=m) for m in ("top-c", "clusters", "hmc", "ohmc")),
]


def distances(folder, options):
    with Recognizer(folder, neural=False) as recognizer:
        recognizer.settings = replace(recognizer.settings, search=options)
        return {c.name: c.distance for c in recognizer.identify(speak(1, 3, take=1)).candidates}


@pytest.fixture(scope="module")
def _five(tmp_path_factory):
    with Recognizer(tmp_path_factory.mktemp("five"), neural=False) as recognizer:
        recognizer.enroll_many({name: [speak(voice, 5)] for voice, name in enumerate("abcde")})
    return recognizer.library.folder


@pytest.fixture
def folder(_five, tmp_path):
    return shutil.copytree(_five, tmp_path / "five")


@pytest.mark.parametrize("options", OPTIONS, ids=lambda o: o.method)
def test_a_later_run_reads_no_sound_and_groups_nobody(folder, options, monkeypatch):
    first = distances(folder, options)
    for owner, name in ((population, "stored_pieces"), (ClusterSearch, "_cluster"), (TreeSearch, "_group")):
        monkeypatch.setattr(owner, name, lambda *_: pytest.fail("it was built again"))
    assert distances(folder, options) == first


@pytest.mark.parametrize("method", ["clusters", "ohmc"])
def test_no_stale_part_is_used(folder, method):
    def fresh(options):
        recognizer.library.drop_models(keep=[])
        return pytest.approx(distances(folder, options), rel=1e-4)

    options = replace(NARROW, method=method)
    with Recognizer(folder, neural=False) as recognizer:
        distances(folder, options)
        recognizer.enroll("b", [speak(1, 5, take=2)], add=True)
        assert distances(folder, options) == fresh(options)
        options = replace(options, cluster_size=4)
        assert distances(folder, options) == fresh(options)


def test_a_persons_part_of_every_index_is_erased_with_them(folder):
    for options in OPTIONS:
        distances(folder, options)
    with Recognizer(folder, neural=False) as recognizer:
        library, doomed = recognizer.library, recognizer.library.named("b").id
        keys = [key for key in library.model_keys(doomed) if "/model-" in key or "/references-" in key]
        traces = [data[-16:] for key in keys for _, data in library.models(key, [doomed])]
        assert len(traces) == 2 and all(trace in bytes_on_disk(folder) for trace in traces)
        library.delete(doomed)
        assert not library.model_keys(doomed) and not any(trace in bytes_on_disk(folder) for trace in traces)
    assert "b" not in distances(folder, OPTIONS[-1])
