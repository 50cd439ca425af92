"""Ctrl-C, for commands that have something to finish."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from sid_desktop.errors import Cancelled
from sid_desktop.progress import Progress

_INSISTENT = signal.SIGINT, signal.SIGTERM
_CLOSINGS = [number for number in signal.Signals if number.name in ("SIGHUP", "SIGBREAK")]


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Notes Ctrl-C, SIGTERM or a closed terminal, so that the work can stop at a good moment.

    A second request does raise, except from a terminal, whose closing sends several.
    """
    requests: list[int] = []

    def request(number: int, frame: object) -> None:
        if requests and number in _INSISTENT:
            raise KeyboardInterrupt
        requests.append(number)

    closings = [number for number in _CLOSINGS if signal.getsignal(number) != signal.SIG_IGN]  # as by nohup
    usual = {number: signal.signal(number, request) for number in (*_INSISTENT, *closings)}
    try:
        yield requests
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


@contextmanager
def cancelling(progress: Progress) -> Iterator[Progress]:
    """A progress callback that cancels the work after Ctrl-C."""
    with stop_requests() as requests:

        def report(done: float, total: float) -> None:
            if requests:
                raise Cancelled
            progress(done, total)

        yield report
