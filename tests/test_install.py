"""The launchers' installer, with made-up Pythons and a made-up pip."""

import subprocess
from types import SimpleNamespace

import pytest

from scripts import install
from scripts.install import Python

LACKING = "ERROR: No matching distribution found for {}"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """`pip(python, project, pinned)` gives the error that pip would print, if any."""
    machine = SimpleNamespace(
        pythons=[Python("3.12", (3, 12), "linux")], pip=lambda *_: "", installs=[], fetches=0
    )
    venv = tmp_path / ".venv"

    def make_venv(python):
        machine.python = python.path
        venv.mkdir(exist_ok=True)
        install.PYTHON.touch()

    def run(command, **options):
        errors = ""
        if "fetch" in command:
            machine.fetches += 1
            errors = "The hub refused."
        elif "install" in command:
            attempt = machine.python, command[-1], "constraints.txt" in command
            errors = machine.pip(*attempt) or ""
            machine.installs += [] if errors else [attempt]
        return subprocess.CompletedProcess(command, bool(errors), "", errors)

    monkeypatch.setattr(install, "VENV", venv)
    monkeypatch.setattr(install, "PYTHON", venv / "python")
    monkeypatch.setattr(install, "find_pythons", lambda: machine.pythons)
    monkeypatch.setattr(install, "make_venv", make_venv)
    monkeypatch.setattr(install.subprocess, "run", run)
    return machine


def test_the_packages_and_the_hub_are_tried_once(machine):
    install.main("app")
    install.main("app")
    assert machine.installs == [("3.12", ".[neural,words]", True)] and machine.fetches == 1


def test_the_tests_need_no_networks(machine):
    install.main("test")
    assert machine.installs == [("3.12", ".[dev,neural,words]", True)] and not machine.fetches


@pytest.mark.parametrize("worse", [Python("new", (3, 15), "linux"), Python("arm", (3, 14), "win-arm64")])
def test_a_python_that_has_every_wheel_is_preferred(machine, worse):
    machine.pythons.insert(0, worse)
    install.main("app")
    assert machine.python == "3.12"


def test_pins_are_given_up_before_the_networks(machine):
    machine.pip = lambda python, project, pinned: pinned and LACKING.format("PySide6")
    install.main("app")
    assert machine.installs == [("3.12", ".[neural,words]", False)]


def test_it_does_without_the_networks_where_they_have_no_wheel(machine, capsys):
    machine.pip = lambda python, project, pinned: "neural" in project and LACKING.format("onnxruntime")
    install.main("app")
    assert (
        machine.installs == [("3.12", ".", True)] and "without Better recognition" in capsys.readouterr().err
    )


def test_a_lost_connection_is_no_reason_to_settle_for_less(machine):
    machine.pip = lambda python, project, pinned: pinned and "WARNING: Retrying\n" + LACKING.format("av")
    with pytest.raises(SystemExit, match="tries again"):
        install.main("app")
    machine.pip = lambda *_: ""
    install.main("app")
    assert machine.installs == [("3.12", ".[neural,words]", True)]


def test_where_nothing_works_it_says_what_is_needed_and_keeps_no_environment(machine):
    machine.pip = lambda *_: LACKING.format("soxr")
    with pytest.raises(SystemExit, match=r"soxr\nsid-desktop needs"):
        install.main("app")
    assert not install.VENV.exists()


def test_real_pythons_are_found_and_broken_ones_passed_over(tmp_path, monkeypatch):
    (tmp_path / "python3.14").symlink_to(install.sys.executable)
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(install, "PYTHON", tmp_path / "absent")
    assert [python[:2] for python in install.find_pythons()] == [
        (str(tmp_path / "python3.14"), install.sys.version_info[:2])
    ]
