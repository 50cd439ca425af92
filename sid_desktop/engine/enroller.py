"""Enrolls one person or many into a library."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import MOST_PIECES
from sid_desktop.engine import advice
from sid_desktop.engine.enrollment import (
    Enrollment,
    FolderSummary,
    PartlyEnrolled,
    Review,
    Source,
    Takes,
    read_takes,
)
from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.models import Modeller
from sid_desktop.engine.pieces import new_sounds, read_pieces, stored_pieces
from sid_desktop.errors import Cancelled, SidError
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress
from sid_desktop.store.library import Library, Speaker
from sid_desktop.store.names import clean_name, name_key, printable


@dataclass(frozen=True)
class Draft:
    """An enrollment that is ready to be saved."""

    takes: Takes
    models: dict[str, bytes]
    mixed: bool


@dataclass(frozen=True)
class Enroller:
    library: Library
    modeller: Modeller
    everyone: Callable[[], Identifier]  # absent speakers too

    def review(self, sources: Sequence[Source], name: str | None) -> Review:
        background = self.modeller.background
        takes, existing = read_takes(background, sources), self.library.find(name) if name else None
        takes.require_enough(existing)
        pieces = read_pieces(new_sounds(background, takes.usable), advice.SPLIT_PIECES)
        warnings = advice.warnings(
            takes.speech_seconds + (existing.speech_seconds if existing else 0),
            advice.two_voices(background, pieces),
            advice.lookalikes(self.everyone(), pieces, existing.id if existing else None),
        )
        return Review(takes.speech_seconds, (*takes.skipped, *takes.left_out, *warnings))

    def enroll(self, name: str, sources: Sequence[Source], add: bool, progress: Progress) -> Enrollment:
        name = clean_name(name)
        existing = self.library.named(name) if add else self.library.find(name)
        takes = read_takes(self.modeller.background, sources, progress)
        draft, pieces = _draft(self.modeller, takes, new=not existing)
        progress(1, 1)  # the last chance to cancel
        enrollment, mixed = self._save(name, draft, add, existing), draft.mixed
        del takes, draft  # long recordings, which rebuilding the models may read again
        return self._advise(enrollment, mixed, pieces)

    def enroll_many(
        self, speakers: Mapping[str, Sequence[Source]], add: bool, progress: Progress
    ) -> FolderSummary:
        """Each person is saved as soon as they are ready, and one's bad files never stop the others."""
        summary = FolderSummary()
        saved: list[tuple[Enrollment, bool]] = []
        try:
            for person in self._save_each(speakers, add, summary.skipped, progress):
                saved.append(person)
            for done, person in enumerate(saved):
                progress(len(speakers) * (0.9 + 0.1 * done / len(saved)), len(speakers))
                summary.enrolled.append(self._advise(*person))
        except Cancelled as cancelled:
            if not saved:
                raise
            # They stay in the library, so their warnings are still due.
            summary.enrolled.extend([self._advise(*person) for person in saved[len(summary.enrolled) :]])
            raise PartlyEnrolled(summary) from cancelled
        return summary

    def quality(self, speaker_id: int) -> advice.Quality:
        seconds = sum(recording.speech_seconds for recording in self.library.recordings(speaker_id))
        pieces = self._stored_pieces(speaker_id, advice.SPLIT_PIECES)
        mixed = advice.two_voices(self.modeller.background, pieces)
        return advice.grade(seconds, mixed, advice.lookalikes(self.everyone(), pieces, speaker_id))

    def _save_each(
        self, speakers: Mapping[str, Sequence[Source]], add: bool, skipped: list[str], progress: Progress
    ) -> Iterator[tuple[Enrollment, bool]]:
        """Yields each enrollment, and whether it seems to be of two voices."""
        drafts = parallel_map(
            partial(_draft_job, self.modeller),
            [(sources, not self.library.find(name)) for name, sources in speakers.items()],
            lambda done, total: progress(0.9 * done, total),
        )
        seen: dict[str, str] = {}
        for name, draft in zip(speakers, drafts, strict=True):
            try:
                if (first := seen.setdefault(name_key(clean_name(name)), name)) != name:
                    raise SidError(f"Its name differs from {printable(first)} only in case, spacing or form.")
                existing = self.library.find(name)
                enrollment = self._save(name, draft, add and bool(existing), existing)
            except SidError as error:
                skipped.append(f"{printable(name)}: {error}")
            else:
                skipped.extend(draft.takes.skipped)
                yield replace(enrollment, warnings=tuple(draft.takes.left_out)), draft.mixed

    def _save(self, name: str, draft: Draft, add: bool, existing: Speaker | None) -> Enrollment:
        draft.takes.require_enough(existing)
        speaker, added = self.library.enroll(name, draft.takes.usable, add, draft.models)
        warnings = *draft.takes.skipped, *draft.takes.left_out
        return Enrollment(speaker, tuple(added), bool(added) and not existing, warnings)

    def _advise(self, enrollment: Enrollment, mixed: bool, pieces: Sequence[Floats] = ()) -> Enrollment:
        """Without `pieces`, they are read from the library: those of many people would fill the memory."""
        if not enrollment.recording_ids:
            return enrollment
        speaker = enrollment.speaker
        try:
            pieces = pieces or self._stored_pieces(speaker.id, advice.COMPARED_PIECES)
            alike = advice.lookalikes(self.everyone(), pieces, speaker.id)
            found = advice.warnings(speaker.speech_seconds, mixed, alike)
        except SidError as error:  # the enrollment is saved, so it must not seem to have failed
            found = (str(error),)
        return replace(enrollment, warnings=enrollment.warnings + found)

    def _stored_pieces(self, speaker_id: int, most: int) -> list[Floats]:
        return stored_pieces(self.library, self.modeller.background, speaker_id, most)


def _draft(modeller: Modeller, takes: Takes, new: bool) -> tuple[Draft, list[Floats]]:
    """Also gives the pieces that it read."""
    sounds = new_sounds(modeller.background, takes.usable)
    pieces = read_pieces(sounds, MOST_PIECES if new else advice.SPLIT_PIECES)
    models = modeller.build(pieces) if new else {}
    return Draft(takes, models, advice.two_voices(modeller.background, pieces)), pieces


def _draft_job(modeller: Modeller, job: tuple[Sequence[Source], bool]) -> Draft:
    sources, new = job
    return _draft(modeller, read_takes(modeller.background, sources), new)[0]
