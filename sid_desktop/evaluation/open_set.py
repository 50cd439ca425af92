"""The product's default engine, end to end, with strangers among the tests."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from sid_desktop.engine.identifier import NAMED_FROM
from sid_desktop.engine.result import Result
from sid_desktop.evaluation.corpus import Subject
from sid_desktop.evaluation.metrics import Answers, percent
from sid_desktop.evaluation.protocol import default_recognizer, stages
from sid_desktop.evaluation.report import Axis, Cell, Plot, Section, Series, Table
from sid_desktop.progress import Progress
from sid_desktop.settings import Settings

MOST_CONFUSED = 10
STRANGERS_ALLOWED = 1  # per cent, at the operating point that the table quotes
NOTE = (
    "The shipped background model under default settings, {engine}. Every test file is identified with "
    "everyone enrolled, and then twice more, each time with half of the tested speakers taken out of the "
    "library to be strangers. The figures flatter speakers whom the background model was trained on."
)


class Answer(NamedTuple):
    truth: str
    enrolled: bool
    first: str | None
    probability: float

    @property
    def right(self) -> bool:
        return self.first == self.truth


def open_set(
    subjects: Sequence[Subject], neural: Path | Literal[False], seed: int, progress: Progress
) -> tuple[Section, list[str]]:
    """The section, and what the engine would not enroll."""
    enrolling, *passes = stages(progress, 6, 1, 1, 1)
    # Folder names need not be fit for a library, so speakers are enrolled under numbers.
    names = {str(number): subject.name for number, subject in enumerate(subjects)}
    tests = [(key, r.path) for key, subject in zip(names, subjects, strict=True) for r in subject.test]
    sources = {key: [r.path for r in s.enroll] for key, s in zip(names, subjects, strict=True) if s.enroll}
    with default_recognizer(neural) as recognizer:
        recognizer.enroll_many(sources, progress=enrolling)
        ids = {speaker.name: speaker.id for speaker in recognizer.library.speakers()}
        tested = np.random.default_rng(seed).permutation(sorted(ids.keys() & dict(tests).keys())).tolist()
        absences: list[list[str]] = [[], tested[::2], tested[1::2]]
        rounds = []
        for absent, step in zip(absences, passes, strict=True):
            present = ids.keys() - absent
            recognizer.library.set_present([ids[key] for key in present])
            results = recognizer.identify_files([path for _, path in tests], step)
            rounds.append(
                [_answer(key, key in present, r) for (key, _), r in zip(tests, results, strict=True)]
            )

    closed = [answer for answer in rounds[0] if answer.enrolled]
    mixed = Answers.of(
        (answer.enrolled, answer.right, answer.probability) for answer in rounds[1] + rounds[2]
    )
    curve = Series("Default search", *(tuple(rates.round(3).tolist()) for rates in mixed.det_curve()))
    axes = Axis.error_rate("Strangers named (%)"), Axis.error_rate("Enrolled people not named rightly (%)")
    section = Section(
        "The product's default",
        NOTE.format(engine="with the networks" if neural else "with the built-in engine"),
        (_rates(closed, mixed, len(ids)), _confusions(closed, names)),
        (Plot("det", "DET curve, over thresholds on the first candidate's probability", *axes, (curve,)),),
    )
    return section, [f"The product could not enroll {names[key]}." for key in sources if key not in ids]


def _answer(truth: str, enrolled: bool, result: Result) -> Answer:
    if not result.candidates:
        return Answer(truth, enrolled, None, -np.inf)
    return Answer(truth, enrolled, result.candidates[0].name, result.candidates[0].probability)


def _rates(closed: list[Answer], mixed: Answers, size: int) -> Table:
    named, misnamed, strangers_named = mixed.rates(NAMED_FROM[Settings().sensitivity])
    friends, tests = int(mixed.enrolled.sum()), len(mixed.enrolled)
    best_named = mixed.named_at(STRANGERS_ALLOWED)
    rows: tuple[tuple[Cell, ...], ...] = (
        (f"Right speaker first of {size:,}", percent(a.right for a in closed), len(closed)),
        ("Enrolled people named rightly", named, friends),
        ("Enrolled people misnamed", misnamed, friends),
        ("Strangers named", strangers_named, tests - friends),
        (f"Named rightly at {STRANGERS_ALLOWED}% of strangers", round(best_named, 2), friends),
        ("Equal error rate", round(mixed.equal_error_rate(), 2), tests),
    )
    note = "The last two rows choose their thresholds on these same tests."
    return Table("open-set", "Open-set rates", ("Measure", "Rate (%)", "Tests"), rows, note)


def _confusions(answers: list[Answer], names: dict[str, str]) -> Table:
    pairs = Counter((answer.truth, answer.first) for answer in answers if answer.first and not answer.right)
    totals = Counter(answer.truth for answer in answers)
    rows = tuple((names[a], names[b], count, totals[a]) for (a, b), count in pairs.most_common(MOST_CONFUSED))
    note = "With everyone enrolled, whatever the verdict." if rows else "Nobody else ever came first."
    return Table(
        "confusions", "Most-confused pairs", ("Speaker", "Came first", "Times", "Of tests"), rows, note
    )
