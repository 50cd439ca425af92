import plistlib
import subprocess
import sys
from pathlib import Path

import pytest

from sid_desktop import SidError, autostart


def test_a_desktop_entry_comes_and_goes_and_keeps_an_odd_path_whole(user_folders, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys, "executable", "/my apps/100% $ure/python")
    assert not autostart.enabled()
    autostart.enable(True)
    entry = (user_folders / "config/autostart/sid-desktop.desktop").read_text()
    assert autostart.enabled() and r'Exec="/my apps/100%% \\$ure/python" "-m" "sid_desktop"' in entry
    for _ in range(2):
        autostart.enable(False)
    assert not autostart.enabled()


def test_the_launch_agent_holds_a_command_that_starts_the_app(tmp_path, monkeypatch):
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(Path, "home", lambda: tmp_path)
        autostart.enable(True)
    (agent,) = (tmp_path / "Library/LaunchAgents").iterdir()
    command = plistlib.loads(agent.read_bytes())["ProgramArguments"]
    assert "who is speaking" in subprocess.check_output([*command, "--help"], text=True)


def test_a_folder_that_cannot_be_made_is_reported(user_folders, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    (user_folders / "config").write_text("in the way")
    with pytest.raises(SidError, match="starts at login"):
        autostart.enable(True)
