import pytest

from sid_desktop.store.library import Library


@pytest.fixture
def other(tmp_path):
    with Library(tmp_path / "other") as library:
        yield library
