import random

import pytest

from sid_desktop import SidError
from sid_desktop.errors import Cancelled
from sid_desktop.neural import download
from sid_desktop.neural.catalogue import RECOGNITION
from sid_desktop.neural.switch import download_networks
from sid_desktop.paths import models_folder
from sid_desktop.progress import silent
from tests.hub import local_hub

MODEL = random.Random(0).randbytes(500_000)


def model_path():
    return models_folder() / "speaker.onnx"


def download_model(progress=silent):
    download_networks(models_folder(), ["speaker"], progress)
    return model_path()


@pytest.fixture
def hub():
    with local_hub(MODEL) as hub:
        yield hub


def test_the_pinned_file_arrives_once_with_progress(hub):
    steps = []
    assert download_model(lambda *step: steps.append(step)).read_bytes() == MODEL
    assert len(steps) > 2 and steps == sorted(steps) and steps[-1] == (len(MODEL), len(MODEL))
    pin = RECOGNITION["speaker"]
    assert hub.requests[0][0] == f"/{pin.repository}/resolve/{pin.revision}/{pin.name}"
    hub.requests.clear()
    assert download_model() == model_path() and not hub.requests


def test_no_token_or_description_of_the_machine_is_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up_for_this_test")
    download_model()
    assert len(hub.requests) == 2
    for _, headers in hub.requests:
        assert headers["user-agent"] == "sid-desktop"
        assert set(headers) <= {
            "host",
            "accept",
            "accept-encoding",
            "connection",
            "user-agent",
            "x-amzn-trace-id",
        }


def test_a_damaged_copy_is_fetched_again(hub):
    download_model().write_bytes(MODEL[:-1])
    assert download_model().read_bytes() == MODEL


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"body": None}, "answered 403"),
        ({"body": MODEL[::-1]}, "checksum"),
        ({"body": MODEL * 20}, "checksum"),
        ({"body": MODEL[:1000], "missing_bytes": 9}, "Cannot download"),
        ({"body": MODEL[:1000], "missing_bytes": 9, "stalls": True}, "timed out"),
    ],
    ids=["refused", "wrong", "too long", "cut off", "stalled"],
)
def test_a_failure_says_why_and_leaves_nothing(hub, monkeypatch, fault, message):
    vars(hub).update(fault)
    hub.files["speaker"] = hub.body
    if hub.stalls:
        monkeypatch.setattr(download, "STALL_SECONDS", 0.5)
    received = []
    with pytest.raises(SidError, match=message):
        download_model(lambda done, total: received.append(done))
    assert max(received) <= len(MODEL) and not list(model_path().parent.iterdir())


def test_cancelling_leaves_nothing(hub):
    def cancel(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        download_model(cancel)
    assert not list(model_path().parent.iterdir())


def test_a_refusal_of_one_network_does_not_keep_the_other_away(hub):
    with pytest.raises(SidError, match=r"all of Better recognition.*403.*pyannote"):
        download_networks(models_folder(), ["segmentation", "speaker"])
    assert list(models_folder().iterdir()) == [model_path()]


def test_a_hub_that_stalls_is_waited_for_only_once(hub, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.2)
    hub.missing_bytes, hub.stalls = 9, True
    with pytest.raises(SidError, match="timed out"):
        download_networks(models_folder(), ["speaker", "segmentation"])
    assert not any("pyannote" in path for path, _ in hub.requests)
