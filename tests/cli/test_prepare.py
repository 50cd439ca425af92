import json
import os
import sqlite3
import subprocess
from contextlib import closing

from sid_desktop.cli.prepare import LOCK_NAME
from sid_desktop.engine import identifiers, learner
from sid_desktop.engine.fusion import built_in_fusion
from sid_desktop.store.database import Unwritable
from sid_desktop.store.library import Library
from tests.cli.running import OTHER, finish, refusal, sid, start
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


def test_it_fails_where_its_work_cannot_be_saved(enrolled, monkeypatch):
    def refuse(*_):
        raise Unwritable("The disk is full.")

    with Library(enrolled) as library:
        library.drop_models(keep=[])
    monkeypatch.setattr(Library, "store_model", refuse)
    monkeypatch.setattr(os, "nice", lambda _: None)
    assert "could not be saved. The disk is full." in refusal("prepare")
    sid("prepare", "--unattended", status=130)
    assert not (enrolled / LOCK_NAME).exists()


def test_a_command_succeeds_though_no_process_can_be_started(enrolled, neural_model, monkeypatch):
    def refuse(*_, **__):
        raise BlockingIOError

    monkeypatch.setattr(identifiers, "MOST_AWAITED", 1)
    monkeypatch.setattr(learner.Learner, "start", lambda *_: None)
    monkeypatch.setattr(subprocess, "Popen", refuse)
    assert "sid prepare" in sid("--neural", neural_model, "identify", OTHER["John"]).stderr


def test_a_command_answers_at_once_and_leaves_the_learning_to_another_process(enrolled, neural_model):
    out, err = finish(start("--neural", neural_model, "identify", "--json", OTHER["John"], first=AS_IF_LARGE))
    assert json.loads(out)["speaker"] == "John" and "still learning" in err and "sid prepare" in err
    wait_for(lambda: learned(enrolled) == 2 and not (enrolled / LOCK_NAME).exists())


def test_only_one_process_learns_unattended(enrolled, neural_model):
    with closing(sqlite3.connect(enrolled / LOCK_NAME)) as held:
        held.execute("BEGIN EXCLUSIVE")
        finish(start("--neural", neural_model, "prepare", "--unattended"))
    assert learned(enrolled) == 0
