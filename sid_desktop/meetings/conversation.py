"""A list of turns that the user can correct, and teaching the library from those corrections."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sid_desktop.arrays import Floats
from sid_desktop.audio.files import join
from sid_desktop.engine import Recognizer
from sid_desktop.progress import Progress, silent
from sid_desktop.store.library import Speaker
from sid_desktop.store.meetings import Meetings
from sid_desktop.store.names import LONGEST_NAME
from sid_desktop.store.turn import Turn

MOST_TAUGHT_SECONDS = 120


@dataclass(eq=False)
class Conversation:
    """A live meeting, a past one or a file. They differ in where the audio is and where labels are kept."""

    title: str
    heard: Sequence[Turn] = ()
    audio: Callable[[float, float], Floats | None] = lambda start, end: None
    save_label: Callable[[float, int | None], object] = lambda start, speaker_id: None
    _corrections: dict[float, int | None] = field(default_factory=dict)

    def turns(self, speakers: Mapping[int, Speaker]) -> list[Turn]:
        """With the corrections, and with names as they are now: a deleted speaker's turns have none."""
        return [self.updated(turn, speakers) for turn in self.heard]

    def updated(self, turn: Turn, speakers: Mapping[int, Speaker]) -> Turn:
        speaker = speakers.get(self._corrections.get(turn.start, turn.speaker_id) or 0)
        now = (speaker.id, speaker.name) if speaker else (None, None)
        return turn if now == (turn.speaker_id, turn.name) else replace(turn, speaker_id=now[0], name=now[1])

    def relabel(self, turn: Turn, speaker_id: int | None) -> None:
        self.save_label(turn.start, speaker_id)
        self._corrections[turn.start] = speaker_id

    def voice(self, turns: Sequence[Turn]) -> Floats:
        """As much of these turns' audio as is still at hand, up to a limit."""
        parts, left = [], float(MOST_TAUGHT_SECONDS)
        for turn in turns:
            length = min(turn.end - turn.start, left)
            if length > 0 and (samples := self.audio(turn.start, turn.start + length)) is not None:
                parts.append(samples)
                left -= length
        return join(parts)


@dataclass
class FileLog:
    """Keeps a file's turns as a meeting from their first correction on, so that no correction is lost."""

    meetings: Meetings
    title: str
    turns: Callable[[], Sequence[Turn]]  # as they are shown
    meeting_id: int | None = None

    def save_label(self, start: float, speaker_id: int | None) -> None:
        # The user may have deleted the meeting since the last correction.
        if not (self.meeting_id and self.meetings.relabel(self.meeting_id, start, speaker_id)):
            turns = [replace(t, speaker_id=speaker_id) if t.start == start else t for t in self.turns()]
            self.meeting_id = self.meetings.begin(self.title[:LONGEST_NAME], turns).id


@dataclass(frozen=True)
class Lesson:
    summary: str
    undo: Callable[[], None]


def correct(conversation: Conversation, turns: Sequence[Turn], speaker: Speaker) -> Lesson:
    """Change the turns' label, and learn nothing."""

    def undo() -> None:
        for turn in turns:
            conversation.relabel(turn, turn.speaker_id)

    for turn in turns:
        conversation.relabel(turn, speaker.id)
    return Lesson(f"Labelled as {speaker.name}. Nothing was learned.", undo)


def teach(
    recognizer: Recognizer,
    conversation: Conversation,
    turns: Sequence[Turn],
    name: str,
    voice: Floats,
    add: bool,
    progress: Progress = silent,
) -> Lesson:
    """Enroll `voice` as a new speaker, or add it to an existing one, and label the turns so."""
    enrollment = recognizer.enroll(name, [voice], add=add, progress=progress)
    correction = correct(conversation, turns, enrollment.speaker)

    def undo() -> None:
        recognizer.undo(enrollment)
        correction.undo()

    return Lesson(" ".join([f"Learned the voice of {enrollment.speaker.name}.", *enrollment.warnings]), undo)
