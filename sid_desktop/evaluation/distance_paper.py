"""Tables I and II and Figures 1 and 2 of "Real-Time Speaker Identification Using Speaker Model Distance"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.evaluation.corpus import Subject
from sid_desktop.evaluation.metrics import percent
from sid_desktop.evaluation.protocol import (
    Trial,
    cpu_milliseconds,
    figure,
    map_batches,
    stages,
    train_speaker,
    train_ubm,
    trials_of,
)
from sid_desktop.evaluation.report import Axis, Cell, Plot, Section, Series, Table
from sid_desktop.models.bank import GmmBank
from sid_desktop.progress import Progress
from sid_desktop.search.clusters import ClusterSearch, sample
from sid_desktop.search.distance import DistanceSearch, reference_models
from sid_desktop.search.protocol import Query
from sid_desktop.search.ranking import nearest
from sid_desktop.settings import SearchOptions

BASELINE_CEPSTRA, BASELINE_COMPONENTS = 30, 32
DISTANCE_CEPSTRA = 13
CLUSTER_SIZE = 6  # the paper gives none; searching a fifth of even clusters would give its 2.8x
LENGTHS = (1, 10, 20, 30, 40, 50, 70)
LONGEST_PLOTTED = 100
UTTERANCE_FRAMES, LONGEST_UTTERANCE_FRAMES = 300, 1000
DISTANCE_NAMES = {"euclidean": "Euclidean", "kl": "Kullback-Leibler", "hellinger": "Hellinger"}
BASELINE = "GMM baseline"
NOTE = (
    "The baseline and the rescoring use 32-component EM models on 30 cepstra. The distances use 13 cepstra "
    "and a 64-component UBM. Times are processor time on one thread, from ready features."
)


class Probe(NamedTuple):
    frames: Floats  # for the EM models
    utterances: list[Floats]  # for the distances

    @staticmethod
    def of(trial: Trial) -> "Probe":
        frames = np.concatenate([recording.static(BASELINE_CEPSTRA) for recording in trial.recordings])
        return Probe(frames, [recording.static(DISTANCE_CEPSTRA) for recording in trial.recordings])


class Scores(NamedTuple):
    """All that one trial's answers depend on, so that every n is judged from one pass."""

    likelihoods: Floats
    clustered: Indices
    distances: dict[str, Floats]


@dataclass(frozen=True)
class Systems:
    bank: GmmBank
    clusters: ClusterSearch
    distances: dict[str, DistanceSearch]

    def score(self, probe: Probe) -> Scores:
        distances = {name: search.distances(probe.utterances) for name, search in self.distances.items()}
        return Scores(self.full(probe), self.clusters.shortlist(Query([probe.frames])).rows, distances)

    def full(self, probe: Probe) -> Floats:
        return self.bank.scores(probe.frames, np.arange(len(self.bank)))

    def by_clusters(self, probe: Probe) -> int:
        return self._rescore(probe, self.clusters.shortlist(Query([probe.frames])).rows)

    def by_distance(self, name: str, length: int | None, probe: Probe) -> int:
        return self._rescore(probe, nearest(self.distances[name].distances(probe.utterances), length).rows)

    def _rescore(self, probe: Probe, rows: Indices) -> int:
        return rows[0] if len(rows) == 1 else rows[self.bank.scores(probe.frames, rows).argmax()]


def distance_paper(subjects: Sequence[Subject], seed: int, progress: Progress) -> Section:
    training, *experiments = stages(progress, 2, 1, 1)
    systems = _train(subjects, seed, training)
    results = [
        _experiment(systems, trials, step)
        for utterances, step in enumerate(experiments, 1)
        if (trials := trials_of(subjects, utterances))
    ]
    return Section("Speaker model distance (Zeinali, Sameti and Hadian)", NOTE, *zip(*results, strict=True))


def _train(subjects: Sequence[Subject], seed: int, progress: Progress) -> Systems:
    fitting, clustering, indexing = stages(progress, 3, 4, 1)
    frames = [np.concatenate([r.static(BASELINE_CEPSTRA) for r in subject.enroll]) for subject in subjects]
    models = map_batches(partial(train_speaker, BASELINE_COMPONENTS, seed), frames, fitting)
    options = SearchOptions(method="clusters", cluster_size=CLUSTER_SIZE)
    clusters = ClusterSearch(models, list(map(sample, frames)), options, clustering, seed)
    ubm = train_ubm((own[:, :DISTANCE_CEPSTRA] for own in frames), len(frames), seed)
    distances = {}
    for done, name in enumerate(DISTANCE_NAMES):
        indexing(done, len(DISTANCE_NAMES))
        options = SearchOptions(distance=name)
        references = (reference_models(ubm, _utterances(subject), options.adaptation) for subject in subjects)
        distances[name] = DistanceSearch(ubm, references, options)
    return Systems(GmmBank(models), clusters, distances)


def _utterances(subject: Subject) -> list[Floats]:
    """A file is an utterance. A long one is cut up, as its model would lie farther out than a test's."""
    utterances = []
    for recording in subject.enroll:
        frames = recording.static(DISTANCE_CEPSTRA)
        pieces = len(frames) // UTTERANCE_FRAMES if len(frames) > LONGEST_UTTERANCE_FRAMES else 1
        utterances += np.array_split(frames, pieces)
    return utterances


def _experiment(systems: Systems, trials: list[Trial], progress: Progress) -> tuple[Table, Plot]:
    scoring, *timing = stages(progress, 6, 1, 1, 1)
    probes, size = list(map(Probe.of, trials)), len(systems.bank)
    judged = list(
        zip((trial.row for trial in trials), map_batches(systems.score, probes, scoring), strict=True)
    )
    baseline = percent(scores.likelihoods.argmax() == truth for truth, scores in judged) or 0.0
    full_time = cpu_milliseconds(systems.full, probes)

    def row(method: str, length: Cell, milliseconds: float, accuracy: Cell) -> tuple[Cell, ...]:
        return method, length, figure(milliseconds), figure(full_time / milliseconds), accuracy

    clustered = percent(_wins(truth, scores, scores.clustered) for truth, scores in judged)
    rows = [
        row(BASELINE, None, full_time, baseline),
        row("Clustering", None, cpu_milliseconds(systems.by_clusters, probes), clustered),
    ]
    plotted = tuple(range(1, min(size, LONGEST_PLOTTED) + 1))
    series = []
    for (name, title), step in zip(DISTANCE_NAMES.items(), timing, strict=True):
        curve = accuracy_curve([(truth, s.likelihoods, s.distances[name]) for truth, s in judged])
        series.append(Series(title, plotted, tuple(curve[: len(plotted)])))
        lossless = 1 + next(n for n, accuracy in enumerate(curve) if accuracy >= baseline)
        adaptive = percent(_wins(truth, s, nearest(s.distances[name], None).rows) for truth, s in judged)
        lines: list[tuple[int | None, Cell, Cell]] = [(n, n, curve[n - 1]) for n in LENGTHS if n <= size]
        lines += [(lossless, f"{lossless} (no loss)", curve[lossless - 1]), (None, "adaptive", adaptive)]
        for done, (length, label, accuracy) in enumerate(lines):
            step(done, len(lines))
            spent = cpu_milliseconds(partial(systems.by_distance, name, length), probes)
            rows.append(row(title, label, spent, accuracy))
    series.append(Series(BASELINE, (1, plotted[-1]), (baseline, baseline)))
    return _present(trials, size, rows, series)


def _wins(truth: int, scores: Scores, rows: Indices) -> bool:
    return rows[scores.likelihoods[rows].argmax()] == truth


def accuracy_curve(trials: Sequence[tuple[int, Floats, Floats]]) -> list[float]:
    """The accuracy for each n from 1, given each trial's true row, likelihoods and distances."""
    wins = []
    for truth, likelihoods, distances in trials:
        order = nearest(distances, len(distances)).rows
        leading = np.maximum.accumulate(likelihoods[order])
        first_of_ties = order[np.searchsorted(leading, leading)]
        wins.append(first_of_ties == truth)
    return [percent(column) or 0.0 for column in np.transpose(wins)]


def _present(
    trials: list[Trial], size: int, rows: list[tuple[Cell, ...]], series: list[Series]
) -> tuple[Table, Plot]:
    count = len(trials[0].recordings)
    amount = "one utterance" if count == 1 else "two utterances"
    seconds = sum(recording.seconds for trial in trials for recording in trial.recordings) / len(trials)
    table = Table(
        f"distance-table-{count}",
        f"Table {'I' * count}. Speed-up and accuracy, {amount}",
        ("Method", "n", "Time (ms)", "Speed-up", "Accuracy (%)"),
        tuple(rows),
        f"{len(trials):,} tests of {seconds:.1f} s of speech on average, among {size:,} speakers. "
        '"No loss" marks the least n that reaches the baseline\'s accuracy on these same tests.',
    )
    plot = Plot(
        f"distance-figure-{count}",
        f"Figure {count}. Accuracy against n, {amount}",
        Axis.linear("Shortlist length n", 0, series[0].x[-1]),
        Axis.linear("Accuracy (%)", min(min(line.y) for line in series), 100),
        tuple(series),
    )
    return table, plot
