"""Speakers' models, which the library caches and which can always be rebuilt from their recordings."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.lossless import decode
from sid_desktop.embedding.main_voice import main_voice
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.embedding.speech import MOST_PIECES, spread
from sid_desktop.engine.background import Background, read_background
from sid_desktop.engine.fusion import built_in_fusion, network_embedder
from sid_desktop.engine.identifier import Member, Roster
from sid_desktop.errors import SidError
from sid_desktop.neural.networks import Networks
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress
from sid_desktop.store.library import Library, Speaker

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

    def modeller(self, networks: Networks) -> Modeller:
        data = self._library.background()
        if self._background is None or self._background[0] != data:
            self._background = data, read_background(data)
        return Modeller(self._background[1], networks)

    def roster(self, networks: Networks, speakers: Sequence[Speaker], progress: Progress) -> Roster:
        """Each rebuilt model is saved at once, so that a rebuild can resume."""
        modeller = self.modeller(networks)
        ids = [speaker.id for speaker in speakers]
        unsaved = self._build_missing(modeller, ids, progress)
        self._loaded = {key: self._load(key) | unsaved[key] for key in modeller.keys}
        members = []
        for speaker in sorted(speakers, key=lambda speaker: speaker.id):
            stamps, models = zip(
                *(held.get(speaker.id, (0, b"")) for held in self._loaded.values()), strict=True
            )
            if all(models):
                members.append(modeller.member(speaker.id, speaker.name, *models)._replace(stamp=stamps[0]))
        return Roster(modeller.background, networks, members)

    def _build_missing(self, modeller: Modeller, ids: Sequence[int], progress: Progress) -> dict[str, _Held]:
        """Returns what a read-only or full disk would not take, which then lives in memory alone."""
        stored = {key: self._library.model_stamps(key) for key in modeller.keys}
        unsaved: dict[str, _Held] = {key: {} for key in stored}
        missing = {i: keys for i in ids if (keys := [key for key in stored if i not in stored[key]])}
        if not missing:
            return unsaved
        jobs = ((i, self._library.encoded_audio(i), keys) for i, keys in missing.items())
        for speaker_id, recordings, models in parallel_map(
            partial(_rebuild, modeller), jobs, progress, len(missing)
        ):
            for key, data in models.items():
                try:
                    self._library.store_model(speaker_id, key, data, recordings)
                except SidError:
                    unsaved[key][speaker_id] = -abs(hash(data)), data
        with suppress(SidError):
            # Models of another background go. Neural ones stay, as the network may be off for this run only.
            self._library.drop_models(keep=[*modeller.keys, built_in_fusion().key])
        return unsaved

    def _load(self, key: str) -> _Held:
        stamps = self._library.model_stamps(key)
        kept = {i: held for i, held in self._loaded.get(key, {}).items() if held[0] == stamps.get(i)}
        return kept | {
            i: (stamps[i], data) for i, data in self._library.models(key, stamps.keys() - kept.keys())
        }


def stored_pieces(space: VoiceSpace, recordings: Iterable[bytes]) -> list[Floats]:
    """The main voice's speech in some stored recordings, in pieces as long as a typical query."""
    return spread(
        [piece for data in recordings for piece in main_voice(space, decode(data)).pieces], MOST_PIECES
    )


def _rebuild(
    modeller: Modeller, job: tuple[int, dict[int, bytes], list[str]]
) -> tuple[int, list[int], dict[str, bytes]]:
    speaker_id, recordings, keys = job
    return (
        speaker_id,
        list(recordings),
        modeller.build(stored_pieces(modeller.background.space, recordings.values()), keys),
    )
