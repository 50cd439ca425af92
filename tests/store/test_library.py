from datetime import datetime

import numpy as np
import pytest

from sid_desktop import SidError
from sid_desktop.meetings.archive import Archive
from sid_desktop.store.logs import Log, Logs
from sid_desktop.store.names import LONGEST_NAME
from sid_desktop.store.turn import Turn, Word
from tests.meetings.logs import logged, reopened
from tests.takes import contents, opaque_take, spoken_take
from tests.voices import speak

AWKWARD = [
    "Zoë",
    "李明",
    "O'Brien",
    "a/b",
    "<b>x</b>",
    "unknown",
    "=1+1",
    "x'); DROP TABLE names;--",
    "می\u200cنا",
    "%",
]


def test_awkward_names_come_back_as_typed(library):
    for seed, name in enumerate(AWKWARD):
        library.enroll(name, [opaque_take(seed)])
    assert set(contents(library)) == set(AWKWARD)
    assert [library.find(name).name for name in AWKWARD] == AWKWARD


@pytest.mark.parametrize(
    "twin", ["zoë ray", "ZOË RAY", " Zoë \t Ray\n", "Zoe\u0308 Ray", "Ｚoë\u00a0Ray", "Zo\u200bë Ray"]
)
def test_a_name_that_only_looks_different_is_refused_aloud(library, twin):
    zoe, _ = library.enroll("Zoë Ray", [opaque_take(0)])
    ada, _ = library.enroll("Ada", [opaque_take(1)])
    with pytest.raises(SidError, match="Zoë Ray is already enrolled"):
        library.enroll(twin, [opaque_take(2)])
    with pytest.raises(SidError, match="Zoë Ray is already enrolled"):
        library.rename(ada.id, twin)
    assert library.find(twin) == zoe


def test_accents_tell_names_apart(library):
    library.enroll("Zoë", [opaque_take(0)])
    library.enroll("Zoe", [opaque_take(1)])
    assert len(library.speakers()) == 2


@pytest.mark.parametrize(
    "name",
    ["", " \n", "\u200b", "a\0b", "\x1b[31m", "\udcff", "a\u202eb", "x" * (LONGEST_NAME + 1)],
    ids=ascii,
)
def test_unusable_names_are_refused(library, name):
    with pytest.raises(SidError, match="name"):
        library.enroll(name, [opaque_take(0)])
    assert library.find(name) is None
    assert not library.speakers()


def test_any_file_name_can_be_a_label(library):
    ada, _ = library.enroll("Ada", [opaque_take(0, label="caf\udce9\n\x1b.wav")])
    assert library.recordings(ada.id)[0].label == "caf\ufffd \ufffd.wav"


def test_recordings_keep_sixteen_bits(library):
    _, [recording] = library.enroll("Ada", [spoken_take(0)])
    np.testing.assert_allclose(library.audio(recording), speak(0, 0.25), rtol=0, atol=2**-16)


def test_enrolling_again_changes_nothing(library):
    ada, _ = library.enroll("Ada", [opaque_take(0), opaque_take(0)], models={"key": b"model"})
    before = library.revision(), library.model_stamps("key")
    assert ada.recordings == 1
    assert library.enroll("ada", [opaque_take(0)], models={"key": b"another"}) == (ada, [])
    assert (library.revision(), library.model_stamps("key")) == before


def test_ids_and_stamps_are_never_reused(library):
    ada, [recording] = library.enroll("Ada", [opaque_take(0)], models={"key": b"1"})
    stamps = [library.model_stamps("key")[ada.id]]
    library.store_model(ada.id, "key", b"2", library.layouts(ada.id))
    stamps.append(library.model_stamps("key")[ada.id])
    library.delete(ada.id)
    again, [second] = library.enroll("Ada", [opaque_take(0)], models={"key": b"3"})
    stamps.append(library.model_stamps("key")[again.id])
    assert again.id > ada.id and second > recording and len(set(stamps)) == 3


def test_a_model_of_outdated_recordings_is_not_kept(library):
    ada, _ = library.enroll("Ada", [opaque_take(0)])
    old = library.layouts(ada.id)
    library.enroll("Ada", [opaque_take(1)], add=True)
    library.store_model(ada.id, "key", b"stale", old)
    assert not library.model_stamps("key")
    library.store_model(ada.id, "key", b"fresh", library.layouts(ada.id))
    assert list(library.models("key", [ada.id, 99])) == [(ada.id, b"fresh")]


def test_models_under_other_keys_can_be_dropped(library):
    ada, _ = library.enroll("Ada", [opaque_take(0)], models={"old": b"1", "new": b"2"})
    library.drop_models(keep=["new"])
    assert not library.model_stamps("old") and list(library.model_stamps("new")) == [ada.id]


def test_the_revision_follows_speakers_and_the_background_only(library):
    ada, _ = library.enroll("Ada", [opaque_take(0)])
    revisions = [library.revision()]
    library.store_model(ada.id, "key", b"model", library.layouts(ada.id))
    logged(Archive(library), Turn(0, 1, ada.id))
    assert library.revision() == revisions[0]
    for change in (
        lambda: library.rename(ada.id, "ADA"),
        lambda: library.recolour(ada.id, 3),
        lambda: library.set_present([]),
        lambda: library.set_background(b"background"),
        lambda: library.set_background(None),
        lambda: library.delete(ada.id),
    ):
        change()
        revisions.append(library.revision())
    assert len(set(revisions)) == len(revisions)


def test_turns_follow_their_speakers(library):
    ada, bob, cy = (library.enroll(name, [opaque_take(name)])[0].id for name in ("Ada", "Bob", "Cy"))
    meeting = logged(
        Archive(library), Turn(0, 1, ada), Turn(1, 2, bob), Turn(2, 3, cy), Turn(3, 4.5, stranger=1)
    )
    library.rename(ada, "Ada L")
    library.merge(bob, ada)
    library.delete(cy)
    assert [turn.label for turn in reopened(meeting).turns] == ["Ada L", "Ada L", "unknown", "unknown-1"]
    assert [(m.title, m.seconds, m.turns) for m in Archive(library).list()] == [("Weekly", 4.5, 4)]


def test_a_newcomer_takes_the_colour_that_is_least_used(library):
    ada, bob = (library.enroll(name, [opaque_take(name)])[0] for name in ("Ada", "Bob"))
    library.recolour(ada.id, 2)
    assert [bob.colour, *(library.add_guest(name).colour for name in "XY")] == [1, 0, 3]


def test_a_search_goes_back_from_the_last_meeting_and_holds_no_lock_between_hits(library):
    ada, logs = library.enroll("Ada", [opaque_take(0)])[0].id, Logs(library)
    said = {
        1: "the Café",
        2: "…",
        3: 'x"4":[no match]],"5":["6',
        70: "cafe opens",
    }  # no letters, and JSON's own marks
    for speaker_id in (ada, None, None):
        turns = {
            i: Turn(100 - i, 101 - i, speaker_id, words=(Word(0, 1, text),), id=i) for i, text in said.items()
        }
        logs.write(Log("Weekly", datetime(2026, 1, 1), keeps_words=True, turns=turns))
    assert [(meeting, turn.text) for meeting, turn in logs.saying("CAFE", ada)] == [
        (1, said[70]),
        (1, said[1]),
    ]
    hits = logs.saying("cafe")
    assert next(hits)[0] == 3
    logs.delete([2])
    assert [meeting for meeting, _ in hits] == [3, 1, 1]
