"""Praat's TextGrid and ELAN's EAF, with a tier for each voice."""

import mimetypes
import re
from typing import NamedTuple

from sid_desktop.meetings.document import Document
from sid_desktop.meetings.formats.labels import caption
from sid_desktop.meetings.voices import by_voice

_NOT_XML = re.compile("[\ufffe\uffff]")


class Interval(NamedTuple):
    start: int  # in milliseconds
    end: int
    text: str


def as_textgrid(document: Document) -> str:
    from praatio.utilities.constants import INTERVAL_TIER
    from praatio.utilities.textgrid_io import getTextgridAsStr

    extent = {"xmin": 0, "xmax": max(_millis(document.end), 1) / 1000}
    tiers = [
        {"class": INTERVAL_TIER, "name": name, "entries": [(a / 1000, b / 1000, text) for a, b, text in own]}
        for name, own in (_tiers(document) or {"speech": []}).items()  # Praat wants at least one
    ]
    grid = {**extent, "tiers": [tier | extent for tier in tiers]}
    return getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True)


def as_eaf(document: Document) -> str:
    from pympi.Elan import Eaf, to_string

    eaf = Eaf(author="")
    eaf.remove_tier("default")
    eaf.header = {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"}
    if document.started:
        eaf.adocument["DATE"] = document.started.astimezone().isoformat(timespec="seconds")
    if media := document.media:
        eaf.add_linked_file(media.as_uri(), mimetype=mimetypes.guess_type(media.name)[0] or "unknown")
    for name, intervals in _tiers(document).items():
        eaf.add_tier(name, part=name)
        for interval in intervals:
            eaf.add_annotation(name, *interval)
    # The slots are to be in the order of time, and pympi lists them in that of their ids.
    ids = {old: f"ts{n}" for n, old in enumerate(sorted(eaf.timeslots, key=eaf.timeslots.get), 1)}
    eaf.timeslots = {ids[old]: time for old, time in eaf.timeslots.items()}
    for annotations, *_ in eaf.tiers.values():
        annotations.update({key: (ids[a], ids[b], *rest) for key, (a, b, *rest) in annotations.items()})
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", to_string(eaf))


def _tiers(document: Document) -> dict[str, list[Interval]]:
    """A tier's intervals cannot overlap, so such turns of one voice become one."""
    tiers, worded = {}, document.has_words
    for turns in by_voice(document.turns).values():
        intervals: list[Interval] = []
        for turn in turns:
            start, end, text = _millis(turn.start), _millis(turn.end), turn.text
            if intervals and start < intervals[-1].end:
                before = intervals.pop()
                start, end, text = before.start, max(before.end, end), f"{before.text} {text}".strip()
            if start < end:
                intervals.append(Interval(start, end, text))
        name = caption(turns[0])
        while name in tiers:
            name += "'"
        # An interval without text would pass for silence.
        tiers[name] = [part._replace(text=part.text or ("…" if worded else name)) for part in intervals]
    return tiers


def _millis(seconds: float) -> int:
    return round(float(seconds) * 1000)
