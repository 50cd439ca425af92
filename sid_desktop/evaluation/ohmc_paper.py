"""The tables of the paper on Optimized Hierarchical Mixture Clustering."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.evaluation.corpus import Recording, Subject
from sid_desktop.evaluation.metrics import percent
from sid_desktop.evaluation.protocol import (
    SPEAKER_ITERATIONS,
    UBM_COMPONENTS,
    cpu_milliseconds,
    figure,
    map_batches,
    stages,
    train_speaker,
    train_ubm,
    trials_of,
)
from sid_desktop.evaluation.report import Cell, Section, Table
from sid_desktop.models.adaptation import adapt_means
from sid_desktop.models.bank import GmmBank
from sid_desktop.models.gmm import Gmm
from sid_desktop.progress import Progress, silent
from sid_desktop.search.protocol import Query, Search
from sid_desktop.search.top_c import TOP, TopComponentSearch
from sid_desktop.search.trees import TreeSearch
from sid_desktop.settings import ADAPTATIONS, SearchOptions

CEPSTRA = 13  # 39 features with their derivatives
GROUP = 80
CONVENTIONAL = "Conventional GMM"
TREES = {
    "HMC": SearchOptions(method="hmc", shortlist=1),
    "OHMC": SearchOptions(method="ohmc", shortlist=1),
    "OHMC, 2 clusters searched": SearchOptions(method="ohmc", shortlist=1, clusters_searched=2),
}
TOP_C = SearchOptions(method="top-c", shortlist=1)
ACCURACIES = ("Accuracy, one utterance (%)", "Accuracy, two (%)")
NOTE = (
    "39 features, 64 components, MAP+MLLR adaptation and clusters of at most 16. Each method's own best "
    "speaker is its answer, with no rescoring. Times are processor time on one thread, from ready features."
)

Rows = list[tuple[Cell, ...]]


class Method(NamedTuple):
    name: str
    identify: Callable[[Floats], int]
    gaussians: Callable[[Floats], float]


@dataclass(frozen=True)
class Group:
    """Speakers who are told apart from each other."""

    name: str
    enrollments: list[Floats]
    tests: list[list[tuple[int, Floats]]]  # of one utterance and of two

    @staticmethod
    def of(name: str, subjects: Sequence[Subject]) -> "Group":
        tests = [[(t.row, features(t.recordings)) for t in trials_of(subjects, count)] for count in (1, 2)]
        return Group(name, [features(subject.enroll) for subject in subjects], tests)

    def adapt(self, ubm: Gmm, adaptation: str, progress: Progress) -> Floats:
        return np.stack(
            map_batches(partial(adapt_means, ubm, adaptation=adaptation), self.enrollments, progress)
        )

    def accuracies(self, identify: Callable[[Floats], int], progress: Progress) -> Iterator[Cell]:
        for tests, step in zip(self.tests, stages(progress, 1, 1), strict=True):
            answers = map_batches(identify, [frames for _, frames in tests], step)
            yield percent(answer == truth for answer, (truth, _) in zip(answers, tests, strict=True))


def ohmc_paper(subjects: Sequence[Subject], seed: int, progress: Progress) -> Section:
    chosen = choose_groups([subject for subject in subjects if subject.test], seed)
    *steps, last = stages(progress, *(len(members) for _, members in chosen), len(chosen[-1][1]))
    ubm = train_ubm((features(subject.enroll) for subject in subjects), len(subjects), seed)
    searches: Rows = []
    trees: Rows = []
    for (name, members), step in zip(chosen, steps, strict=True):
        group = Group.of(name, members)
        adapting, training, testing = stages(step, 1, 2, 3)
        means = group.adapt(ubm, "map+mllr", adapting)
        searches += _search_rows(group, _methods(group, ubm, means, seed, training), testing)
        trees += _tree_rows(group, ubm, means)
    searching = ("Speakers", "Number", "Method", "Time (ms)", "Gaussians per frame", *ACCURACIES)
    tables = (
        Table(
            "ohmc-training",
            "Table 1. Training time for one speaker",
            ("Model", "Time (ms)", "Speed-up", *ACCURACIES),
            tuple(_training_rows(group, ubm, seed, last)),
            f"Accuracy is among {len(group.enrollments)} speakers, by top-{TOP} scoring.",
        ),
        Table(
            "ohmc-identification",
            "Tables 2 to 5. Identification time, accuracy and Gaussians evaluated",
            searching,
            tuple(searches),
            "Times are for one utterance. Every method but the first also evaluates the UBM's 64 Gaussians."
            + (
                ""
                if any(subject.sex for subject in subjects)
                else " The corpus does not say who is of which sex."
            ),
        ),
        Table(
            "ohmc-trees",
            "Table 6. Time to build the trees",
            ("Speakers", "Number", "Method", "Clusters per tree", "One tree (ms)", "All 64 (ms)"),
            tuple(trees),
        ),
    )
    return Section("Optimized hierarchical mixture clustering", NOTE, tables)


def choose_groups(subjects: Sequence[Subject], seed: int) -> list[tuple[str, list[Subject]]]:
    """80 women, 80 men, and 80 and 160 of both in turn, or as many as there are. The last is the largest."""
    shuffled = [subjects[row] for row in np.random.default_rng(seed).permutation(len(subjects))]
    women, men, others = ([s for s in shuffled if s.sex == sex] for sex in ("f", "m", None))
    mixed = [subject for pair in zip_longest(women, men) for subject in pair if subject] + others
    groups = [("Women", women[:GROUP]), ("Men", men[:GROUP]), ("Mixed", mixed[:GROUP])]
    if len(mixed) > GROUP:
        groups.append(("Mixed", mixed[: 2 * GROUP]))
    return [(name, members) for name, members in groups if len(members) >= 2]


def features(recordings: Sequence[Recording]) -> Floats:
    return np.concatenate([recording.dynamic(CEPSTRA) for recording in recordings])


def _likeliest(bank: GmmBank, frames: Floats) -> int:
    return int(bank.scores(frames, np.arange(len(bank))).argmax())


def _first(search: Search, frames: Floats) -> int:
    return search.shortlist(Query([frames])).rows[0]


def _methods(group: Group, ubm: Gmm, means: Floats, seed: int, progress: Progress) -> list[Method]:
    bank = GmmBank(map_batches(partial(train_speaker, UBM_COMPONENTS, seed), group.enrollments, progress))
    top_c = TopComponentSearch(ubm, means, TOP_C)
    trees = {name: TreeSearch(ubm, means, options) for name, options in TREES.items()}
    return [
        Method(CONVENTIONAL, partial(_likeliest, bank), lambda _: UBM_COMPONENTS * len(means)),
        Method(f"GMM-UBM, top {TOP}", partial(_first, top_c), lambda _: TOP * len(means)),
        *(Method(name, partial(_first, tree), tree.gaussians_per_frame) for name, tree in trees.items()),
    ]


def _search_rows(group: Group, methods: list[Method], progress: Progress) -> Rows:
    tests, rows = [frames for _, frames in group.tests[0]], []
    for method, step in zip(methods, stages(progress, *[1] * len(methods)), strict=True):
        gaussians = np.average([method.gaussians(frames) for frames in tests], weights=list(map(len, tests)))
        spent = cpu_milliseconds(method.identify, tests)
        costs = figure(spent), round(float(gaussians), 1)
        rows.append(
            (
                group.name,
                len(group.enrollments),
                method.name,
                *costs,
                *group.accuracies(method.identify, step),
            )
        )
    return rows


def _tree_rows(group: Group, ubm: Gmm, means: Floats) -> Rows:
    rows: Rows = []
    for name in ("HMC", "OHMC"):
        build = partial(TreeSearch, ubm, means)
        clusters = round(float(np.mean([len(tree) for tree in build(TREES[name]).trees])), 1)
        spent = cpu_milliseconds(build, [TREES[name]])
        rows.append((group.name, len(means), name, clusters, figure(spent / UBM_COMPONENTS), figure(spent)))
    return rows


def _training_rows(group: Group, ubm: Gmm, seed: int, progress: Progress) -> Rows:
    em_time = cpu_milliseconds(partial(train_speaker, UBM_COMPONENTS, seed), group.enrollments)
    rows: Rows = [(f"EM, {SPEAKER_ITERATIONS} iterations", figure(em_time), 1.0, None, None)]
    for adaptation, step in zip(ADAPTATIONS, stages(progress, *[1] * len(ADAPTATIONS)), strict=True):
        spent = cpu_milliseconds(partial(adapt_means, ubm, adaptation=adaptation), group.enrollments)
        identify = partial(_first, TopComponentSearch(ubm, group.adapt(ubm, adaptation, silent), TOP_C))
        rows.append(
            (adaptation.upper(), figure(spent), figure(em_time / spent), *group.accuracies(identify, step))
        )
    return rows
