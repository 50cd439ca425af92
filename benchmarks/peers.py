"""Other tools, used as their own examples use them. They need: pip install sherpa-onnx onnx resemblyzer"""

import os
import tempfile

import numpy as np

from sid_desktop.audio import RATE
from sid_desktop.models.compensation import unit
from sid_desktop.neural.segmentation import CLASSES, SPAN, STEP


class Sherpa:
    name, threshold = "sherpa-onnx with CAM++", 0.6

    def __init__(self, model):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import sherpa_onnx

        config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=str(model), num_threads=1)
        self.extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)

    def embed(self, samples):
        stream = self.extractor.create_stream()
        stream.accept_waveform(RATE, samples)
        stream.input_finished()
        return unit(np.array(self.extractor.compute(stream), np.float32))


def sherpa_diarizer(networks):
    """A function of samples. The hub's segmentation network lacks the metadata that sherpa-onnx reads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnx
    import sherpa_onnx as sherpa

    metadata = {
        "sample_rate": RATE,
        "window_size": 10 * RATE,
        "receptive_field_size": SPAN,
        "receptive_field_shift": STEP,
        "num_speakers": 3,
        "powerset_max_classes": 2,
        "num_classes": len(CLASSES),
    }
    model = onnx.load(networks / "segmentation.onnx")
    onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, path := f"{folder}/segmentation.onnx")
        segmentation = sherpa.OfflineSpeakerSegmentationPyannoteModelConfig(path)
        config = sherpa.OfflineSpeakerDiarizationConfig(
            sherpa.OfflineSpeakerSegmentationModelConfig(segmentation),
            sherpa.SpeakerEmbeddingExtractorConfig(model=str(networks / "speaker.onnx")),
            sherpa.FastClusteringConfig(),
        )
        return sherpa.OfflineSpeakerDiarization(config).process


class Resemblyzer:
    name, threshold = "Resemblyzer", 0.75

    def __init__(self):
        import resemblyzer
        import torch

        torch.set_num_threads(1)
        self.encoder = resemblyzer.VoiceEncoder("cpu", verbose=False)
        self.preprocess = resemblyzer.preprocess_wav

    def embed(self, samples):
        return self.encoder.embed_utterance(self.preprocess(samples))


def enroll(peer, recordings):
    return unit(np.mean([peer.embed(samples) for samples in recordings], axis=0))
