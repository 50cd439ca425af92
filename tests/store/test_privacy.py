import os
import random
import stat
from dataclasses import replace

import pytest

from sid_desktop.meetings.archive import Archive
from sid_desktop.store.exchange import export_speakers
from sid_desktop.store.library import Library
from sid_desktop.store.turn import Turn
from tests.takes import bytes_on_disk, opaque_take

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@posix
def test_only_the_owner_can_read_the_library_its_journal_and_exports(tmp_path):
    umask = os.umask(0)
    try:
        with Library(tmp_path / "library") as library:
            library.enroll("Ada", [opaque_take(0)])
            export_speakers(library, tmp_path / "export")
            with library.database.transaction() as sql:
                sql.execute("UPDATE state SET revision = 9")
                assert [mode(file) for file in library.folder.iterdir()] == [0o600, 0o600]
    finally:
        os.umask(umask)
    assert (mode(library.folder), mode(tmp_path / "export")) == (0o700, 0o600)


@posix
@pytest.mark.parametrize(("neighbours", "folder_mode"), [([], 0o700), (["notes.txt"], 0o755)])
def test_a_restored_library_is_made_private_but_a_shared_folder_is_not(library, neighbours, folder_mode):
    library.database.path.chmod(0o644)
    library.folder.chmod(0o755)
    for name in neighbours:
        (library.folder / name).touch()
    Library(library.folder).close()
    assert (mode(library.database.path), mode(library.folder)) == (0o600, folder_mode)


@pytest.mark.parametrize("largest", [600, 9000])
def test_deleted_speakers_are_gone_from_the_bytes_on_disk(library, largest):
    """Enough speakers, of mixed sizes, for SQLite to split and rebalance its pages."""
    rng, traces = random.Random("traces"), {}
    log = Archive(library).begin("Weekly")
    for number in range(300):
        name, label = f"Name{rng.randbytes(8).hex()}" + "x" * rng.randrange(150), rng.randbytes(8).hex()
        take, model = (
            opaque_take(number, rng.randrange(100, largest), label),
            rng.randbytes(rng.randrange(50, 900)),
        )
        layout = rng.randbytes(rng.randrange(50, 900))
        speaker, _ = library.enroll(name, [replace(take, layout=layout)], models={"key": model})
        traces[speaker.id] = [
            name[4:20].encode(),
            label.encode(),
            take.audio[:16],
            take.audio[-16:],
            model[:16],
            layout[:16],
        ]
    doomed = rng.sample(list(traces), 250)
    log.add(Turn(0, 1, doomed[0], traces[doomed[0]][0].decode()))
    before = bytes_on_disk(library.folder)
    assert sum(trace in before for own in traces.values() for trace in own) > 1750  # a few span two pages
    for speaker_id in doomed:
        library.delete(speaker_id)
        on_disk = bytes_on_disk(library.folder)
        assert not [trace for trace in traces[speaker_id] if trace in on_disk]


def test_old_names_removed_recordings_and_meetings_are_gone_too(library):
    unwanted = opaque_take(0, label="private call")
    ada, recordings = library.enroll("Maiden Name", [unwanted, opaque_take(1)])
    twin, _ = library.enroll("Misspelt", [opaque_take(2)])
    meeting = Archive(library).begin("Secret plans")
    traces = [
        b"Maiden Name",
        b"maiden name",
        b"Misspelt",
        b"private call",
        unwanted.audio[:16],
        b"Secret plans",
    ]
    assert all(trace in bytes_on_disk(library.folder) for trace in traces)
    library.rename(ada.id, "Ada")
    library.merge(twin.id, ada.id)
    library.remove_recordings(recordings[:1])
    Archive(library).delete([meeting.id])
    assert not [trace for trace in traces if trace in bytes_on_disk(library.folder)]
