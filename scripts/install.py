"""Makes .venv for ./run and run.bat:  install.py app|test

It runs on whichever Python is at hand, from 3.8 on, and chooses the best one for the project itself.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST, NEWEST = (3, 11), (3, 14)  # the Pythons for which every pinned library has a wheel
NETWORK_EXTRAS = ["neural", "words"]
# Without a wheel, pip would start a long build of these that fails on most computers.
COMPILED = "av,cffi,ctranslate2,numpy,onnxruntime,PySide6-Essentials,scipy,soxr,tokenizers"
NEEDED = (
    "sid-desktop needs a 64-bit Python, best one from 3.11 to 3.14. On Windows on Arm, and on Apple silicon "
    "before macOS 14, it must be one for Intel (x86-64). docs/installing.md lists the systems."
)
PROBE = (
    "import json, sys, sysconfig as s; print(json.dumps([sys.version_info[:2], s.get_platform(), "
    "bool(s.get_config_var('Py_GIL_DISABLED'))]))"
)


class Python(NamedTuple):
    path: str
    version: tuple[int, int]
    platform: str
    free_threaded: bool = False

    @property
    def drawbacks(self) -> tuple[bool, bool]:
        """The worse first: no wheels for the app itself, and none for the networks."""
        return self.platform in ("win32", "win-arm64") or self.free_threaded, self.version > NEWEST


class NoWheel(Exception):
    """Some library is not built for this Python on this system."""


def main(purpose: str) -> None:
    stamp = VENV / f"installed-{purpose}"
    listed = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = hashlib.sha256(os.fsencode(ROOT) + listed).hexdigest()
    if not (PYTHON.exists() and stamp.is_file() and stamp.read_text() == wanted):
        install(["dev"] if purpose == "test" else [])
        stamp.write_text(wanted)
    if purpose == "app" and not (tried := VENV / "networks-tried").exists():
        if succeeds(PYTHON, "-c", "from importlib.metadata import version; version('onnxruntime')"):
            subprocess.run(
                [PYTHON, "-m", "sid_desktop.cli", "neural", "fetch", "--unless-off"], stdout=sys.stderr
            )
        tried.touch()


def install(extras: list[str]) -> None:
    cause = "No Python from 3.11 on was found."
    for python in sorted(find_pythons(), key=lambda python: python.drawbacks):
        if python.path != str(PYTHON):
            make_venv(python)
        say("Installing Python {}.{}'s packages into {}".format(*python.version, VENV))
        for networks, pinned in ((True, True), (True, False), (False, True), (False, False)):
            try:
                pip_install(extras + NETWORK_EXTRAS * networks, pinned)
            except NoWheel as error:
                cause = str(error)
                continue
            if not networks:
                say("Going on without Better recognition and words, whose libraries this system lacks.")
            return
        shutil.rmtree(VENV)
    sys.exit(f"{cause}\n{NEEDED}")


def find_pythons() -> list[Python]:
    """Among equals, the environment that is there comes first, and then the system's default."""
    own = [str(PYTHON)] if succeeds(PYTHON, "-c", "import pip") else []
    names = ["python3", "python", *(f"python3.{minor}" for minor in range(20, OLDEST[1] - 1, -1))]
    paths = [path for path in map(shutil.which, names) if path and VENV not in Path(path).parents]
    if os.name == "nt":
        paths += re.findall(r"[A-Za-z]:\\.*\.exe", output_of("py", "-0p"))
    found: dict[tuple, Python] = {}
    for path in [*own, *paths]:
        if answer := output_of(path, "-c", PROBE):
            version, platform, free_threaded = json.loads(answer)
            python = Python(path, tuple(version), platform, free_threaded)
            found.setdefault(python[1:], python)
    return [python for python in found.values() if python.version >= OLDEST]


def make_venv(python: Python) -> None:
    if shutil.which("apt-get") and not succeeds(python.path, "-c", "import ensurepip"):
        package = "python{}.{}-venv".format(*python.version)
        subprocess.run(
            ["bash", "-c", f"source scripts/system_packages.sh; install_packages {package}"], cwd=ROOT
        )
    if subprocess.run([python.path, "-m", "venv", "--clear", VENV], stdout=sys.stderr).returncode:
        sys.exit(f"{python.path} could not make {VENV}.")


def pip_install(extras: list[str], pinned: bool) -> None:
    project = f".[{','.join(extras)}]" if extras else "."
    pins = ["-c", "constraints.txt"] if pinned else []
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--only-binary", COMPILED, *pins, "-e", project]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")
    if not done.returncode:
        return
    lacking = re.search("(No matching distribution|Cannot install|ResolutionImpossible).*", done.stderr)
    # An index that cannot be reached looks the same but for the retries, and is no reason to settle for less.
    if lacking and not re.search("Retrying|Could not fetch URL", done.stderr):
        raise NoWheel(lacking[0])
    sys.exit(f"{done.stderr}Installing failed. The next start tries again, afresh if you delete .venv.")


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, errors="replace")
    except (OSError, subprocess.CalledProcessError):
        return ""


def succeeds(*command: str | Path) -> bool:
    try:
        return not subprocess.run(command, capture_output=True).returncode
    except OSError:
        return False


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except KeyboardInterrupt:
        sys.exit(130)
