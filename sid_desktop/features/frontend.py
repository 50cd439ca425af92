"""Samples in, frames out, with the same result however the samples are cut into blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sid_desktop.arrays import Flags, Floats, Indices
from sid_desktop.features.mfcc import FRAME_RATE, HOP, MfccSettings, cepstra_of, mel_energies
from sid_desktop.features.vad import Vad, widen

DEFAULT_SETTINGS = MfccSettings()
MARGIN_FRAMES = 32
_BLOCK = 1000 * HOP  # keeps the spectra of a long recording small


@dataclass(frozen=True)
class Frames:
    energies: Floats  # (T, filters), on the mel scale
    speech: Flags  # (T,)
    samples: Floats  # (T * HOP,)
    log_odds: Floats  # (T,), of speech, before the VAD's hysteresis
    settings: MfccSettings = DEFAULT_SETTINGS

    def __len__(self) -> int:
        return len(self.speech)

    def __getitem__(self, chosen: slice | Flags | Indices) -> "Frames":
        samples = self.samples.reshape(-1, HOP)[chosen].ravel()
        return Frames(
            self.energies[chosen], self.speech[chosen], samples, self.log_odds[chosen], self.settings
        )

    @property
    def cepstra(self) -> Floats:
        return cepstra_of(self.energies, self.settings)

    @property
    def speech_seconds(self) -> float:
        return int(np.count_nonzero(self.speech)) / FRAME_RATE

    def near_speech(self) -> Flags:
        """The speech and its margins, whose faint sounds say much about a voice."""
        return widen(self.speech, MARGIN_FRAMES)

    def without_silence(self) -> "Frames":
        return self if (wanted := self.near_speech()).all() else self[wanted]

    @staticmethod
    def join(parts: Sequence["Frames"]) -> "Frames":
        if len(parts) == 1:
            return parts[0]
        return Frames(
            np.concatenate([part.energies for part in parts]),
            np.concatenate([part.speech for part in parts]),
            np.concatenate([part.samples for part in parts]),
            np.concatenate([part.log_odds for part in parts]),
            parts[0].settings,
        )


class FrontEnd:
    def __init__(self, settings: MfccSettings = DEFAULT_SETTINGS) -> None:
        self._settings = settings
        self._vad = Vad()
        self._pending: Floats = np.zeros(0, np.float32)
        self._previous = 0.0

    def push(self, samples: Floats) -> Frames:
        """The frames that these 16 kHz samples complete. A frame is never padded with made-up samples."""
        samples = np.concatenate([self._pending, samples], dtype=np.float32)
        energies = mel_energies(samples, self._previous, self._settings)
        usual = self._settings == DEFAULT_SETTINGS  # the VAD knows no other filters
        heard = energies if usual else mel_energies(samples, self._previous, DEFAULT_SETTINGS)
        log_odds = self._vad.log_odds(heard)
        used, self._pending = samples[: len(energies) * HOP], samples[len(energies) * HOP :]
        if len(used):
            self._previous = float(used[-1])
        return Frames(energies, self._vad.decide(log_odds), used, log_odds, self._settings)


def extract(samples: Floats, settings: MfccSettings = DEFAULT_SETTINGS) -> Frames:
    front_end = FrontEnd(settings)
    return Frames.join([front_end.push(samples[i : i + _BLOCK]) for i in range(0, len(samples) or 1, _BLOCK)])
