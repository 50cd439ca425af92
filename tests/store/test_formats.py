"""Files that earlier releases wrote."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from sid_desktop.store.backup import restore
from sid_desktop.store.exchange import import_speakers
from sid_desktop.store.groups import Groups
from sid_desktop.store.library import Library
from sid_desktop.store.logs import Logs, SoundFile
from sid_desktop.store.schema import FORMAT_VERSION
from sid_desktop.store.turn import Turn, Word
from tests.takes import contents, opaque_take

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def old(request, tmp_path):
    folder = FIXTURES / f"format-{request.param}"
    with Library(shutil.copytree(folder, tmp_path / "old")) as library:
        yield library


def test_every_format_opens_with_all_it_held(old):
    speakers = old.speakers()
    assert [(s.name, s.colour, s.present, s.recordings) for s in speakers] == [
        ("O'Brien", 2, False, 1),
        ("Zoë", 0, True, 2),
        ("李明", 5, True, 1),
    ]
    for recording in (recording for speaker in speakers for recording in old.recordings(speaker.id)):
        samples = old.audio(recording.id)
        assert len(samples) == recording.seconds * 16000 and np.std(samples) > 0.01
    assert [turn.label for turn in Logs(old).read(1).log.turns.values()] == ["Zoë", "unknown-1", "李明"]
    assert old.find("ZOË") == speakers[1]
    assert max(old.current()) + 1 == old.enroll("Ada", [opaque_take(0)])[0].id


def test_format_2_keeps_its_meetings_guests_and_groups(tmp_path):
    with Library(shutil.copytree(FIXTURES / "format-2", tmp_path / "old")) as old:
        zoe, guest, log = old.named("Zoë"), old.person("Gäst"), Logs(old).read(2).log
        assert (guest.recordings, guest.colour, old.current()[5]) == (0, 6, zoe)
        assert list(log.turns.values()) == [
            Turn(0, 4, zoe.id, "Zoë", words=(Word(0.1, 0.5, "Guten"), Word(0.5, 1, "Morgen."))),
            Turn(3, 5, guest.id, "Gäst", words=(Word(3.5, 4.5, "你好"),), corrected=True),
            Turn(6, 8, stranger=2, doubtful=True),
        ]
        assert (log.title, log.seconds, log.keeps_words, log.cleared) == ("Interview", 12.5, True, {(5, 5.5)})
        assert log.sounds == (SoundFile(Path("/recordings/interview.mkv"), 0, (1, 3), bytes(range(32))),)
        assert [meeting for meeting, _ in Logs(old).saying("morgen")] == [2]
        assert len(old.learned_from(2, zoe.id)) == 1
        assert Groups(old).named("team").members == {zoe.id, old.named("李明").id}


@pytest.mark.parametrize("format", range(1, FORMAT_VERSION + 1))
def test_every_format_serves_as_a_backup_and_is_left_as_it_is(format, library, tmp_path):
    file = Path(shutil.copy(FIXTURES / f"format-{format}" / "library.sqlite", tmp_path))
    before = file.read_bytes()
    restore(library, file)
    assert list(contents(library)) == ["O'Brien", "Zoë", "李明"] and Logs(library).listings()[-1].turns == 3
    assert file.read_bytes() == before


def test_every_format_of_export_imports(old, library):
    import_speakers(library, old.folder / "everyone.sidspeakers")
    assert contents(library) == contents(old)
