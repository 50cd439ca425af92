"""What a POSIX shell does to arguments, and Windows leaves to each program.

click's own version reads brackets as a pattern, and so opens "call 1.wav" for "call [1].wav".
"""

import glob
import os
from collections.abc import Iterable


def expand(arguments: Iterable[str]) -> list[str]:
    return [word for argument in arguments for word in _expand(argument)]


def _expand(argument: str) -> list[str]:
    """Only * and ? are wild, which no file on Windows has in its name."""
    if argument.startswith(("~/", "~\\")):
        argument = os.path.expanduser(argument)  # noqa: PTH111
    if "*" not in argument and "?" not in argument:
        return [argument]
    return sorted(glob.glob(argument.replace("[", "[[]"), recursive=True)) or [argument]  # noqa: PTH207
