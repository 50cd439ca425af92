"""Use an installed or bundled sid-desktop from outside the checkout, as a new user would.

    scripts/with_display python -m scripts.smoke_test FOLDER [--bundle] [--neural NETWORKS] [--files-only]

FOLDER holds `sid` and `sid-desktop`. On Linux both also listen to a virtual microphone, which needs
PulseAudio and xdotool. Words are checked if NETWORKS has whisper/ in it.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from sid_desktop.paths import RESOURCES
from tests.virtual_mic import VirtualMic
from tests.waiting import wait_for

VOICES = RESOURCES / "demo"
PATIENCE_SECONDS = 120
LONGEST_RUN_SECONDS = 600


class Installation:
    def __init__(self, folder, home, neural):
        self.folder, self.home = folder, home
        self.options = ["--library", home / "library", *(["--neural", neural] if neural else [])]
        self.environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.environment |= {f"XDG_{kind}_HOME": str(home / kind) for kind in ("DATA", "CONFIG", "CACHE")}
        self.environment["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(home / "DATA")

    @contextmanager
    def running(self, program, *arguments, **environment):
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                [self.folder / program, *self.options, *arguments],
                cwd=self.home,
                env=self.environment | environment,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
            watchdog = threading.Timer(LONGEST_RUN_SECONDS, process.kill)  # ends any wait for its output
            watchdog.start()
            try:
                yield process
            finally:
                watchdog.cancel()
                process.kill()
                process.communicate()
                errors.seek(0)
                sys.stderr.write(log := errors.read().decode(errors="replace"))
            assert "Traceback" not in log, f"{program} printed a traceback"

    def sid(self, *arguments):
        with self.running("sid", *arguments) as process:
            return finish(process)


def finish(process):
    output, _ = process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode == 0, f"{process.args} exited with {process.returncode}"
    return output.decode()


def speakers(json_lines):
    return [json.loads(line)["speaker"] for line in json_lines.splitlines()]


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *arguments], text=True, timeout=PATIENCE_SECONDS).strip()


def find_window(app):
    assert app.poll() is None, f"the app exited with {app.returncode}"
    with suppress(subprocess.CalledProcessError):
        return xdotool("search", "--limit", "1", "--onlyvisible", "--pid", str(app.pid))
    return None


def press(window, keys):
    """With no window manager, nothing gives the focus to a window, or gives it back after a dialog."""
    xdotool("windowfocus", "--sync", window, "key", keys)


def logged_turns(installation):
    meetings = map(json.loads, installation.sid("meetings", "--json").splitlines())
    return "".join(installation.sid("meetings", "export", str(m["id"]), "--format", "rttm") for m in meetings)


def check_files(installation):
    for name in ("Linda", "John"):
        installation.sid("enroll", name, VOICES / f"enroll/{name}.opus")
    clips = [VOICES / f"other/{name}.opus" for name in ("Linda", "John", "Cori")]
    found = speakers(installation.sid("identify", "--json", *clips))
    assert found == ["Linda", "John", None], found


def check_exports(installation):
    for suffix in ("TextGrid", "eaf", "html"):
        installation.sid(
            "timeline", VOICES / "other/John.opus", "-o", output := installation.home / f"out.{suffix}"
        )
        assert "John" in output.read_text("utf-8")


def check_words(installation):
    turns = json.loads(
        installation.sid("timeline", VOICES / "other/John.opus", "--words", "--format", "json")
    )
    assert sum(len(turn["text"].split()) for turn in turns["turns"]) > 10, turns


def check_bundle(installation):
    assert "Better recognition is on." in (status := installation.sid("neural", "status")), status
    for text in ("LGPL-3.txt", "GPL-3.txt", "packages/soxr-*/*COPYING.LGPL"):
        assert any(installation.folder.parent.glob(f"**/licences/{text}")), f"{text} is not in the bundle"


def check_demo(installation):
    found = set(speakers(installation.sid("demo", "--json", "--speed", "10")))
    assert found == {"Linda", "John", None}, found


def check_listen(installation, *options):
    with (
        VirtualMic() as microphone,
        installation.running("sid", "listen", "--json", *options, **microphone.environment) as sid,
    ):
        sid.stdout.readline()
        wait_for(microphone.is_open, PATIENCE_SECONDS)
        microphone.play(VOICES / "other/Linda.opus")
        updates = map(json.loads, sid.stdout)
        answer = next(update for update in updates if update["speaker"] or update["time"] > PATIENCE_SECONDS)
        assert answer["speaker"] == "Linda", answer
        sid.send_signal(signal.SIGINT)
        finish(sid)


def check_computers_sound(installation):
    check_listen(installation, "--hear", "computer")


def check_window_listens(installation):
    with VirtualMic() as microphone, installation.running("sid-desktop", **microphone.environment) as app:
        window = wait_for(lambda: find_window(app), PATIENCE_SECONDS)
        press(window, "ctrl+l")
        wait_for(lambda: installation.sid("meetings", "--json") and microphone.is_open(), PATIENCE_SECONDS)
        microphone.play(VOICES / "other/John.opus").wait(PATIENCE_SECONDS)
        wait_for(lambda: " John " in logged_turns(installation), PATIENCE_SECONDS)
        app.terminate()
        finish(app)
    assert " John " in logged_turns(installation)


def check_window_labels_a_recording(installation):
    """That the app stays up would prove nothing: on Windows, a crash stays up too, as an error dialog."""
    recording = VOICES / "other/Linda.opus"
    with installation.running("sid-desktop", recording, QT_QPA_PLATFORM="offscreen") as app:
        wait_for(lambda: app.poll() is not None or " Linda " in logged_turns(installation), PATIENCE_SECONDS)
        assert app.poll() is None, f"the app exited with {app.returncode}"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=os.path.abspath)
    parser.add_argument("--bundle", action="store_true", help="expect the networks and the licences in it")
    parser.add_argument("--neural", type=os.path.abspath)
    parser.add_argument("--files-only", action="store_true")
    options = parser.parse_args()
    checks = [check_files, check_exports]
    if options.bundle:
        checks.append(check_bundle)
    if options.neural and Path(options.neural, "whisper").is_dir():
        checks.append(check_words)
    if not options.files_only:
        checks += (
            [check_demo, check_listen, check_computers_sound, check_window_listens]
            if sys.platform == "linux"
            else [check_demo]
        )
        checks.append(check_window_labels_a_recording)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        installation = Installation(Path(options.folder), Path(home), options.neural)
        for check in checks:
            check(installation)
            print(f"{check.__name__}: passed", flush=True)


if __name__ == "__main__":
    main()
