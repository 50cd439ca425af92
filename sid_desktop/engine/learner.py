"""Builds many people's models in the background, on one core."""

import random
import threading
from contextlib import suppress

from sid_desktop.engine.models import ModelCache, Modeller
from sid_desktop.errors import SidError
from sid_desktop.progress import Progress, silent


class Learner:
    def __init__(self, models: ModelCache) -> None:
        self.finished = 0  # how many times it has gone through everyone
        self._failed = set[int]()
        self._models = models
        self._thread: threading.Thread | None = None
        self._stopped = threading.Event()

    def left(self, modeller: Modeller) -> list[int]:
        """The ids of those who lack a model, unless building it has failed here before."""
        return [speaker_id for speaker_id in self._models.missing(modeller) if speaker_id not in self._failed]

    def start(self, modeller: Modeller) -> None:
        """In place of whatever it was building."""
        self.stop()
        self._stopped = threading.Event()
        thread = threading.Thread(
            target=self._run, args=(modeller, self._stopped, self._thread), name="learner"
        )
        thread.start()
        self._thread = thread

    def finish(self, modeller: Modeller, progress: Progress) -> None:
        """Builds the rest now, on all cores."""
        self._models.build(modeller, self._models.missing(modeller), progress)
        self.finished += 1

    def stop(self) -> None:
        self._stopped.set()

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join()

    def _run(self, modeller: Modeller, stopped: threading.Event, earlier: threading.Thread | None) -> None:
        if earlier:
            earlier.join()
        with suppress(SidError):
            missing = self.left(modeller)
            random.shuffle(missing)  # so that another program at the same work seldom repeats it
            for speaker_id in missing:
                if stopped.is_set() or not threading.main_thread().is_alive():  # a program may end unclosed
                    return
                try:
                    self._models.build(modeller, [speaker_id], silent)
                except SidError:  # the next caller tries again, and is told
                    self._failed.add(speaker_id)
        self.finished += 1
