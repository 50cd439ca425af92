"""A steady clock that goes on while the computer sleeps."""

import sys
import time


def now() -> float:
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC)  # unlike `time.monotonic` there
    return time.monotonic()
