import numpy as np
import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from sid_desktop import SidError
from sid_desktop.evaluation.diarization_error import diarization_errors, miscount, naming
from sid_desktop.evaluation.rttm import labelled_recordings, read_rttm

LINE = "SPEAKER talk 1 0.5 2 <NA> <NA> Zoë <NA> <NA>\r\n"


def random_turns(rng, people):
    edges = np.sort(rng.uniform(0, 60, (people, 8))).reshape(people, 4, 2).tolist()
    return [(start, end, str(person)) for person, own in enumerate(edges) for start, end in own]


@pytest.mark.parametrize("people", [(1, 1), (3, 3), (2, 5), (4, 2), (2, 0), (0, 2), (0, 0)])
def test_the_errors_are_those_of_pyannote_metrics(people):
    rng, annotations = np.random.default_rng(people), (Annotation(), Annotation())
    sides = [random_turns(rng, count) for count in people]
    for annotation, turns in zip(annotations, sides, strict=True):
        for number, (start, end, name) in enumerate(turns):
            annotation[Segment(start, end), number] = name
    expected = DiarizationErrorRate()(*annotations, uem=Timeline([Segment(0, 60)]), detailed=True)
    parts = "total", "missed detection", "false alarm", "confusion"
    assert diarization_errors(*sides) == pytest.approx([expected[part] for part in parts], abs=1e-6)


def test_names_count_where_one_person_speaks():
    truth = [(0, 10, "Ada"), (8, 20, "guest")]
    found = [(0, 4, "Ada"), (4, 5, "Bo"), (9, 12.25, "Ada"), (13, 19, "unknown-1"), (19, 20, "unknown")]
    assert naming(truth, found, {"Ada", "Bo"}) == (8, 4, 1, 10, 2)
    assert miscount(truth, found) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_are_read_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "talk.RTTM").write_bytes(f"{LINE};; a comment\n\nSPKR-INFO talk 1\n".encode(encoding))
    (tmp_path / "talk.wav").write_bytes(bytes(100))
    (tmp_path / "talk.txt").write_text("notes")
    assert labelled_recordings(tmp_path) == [(tmp_path / "talk.wav", [(0.5, 2.5, "Zoë")])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LINE + "SPEAKER talk 1 3", "Line 2"),
        (LINE.replace("0.5", "nan"), "Line 1"),
        (LINE.replace(" 2 ", " -2 "), "Line 1"),
        (LINE + LINE.replace("talk", "chat"), "2 recordings"),
        ("0.5\t2.5\tAda", "not in RTTM"),
    ],
)
def test_bad_labels_are_explained(tmp_path, text, cause):
    (tmp_path / "talk.rttm").write_text(text, "utf-8")
    with pytest.raises(SidError, match=cause):
        read_rttm(tmp_path / "talk.rttm")
    with pytest.raises(SidError, match="no recording"):
        labelled_recordings(tmp_path)
