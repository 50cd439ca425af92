"""A private PulseAudio server, whose default input hears whatever is played into it."""

import os
import shutil
import subprocess
import tempfile
import wave
from pathlib import Path

import numpy as np

from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from tests.waiting import wait_for

AVAILABLE = all(map(shutil.which, ["pulseaudio", "pactl", "paplay"]))
PATIENCE_SECONDS = 60


class VirtualMic:
    """Programs that run with `environment` get this microphone, at 48 kHz in stereo and in real time."""

    def __init__(self):
        self._home = Path(tempfile.mkdtemp(prefix="mic"))  # short: a socket's path has a length limit
        self.environment = {"PULSE_SERVER": f"unix:{self._home}/socket"}
        self._server = None
        self._players = []

    def __enter__(self):
        self.plug()
        return self

    def __exit__(self, *_):
        self.unplug()
        shutil.rmtree(self._home)

    def plug(self):
        modules = [
            f"module-native-protocol-unix socket={self._home}/socket auth-anonymous=1",
            "module-null-sink sink_name=room rate=48000 norewinds=1",
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        self._server = self._spawn("pulseaudio", *options, *(f"--load={module}" for module in modules))
        try:
            wait_for(self._is_ready, PATIENCE_SECONDS)
        except BaseException:
            self.unplug()
            raise

    def unplug(self):
        self.hush()
        if self._server:
            _end(self._server)
            self._server = None

    def add_loudspeaker(self, name, echo=False):
        """A new default output. With `echo`, the microphone hears it too, a moment later."""
        module = self._pactl(
            "load-module", "module-null-sink", f"sink_name={name}", "norewinds=1", check=True
        )
        self._pactl("set-default-sink", name, check=True)
        if echo:
            route = f"source={name}.monitor", "sink=room", "latency_msec=150", "adjust_time=0"
            self._pactl("load-module", "module-loopback", *route, check=True)
        return module.stdout.decode().strip()

    def remove(self, module):
        self._pactl("unload-module", module, check=True)

    def play(self, audio, sink="room"):
        """Start to play a file or 16 kHz samples. Returns the process, to `wait()` for or `poll()`."""
        samples = audio if isinstance(audio, np.ndarray) else read_audio(audio)
        path = self._home / f"{len(self._players)}.wav"
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
        self._players.append(self._spawn("paplay", "--latency-msec=100", f"--device={sink}", path))
        return self._players[-1]

    def is_open(self):
        """Whether any program is recording."""
        return bool(self._pactl("list", "short", "source-outputs", check=True).stdout)

    def hush(self):
        """Stop everything that is playing."""
        for player in self._players:
            _end(player)

    def _is_ready(self):
        assert self._server.poll() is None, "PulseAudio did not start"
        return self._pactl("set-default-source", "room.monitor", check=False).returncode == 0

    def _pactl(self, *words, check):
        options = {"env": self._private_environment(), "capture_output": True, "timeout": PATIENCE_SECONDS}
        return subprocess.run(["pactl", *words], check=check, **options)

    def _spawn(self, *command):
        return subprocess.Popen(command, env=self._private_environment(), stderr=subprocess.DEVNULL)

    def _private_environment(self):
        folders = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(self._home))
        return os.environ | folders | self.environment


def _end(process):
    process.terminate()
    try:
        process.wait(PATIENCE_SECONDS)
    finally:
        process.kill()
