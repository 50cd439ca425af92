"""Live audio, from a microphone, the computer's own sound or a file, behind one interface."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum

from sid_desktop.audio import RATE, clock
from sid_desktop.audio.blocks import in_pieces, join
from sid_desktop.audio.call import Call
from sid_desktop.audio.capture import WATCHDOG_SECONDS, Asleep, Capture, MicrophoneCapture
from sid_desktop.audio.chunk import CHUNK_SECONDS, Chunk, Source
from sid_desktop.audio.files import AnyPath, read_channels
from sid_desktop.audio.loopback import open_loopback
from sid_desktop.audio.muting import ONLY_ZEROS, MuteDetector
from sid_desktop.audio.playback import Player
from sid_desktop.audio.portaudio import DeviceFault
from sid_desktop.errors import SidError

RETRY_SECONDS = 1.0
START_SECONDS = 5.0


class Hear(StrEnum):
    MICROPHONE = "microphone"
    COMPUTER = "computer"
    BOTH = "both"


def choose_source(kind: Hear | str, microphone: str | None = None) -> Source:
    match Hear(kind):
        case Hear.MICROPHONE:
            return Microphone(microphone)
        case Hear.COMPUTER:
            return ComputerSound()
        case Hear.BOTH:
            return Call(Microphone(microphone), ComputerSound())


@dataclass(frozen=True)
class Microphone:
    """Never ends: it reports a fault, and tries again until the device works."""

    label: str | None = None

    def chunks(self) -> Generator[Chunk, None, None]:
        detector = MuteDetector()
        with closing(_keep_capturing(lambda: MicrophoneCapture(self.label))) as chunks:
            for chunk in chunks:
                if not len(chunk.samples):
                    detector = MuteDetector()  # another device may come next
                elif detector.is_muted(chunk.samples):
                    chunk = chunk._replace(problem=ONLY_ZEROS, deaf=True)
                yield chunk


@dataclass(frozen=True)
class ComputerSound:
    """What the default loudspeaker plays. Like a microphone, it never ends."""

    def chunks(self) -> Generator[Chunk, None, None]:
        return _keep_capturing(open_loopback)


def _keep_capturing(open_capture: Callable[[], Capture]) -> Generator[Chunk, None, None]:
    """The time without a device is measured from the arrival of the last sound to that of the next."""
    accounted, away = clock.now(), False
    with closing(_sound_or_faults(open_capture)) as events:
        for event in events:
            chunk = (
                Chunk(join([]), problem=event, deaf=True, arrived=clock.now())
                if isinstance(event, str)
                else event
            )
            if away or isinstance(event, str):
                chunk = chunk._replace(absent=max(chunk.arrived - accounted - len(chunk.samples) / RATE, 0))
            accounted, away = chunk.arrived, isinstance(event, str)
            yield chunk


def _sound_or_faults(open_capture: Callable[[], Capture]) -> Generator[Chunk | str, None, None]:
    while True:
        try:
            with closing(open_capture()) as capture:
                yield from _await_start(capture)
                while True:
                    yield capture.read(CHUNK_SECONDS)
        except Asleep as fault:
            yield str(fault)
        except DeviceFault as fault:
            for _ in range(round(RETRY_SECONDS / CHUNK_SECONDS)):
                yield str(fault)
                time.sleep(CHUNK_SECONDS)


def _await_start(capture: Capture) -> Iterator[str]:
    """A wireless headset takes seconds to start, and reopening it would only start it over."""
    for tick in range(round(START_SECONDS / CHUNK_SECONDS)):
        if capture.started.wait(CHUNK_SECONDS):
            return
        if tick * CHUNK_SECONDS >= WATCHDOG_SECONDS:
            yield f"{capture.subject} has not started yet."


@dataclass
class Switchable:
    """Follows `source`, which any thread may replace. The time that the change takes counts as absent."""

    source: Source

    def chunks(self) -> Generator[Chunk, None, None]:
        left = None
        while True:
            with closing((current := self.source).chunks()) as chunks:
                for chunk in chunks:
                    if left is not None:
                        gap, left = clock.now() - left - len(chunk.samples) / RATE, None
                        chunk = chunk._replace(absent=max(gap, chunk.absent))
                    yield chunk
                    if self.source is not current:
                        left = clock.now()
                        break
                else:
                    return


@dataclass(frozen=True)
class FileSource:
    """A file at the pace of a microphone, or `speed` times faster."""

    path: AnyPath
    audible: bool = False
    speed: float = 1
    warn: Callable[[str], object] | None = None

    def chunks(self) -> Generator[Chunk, None, None]:
        player, problem = Player(), None
        try:
            if self.audible:
                player.play(self.path)
        except SidError as error:
            problem = f"Playing without sound. {error}"
        try:
            due = time.monotonic()
            for rows in in_pieces(read_channels(self.path, warn=self.warn), CHUNK_SECONDS):
                due += rows.shape[1] / RATE / self.speed
                if (early := due - time.monotonic()) > 0:
                    time.sleep(early)
                yield Chunk(rows.sum(axis=0), problem=problem, separate=rows if len(rows) > 1 else None)
        finally:
            player.stop()
