import pytest

from sid_desktop.meetings.archive import Archive


@pytest.fixture
def archive(library):
    return Archive(library)
