import os

import pytest

from sid_desktop import SidError
from sid_desktop.files import refuse_inputs


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_no_output_replaces_an_input_under_any_name(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    (source := folder / "in.wav").write_bytes(b"sound")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    (tmp_path / "other").touch()
    for output in (source, folder / ".." / "corpus" / "in.wav", tmp_path / "soft", tmp_path / "hard"):
        with pytest.raises(SidError, match="is an input"):
            refuse_inputs(output, [tmp_path / "gone", source])
    with pytest.raises(SidError, match="is an input"):
        refuse_inputs(tmp_path / "soft", [folder])
    refuse_inputs(tmp_path / "other", [source, folder])
    refuse_inputs(folder / "new.rttm", [source, folder])
