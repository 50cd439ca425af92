import json
import struct
import tempfile
import tracemalloc
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sid_desktop import SidError
from sid_desktop.errors import Cancelled
from sid_desktop.store import exchange
from sid_desktop.store.exchange import export_speakers, import_speakers
from sid_desktop.store.library import Library
from tests.takes import contents, spoken_take

HEADER = {"format": "sid-desktop speakers", "version": 1}
RECORDING = {"file": "a.flac", "label": "a", "seconds": 0.25, "speech_seconds": 0.1}


def fill(library):
    for voice, name in enumerate(["Zoë", "../李明", "<b>x</b>"]):
        library.enroll(name, [spoken_take(voice, 0), spoken_take(voice, 1)])
    return library


def craft(path, lines, audio=None, compression=ZIP_STORED):
    with ZipFile(path, "w", compression) as archive:
        archive.writestr("speakers.jsonl", "\n".join(map(json.dumps, lines)))
        archive.writestr("good.flac", spoken_take(1).audio)
        archive.writestr("a.flac", spoken_take(0).audio if audio is None else audio)
    return path


def ada(**changes):
    """A sound speaker comes first, to show that nothing is saved from a file that is refused."""
    good = {"name": "Good", "recordings": [RECORDING | {"file": "good.flac"}]}
    return [HEADER, good, {"name": "Ada", "recordings": [RECORDING | changes]}]


def test_everyone_travels_whole_and_only_once(library, other, tmp_path):
    assert export_speakers(fill(library), tmp_path / "all") == 3
    assert len(import_speakers(other, tmp_path / "all").added) == 3
    assert len(import_speakers(other, tmp_path / "all").unchanged) == 3
    assert contents(other) == contents(library)
    [first, _] = other.recordings(other.find("Zoë").id)
    assert (first.label, first.seconds, first.speech_seconds) == ("voice 0, take 0", 0.25, 0.125)


def test_one_speaker_travels_without_the_others(library, other, tmp_path):
    export_speakers(fill(library), tmp_path / "one", [library.find("Zoë").id])
    import_speakers(other, tmp_path / "one")
    assert list(contents(other)) == ["Zoë"]
    assert "李明".encode() not in (tmp_path / "one").read_bytes()


def test_a_namesake_is_kept_apart_and_the_same_person_is_updated(library, other, tmp_path):
    export_speakers(fill(library), tmp_path / "all")
    other.enroll("zoë", [spoken_take(7)])
    other.enroll("<b>x</b>", [spoken_take(2, 0)])
    summary = import_speakers(other, tmp_path / "all")
    assert (summary.renamed, summary.updated) == ({"Zoë (2)": "Zoë"}, ["<b>x</b>"])
    assert "became Zoë (2)" in str(summary)
    assert contents(other)["zoë"] == {spoken_take(7).audio}
    assert len(import_speakers(other, tmp_path / "all").unchanged) == 3


def test_a_cancelled_export_leaves_the_old_file(library, tmp_path):
    def cancel(done, total):
        if done == 2:
            raise Cancelled

    (folder := tmp_path / "out").mkdir()
    (folder / "all").write_text("old")
    with pytest.raises(Cancelled):
        export_speakers(fill(library), folder / "all", progress=cancel)
    assert [file.read_text() for file in folder.iterdir()] == ["old"]


def test_an_export_cannot_replace_the_library(library):
    with pytest.raises(SidError, match="library itself"):
        export_speakers(fill(library), library.database.path)


@pytest.mark.parametrize(
    "limit", ["MOST_FILE_BYTES", "MOST_RECORDINGS", "MOST_SPEAKER_BYTES", "MOST_SPEAKER_SECONDS"]
)
def test_limits_hold_in_both_directions(library, other, tmp_path, monkeypatch, limit):
    export_speakers(fill(library), tmp_path / "all")
    monkeypatch.setattr(exchange, limit, 0)
    with pytest.raises(SidError, match="limit"):
        import_speakers(other, tmp_path / "all")
    with pytest.raises(SidError, match="limit"):
        export_speakers(library, tmp_path / "again")
    assert not other.speakers() and not (tmp_path / "again").exists()


def test_the_crafted_file_is_sound_until_it_is_spoiled(library, tmp_path):
    assert import_speakers(library, craft(tmp_path / "file", ada())).added == ["Good", "Ada"]


@pytest.mark.parametrize(
    ("spoiled", "message"),
    [
        ({"lines": [HEADER | {"version": 2}]}, r"newer release \(format 2"),
        ({"lines": []}, "damaged"),
        ({"lines": ada(file="../../elsewhere.flac")}, "damaged"),
        ({"lines": ada(file="good.flac")}, "damaged"),
        ({"lines": ada(seconds=float("nan"))}, "damaged"),
        ({"lines": ada(seconds=10**400)}, "damaged"),
        ({"lines": ada(seconds=9)}, "damaged"),
        ({"lines": ada(label="x" * 5_000_000)}, "limit"),
        ({"lines": ada(), "audio": b"not audio"}, "recording"),
        ({"lines": ada(), "compression": ZIP_DEFLATED}, "compressed"),
        ({"lines": [HEADER, {"name": "\0", "recordings": [RECORDING]}]}, "control code"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_taken_from_it(library, tmp_path, spoiled, message):
    path = craft(tmp_path / "file", **spoiled)
    before = path.read_bytes()
    with pytest.raises(SidError, match=message) as refusal:
        import_speakers(library, path)
    assert str(path) in str(refusal.value)
    assert not library.speakers() and path.read_bytes() == before


def test_a_huge_directory_is_refused_without_reading_it(library, tmp_path):
    size = 200_000_000
    with (tmp_path / "file").open("wb") as file:
        file.seek(size)
        file.write(struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, size, 0, 0))
    tracemalloc.start()
    try:
        with pytest.raises(SidError, match="limit"):
            import_speakers(library, tmp_path / "file")
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("name", "message"), [("missing", "No such file"), (".", "not an ordinary file")])
def test_what_is_not_a_file_is_refused(library, tmp_path, name, message):
    with pytest.raises(SidError, match=message):
        import_speakers(library, tmp_path / name)


def imported(write):
    """What an empty library gains from a file, which is nothing if the file is refused."""
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        write(path := Path(folder, "file"))
        try:
            import_speakers(library, path)
        except SidError:
            assert not library.speakers()
        return contents(library)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("source")) as source:
        export_speakers(fill(source), source.folder / "all")
        return (source.folder / "all").read_bytes(), contents(source)


@settings(max_examples=200)
@given(
    place=st.integers(-1300, 100) | st.integers(0, 20_000),
    cut=st.integers(0, 8) | st.just(10**6),
    patch=st.binary(max_size=8),
    same_length=st.booleans(),
)
def test_any_damage_gives_everything_or_nothing(exported, place, cut, patch, same_length):
    data, everything = exported
    damaged = data[:place] + patch + data[place:][len(patch) if same_length else cut :]
    assert imported(lambda path: path.write_bytes(damaged)) in (everything, {})


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*RECORDING, "name"]), inner),
    max_leaves=4,
)


@settings(max_examples=150)
@given(field=st.sampled_from([*RECORDING, "name", "recordings", "line"]), value=JSON)
def test_any_listing_gives_its_recordings_or_nothing(field, value):
    lines = ada(**{field: value})
    lines[-1] = value if field == "line" else lines[-1] | {field: value}
    audio = set().union(*imported(lambda path: craft(path, lines)).values())
    assert audio in (set(), {spoken_take(0).audio, spoken_take(1).audio})


def test_people_keep_their_colours_but_do_not_impose_them(library, other, tmp_path):
    for speaker, colour in zip(fill(library).speakers(), [7, 13, 4], strict=True):
        library.recolour(speaker.id, colour)
    export_speakers(library, tmp_path / "all")
    other.enroll("Zoë", [spoken_take(0, 0)], colour=2)
    import_speakers(other, tmp_path / "all")
    assert [speaker.colour for speaker in other.speakers()] == [7, 5, 2]


def test_a_name_alone_does_not_join_a_newcomer_to_a_guest(library, other, tmp_path):
    export_speakers(fill(library), tmp_path / "all")
    guest = other.add_guest("Zoë")
    assert import_speakers(other, tmp_path / "all").renamed == {"Zoë (2)": "Zoë"}
    assert other.person("Zoë") == guest
