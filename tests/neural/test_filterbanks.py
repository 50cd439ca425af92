import numpy as np
import pytest

from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.neural.filterbanks import FILTERS, filterbanks
from sid_desktop.paths import RESOURCES

knf = pytest.importorskip("kaldi_native_fbank")


def kaldi(samples):
    options = knf.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, FILTERS
    bank = knf.OnlineFbank(options)
    bank.accept_waveform(RATE, (samples / np.abs(samples).max()).tolist())
    return np.array([bank.get_frame(i) for i in range(bank.num_frames_ready)])


@pytest.mark.parametrize("length", [400, 559, 560, 3 * RATE + 7])
@pytest.mark.parametrize("gain", [1, 1e-4])
def test_they_are_kaldis_at_any_length_and_level(length, gain):
    speech = gain * (read_audio(RESOURCES / "demo/other/John.opus")[RATE : RATE + length] + 0.01)
    speech[1000:2000] = 0
    np.testing.assert_allclose(filterbanks(speech), kaldi(speech), atol=2e-3)
