"""What can be done to people in the library, from wherever it is asked."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.people.forms import GroupForm, MergeForm, PairForm, RenameForm
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import choose_file, choose_target, confirm, present
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import count, people
from sid_desktop.store.exchange import SUFFIX, ImportSummary, export_speakers, import_speakers
from sid_desktop.store.groups import Group
from sid_desktop.store.library import Recording, Speaker


class PeopleActions:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace, self._library = window, workspace, workspace.library

    def rename(self, speaker: Speaker) -> None:
        def save() -> None:
            name = form.field.name
            self._workspace.edit(lambda: self._library.rename(speaker.id, name))

        form = RenameForm(self._window, self._workspace.roster, speaker)
        form.accepted.connect(save)
        present(form)

    def recolour(self, speaker: Speaker, colour: int) -> None:
        self._workspace.edit(lambda: self._library.recolour(speaker.id, colour))

    def merge(self, speaker: Speaker) -> None:
        def save() -> None:
            if target := form.field.existing:
                self._merge(speaker, target)

        form = MergeForm(self._window, self._workspace.roster, speaker)
        form.accepted.connect(save)
        present(form)

    def merge_pair(self, first: Speaker, second: Speaker) -> None:
        form = PairForm(self._window, first, second)
        form.accepted.connect(lambda: self._merge(*form.source_and_target))
        present(form)

    def delete(self, speakers: Sequence[Speaker]) -> None:
        erase = partial(self._library.delete_many, [speaker.id for speaker in speakers])
        text = (
            "Their name, voice samples and words are erased from the library, and their turns in past "
            "meetings become anonymous. You can undo this only while the notice shows."
        )
        go = partial(self._undoably, "Deleting", erase, f"Deleted {_naming(speakers)}.")
        confirm(self._window, f"Delete {_naming(speakers)}?", text, "Delete", go)

    def remove_recordings(self, recordings: Sequence[Recording]) -> None:
        def go() -> None:
            self._workspace.edit(lambda: self._library.remove_recordings(r.id for r in recordings))

        text = "The voice is then learned again from the others. This cannot be undone."
        confirm(self._window, f"Remove {count(len(recordings), 'voice sample')}?", text, "Remove", go)

    def save_group(self, members: Sequence[Speaker]) -> None:
        def save() -> None:
            name, ids = form.field.name, [member.id for member in members]
            self._workspace.edit(lambda: self._workspace.groups.save(name, ids), f"Saved the group {name}.")

        form = GroupForm(self._window, self._workspace.roster, len(members))
        form.accepted.connect(save)
        present(form)

    def delete_group(self, group: Group) -> None:
        def erase() -> Action:
            self._workspace.groups.delete(group.id)
            return partial(self._workspace.groups.save, group.name, group.members)

        self._undoably("Deleting", erase, f"Deleted the group {group.name}. Its people stay.")

    def export(self, speakers: Sequence[Speaker]) -> None:
        def save(path: Path) -> None:
            run_with_progress(
                self._window,
                "Exporting",
                lambda progress: export_speakers(self._library, path, [s.id for s in speakers], progress),
                lambda _: self._workspace.report(
                    f"Exported {_naming(speakers)}, with their voice samples, to {path.name}."
                ),
            )

        if speakers := [speaker for speaker in speakers if speaker.recordings]:
            choose_target(self._window, "Export", _naming(speakers) + SUFFIX, save)
        else:
            self._workspace.report("Only people who are enrolled can be exported.")

    def import_file(self) -> None:
        def load(path: Path) -> None:
            run_with_progress(
                self._window,
                "Importing",
                lambda progress: import_speakers(self._library, path, progress),
                imported,
            )

        def imported(summary: ImportSummary) -> None:
            self._workspace.report(str(summary))
            run_with_progress(self._window, "Learning the voices", self._workspace.build_models)

        choose_file(self._window, "Import people", f"Exported people (*{SUFFIX});;All files (*)", load)

    def _merge(self, source: Speaker, target: Speaker) -> None:
        merge = partial(self._library.merge, source.id, target.id)
        self._undoably("Merging", merge, f"Merged {source.name} into {target.name}.")

    def _undoably(self, title: str, change: Callable[[], Action], notice: str) -> None:
        run_with_progress(self._window, title, lambda _: change(), partial(self._workspace.report, notice))


def _naming(speakers: Sequence[Speaker]) -> str:
    return speakers[0].name if len(speakers) == 1 else people(len(speakers))
