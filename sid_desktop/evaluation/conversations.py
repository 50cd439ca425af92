"""Timelines of recordings, against their labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from sid_desktop.evaluation.diarization_error import (
    Errors,
    Labelled,
    Naming,
    diarization_errors,
    naming,
    people_in,
)
from sid_desktop.evaluation.protocol import default_recognizer, stages
from sid_desktop.evaluation.report import Cell, Section, Table
from sid_desktop.live.timeline import timeline
from sid_desktop.progress import Progress

NOTE = (
    "Timelines under default settings, {engine}. The diarization error is the speech that is missed, made up "
    "or given to the wrong voice, as a share of all speech. Overlaps count, and there is no collar."
)
COLUMNS = (
    "Recording",
    "Speech (s)",
    "Error (%)",
    "Missed (%)",
    "False alarm (%)",
    "Confusion (%)",
    "People",
    "Found",
)


def conversations(
    recordings: Mapping[str, tuple[Path, list[Labelled]]],
    speakers: Mapping[str, Sequence[Path]],
    neural: Path | Literal[False],
    progress: Progress,
) -> tuple[Section, list[str]]:
    """The section, and what could not be used. `speakers` are enrolled first."""
    enrolling, *steps = stages(progress, len(speakers) / 20, *[1] * len(recordings))
    # Folder names need not be fit for a library, and RTTM has no spaces in names.
    names = {str(number): "_".join(name.split()) for number, name in enumerate(speakers)}
    rows: list[tuple[Cell, ...]] = []
    errors, namings = [], []
    with default_recognizer(neural) as recognizer:
        recognizer.enroll_many(dict(zip(names, speakers.values(), strict=True)), progress=enrolling)
        members = {names[speaker.name] for speaker in recognizer.library.speakers()}
        problems = [f"The product could not enroll {name}." for name in names.values() if name not in members]
        for (title, (path, truth)), step in zip(recordings.items(), steps, strict=True):
            result = timeline(recognizer, path, step)
            found = [(turn.start, turn.end, names.get(turn.label, turn.label)) for turn in result.turns]
            errors.append(diarization_errors(truth, found))
            namings.append(naming(truth, found, members))
            rows.append((title, *_shares(errors[-1]), people_in(truth), people_in(found)))
            problems += result.warnings
    rows.append(("All", *_shares(Errors.total(errors)), None, None))
    tables = [Table("diarization", "Diarization error", COLUMNS, tuple(rows))]
    if members:
        tables.append(_names(Naming.total(namings)))
    note = NOTE.format(engine="with the networks" if neural else "with the built-in engine")
    return Section("Who spoke when", note, tuple(tables)), problems


def _shares(errors: Errors) -> list[Cell]:
    parts = sum(errors[1:]), errors.missed, errors.false_alarm, errors.confusion
    return [round(errors.speech, 1), *(_share(part, errors.speech) for part in parts)]


def _names(seconds: Naming) -> Table:
    measures = (
        ("Enrolled people named rightly", seconds.named, seconds.enrolled),
        ("Enrolled people misnamed", seconds.misnamed, seconds.enrolled),
        ("Strangers named", seconds.guests_named, seconds.guests),
    )
    rows = tuple((measure, _share(part, whole), round(whole, 1)) for measure, part, whole in measures)
    note = "Of the time in which one person speaks alone."
    return Table("names", "Names", ("Measure", "Time (%)", "Of seconds"), rows, note)


def _share(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 1) if whole else None
