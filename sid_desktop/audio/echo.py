"""Mutes the microphone while it hears nothing but the loudspeakers.

It compares band levels, not waveforms, so small loudspeakers that distort and clocks that drift do no harm.
Levels are in decibels, shaped (frames, bands).
"""

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.gate import FRAME, Gate, framed
from sid_desktop.audio.levels import SILENCE_DB

_FRAME_RATE = RATE // FRAME
_WINDOW = np.hanning(FRAME).astype(np.float32)
_EDGES = np.unique(np.geomspace(150, 7000, 19) * FRAME // RATE).astype(int)  # FFT bins
_LAGS = 30  # frames: buffers and wireless loudspeakers delay the echo by up to 0.6 s
_SLACK = 3  # frames either way, by which the lag may be off
_DECAY_DB = 1.5  # a frame, as in a room that rings for 0.8 s
_AUDIBLE_DB = -80  # in the loudest band
_SOUNDING_DB = 15  # of change; the steady hiss of a line teaches nothing about the echo
_MEMORY, _LEAST_MEMORY = 5 * _FRAME_RATE, _FRAME_RATE  # frames in which something played
_RISE = 3  # frames over which rises and falls of level are compared
_ECHO_FROM, _ECHO_DOWN_TO = 0.25, 0.12  # their correlation
_MARGIN_DB, _OWN_BANDS = 9, 3  # the room's own sound exceeds the echo by so much, in so many bands
_EARLY_DOUBT_DB = 16  # more, while the coupling rests on little sound


class EchoGate:
    def __init__(self) -> None:
        bands = len(_EDGES) - 1
        self._gate = Gate()
        self._heard = np.full((2 * _FRAME_RATE, bands), SILENCE_DB, np.float32)
        self._played = self._heard.copy()
        self._memory: Floats = np.zeros((0, 2 + _LAGS + _RISE, bands), np.float32)
        self._has_echo = True  # until the opposite is known
        self._lag = 0
        self._coupling: Floats | None = None  # from loudspeaker to microphone, in each band

    def apply(self, microphone: Floats, computer: Floats) -> Floats:
        """The microphone's samples, muted where they are only an echo of the computer's."""
        heard, played = _band_levels(microphone), _band_levels(computer)
        count = len(heard)
        self._heard = np.concatenate([self._heard[count:], heard])
        self._played = np.concatenate([self._played[count:], played])
        now = np.arange(len(self._heard) - count, len(self._heard))[:, None]
        lately = self._played[now - np.arange(_LAGS + _RISE)]
        loudness = lately.max(axis=2)
        sounding = loudness.max(axis=1) > np.maximum(loudness.min(axis=1) + _SOUNDING_DB, _AUDIBLE_DB)
        if sounding.any():
            rows = np.concatenate([self._heard[now], self._heard[now - _RISE], lately], axis=1)
            self._learn(rows[sounding])
        ringing = self._ringing(count)
        if self._coupling is None:
            own, foreign = np.zeros(count, bool), sounding
        else:
            doubt = _EARLY_DOUBT_DB * (1 - len(self._memory) / _MEMORY)
            expected = np.maximum(ringing + self._coupling + doubt, _floor(self._heard))
            own = (heard > expected + _MARGIN_DB).sum(axis=1) >= _OWN_BANDS
            foreign = ringing.max(axis=1) > _AUDIBLE_DB
        return self._gate.apply(microphone, own, foreign & self._has_echo)

    def _learn(self, rows: Floats) -> None:
        """A row has a frame as heard, one from before its rise, and what played until then, newest first."""
        self._memory = np.concatenate([self._memory, rows])[-_MEMORY:]
        if len(self._memory) < _LEAST_MEMORY:
            return
        heard, before, played = self._memory[:, 0], self._memory[:, 1], self._memory[:, 2:]
        rises, played_rises = _rises(heard, before), _rises(played[:, :_LAGS], played[:, _RISE:])
        norms = np.sqrt(np.einsum("tlb,tlb->l", played_rises, played_rises) * np.vdot(rises, rises))
        correlations = np.einsum("tb,tlb->l", rises, played_rises) / (norms + 1)
        if correlations.max() < _ECHO_FROM:  # perhaps only because both ends talk, so the estimates stand
            self._has_echo &= self._coupling is not None and bool(correlations[self._lag] > _ECHO_DOWN_TO)
            return
        self._has_echo, self._lag = True, int(correlations.argmax())
        source = played[:, self._lag]
        loud = source.argsort(axis=0)[-len(source) // 3 :]
        self._coupling = np.median(np.take_along_axis(heard - source, loud, axis=0), axis=0)

    def _ringing(self, count: int) -> Floats:
        """What was played, as late and as long as the room would give it back."""
        first, last = (0, _LAGS) if self._coupling is None else (self._lag - _SLACK, self._lag + _SLACK)
        delays = np.arange(first, len(self._played) - count)
        frames = np.arange(len(self._played) - count, len(self._played))[:, None] - delays
        played = self._played[np.minimum(frames, len(self._played) - 1)]
        return (played - _DECAY_DB * np.maximum(delays - last, 0)[:, None]).max(axis=1)


def _band_levels(samples: Floats) -> Floats:
    spectra = np.abs(np.fft.rfft(framed(samples) * _WINDOW)[:, : _EDGES[-1]] / FRAME) ** 2
    return 10 * np.log10(np.add.reduceat(spectra, _EDGES[:-1], axis=1) + 10 ** (SILENCE_DB / 10))


def _floor(levels: Floats) -> Floats:
    return np.sort(levels, axis=0)[len(levels) // 10]


def _rises(levels: Floats, before: Floats) -> Floats:
    """Limited, so that one sound out of digital silence does not outweigh all others."""
    return np.clip(levels - before, -15, 15)
