"""The words of a whole recording."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.progress import Progress, silent
from sid_desktop.store.turn import Turn, Word
from sid_desktop.transcription.passage import MARGIN, WINDOW, Passage, Piece
from sid_desktop.transcription.transcriber import Transcriber
from sid_desktop.transcription.words import assign_words


def transcribe_turns(
    transcriber: Transcriber, blocks: Iterable[Floats], turns: Sequence[Turn], progress: Progress = silent
) -> list[Turn]:
    """The turns with their words. `blocks` is the recording from its start. Only the turns are heard.

    Progress is in seconds of speech.
    """
    spans = _speech_spans(turns)
    done, total, words = 0, sum(end - start for start, end in spans), list[Word]()
    for passage in _windows(_within(blocks, spans)):
        progress(done / RATE, total / RATE)
        words += transcriber.transcribe(passage)
        done += len(passage)
    progress(total / RATE, total / RATE)
    return assign_words(turns, words)


def _speech_spans(turns: Sequence[Turn]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for turn in sorted(turns, key=lambda turn: turn.start):
        start, end = max(round(turn.start * RATE) - MARGIN, 0), round(turn.end * RATE) + MARGIN
        if spans and start <= spans[-1][1]:
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    return spans


def _within(blocks: Iterable[Floats], spans: Sequence[tuple[int, int]]) -> Iterator[Piece]:
    position, ahead = 0, deque(spans)
    for block in blocks if ahead else ():
        while ahead and ahead[0][0] < position + len(block):
            start, end = max(ahead[0][0], position), ahead[0][1]
            yield Piece(start, block[start - position : end - position])
            if end > position + len(block):
                break
            ahead.popleft()
        if not ahead:
            return
        position += len(block)


def _windows(pieces: Iterable[Piece]) -> Iterator[Passage]:
    held = Passage()
    for piece in pieces:
        held = held.plus(piece)
        while len(held) > WINDOW:
            window, held = held.next_window()
            yield window
    if held:
        yield held
