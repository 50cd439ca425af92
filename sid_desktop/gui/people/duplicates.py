"""People who seem to be enrolled twice. Their two names split the evidence, so neither is shown."""

from hashlib import sha256

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sid_desktop.gui import preferences
from sid_desktop.gui.jobs import Latest, ignore
from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import count
from sid_desktop.store.library import Speaker

Pair = tuple[Speaker, Speaker]


def describe(pair: Pair) -> str:
    return f"{pair[0].name} and {pair[1].name} sound like one person, so the app may name neither."


class Duplicates(Banner):
    """Shows the likeliest pair, and the next once that is settled. It looks whenever a voice changes."""

    found = Signal(str)  # a pair that was not there before
    settled = Signal(str)

    def __init__(self, parent: QWidget, workspace: Workspace, actions: PeopleActions) -> None:
        super().__init__(
            "warning", {"Merge…": lambda: actions.merge_pair(*self.pairs[0]), "Two people": self._keep_apart}
        )
        self._workspace = workspace
        self.pairs: list[Pair] = []
        self._looking = Latest(parent)
        self._voices: object = None
        self._told: set[str] = set()
        workspace.changed.connect(self._look)

    def _look(self) -> None:
        workspace = self._workspace
        voices = [(speaker.id, speaker.name, speaker.speech_seconds) for speaker in workspace.roster.speakers]
        if voices != self._voices:
            self._voices = voices
            self._looking.forget()
            known = workspace.roster.find
            self._show([pair for pair in self.pairs if all(known(speaker.name) for speaker in pair)])
            if len(voices) > 1:
                self._looking.run(workspace.with_models(workspace.recognizer.duplicates), self._show, ignore)

    def _show(self, pairs: list[Pair]) -> None:
        apart = preferences.recall("different_people").split()
        before, self.pairs = self.pairs, [pair for pair in pairs if self._key(pair) not in apart]
        for text in set(map(describe, before)) - set(map(describe, self.pairs)):
            self.settled.emit(text)
        more = f" ({count(len(self.pairs) - 1, 'more pair')} after this)"
        self.say(describe(self.pairs[0]) + more * (len(self.pairs) > 1) if self.pairs else None)
        if new := [pair for pair in self.pairs if self._key(pair) not in self._told]:
            self._told.update(map(self._key, new))
            self.found.emit(describe(new[0]))

    def _keep_apart(self) -> None:
        preferences.remember(
            "different_people", f"{preferences.recall('different_people')} {self._key(self.pairs[0])}"
        )
        self._show(self.pairs)

    def _key(self, pair: Pair) -> str:
        """It holds no name, since a name must be gone once its person is deleted."""
        which = self._workspace.library.folder.resolve(), sorted(speaker.id for speaker in pair)
        return sha256(repr(which).encode()).hexdigest()[:16]
