"""One evaluation, from folders of speech to the written report."""

from pathlib import Path
from typing import Literal

from sid_desktop.audio.files import AnyPath
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.evaluation.conversations import conversations
from sid_desktop.evaluation.corpus import read_corpus
from sid_desktop.evaluation.distance_paper import distance_paper
from sid_desktop.evaluation.ohmc_paper import ohmc_paper
from sid_desktop.evaluation.open_set import open_set
from sid_desktop.evaluation.output import prepare_folder, write_report
from sid_desktop.evaluation.protocol import stages
from sid_desktop.evaluation.report import REPORT_FILE, Report, Section
from sid_desktop.evaluation.rttm import holds_labels, labelled_recordings
from sid_desktop.progress import Progress, silent

Findings = tuple[str, tuple[Section, ...], list[str]]
"""A summary, the sections, and what was skipped."""


def evaluate(
    folder: AnyPath,
    out_folder: AnyPath,
    test_folder: AnyPath | None = None,
    seed: int = 0,
    progress: Progress = silent,
    neural: Path | Literal[False] = False,
) -> Report:
    """Run both papers' experiments and the product's default. The seed fixes everything but the times.

    `folder` is TIMIT, or has one subfolder per speaker. Without `test_folder`, each speaker's last two
    files are the tests. If the tests are recordings with RTTM labels, their timelines are measured instead.
    The user's library is not touched.
    """
    html = Path(out_folder).absolute() / REPORT_FILE
    prepare_folder(html.parent)
    folder, test_folder = Path(folder), Path(test_folder) if test_folder else None
    if holds_labels(test_folder or folder):
        summary, sections, skipped = _of_conversations(folder, test_folder, neural, progress)
    else:
        summary, sections, skipped = _of_speakers(folder, test_folder, neural, progress, seed)
    report = Report(summary, sections, tuple(skipped), seed, html)
    progress(100, 100)
    write_report(report)
    return report


def _of_conversations(
    folder: Path, test_folder: Path | None, neural: Path | Literal[False], progress: Progress
) -> Findings:
    tests, speakers = test_folder or folder, speaker_folders(folder) if test_folder else {}
    recordings = {str(path.relative_to(tests)): (path, truth) for path, truth in labelled_recordings(tests)}
    section, skipped = conversations(recordings, speakers, neural, progress)
    summary = f"Labelled recordings in {tests.resolve().name}: {len(recordings)}. Speakers: {len(speakers)}."
    return summary, (section,), skipped


def _of_speakers(
    folder: Path, test_folder: Path | None, neural: Path | Literal[False], progress: Progress, seed: int
) -> Findings:
    reading, product, first, second = stages(progress, 1, 4, 3, 2)
    subjects, skipped = read_corpus(folder, test_folder, reading)
    enrolled = [subject for subject in subjects if subject.enroll]
    default, refused = open_set(subjects, neural, seed, product)
    sections = default, distance_paper(enrolled, seed, first), ohmc_paper(enrolled, seed, second)
    summary = (
        f"{len(enrolled):,} speakers enrolled from {folder.resolve().name}, and "
        f"{sum(len(subject.test) for subject in subjects):,} test files of "
        f"{sum(bool(subject.test) for subject in subjects):,} speakers. Seed {seed}."
    )
    return summary, sections, skipped + refused
