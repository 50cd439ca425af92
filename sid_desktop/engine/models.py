"""Speakers' models, which the library caches and which can always be rebuilt from their recordings."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.engine.background import Background, read_background
from sid_desktop.engine.fusion import built_in_fusion, network_embedder
from sid_desktop.engine.identifier import Member, Roster
from sid_desktop.engine.pieces import Sound, keep_layouts, lay_out, read_pieces, stored_sounds
from sid_desktop.errors import SidError
from sid_desktop.neural.networks import Networks
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress
from sid_desktop.store.library import Library, RecordingKey, Speaker

_Held = dict[int, tuple[int, bytes]]  # by speaker id, a model's stamp and bytes


@dataclass(frozen=True, eq=False)
class Modeller:
    background: Background
    networks: Networks

    @property
    def keys(self) -> list[str]:
        return [self.background.key, *([built_in_fusion().key] if self.networks.speaker else [])]

    def build(self, pieces: Sequence[Floats], keys: Collection[str] | None = None) -> dict[str, bytes]:
        """The models by key. They are empty for someone whose imported recordings hold no speech."""
        models = dict.fromkeys(keys or self.keys, b"")
        if pieces and self.background.key in models:
            models[self.background.key] = self.background.space.voiceprint(pieces).to_bytes()
        if (
            pieces
            and (embedder := network_embedder(self.networks))
            and (key := built_in_fusion().key) in models
        ):
            models[key] = embedder.speaker_embedding(pieces).astype("<f4").tobytes()
        return models

    def member(self, speaker_id: int, name: str, voiceprint: bytes, neural: bytes | None = None) -> Member:
        speaker_embedding = np.frombuffer(neural, "<f4") if neural else None
        return Member(speaker_id, name, self.background.space.read_voiceprint(voiceprint), speaker_embedding)


class ModelCache:
    """Follows a library, and reads only the models that have changed."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._background: tuple[bytes | None, Background] | None = None
        self._loaded: dict[str, _Held] = {}
        self._unsaved_at: tuple[int, dict[str, _Held]] = -1, {}
        self._refusal = ""

    @property
    def refusal(self) -> str | None:
        """Why some models are in memory alone, if any are."""
        return self._refusal if self._unsaved() else None

    def modeller(self, networks: Networks) -> Modeller:
        data = self._library.background()
        if self._background is None or self._background[0] != data:
            self._background = data, read_background(data)
        return Modeller(self._background[1], networks)

    def missing(self, modeller: Modeller) -> list[int]:
        """The ids of the speakers who lack any of these models."""
        unsaved = self._unsaved()
        held = [self._library.model_stamps(key).keys() | unsaved.get(key, {}) for key in modeller.keys]
        return [
            speaker.id for speaker in self._library.speakers() if any(speaker.id not in ids for ids in held)
        ]

    def build(self, modeller: Modeller, speaker_ids: Sequence[int], progress: Progress) -> None:
        """Those of their models that nobody has built yet. Each is saved at once, so that this can resume."""
        library, unsaved = self._library, self._unsaved()

        def jobs() -> Iterator[_Job]:
            for i in speaker_ids:
                held = library.model_keys(i)
                keys = [key for key in modeller.keys if key not in held and i not in unsaved.get(key, {})]
                if keys:
                    yield _Job(i, stored_sounds(library, modeller.background, i), keys)

        for built in parallel_map(partial(_rebuild, modeller), jobs(), progress, len(speaker_ids)):
            keep_layouts(library, built.layouts)
            for key, data in built.models.items():
                try:
                    library.store_model(built.speaker_id, key, data, built.recordings)
                except SidError as error:
                    self._refusal = str(error)
                    unsaved[key] = unsaved.get(key, {}) | {built.speaker_id: (-abs(hash(data)), data)}

    def roster(self, networks: Networks, speakers: Sequence[Speaker], progress: Progress) -> Roster:
        modeller, unsaved = self.modeller(networks), self._unsaved()
        if missing := self.missing(modeller):
            self.build(modeller, missing, progress)
            with suppress(SidError):
                # Another background's models go. Neural ones stay, as the network may be off only for now.
                self._library.drop_models(keep=[*modeller.keys, built_in_fusion().key])
        self._loaded = {key: self._load(key) | unsaved.get(key, {}) for key in modeller.keys}
        members = []
        for speaker in sorted(speakers, key=lambda speaker: speaker.id):
            stamps, models = zip(
                *(held.get(speaker.id, (0, b"")) for held in self._loaded.values()), strict=True
            )
            if all(models):
                members.append(modeller.member(speaker.id, speaker.name, *models)._replace(stamp=stamps[0]))
        return Roster(modeller.background, networks, members)

    def _unsaved(self) -> dict[str, _Held]:
        """What a read-only or full disk would not take. It lives in memory until the library changes."""
        if (revision := self._library.revision()) != self._unsaved_at[0]:
            self._unsaved_at = revision, {}
        return self._unsaved_at[1]

    def _load(self, key: str) -> _Held:
        stamps = self._library.model_stamps(key)
        kept = {i: held for i, held in self._loaded.get(key, {}).items() if held[0] == stamps.get(i)}
        return kept | {
            i: (stamps[i], data) for i, data in self._library.models(key, stamps.keys() - kept.keys())
        }


class _Job(NamedTuple):
    speaker_id: int
    sounds: dict[RecordingKey, Sound]
    keys: list[str]


class _Built(NamedTuple):
    speaker_id: int
    recordings: list[RecordingKey]
    layouts: dict[RecordingKey, bytes]
    models: dict[str, bytes]


def _rebuild(modeller: Modeller, job: _Job) -> _Built:
    layouts = lay_out(modeller.background, job.sounds)
    models = modeller.build(read_pieces(list(job.sounds.values())), job.keys)
    return _Built(job.speaker_id, list(job.sounds), layouts, models)
