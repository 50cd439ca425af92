"""How well a call's echo is kept out of the microphone:  python -m benchmarks.calls VOICES [ROOMS]

Two people from the folder VOICES talk in turns, and then at once. The far one comes out of a loudspeaker that
distorts, drifts and is up to 0.4 s late, into a room, which is simulated or is an impulse response in ROOMS.
"""

import argparse
from pathlib import Path

import numpy as np
import soxr

from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces, join
from sid_desktop.audio.chunk import CHUNK_SECONDS
from sid_desktop.audio.degrade import Room, excerpt
from sid_desktop.audio.echo import EchoGate
from sid_desktop.audio.files import audio_files, read_audio
from sid_desktop.features import HOP, extract

CALLS = 20
SCRIPT = [
    (4, "far"),
    (1, ""),
    (7, "near"),
    (0.3, ""),
    (5, "far"),
    (2, "both"),
    (4, "far"),
    (0.3, ""),
    (1, "near"),
]
ECHO_DB = {
    "headphones": -np.inf,
    "20 dB fainter": -20,
    "10 dB fainter": -10,
    "as loud": 0,
    "10 dB louder": 10,
}
WHO = np.concatenate([np.full(round(seconds * RATE), who) for seconds, who in SCRIPT])


def call(near, far, echo_db, rng, responses):
    """What the microphone hears, what the computer plays, and the near voice alone."""
    near, far = (
        0.05 * excerpt(voice, len(WHO), rng) * np.isin(WHO, [role, "both"])
        for voice, role in ((near, "near"), (far, "far"))
    )
    line = far + 0.05 * 10 ** (rng.uniform(-70, -30) / 20) * rng.standard_normal(len(far), np.float32)
    played = soxr.resample(np.tanh(6 * line), RATE, RATE * (1 + rng.uniform(-2e-4, 2e-4)))
    played = np.pad(played, (round(rng.uniform(0.02, 0.4) * RATE), RATE))[: len(far)]
    echo = Room.random(rng, responses=responses).reverberate(played, rng)
    echo *= 0.05 * 10 ** (echo_db / 20) / echo[WHO == "far"].std()
    noise = 0.05 * 10 ** (rng.uniform(-45, -25) / 20) * rng.standard_normal(len(far))
    return (near + echo + noise).astype(np.float32), line, near


def measure(microphone, computer, near):
    """What passes: of the far speech as an echo, of the near speech alone, and of it in double talk."""
    gate = EchoGate()
    passed = join(
        gate.apply(*piece) for piece in in_pieces([np.stack([microphone, computer])], CHUNK_SECONDS)
    )
    heard, far, near = (extract(samples).speech for samples in (passed, computer, near))
    who, is_open = WHO[::HOP][: len(far)], passed[::HOP][: len(far)] != 0
    parts = (heard & is_open, far, "far"), (is_open, near, "near"), (is_open, near, "both")
    return [
        (np.sum(kept & speech & (who == role)), np.sum(speech & (who == role)))
        for kept, speech, role in parts
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path)
    parser.add_argument("rooms", type=Path, nargs="?")
    options = parser.parse_args()
    files = audio_files(options.voices)
    voices = [read_audio(files[i], end=20) for i in np.linspace(0, len(files) - 1, 2 * CALLS, dtype=int)]
    responses = [read_audio(path) for path in audio_files(options.rooms)] if options.rooms else []
    print(f"{'The echo':16}{'taken for speech':>18}{'own speech kept':>18}{'in double talk':>18}")
    for name, echo_db in ECHO_DB.items():
        rng = np.random.default_rng(0)
        pairs = zip(voices[:CALLS], voices[CALLS:], strict=True)
        kept, total = np.sum([measure(*call(*pair, echo_db, rng, responses)) for pair in pairs], axis=0).T
        print(f"{name:16}" + "".join(f"{share:18.1%}" for share in kept / total))


if __name__ == "__main__":
    main()
