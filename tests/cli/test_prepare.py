import json
import sqlite3
from contextlib import closing

from sid_desktop.cli.prepare import LOCK_NAME
from sid_desktop.engine.fusion import built_in_fusion
from sid_desktop.store.library import Library
from tests.cli.running import OTHER, finish, sid, start
from tests.waiting import wait_for

# Two people count as many, and the command itself learns nobody.
AS_IF_LARGE = """
from sid_desktop.engine import identifiers, learner
identifiers.MOST_AWAITED, learner.Learner.start = 1, lambda *_: None
"""


def learned(folder):
    with Library(folder) as library:
        return len(library.model_stamps(built_in_fusion().key))


def test_it_builds_what_is_missing(enrolled, neural_model):
    assert "All models are built" in sid("--neural", neural_model, "prepare").stdout
    assert learned(enrolled) == 2


def test_a_command_answers_at_once_and_leaves_the_learning_to_another_process(enrolled, neural_model):
    out, err = finish(start("--neural", neural_model, "identify", "--json", OTHER["John"], first=AS_IF_LARGE))
    assert json.loads(out)["speaker"] == "John" and "still learning" in err and "sid prepare" in err
    wait_for(lambda: learned(enrolled) == 2 and not (enrolled / LOCK_NAME).exists())


def test_only_one_process_learns_unattended(enrolled, neural_model):
    with closing(sqlite3.connect(enrolled / LOCK_NAME)) as held:
        held.execute("BEGIN EXCLUSIVE")
        finish(start("--neural", neural_model, "prepare", "--unattended"))
    assert learned(enrolled) == 0
