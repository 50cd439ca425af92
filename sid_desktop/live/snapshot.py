"""What listening shows at one moment."""

from dataclasses import dataclass
from enum import StrEnum

from sid_desktop.audio.levels import SILENCE_DB
from sid_desktop.engine.result import SILENCE, Result
from sid_desktop.live.meeting import LiveMeeting
from sid_desktop.store.turn import Turn


class State(StrEnum):
    LISTENING = "listening"
    WAITING = "waiting"  # for the first audio, or for the microphone to come back
    FINISHED = "finished"
    FAILED = "failed"


@dataclass(frozen=True)
class Snapshot:
    time: float = 0.0  # seconds since the meeting's start, lost audio included
    result: Result = SILENCE
    level_db: float = SILENCE_DB
    speaking: bool = False
    dropped_seconds: float = 0.0
    state: State = State.WAITING
    problem: str | None = None  # for the user; listening may go on despite it
    deaf: bool = False  # the problem is that a source is muted or away
    turns: tuple[Turn, ...] = ()  # the finished ones; once the meeting is over, those of the second pass
    speaking_turns: tuple[Turn, ...] = ()  # those in progress, the one that `result` is about first
    captions: tuple[Turn, ...] = ()  # the last few of both, with their words
    captions_behind: bool = False
    recording: bool = False
    meeting: LiveMeeting | None = None  # None until the models are ready
    between_meetings: bool = False  # a long silence has closed `meeting`, and the next speech opens another

    @property
    def ended(self) -> bool:
        return self.state in (State.FINISHED, State.FAILED)
