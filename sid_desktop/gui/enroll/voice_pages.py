"""The recording wizard's pages. Each opens the microphone only when its button is pressed."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QProgressBar

from sid_desktop.arrays import Floats
from sid_desktop.audio.blocks import join
from sid_desktop.audio.sources import Microphone
from sid_desktop.engine.enrollment import ADVISED_SECONDS, LEAST_SECONDS
from sid_desktop.engine.identifier import Identifier
from sid_desktop.gui.charts.waveform import Waveform
from sid_desktop.gui.enroll.consent import WhoForm
from sid_desktop.gui.enroll.microphone_page import MicrophonePage, RecorderPage
from sid_desktop.gui.enroll.page import ReviewPage
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.now_speaking import LISTENING, NOT_LISTENING, NOTHING, NowSpeaking
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.sources import MicrophonePicker
from sid_desktop.gui.widgets.buttons import Action, button
from sid_desktop.gui.widgets.layout import STRETCH, card, row
from sid_desktop.gui.widgets.text import Label, Paragraph
from sid_desktop.gui.workspace import Workspace
from sid_desktop.live.listener import Listener
from sid_desktop.live.recorder import RecorderStatus
from sid_desktop.live.soundcheck import Flaw
from sid_desktop.paths import RESOURCES

CHECK_SECONDS = 1.5  # of speech, before the microphone is called good
FREE_SPEECH = "Talk in any language: about your day, your way to work, or a meal that you like to cook."

Takes = Callable[[], list[Floats]]


class CheckPage(RecorderPage):
    def __init__(self) -> None:
        picker = MicrophonePicker()
        super().__init__("Test the microphone", "Stop the test", picker.microphone)
        self.picker = picker
        self.picker.activated.connect(lambda: self.begin() if self.switch.on else None)
        self.verdict = Paragraph(role="good")
        self.lay_out(
            "Check the microphone",
            "Use the microphone and the seat that you will use later. Press the button and say a sentence.",
            self.picker,
            (card(self.waveform), 1),
            self.problem,
            self.verdict,
            row(self.button, (self.meter, 1)),
        )

    def show_status(self, status: RecorderStatus) -> None:
        self.problem.say(status.problem)
        good = status.speech_seconds >= CHECK_SECONDS and not status.problem
        self.verdict.setText("✓ That sounds good." if good else "")


class RecordPage(RecorderPage):
    def __init__(self, microphone: Callable[[], Microphone]) -> None:
        super().__init__("Record", "Pause", microphone)
        self._prompts = (RESOURCES / "prompts.txt").read_text(encoding="utf-8").strip().split("\n\n")
        self._page, self._enough = 0, False
        self.prompt = Paragraph(scale=1.2)
        self.free = QCheckBox("Speak freely instead, in any language")
        self.free.toggled.connect(self._show_prompt)
        self.more = button("Another text", self._turn_page)
        self.progress = QProgressBar(textVisible=False, maximum=10 * ADVISED_SECONDS)
        self.progress.setAccessibleName("Speech recorded")
        self.amount = Label()
        self.waveform.setFixedHeight(56)
        self.lay_out(
            "Record your voice",
            "Press Record and read aloud in your usual voice. Only speech fills the bar.",
            (card((self.prompt, 1), self.waveform), 1),
            row(self.free, STRETCH, self.more),
            self.problem,
            row((self.progress, 1), self.amount),
            row(self.button, (self.meter, 1)),
        )
        self.switch.stopped.connect(self._show_amount)
        self._show_prompt()
        self._show_amount()

    @property
    def speech_seconds(self) -> float:
        return sum(recorder.status().speech_seconds for recorder in self.recorders)

    def takes(self) -> list[Floats]:
        return [join(recorder.samples() for recorder in self.recorders)]

    def start_over(self) -> None:
        self.recorders.clear()
        self.waveform.show_samples(join([]))
        self._show_amount()

    def show_status(self, status: RecorderStatus) -> None:
        finished = status.problem == Flaw.NO_SPEECH and self.speech_seconds >= ADVISED_SECONDS
        self.problem.say(None if finished else status.problem)
        self._show_amount()

    def isComplete(self) -> bool:
        return self._enough

    def _show_amount(self) -> None:
        seconds = self.speech_seconds
        self.progress.setValue(min(int(10 * seconds), self.progress.maximum()))
        if seconds >= ADVISED_SECONDS:
            self.amount.say(f"✓ {int(seconds)} s of speech. That is enough.", "good")
        else:
            self.amount.say(f"{int(seconds)} of {ADVISED_SECONDS} s of speech", "muted")
        if self._enough != (seconds >= LEAST_SECONDS):
            self._enough = not self._enough
            self.completeChanged.emit()

    def _turn_page(self) -> None:
        self._page = (self._page + 1) % len(self._prompts)
        self._show_prompt()

    def _show_prompt(self) -> None:
        self.prompt.setText(
            FREE_SPEECH if self.free.isChecked() else self._prompts[self._page].replace("\n", "\n\n")
        )
        self.more.setEnabled(not self.free.isChecked())


class PlaybackPage(ReviewPage):
    def __init__(self, workspace: Workspace, who: WhoForm, takes: Takes, redo: Action) -> None:
        super().__init__(workspace, who, takes)
        self._takes = takes
        self.waveform = Waveform()
        self.play = PlayButton(lambda: lambda: join(takes()))
        self.play.failed.connect(self.warnings.say)
        self.redo = button("Discard and record again", redo)
        self.lay_out(
            "Listen back",
            "It should be one person, clearly heard. Go back to add more.",
            (card(self.waveform), 1),
            self.findings,
            row(self.play, self.redo, STRETCH),
        )

    def initializePage(self) -> None:
        super().initializePage()
        self.waveform.show_samples(join(self._takes()))


class TryPage(MicrophonePage):
    def __init__(
        self, workspace: Workspace, who: WhoForm, takes: Takes, microphone: Callable[[], Microphone]
    ) -> None:
        super().__init__("Try it", "Stop")
        self._workspace, self._who, self._takes, self._microphone = workspace, who, takes, microphone
        self.now = NowSpeaking(scale=2.2)
        self.lay_out(
            "Try it out",
            "Say something new, and see whether the app knows you. Nothing is stored until you save.",
            (self.now, 2),
            STRETCH,
            self.problem,
            row(self.button, (self.meter, 1)),
        )
        self.switch.stopped.connect(lambda: self.now.show_result(NOTHING, workspace.roster, NOT_LISTENING))

    def begin(self) -> None:
        name, takes, recognizer = self._who.name, self._takes(), self._workspace.recognizer
        run_with_progress(
            self,
            "Learning the voice",
            self._workspace.with_models(lambda: recognizer.preview(name, takes)),
            self._listen,
        )

    def pull(self) -> None:
        snapshot = self._listener.snapshot()
        self.meter.show_level(snapshot.level_db, snapshot.speaking)
        self.now.show_result(snapshot.result, self._workspace.roster, LISTENING)
        self.problem.say(snapshot.problem)
        if snapshot.ended:
            self.switch.stop()

    def _listen(self, identifier: Identifier) -> None:
        if self.isVisible():  # the user may have moved on meanwhile
            self._listener = Listener(lambda: identifier, self._microphone())
            self.switch.start(self._listener)
