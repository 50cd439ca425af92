"""The engine's front door."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, Literal, Self

from numpy.typing import ArrayLike

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.convert import to_mono_16k
from sid_desktop.audio.files import AnyPath, read_clip
from sid_desktop.engine.advice import Quality
from sid_desktop.engine.background import outdated_notices
from sid_desktop.engine.enroller import Enroller
from sid_desktop.engine.enrollment import Enrollment, FolderSummary, Review, Source, speaker_folders
from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.identifiers import Identifiers, Setup
from sid_desktop.engine.live import LiveIdentifiers
from sid_desktop.engine.result import Result, Verdict
from sid_desktop.engine.sampling import sample_speech
from sid_desktop.errors import SidError
from sid_desktop.neural.networks import Networks, chosen_networks, load_networks
from sid_desktop.parallel import parallel_map
from sid_desktop.paths import default_library
from sid_desktop.progress import Progress, silent
from sid_desktop.settings import SearchOptions, Settings, load_settings
from sid_desktop.store.library import Library, Speaker

STILL_LEARNING = (
    "Better recognition is still learning the voices, in the background. "
    "The built-in engine answers until it has finished."
)


class Recognizer:
    """Enrolls and identifies speakers. It is safe in any thread, and follows changes made by others."""

    def __init__(self, folder: AnyPath | None = None, neural: AnyPath | Literal[False] | None = None) -> None:
        """`neural` is the networks' path, False for none of them, or None for the user's setting."""
        self._settings = load_settings()
        if neural is None:
            self.use_networks(*chosen_networks(self._settings.neural_model))
        else:
            self.use_neural(neural)
        self.library = Library(default_library() if folder is None else folder)
        self.notices = outdated_notices(self.library)  # for the user, once
        self._identifiers, self._told_of_learning = Identifiers(self.library), False
        self._live = LiveIdentifiers(self.library, self._identifiers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._live.close()
        self._identifiers.close()
        self.library.close()

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        if settings.neural_model != self._settings.neural_model:
            self.use_networks(*chosen_networks(settings.neural_model))
        self._settings = settings

    @property
    def neural_active(self) -> bool:
        return self.networks.recognising

    def use_networks(self, networks: Networks, problem: str | None = None) -> None:
        self.networks, self.neural_problem = networks, problem

    def use_neural(self, model: AnyPath | Literal[False]) -> None:
        """A wrong file raises `SidError` and changes nothing."""
        if model is not False and not isinstance(model, str | os.PathLike):
            raise SidError(f"The neural model must be a path or False, not {model!r}.")
        self.use_networks(Networks() if model is False else load_networks(model))

    # Identification

    def prepare(self, progress: Progress = silent) -> None:
        """Builds missing models and the search method's index, which otherwise happens on first use."""
        self._identifiers.finish_learning(self.networks, progress)
        self.identifier(progress=progress)

    @property
    def learning(self) -> bool:
        """Whether the built-in engine stood in for the speaker network, the last time that it was wanted."""
        return self._identifiers.learning

    @property
    def saving_problem(self) -> str | None:
        """Why the library would not take some models, which then last only as long as this object."""
        return self._identifiers.saving_problem

    def identifier(self, search: SearchOptions | None = None, progress: Progress = silent) -> Identifier:
        """For the library and the settings as they are now. It does not wait while `learning`."""
        identifier = self._identifiers.get(self._setup(search), progress)
        if self.learning and not self._told_of_learning:
            self.notices.append(STILL_LEARNING)
        self._told_of_learning = self.learning
        return identifier

    def live_identifier(self) -> Identifier:
        """As `identifier`, but the last one stands in while models or an index are built."""
        return self._live.identifier(self._setup())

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
        return _identify(identifier, [to_mono_16k(audio, rate)], started)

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
        return self._identifiers.preview(self.networks, self.settings.sensitivity, name, sources)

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
        self.library.withdraw(enrollment.recording_ids)

    def quality(self, speaker_id: int) -> Quality:
        return self._enroller().quality(speaker_id)

    def duplicates(self) -> list[tuple[Speaker, Speaker]]:
        """Pairs of speakers who seem to be one person, the likeliest first. Neither can be named surely."""
        speakers = {speaker.id: speaker for speaker in self.library.speakers()}
        pairs = self._identifiers.everyone(self.networks).duplicates
        return [(speakers[one], speakers[other]) for one, other in pairs if {one, other} <= speakers.keys()]

    def _enroller(self) -> Enroller:
        networks = self.networks
        return Enroller(
            self.library, self._identifiers.modeller(networks), partial(self._identifiers.everyone, networks)
        )

    def _setup(self, search: SearchOptions | None = None) -> Setup:
        settings = self.settings
        return Setup(self.networks, search or settings.search, settings.sensitivity)


def _override(
    options: SearchOptions, method: str | None, distance: str | None, shortlist: Any
) -> SearchOptions:
    length = options.shortlist if shortlist is None else None if shortlist == "auto" else shortlist
    return replace(
        options, method=method or options.method, distance=distance or options.distance, shortlist=length
    )


def _identify(identifier: Identifier, blocks: Iterable[Floats], started: float) -> Result:
    samples, speech_seconds = sample_speech(blocks)
    result = identifier.identify(samples, started)
    if speech_seconds is None or not result.speech_seconds:
        return result
    return replace(result, speech_seconds=speech_seconds)


def _identify_file(identifier: Identifier, path: AnyPath) -> Result:
    warnings = list[str]()
    result = _identify(identifier, read_clip(path, warn=warnings.append), perf_counter())
    return replace(result, warnings=tuple(warnings))


def _result_or_error(identifier: Identifier, path: AnyPath) -> Result:
    try:
        return _identify_file(identifier, path)
    except SidError as error:
        return Result(Verdict.ERROR, error=str(error))
