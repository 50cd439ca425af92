"""The answer: who is speaking, how sure that is, and who else it could be."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sid_desktop.engine.result import Result, Verdict
from sid_desktop.gui import preferences, theme
from sid_desktop.gui.charts.bars import Bar, BarChart
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets.avatar import Avatar
from sid_desktop.gui.widgets.banner import announce
from sid_desktop.gui.widgets.layout import STRETCH, Part, caption_card, card, column, row
from sid_desktop.gui.widgets.text import Line, set_role
from sid_desktop.gui.wording import Headline, headline
from sid_desktop.quantities import percent
from sid_desktop.store.turn import Turn

BEST = 4
DETAIL_SECONDS = 0.7  # the least time for which the words under a name stay
LISTENING = Headline("Listening…", "Nobody is speaking")
NOT_LISTENING = Headline("Not listening", "The microphone is off")
NAMELESS_LOOKS: dict[Verdict | None, tuple[str, str]] = {  # the title's role, and the mark on the disc
    Verdict.UNKNOWN: ("", "?"),
    Verdict.UNSURE: ("muted", "?"),
    Verdict.ERROR: ("bad", "!"),
}
NOTHING = Result(Verdict.NO_SPEECH)


class NamePlate(QWidget):
    """A person's disc and name, large. Whoever speaks at the same time takes the line below."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.name, self.detail = Line(), Line(role="muted")
        self._avatar, self._other_avatar = Avatar(0), Avatar(0)
        self._below = row(self._other_avatar, (self.detail, 1), gap=6)
        self.setLayout(
            row(self._avatar, (column(STRETCH, self.name, self._below, STRETCH, gap=0), 1), gap=14)
        )
        self.set_scale(scale)
        self.show_headline(NOT_LISTENING)

    def set_scale(self, scale: float) -> None:
        self.name.setFont(theme.font(scale, bold=True))
        self.detail.setFont(theme.font(max(1.0, 0.4 * scale)))
        for avatar, line, factor in ((self._avatar, self.name, 1.25), (self._other_avatar, self.detail, 1)):
            side = round(factor * line.sizeHint().height())
            avatar.setFixedSize(side, side)

    def show_headline(self, line: Headline) -> None:
        self.name.setText(line.title)
        if line.colour:
            role, face = "", line.title
        else:
            role, face = NAMELESS_LOOKS.get(line.verdict, ("muted", ""))
        set_role(self.name, role)
        self._avatar.show_person(face, line.colour)
        self.detail.setText(
            f"and {', '.join(face.name for face in line.others)}" if line.others else line.detail
        )
        set_role(self.detail, "" if line.others else "muted")
        self._other_avatar.setVisible(bool(line.others))
        if line.others:
            self._other_avatar.show_person(*line.others[0])


class NowSpeaking(QWidget):
    """The name plate, with `footer` below it, beside the chart of the best matches."""

    headlined = Signal(Headline)
    answered = Signal(Result)

    def __init__(self, *footer: Part, scale: float = 3.2) -> None:
        super().__init__()
        self.plate = NamePlate(scale)
        self.chart = BarChart("Best matches", BEST + 1)
        self.line = Headline("", "")
        self._announced, self._line_time = "", 0.0
        self.setLayout(
            row((card((self.plate, 1), *footer), 5), (caption_card("Best matches", (self.chart, 1)), 4))
        )
        self.show_result(NOTHING, Roster(), NOT_LISTENING)

    def show_result(
        self, result: Result, roster: Roster, silence: Headline = LISTENING, speaking: Sequence[Turn] = ()
    ) -> None:
        self._show_headline(headline(result, speaking, silence, roster.turn_colour))
        self.chart.show_bars(_bars(result, roster) if result.candidates else self._idle_bars(result, roster))
        self.answered.emit(result)

    def _idle_bars(self, result: Result, roster: Roster) -> list[Bar]:
        """In a pause the bars sink and the names stay, so that the chart does not jump."""
        ids = [bar.key for bar in self.chart.bars] + [speaker.id for speaker in roster.speakers[:BEST]]
        speakers = [
            roster.by_id[id_] for id_ in dict.fromkeys(ids) if isinstance(id_, int) and id_ in roster.present
        ][:BEST]
        return [*(Bar(s.id, s.name, 0, "", roster.colour(s.id)) for s in speakers), _stranger_bar(result)]

    def _show_headline(self, line: Headline) -> None:
        same_answer = line.verdict and line._replace(detail="") == self.line._replace(detail="")
        if same_answer and time.monotonic() - self._line_time < DETAIL_SECONDS:
            line = self.line
        self.plate.show_headline(line)
        if line != self.line:
            self.line, self._line_time = line, time.monotonic()
            self.headlined.emit(line)
            self._announce(line)

    def _announce(self, line: Headline) -> None:
        """A pause, or a change of confidence, is no change of speaker."""
        if line.verdict in (Verdict.KNOWN, Verdict.UNKNOWN) and line.title != self._announced:
            self._announced = line.title
            if preferences.recall("announce"):
                announce(self.window(), line.title)


def _bars(result: Result, roster: Roster) -> list[Bar]:
    """Long shots go in the order of their names, or they would swap places at every update."""
    best = sorted(result.candidates[:BEST], key=lambda c: (-round(c.probability, 1), c.name))
    bars = [
        Bar(c.speaker_id, c.name, c.probability, percent(c.probability), roster.colour(c.speaker_id))
        for c in best
    ]
    return [*bars, _stranger_bar(result)]


def _stranger_bar(result: Result) -> Bar:
    share = result.stranger_probability
    return Bar(
        None, "Unknown", share, percent(share) if share or result.candidates else "", theme.STRANGER_COLOUR
    )
