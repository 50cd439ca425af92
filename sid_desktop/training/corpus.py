"""Reads a folder of speakers to train on."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sid_desktop.arrays import Floats
from sid_desktop.audio.files import AnyPath, audio_files, read_audio
from sid_desktop.embedding.speech import PIECE_SECONDS, SHORTEST_SECONDS, split, spread
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.errors import SidError
from sid_desktop.features import extract
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress

FEWEST_VOICES, MOST_VOICES = 20, 2000
LEAST_TRIED_PIECES = 3  # to enroll from two, and query with one
MOST_RECORDINGS = 12
MOST_PIECES = 20_000  # reading stops there; each takes about 1 MB while training, with its copies
PIECES_PER_VOICE = 48
MOST_SOUNDS, SOUND_SECONDS = 200, 120
HELD_OUT_ONE_IN, LEAST_HELD_OUT_BYTES = 4, 27_000  # about nine seconds of the corpus's Opus

Voice = list[list[Floats]]
"""One person's recordings, each in pieces."""


def read_folder(folder: AnyPath, progress: Progress) -> list[Voice]:
    """In the order of the subfolders' names."""
    voices = read_voices([paths for paths in speaker_folders(folder).values() if paths], progress)
    if (usable := sum(map(says_enough, voices))) < FEWEST_VOICES:
        raise SidError(
            f"Training needs at least {FEWEST_VOICES} subfolders, each with nine seconds or more of one "
            f"person's speech. {folder} has {usable}."
        )
    return voices


def read_voices(people: Sequence[list[Path]], progress: Progress) -> list[Voice]:
    """Files that hold no speech are passed over."""
    voices, held = [], 0
    for voice in filter(None, parallel_map(_read_voice, spread(people, MOST_VOICES), progress)):
        voices.append(voice)
        if (held := held + sum(map(len, voice))) >= MOST_PIECES:
            break
    return voices


def says_enough(voice: Voice) -> bool:
    """To take part in a trial."""
    return sum(map(len, voice)) >= LEAST_TRIED_PIECES


def is_held_out(paths: Sequence[Path]) -> bool:
    """Whether the built-in speaker network is trained without the voice that has these recordings.

    Only such voices can show how it does on new ones. Those recorded on several days show most.
    """
    chosen = zlib.crc32(paths[0].parent.name.encode()) % HELD_OUT_ONE_IN == 0
    return len(paths) > 1 or (chosen and paths[0].stat().st_size >= LEAST_HELD_OUT_BYTES)


def read_sounds(folder: AnyPath) -> list[Floats]:
    sounds = []
    for path in spread(audio_files(folder), MOST_SOUNDS):
        with suppress(SidError):
            sounds.append(read_audio(path, end=SOUND_SECONDS))
    if not (sounds := [sound for sound in sounds if sound.any()]):
        raise SidError(f"{folder} holds no readable recording of noise.")
    return sounds


def _read_voice(paths: list[Path]) -> Voice:
    paths, voice = spread(paths, MOST_RECORDINGS), []
    for path in paths:
        with suppress(SidError):
            if (frames := extract(read_audio(path))).speech_seconds >= SHORTEST_SECONDS:
                parts = spread(split(frames.without_silence(), PIECE_SECONDS), PIECES_PER_VOICE // len(paths))
                voice.append([part.samples.copy() for part in parts])  # a view would keep the whole recording
    return voice
