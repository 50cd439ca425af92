"""From people's recordings to what the library stores."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.convert import to_mono_16k
from sid_desktop.audio.files import MOST_LOADED_SECONDS, AnyPath, Warn, audio_files, read_clip
from sid_desktop.audio.lossless import encode_stream
from sid_desktop.embedding.main_voice import main_voice
from sid_desktop.embedding.speech import SHORTEST_SECONDS
from sid_desktop.engine.background import Background
from sid_desktop.engine.pieces import pack_layout
from sid_desktop.errors import Cancelled, SidError
from sid_desktop.progress import Progress, silent
from sid_desktop.quantities import clock
from sid_desktop.store.library import Speaker, Take

LEAST_SECONDS = 3
ADVISED_SECONDS = 20
NOTED_SECONDS = 2.5  # less is left out without a word

Source = AnyPath | Floats | Sequence[float]
"""A file, or samples at 16 kHz."""


@dataclass(frozen=True)
class Review:
    speech_seconds: float
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Enrollment:
    speaker: Speaker
    recording_ids: tuple[int, ...]
    created: bool
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class FolderSummary:
    enrolled: list[Enrollment] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


class PartlyEnrolled(Cancelled):
    """Enrolling many people was cancelled after those in `summary` had been saved."""

    def __init__(self, summary: FolderSummary) -> None:
        super().__init__(summary)
        self.summary = summary


@dataclass(frozen=True)
class Takes:
    """The usable recordings among some sources, and why the others are not."""

    usable: list[Take]
    skipped: list[str]
    left_out: list[str]  # warnings about parts of the usable ones: damage, other voices and other sounds

    @property
    def speech_seconds(self) -> float:
        return sum(take.speech_seconds for take in self.usable)

    def require_enough(self, existing: Speaker | None) -> None:
        """Someone who is already enrolled can take any amount."""
        if not self.usable:
            raise SidError(" ".join(self.left_out + self.skipped) or "There is no recording to enroll from.")
        if not existing and self.speech_seconds < LEAST_SECONDS:
            shortage = (
                f"There are {self.speech_seconds:.1f} s of speech, and enrolling needs {LEAST_SECONDS} s."
            )
            raise SidError(" ".join([*self.left_out, *self.skipped, shortage]))


def read_takes(
    background: Background, given: Iterable[Source] | Source, progress: Progress = silent
) -> Takes:
    sources: list[Any] = [given] if isinstance(given, str | os.PathLike | np.ndarray) else list(given)
    if sources and isinstance(sources[0], Real):  # one recording's samples
        sources = [sources]
    takes: dict[bytes, Take] = {}  # the same recording counts once
    skipped, left_out = [], list[str]()

    def advance(done: int, seconds: float = 0, total: float = 0) -> None:
        progress(done + (seconds / total if total else 0), len(sources) + 1)

    for done, source in enumerate(sources):
        advance(done)
        try:
            take = _read_take(background, source, left_out.append, partial(advance, done))
            takes.setdefault(take.audio, take)
        except SidError as error:
            skipped.append(str(error))
    return Takes(list(takes.values()), skipped, left_out)


def _read_take(background: Background, source: Source, warn: Warn, progress: Progress) -> Take:
    if isinstance(source, str | os.PathLike):
        audio, seconds = _encode_file(source, warn, progress)
        label, subject = Path(source).name, str(source)
    else:
        audio, seconds = _encode_samples(to_mono_16k(source, RATE))
        label, subject = "Recording", "The recording"
    voice = main_voice(background.space, audio)  # as it is stored, so that a rebuilt model equals the first
    if voice.speech_seconds < SHORTEST_SECONDS:
        raise SidError(f"{subject} holds {'too little' if voice.speech_seconds else 'no'} speech.")
    if voice.foreign_seconds >= NOTED_SECONDS:
        warn(
            f"{subject} has about {voice.foreign_seconds:.0f} s that sound like someone else, the first at "
            f"{clock(voice.foreign_from)}. They were left out."
        )
    if voice.noise_seconds >= NOTED_SECONDS:
        warn(f"{subject} has about {voice.noise_seconds:.0f} s of other sounds. They were left out.")
    return Take(audio, seconds, voice.speech_seconds, label, pack_layout(background, voice.pieces))


def _encode_file(path: AnyPath, warn: Warn, progress: Progress) -> tuple[bytes, float]:
    lengths, warnings = list[int](), list[str]()

    def read() -> Iterator[Floats]:
        lengths.clear()  # it may be read twice
        warnings.clear()
        for block in read_clip(path, progress, warn=warnings.append):
            lengths.append(len(block))
            yield block

    audio = encode_stream(read)
    for warning in warnings:
        warn(warning)
    return audio, sum(lengths) / RATE


def _encode_samples(samples: Floats) -> tuple[bytes, float]:
    if len(samples) > MOST_LOADED_SECONDS * RATE:
        raise SidError(f"The recording is longer than {MOST_LOADED_SECONDS // 60} minutes.")
    return encode_stream(partial(in_pieces, [samples], 10)), len(samples) / RATE


def speaker_folders(folder: AnyPath) -> dict[str, list[Path]]:
    """Each visible subfolder's files, by its name."""
    try:
        entries = sorted(entry for entry in Path(folder).iterdir() if entry.is_dir())
    except OSError as error:
        raise SidError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    return {e.name: audio_files(e) for e in entries if not e.name.startswith(".") and e.name != "__MACOSX"}
