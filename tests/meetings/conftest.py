import pytest

from sid_desktop.meetings.archive import Archive
from sid_desktop.store.library import Library


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library") as library:
        yield library


@pytest.fixture
def archive(library):
    return Archive(library)
