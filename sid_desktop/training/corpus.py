"""Reads a folder of speakers to train on."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from sid_desktop.arrays import Floats
from sid_desktop.audio.files import AnyPath, audio_files, read_audio
from sid_desktop.embedding.speech import pieces_of, spread
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.errors import SidError
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress

FEWEST_VOICES, MOST_VOICES = 20, 1000
MOST_RECORDINGS = 12
MOST_PIECES = 20_000  # in all; each takes about 1 MB while training, with its copies
PIECES_PER_VOICE = 48
MOST_NOISES, NOISE_SECONDS = 50, 120

Voice = list[list[Floats]]
"""One person's recordings, each in pieces."""


def read_voices(folder: AnyPath, progress: Progress) -> list[Voice]:
    """In the order of the subfolders' names. Files that hold no speech are passed over."""
    files = spread([paths for paths in speaker_folders(folder).values() if paths], MOST_VOICES)
    read = partial(_read_voice, min(PIECES_PER_VOICE, MOST_PIECES // max(len(files), 1)))
    voices = [voice for voice in parallel_map(read, files, progress) if sum(map(len, voice)) >= 3]
    if len(voices) < FEWEST_VOICES:
        raise SidError(
            f"Training needs at least {FEWEST_VOICES} subfolders, each with nine seconds or more of one "
            f"person's speech. {folder} has {len(voices)}."
        )
    return voices


def read_noises(folder: AnyPath | None) -> list[Floats]:
    if folder is None:
        return []
    noises = []
    for path in spread(audio_files(folder), MOST_NOISES):
        with suppress(SidError):
            noises.append(read_audio(path, end=NOISE_SECONDS))
    if not (noises := [noise for noise in noises if noise.any()]):
        raise SidError(f"{folder} holds no readable recording of noise.")
    return noises


def _read_voice(pieces: int, paths: list[Path]) -> Voice:
    paths, voice = spread(paths, MOST_RECORDINGS), []
    for path in paths:
        with suppress(SidError):
            voice.append(pieces_of([read_audio(path)], pieces // len(paths)))
    return [pieces for pieces in voice if pieces]
