"""Starting the app when the user logs in, in each system's own way."""

import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from sid_desktop.errors import SidError
from sid_desktop.files import replacing
from sid_desktop.paths import APP

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_LAUNCH_AGENT = f"org.{APP}.app"


def enabled() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, APP))
        return False
    return _entry_path().is_file()


def enable(on: bool) -> None:
    try:
        if sys.platform == "win32":
            import winreg

            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                if on:
                    winreg.SetValueEx(key, APP, 0, winreg.REG_SZ, subprocess.list2cmdline(_command()))
                elif enabled():
                    winreg.DeleteValue(key, APP)
        elif on:
            _entry_path().parent.mkdir(parents=True, exist_ok=True)
            with replacing(_entry_path()) as file:
                file.write(_launch_agent() if sys.platform == "darwin" else _desktop_entry())
        else:
            _entry_path().unlink(missing_ok=True)
    except OSError as error:
        raise SidError(f"Cannot change what starts at login: {error.strerror or error}.") from error


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    python = Path(sys.executable)
    windowless = python.with_name("pythonw.exe") if sys.platform == "win32" else python
    return [str(windowless), "-m", "sid_desktop"]


def _entry_path() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{_LAUNCH_AGENT}.plist"
    return platformdirs.user_config_path() / "autostart" / f"{APP}.desktop"


def _launch_agent() -> bytes:
    return plistlib.dumps({"Label": _LAUNCH_AGENT, "ProgramArguments": _command(), "RunAtLoad": True})


def _desktop_entry() -> bytes:
    """The format escapes twice: within the quotes of an argument, and then the whole value."""
    quoted = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"' for word in _command())
    command = " ".join(quoted).replace("\\", "\\\\")
    return f"[Desktop Entry]\nType=Application\nName={APP}\nExec={command}\n".encode(errors="surrogateescape")
