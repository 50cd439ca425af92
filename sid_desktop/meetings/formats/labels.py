import re

from sid_desktop.store.turn import Turn

STRANGER = re.compile(r"unknown(-\d+)?", re.IGNORECASE)


def caption(turn: Turn) -> str:
    """Quotation marks tell someone who is called "unknown" from a stranger."""
    return f'"{turn.name}"' if turn.name and STRANGER.fullmatch(turn.name) else turn.label
