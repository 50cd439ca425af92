from pathlib import Path

import pytest

from sid_desktop.cli.patterns import expand
from tests.cli.running import finish, start

FILES = ["call 1.wav", "call [1].wav", "call [2].wav", "$HOME.mp3"]


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("call [1].wav", ["call [1].wav"]),
        ("call [0-9].wav", ["call [0-9].wav"]),
        ("call [?].wav", ["call [1].wav", "call [2].wav"]),
        ("*.wav", FILES[:3]),
        ("$HOME.mp3", ["$HOME.mp3"]),
        ("Who?", ["Who?"]),
    ],
)
def test_only_stars_and_question_marks_are_wild(argument, expected):
    for name in FILES:
        Path(name).touch()
    assert expand([argument]) == expected


def test_elsewhere_the_shell_has_done_it():
    Path("call 1.wav").touch()
    assert "*.wav" in "".join(finish(start("--neural", "off", "identify", "*.wav"), status=1))
