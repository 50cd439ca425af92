"""The choice of what to listen to. It is remembered."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from sid_desktop.audio.chunk import Source
from sid_desktop.audio.devices import Device, input_devices
from sid_desktop.audio.sources import Hear, Microphone, choose_source
from sid_desktop.gui import preferences
from sid_desktop.gui.jobs import Job
from sid_desktop.gui.widgets.layout import row

KINDS = {Hear.MICROPHONE: "Microphone", Hear.COMPUTER: "This computer's sound", Hear.BOTH: "Both"}


class MicrophonePicker(QComboBox):
    """Looks for devices each time it is shown or opened, so one that was plugged in later can be picked."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Microphone")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self._list(None)
        self.activated.connect(lambda: preferences.remember("microphone", self.currentData() or ""))

    def microphone(self) -> Microphone:
        return Microphone(self.currentData())

    def showEvent(self, event: QShowEvent) -> None:
        self._scan(then=lambda: None)

    def showPopup(self) -> None:
        self._scan(then=super().showPopup)

    def _scan(self, then: Callable[[], object]) -> None:
        def found(devices: list[Device]) -> None:
            self._list([device.label for device in devices])
            then()

        # Without PortAudio the list stays empty, and listening says why.
        Job(self, lambda _: input_devices(refresh=True), found, lambda why: found([]))

    def _list(self, labels: list[str] | None) -> None:
        """The remembered microphone stays chosen while it is away, so that no other is opened unasked."""
        remembered = preferences.recall("microphone")
        self.clear()
        self.addItem("Default microphone", None)
        for label in labels or ():
            self.addItem(label, label)
        if remembered and self.findData(remembered) < 0:
            self.addItem(remembered if labels is None else f"Not connected: {remembered}", remembered)
        self.setCurrentIndex(max(self.findData(remembered), 0))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0))


class SourcePicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kinds, self.microphones = QComboBox(), MicrophonePicker()
        self.kinds.setAccessibleName("Listen to")
        self.kinds.setToolTip(
            "For a call, choose Both: the others come from this computer, and you from the microphone"
        )
        for kind, text in KINDS.items():
            self.kinds.addItem(text, kind.value)
        self.kinds.setCurrentIndex(max(self.kinds.findData(preferences.recall("hear")), 0))
        self.setLayout(row(self.kinds, (self.microphones, 1), gap=6))
        self.microphones.setEnabled(self.kind is not Hear.COMPUTER)
        self.kinds.activated.connect(self._follow_kind)
        self.microphones.activated.connect(self.changed)

    @property
    def kind(self) -> Hear:
        return Hear(self.kinds.currentData())

    def source(self) -> Source:
        return choose_source(self.kind, self.microphones.currentData())

    def _follow_kind(self) -> None:
        preferences.remember("hear", self.kind.value)
        self.microphones.setEnabled(self.kind is not Hear.COMPUTER)
        self.changed.emit()
