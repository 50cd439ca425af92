import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_200_kills_leave_every_finished_change_and_no_half_one(tmp_path):
    # A process of its own, since forking is not safe beside the threads of other tests.
    command = [sys.executable, "-m", "tests.store.kills", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tally = json.loads(done.stdout)
    assert tally["kills"] == {"enroll": 50, "import": 50, "delete": 50, "rebuild": 50}
    assert tally["left the file half written"] >= 20
    assert tally["migrations"] >= 40
