"""faster-whisper, which is slow to import."""

from typing import Any

import numpy as np
from faster_whisper import WhisperModel

from sid_desktop.arrays import Floats

# Whisper pads all sound to 3,000 frames. Half as many serve a live phrase as well, and cost far less.
PHRASE_FRAMES, PADDED_PHRASE_FRAMES = 1000, 1500
PROMPT_TOKENS = 4  # the start, the language, the task, and "no timestamps"


class Whisper(WhisperModel):
    """Remembers what it last encoded, so that detecting a passage's language costs next to nothing."""

    _last: tuple[Floats, Any] | None = None

    def encode(self, features: Floats) -> Any:
        if not features[..., PHRASE_FRAMES:].any():
            features = features[..., :PADDED_PHRASE_FRAMES]
        if self._last is None or not np.array_equal(self._last[0], features):
            self._last = features, super().encode(features)
        return self._last[1]

    def language_probabilities(self, samples: Floats) -> dict[str, float]:
        features = self.feature_extractor(samples)[..., :-1]  # `transcribe` leaves out the last frame too
        return dict(self.detect_language(features=features)[2])

    def room_after(self, prefix: str) -> int:
        """In tokens. faster-whisper cuts a prefix at half of the decoder's length."""
        given = len(self.hf_tokenizer.encode(f" {prefix}", add_special_tokens=False))
        return self.max_length - PROMPT_TOKENS - min(given, self.max_length // 2)

    def forget(self) -> None:
        self._last = None
