"""Takes a new analysis into a log that the user may have corrected."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from sid_desktop.meetings.edits import given_to, holds, with_more_words
from sid_desktop.meetings.spans import Spans
from sid_desktop.meetings.voices import by_voice
from sid_desktop.store.logs import Span
from sid_desktop.store.turn import Turn, Who

SLIVER_SECONDS = 0.5  # what is left of a turn beside a correction, only because their edges differ


def revise(old: Sequence[Turn], untouched: Iterable[Span], found: Sequence[Turn]) -> list[Turn]:
    """The found turns, except that wherever the user corrected something, the log stays as they left it.

    So it does in the `untouched` spans. The words are the old turns'. Turns that are new have the id 0.
    """
    corrected = [turn for turn in old if turn.corrected]
    settled = Spans([*untouched, *Spans.of(corrected)])
    identities = _identities(old, found)
    pieces = [
        *(
            _piece(given_to(turn, identities[turn.who]), start, end)
            for turn in found
            for start, end in settled.gaps(turn.start, turn.end)
        ),
        *(
            _piece(turn, start, end)
            for turn in old
            if not turn.corrected
            for start, end in settled.within(turn.start, turn.end)
        ),
    ]
    whole = {(turn.start, turn.end) for turn in (*found, *old)}
    fresh = [t for t in _joined(pieces, settled) if t.seconds >= SLIVER_SECONDS or (t.start, t.end) in whole]
    loose = [word for turn in old if not turn.corrected for word in turn.words]
    revised = with_more_words(fresh, sorted(loose, key=lambda word: word.start))
    # No words are lost where the new analysis hears nobody: their turn stays, or the part that holds them.
    placed = {word for turn in revised for word in turn.words}
    for turn in old:
        if not turn.corrected and (left := tuple(word for word in turn.words if word not in placed)):
            start, end = turn.start, turn.end
            if inside := [word for word in left if holds(turn, word) and word.start < word.end]:
                start, end = max(start, inside[0].start), min(end, inside[-1].end)
            revised.append(replace(_piece(turn, start, end), words=left))
    return [*corrected, *revised]


def _piece(turn: Turn, start: float, end: float) -> Turn:
    return replace(turn, start=start, end=end, words=(), id=0)


def _joined(pieces: Iterable[Turn], settled: Spans) -> list[Turn]:
    """One person's turn that runs through a correction is one turn again."""
    edges, turns = {edge for span in settled for edge in span}, list[Turn]()
    for own in by_voice(sorted(pieces, key=lambda turn: turn.start)).values():
        turns.append(own[0])
        for piece in own[1:]:
            if piece.start == turns[-1].end and piece.start in edges:
                turns[-1] = replace(turns[-1], end=piece.end)
            else:
                turns.append(piece)
    return turns


def _identities(old: Sequence[Turn], found: Sequence[Turn]) -> dict[Who, Who]:
    """What each found voice is called in the log.

    One that the user has mostly given to somebody is that person throughout. Strangers keep their numbers.
    """
    heard = {who: Spans.of(own) for who, own in by_voice(found).items()}
    identities: dict[Who, Who] = {}
    for given, own in by_voice(turn for turn in old if turn.corrected).items():
        spans = Spans.of(own)
        for who, speech in heard.items():
            if any(who) and any(given) and spans.shared_seconds(speech) > speech.seconds / 2:
                identities.setdefault(who, given)
    numbered = {who: Spans.of(own) for who, own in by_voice(old).items() if who.stranger}
    strangers = [who for who in heard if who.stranger]
    overlaps = [
        (numbered[known].shared_seconds(heard[who]), who, known) for who in strangers for known in numbered
    ]
    for seconds, who, known in sorted(overlaps, key=lambda overlap: -overlap[0]):
        if seconds and who not in identities and known not in identities.values():
            identities[who] = known
    taken = {*numbered, *identities.values()}
    unused = (Who(None, n) for n in count(1) if Who(None, n) not in {*taken, *strangers})
    for who in strangers:
        if who not in identities:
            identities[who] = next(unused) if who in taken else who
    return {who: identities.get(who, who) for who in heard}
