"""The `sid` command. Commands import the engine only when they run, so that each starts quickly."""

import io
import os
import sys
import threading
import warnings
from contextlib import suppress

INTERRUPTED = 130  # as shells report Ctrl-C


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin; joblib spreads bulk work
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console can show every name
    warnings.filterwarnings("ignore", r"\d+ tasks", module="joblib")  # about work that the user abandoned
    warnings.filterwarnings("ignore", "Sending large graph")  # the background model, which Dask jobs need
    try:
        from sid_desktop.cli.patterns import expand
        from sid_desktop.cli.root import sid

        sid(expand(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:], prog_name="sid")
    except KeyboardInterrupt:  # before the command began
        sys.exit(INTERRUPTED)
    except SystemExit as end:
        if end.code and isinstance(end.code, int) and threading.active_count() > 1:
            _leave_workers_behind(end.code)
        raise


def _leave_workers_behind(status: int) -> None:
    """Abandoned workers are still in native code, which Python's orderly shutdown would tear from under them.
    The command has already closed its files."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
