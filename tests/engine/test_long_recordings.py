"""Long recordings are streamed, and later read only where the models need them."""

import pickle
import tracemalloc

import numpy as np
import pytest
import soundfile

from sid_desktop import SidError
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.engine import pieces, sampling
from sid_desktop.engine.background import built_in_background
from sid_desktop.features import extract
from tests.demo_voices import enrollment, other
from tests.takes import bytes_on_disk


def peak_megabytes(work, *arguments):
    tracemalloc.start()
    try:
        return work(*arguments), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_a_long_file_is_never_held_whole(recognizer, tmp_path):
    path, cori = tmp_path / "lecture.flac", enrollment("Cori")
    soundfile.write(path, np.concatenate([np.zeros(600 * RATE, np.float32), cori]), RATE)  # 40 MB as floats
    enrolled, enrolling = peak_megabytes(recognizer.enroll, "Cori", [path])
    result, identifying = peak_megabytes(recognizer.identify, path)
    assert enrolling < 30 and identifying < 30
    assert result.speaker == "Cori"
    assert result.speech_seconds == pytest.approx(enrolled.speaker.speech_seconds, abs=0.5)


def test_a_long_recording_is_sampled_evenly_over_its_speech():
    talk = np.resize(other("John"), sampling.EXCERPT_SECONDS * RATE)
    # Each excerpt's first sample tells its place. Only the second half has speech.
    parts = [np.r_[place / 1e6, talk[1:] * (place >= 100)].astype(np.float32) for place in range(200)]
    samples, seconds = sampling.sample_speech(in_pieces(parts, 7))
    places = np.rint(samples[:: len(talk)] * 1e6)
    assert sampling.MOST_EXCERPTS / 2 <= len(places) <= sampling.MOST_EXCERPTS
    assert 100 <= places[0] < 106 and places[-1] > 193 and np.ptp(np.diff(places)) <= 1
    assert seconds == pytest.approx(extract(np.concatenate(parts)).speech_seconds, abs=0.1)


def test_a_long_silence_is_no_speech(recognizer):
    assert recognizer.identify(np.zeros((sampling.WHOLE_SECONDS + 1) * RATE)).verdict == "no_speech"


def test_stored_recordings_are_not_searched_for_speech_again(recognizer, monkeypatch):
    monkeypatch.setattr(pieces, "main_voice", lambda *_: pytest.fail("it searched a stored recording"))
    library = recognizer.library
    added = recognizer.enroll("John", [other("John")[: 5 * RATE]], add=True)
    assert recognizer.quality(added.speaker.id).grade == "good"
    recognizer.undo(added)
    twin = recognizer.enroll("Twin", [other("John")]).speaker
    undo = library.merge(twin.id, added.speaker.id)
    assert recognizer.identify(other("John")).speaker == "John"
    undo()
    assert {c.name for c in recognizer.identify(other("John")).candidates[:2]} == {"John", "Twin"}


@pytest.mark.parametrize("stale", [b'{"gmm-older":[[[0,8000]]]}', b"\xff damaged"])
def test_a_useless_layout_is_found_again(recognizer, stale):
    library, john = recognizer.library, recognizer.library.named("John").id
    before = library.layouts(john)
    library.store_layouts(dict.fromkeys(before, stale))
    assert recognizer.quality(john).grade == "good"
    assert library.layouts(john) == before


def test_a_layout_is_erased_with_its_recording(recognizer):
    added = recognizer.enroll("John", [other("John")], add=True)
    *_, layout = recognizer.library.layouts(added.speaker.id).values()
    assert layout in bytes_on_disk(recognizer.library.folder)
    recognizer.library.remove_recordings(added.recording_ids)
    assert layout not in bytes_on_disk(recognizer.library.folder)


def test_sounds_can_be_sent_to_another_process_or_deleted_meanwhile(recognizer):
    library, john = recognizer.library, recognizer.library.named("John").id
    sounds = list(pieces.stored_sounds(library, built_in_background(), john).values())
    here, sent = pieces.read_pieces(sounds), pickle.dumps(sounds)
    library.delete(john)
    assert pieces.read_pieces(sounds) == []
    np.testing.assert_array_equal(
        np.concatenate(pieces.read_pieces(pickle.loads(sent))), np.concatenate(here)
    )


def test_a_damaged_recording_is_named_though_only_a_part_is_needed(recognizer):
    with recognizer.library.database.transaction() as sql:
        sql.execute("UPDATE audio SET flac = substr(flac, 1, length(flac) - 1)")
    with pytest.raises(SidError, match="of John is damaged"):
        recognizer.quality(recognizer.library.named("John").id)
