"""The engine's front door."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, Literal, Self

from numpy.typing import ArrayLike

from sid_desktop.audio import RATE
from sid_desktop.audio.convert import to_mono_16k
from sid_desktop.audio.files import AnyPath, read_audio
from sid_desktop.engine.advice import Quality
from sid_desktop.engine.enroller import Enroller
from sid_desktop.engine.enrollment import Enrollment, FolderSummary, Review, Source, speaker_folders
from sid_desktop.engine.fallback import FallbackIdentifier
from sid_desktop.engine.fusion import NeuralStage
from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.identifiers import Identifiers
from sid_desktop.engine.result import Result, Verdict
from sid_desktop.errors import SidError
from sid_desktop.parallel import parallel_map
from sid_desktop.paths import default_library
from sid_desktop.progress import Progress, silent
from sid_desktop.settings import SearchOptions, load_settings
from sid_desktop.store.library import Library


class Recognizer:
    """Enrolls and identifies speakers. It is safe in any thread, and follows changes made by others."""

    def __init__(self, folder: AnyPath | None = None, neural: AnyPath | Literal[False] | None = None) -> None:
        """`neural` is a model's path, False for the built-in engine alone, or None for the user's setting."""
        self.settings = load_settings()
        self.neural_problem: str | None = None
        self.notices: list[str] = []  # for the user, once
        self._neural: NeuralStage | None = None
        if neural is not None:
            self.use_neural(neural)
        elif self.settings.neural_model:
            try:
                self.use_neural(self.settings.neural_model)
            except SidError as error:
                self.neural_problem = f"{error} The built-in engine works alone."
        self.library = Library(default_library() if folder is None else folder)
        self._identifiers = Identifiers(self.library)
        self._fallback = FallbackIdentifier(self.identifier)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._fallback.close()
        self.library.close()

    @property
    def neural_active(self) -> bool:
        return self._neural is not None

    def use_neural(self, model: AnyPath | Literal[False]) -> None:
        """A wrong file raises `SidError` and changes nothing."""
        if model is not False and not isinstance(model, str | os.PathLike):
            raise SidError(f"The neural model must be a path or False, not {model!r}.")
        self._neural = None if model is False else NeuralStage.load(model)
        self.neural_problem = None

    # Identification

    def prepare(self, progress: Progress = silent) -> None:
        """Builds missing models and the search method's index, which otherwise happens on first use."""
        self.identifier(progress=progress)

    def identifier(self, search: SearchOptions | None = None, progress: Progress = silent) -> Identifier:
        """For the library and the settings as they are now."""
        settings = self.settings
        return self._identifiers.get(self._neural, search or settings.search, settings.sensitivity, progress)

    def live_identifier(self) -> Identifier:
        """As `identifier`, but the default search stands in while another method's index is built."""
        return self._fallback.identifier()

    def identify(
        self,
        audio: AnyPath | ArrayLike,
        rate: float = RATE,
        method: str | None = None,
        distance: str | None = None,
        shortlist: int | Literal["auto"] | None = None,
    ) -> Result:
        """From a file, or from samples shaped (n,) or (n, channels). Options left out follow the settings."""
        identifier = self.identifier(_override(self.settings.search, method, distance, shortlist))
        if isinstance(audio, str | os.PathLike):
            return _identify_file(identifier, audio)
        started = perf_counter()
        return identifier.identify(to_mono_16k(audio, rate), started)

    def identify_files(
        self, paths: Iterable[AnyPath] | AnyPath, progress: Progress = silent
    ) -> Iterator[Result]:
        """In order, on all cores. An unreadable file gets the verdict `error`."""
        paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        return parallel_map(partial(_result_or_error, self.identifier()), paths, progress)

    # Enrollment

    def review(self, sources: Sequence[Source], name: str | None = None) -> Review:
        """What enrolling would warn of. Nothing is saved."""
        return self._enroller().review(sources, name)

    def preview(self, name: str, sources: Sequence[Source]) -> Identifier:
        """Identifies as if the sources were enrolled. Nothing is saved, and a new speaker has the id 0."""
        return self._identifiers.preview(self._neural, self.settings.sensitivity, name, sources)

    def enroll(
        self, name: str, sources: Sequence[Source], add: bool = False, progress: Progress = silent
    ) -> Enrollment:
        """From files or 16 kHz samples. With `add`, they go to someone who is already enrolled."""
        return self._enroller().enroll(name, sources, add, progress)

    def enroll_many(
        self, speakers: Mapping[str, Sequence[Source]], add: bool = False, progress: Progress = silent
    ) -> FolderSummary:
        return self._enroller().enroll_many(speakers, add, progress)

    def enroll_folder(self, folder: AnyPath, add: bool = False, progress: Progress = silent) -> FolderSummary:
        """One subfolder per speaker."""
        return self.enroll_many(speaker_folders(folder), add, progress)

    def undo(self, enrollment: Enrollment) -> None:
        """Takes back what one enrollment added, and keeps whatever was added since."""
        speaker_id = enrollment.speaker.id
        held = {recording.id for recording in self.library.recordings(speaker_id)}
        if enrollment.created and held and held <= set(enrollment.recording_ids):
            self.library.delete(speaker_id)
        else:
            self.library.remove_recordings(enrollment.recording_ids)

    def quality(self, speaker_id: int) -> Quality:
        return self._enroller().quality(speaker_id)

    def _enroller(self) -> Enroller:
        neural = self._neural
        return Enroller(
            self.library, self._identifiers.modeller(neural), partial(self._identifiers.everyone, neural)
        )


def _override(
    options: SearchOptions, method: str | None, distance: str | None, shortlist: Any
) -> SearchOptions:
    length = options.shortlist if shortlist is None else None if shortlist == "auto" else shortlist
    return replace(
        options, method=method or options.method, distance=distance or options.distance, shortlist=length
    )


def _identify_file(identifier: Identifier, path: AnyPath) -> Result:
    started, warnings = perf_counter(), list[str]()
    result = identifier.identify(read_audio(path, warn=warnings.append), started)
    return replace(result, warnings=tuple(warnings))


def _result_or_error(identifier: Identifier, path: AnyPath) -> Result:
    try:
        return _identify_file(identifier, path)
    except SidError as error:
        return Result(Verdict.ERROR, error=str(error))
