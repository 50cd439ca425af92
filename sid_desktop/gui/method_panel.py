"""The search at work: what each stage found, and what it cost."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDockWidget

from sid_desktop.arrays import Floats
from sid_desktop.engine.result import Candidate, Result, Timings
from sid_desktop.engine.search_timing import SearchTimes, time_search
from sid_desktop.gui import theme
from sid_desktop.gui.charts.bars import Bar, BarChart
from sid_desktop.gui.jobs import Latest, ignore
from sid_desktop.gui.settings.search import describe
from sid_desktop.gui.widgets.buttons import icon_button
from sid_desktop.gui.widgets.layout import STRETCH, caption_card, column, frame, row, scrolling
from sid_desktop.gui.widgets.text import Label, Line, Paragraph
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import people

ROWS = 5
REFRESH_MS = 400  # slow enough to read
RACE_MS = 3000
RACE_SECONDS = 3.0

RecentVoice = Callable[[float], Callable[[], Floats | None]]
"""Given a length, returns a function that loads that much of the latest sound."""


class MethodPanel(QDockWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("The method at work")
        self.setObjectName("method")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.setMinimumWidth(300)
        self._workspace = workspace
        self._result: Result | None = None
        self._voice: RecentVoice | None = None
        self._racing = Latest(self)
        self.method = Line(bold=True)
        self.distances = BarChart("First-stage distances", ROWS, "-00.00 ✓")
        self.shortlist = Paragraph("It fills in when someone speaks.", "muted")
        self.scores = BarChart("Rescored order", 3, "-00.00 ✓")
        self.times = BarChart("Time of each stage", 4, "00.00 ms")
        self.speed_up, self.race = Label("–", scale=1.6, bold=True), Paragraph(role="muted")
        cards = (
            caption_card("1  Distance to the speech, nearest first", self.distances, self.shortlist),
            caption_card("2  The shortlist, rescored", self.scores),
            caption_card("Time of each stage", self.times),
            caption_card("Speed-up over full search", self.speed_up, self.race),
        )
        title = row((self.method, 1), icon_button("Close the panel", self.close, "close"))
        title.setContentsMargins(12, 8, 6, 0)
        self.setTitleBarWidget(frame(title))
        self.setWidget(scrolling(frame(column(*cards, STRETCH, gap=8, margin=10))))
        for interval, action in ((REFRESH_MS, self._refresh), (RACE_MS, self._race)):
            timer = QTimer(self, interval=interval)
            timer.timeout.connect(lambda action=action: self.isVisible() and action())
            timer.start()

    def take(self, result: Result, voice: RecentVoice) -> None:
        if result.candidates:
            self._result, self._voice = result, voice

    def _refresh(self) -> None:
        self.method.setText(describe(self._workspace.recognizer.settings.search))
        if self._result:
            result = self._workspace.roster.renamed(self._result)
            nearest = sorted(result.candidates, key=lambda c: c.distance)[:ROWS]
            self.distances.show_bars(self._bars(nearest, [c.distance for c in nearest], ticks=True))
            searched = people(len(self._workspace.roster.present))
            self.shortlist.setText(f"✓ marks the shortlist: {result.shortlisted:,} of {searched}.")
            rescored = [c for c in result.candidates if c.rescored][:ROWS]
            self.scores.show_bars(self._bars(rescored, [c.score for c in rescored]))
            self.times.show_bars(_stage_bars(result.timings, self._workspace.recognizer.neural_active))

    def _bars(self, candidates: list[Candidate], values: list[float], ticks: bool = False) -> list[Bar]:
        """These numbers have no natural zero, so the bars span their range."""
        low, high = min(values, default=0), max(values, default=0)
        return [
            Bar(
                c.speaker_id,
                c.name,
                0.15 + 0.85 * (value - low) / (high - low) if high > low else 1.0,
                f"{value:.2f}" + " ✓" * (ticks and c.rescored),
                self._workspace.roster.colour(c.speaker_id),
            )
            for c, value in zip(candidates, values, strict=True)
        ]

    def _race(self) -> None:
        if self._voice:
            load, self._voice = self._voice(RACE_SECONDS), None
            self._racing.run(
                lambda _: time_search(self._workspace.recognizer, load()), self._show_race, ignore
            )

    def _show_race(self, outcome: SearchTimes | None) -> None:
        if outcome:
            self.speed_up.setText(f"{outcome.full / outcome.chosen:.1f}×")
            self.race.setText(
                f"{_ms(outcome.chosen)} against {_ms(outcome.full)}, on the last {RACE_SECONDS:g} s. "
                "The gain grows with the library."
            )


def _stage_bars(timings: Timings, neural: bool) -> list[Bar]:
    stages = {"Features": timings.features, "First stage": timings.pruning, "Rescoring": timings.rescoring}
    stages |= {"Network": timings.neural} if neural else {}
    total, colour = sum(stages.values()) or 1, QColor(theme.current().link)
    return [Bar(name, name, seconds / total, _ms(seconds), colour) for name, seconds in stages.items()]


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:.2f} ms" if seconds < 0.1 else f"{1000 * seconds:.0f} ms"
