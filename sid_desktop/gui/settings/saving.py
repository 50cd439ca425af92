from dataclasses import replace
from typing import Any

from sid_desktop.engine import Recognizer
from sid_desktop.progress import Progress
from sid_desktop.settings import load_settings, save_settings


def adopt(recognizer: Recognizer, progress: Progress, **changes: Any) -> None:
    """Uses and saves new settings. If their index cannot be built, or the user cancels, the old ones stay."""
    before = recognizer.settings
    recognizer.settings = replace(before, **changes)
    try:
        recognizer.identifier(progress=progress)
        save_settings(replace(load_settings(), **changes))
    except BaseException:
        recognizer.settings = before
        raise
