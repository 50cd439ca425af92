"""The pieces of speech that a person's models are built from, and reading no more than those.

Finding them takes a pass over a whole recording, so the library keeps where they are: the recording's layout.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from sid_desktop.arrays import Floats
from sid_desktop.audio.lossless import Span, excerpts
from sid_desktop.embedding.main_voice import main_voice
from sid_desktop.embedding.speech import MOST_PIECES, spread
from sid_desktop.engine.background import Background
from sid_desktop.errors import SidError
from sid_desktop.store.library import Library, RecordingKey, Take

Layout = list[list[Span]]


@dataclass(frozen=True)
class _InLibrary:
    """A recording that is read only when it is needed, so that one at a time is in memory."""

    library: Library
    key: RecordingKey

    def __bytes__(self) -> bytes:
        return self.library.flac(*self.key) or b""

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker in another process gets the sound itself."""
        return bytes, (bytes(self),)


@dataclass(frozen=True)
class Sound:
    flac: _InLibrary | bytes  # empty if it has been deleted meanwhile
    layout: Layout | None


def stored_sounds(library: Library, background: Background, speaker_id: int) -> dict[RecordingKey, Sound]:
    return {
        key: Sound(_InLibrary(library, key), _unpack(background, data))
        for key, data in library.layouts(speaker_id).items()
    }


def new_sounds(background: Background, takes: Iterable[Take]) -> list[Sound]:
    return [Sound(take.audio, _unpack(background, take.layout)) for take in takes]


def lay_out(background: Background, sounds: dict[RecordingKey, Sound]) -> dict[RecordingKey, bytes]:
    """Gives a layout to each sound that lacks one, and returns the new ones for the library."""
    found = {}
    for key, sound in sounds.items():
        if sound.layout is None and (flac := bytes(sound.flac)):
            layout = main_voice(background.space, flac).pieces
            sounds[key], found[key] = replace(sound, layout=layout), pack_layout(background, layout)
            del flac  # before the next is read
    return found


def keep_layouts(library: Library, layouts: dict[RecordingKey, bytes]) -> None:
    if layouts:
        with suppress(SidError):  # a read-only or full disk only costs time
            library.store_layouts(layouts)


def stored_pieces(
    library: Library,
    background: Background,
    speaker_id: int,
    most: int = MOST_PIECES,
    new: Iterable[Take] = (),
) -> list[Floats]:
    """`read_pieces` of someone's recordings, followed by any that are not saved yet."""
    sounds = stored_sounds(library, background, speaker_id)
    keep_layouts(library, lay_out(background, sounds))
    return read_pieces([*sounds.values(), *new_sounds(background, new)], most)


def read_pieces(sounds: Sequence[Sound], most: int = MOST_PIECES) -> list[Floats]:
    """The main voice's speech, in pieces as long as a typical query, and evenly from all the sounds."""
    everything = [(row, piece) for row, sound in enumerate(sounds) for piece in sound.layout or ()]
    pieces = []
    for row, chosen in groupby(spread(spread(everything, MOST_PIECES), most), itemgetter(0)):
        if flac := bytes(sounds[row].flac):
            pieces += excerpts(flac, [piece for _, piece in chosen])
            del flac
    return pieces


def pack_layout(background: Background, layout: Layout) -> bytes:
    return json.dumps({background.key: layout}, separators=(",", ":")).encode()


def _unpack(background: Background, data: bytes | None) -> Layout | None:
    """None if there is none, or it is damaged, or another background model found it."""
    try:
        return json.loads(data or "{}").get(background.key)
    except ValueError:
        return None
