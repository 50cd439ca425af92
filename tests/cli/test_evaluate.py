import json
import shutil
from pathlib import Path

from sid_desktop.evaluation import protocol
from sid_desktop.live.demo import CONVERSATION, DEMO, ENROLLED
from sid_desktop.paths import default_library
from tests.cli.running import refusal, sid
from tests.corpora import record_speakers
from tests.demo_voices import SCRIPT


def test_evaluate_prints_tables_and_keeps_an_earlier_report(monkeypatch):
    monkeypatch.setattr(protocol, "LEAST_TIMED_SECONDS", 0.002)
    record_speakers(Path("people"), ["Ada", "Bo"], range(4))
    Path("people/Ada/notes.txt").write_text("not audio")
    result = sid("evaluate", "people", "--seed", 3)
    assert "2 speakers enrolled from people, and 4 test files" in result.stdout
    assert "Kullback-Leibler" in result.stdout
    assert "notes.txt" in result.stderr
    assert "--force" in refusal("evaluate", "people")
    assert json.loads(Path("evaluation/report.json").read_text())["seed"] == 3
    assert not default_library().exists()


def test_evaluate_explains_a_folder_without_speakers():
    Path("empty").mkdir()
    assert "one subfolder per speaker" in refusal("evaluate", "empty")


def test_evaluate_measures_timelines_against_rttm_labels():
    for name in ENROLLED:
        Path("people", f"{name} B").mkdir(parents=True)
        shutil.copy(DEMO / "enroll" / f"{name}.opus", Path("people", f"{name} B"))
    Path("talks").mkdir()
    shutil.copy(CONVERSATION, "talks/talk.opus")
    lines = (f"SPEAKER talk 1 {t['start']} {t['end'] - t['start']} - - {t['voice']}_B - -" for t in SCRIPT)
    Path("talks/talk.rttm").write_text("\n".join(lines))
    assert "Diarization error" in sid("evaluate", "people", "--test", "talks").stdout
    [section] = json.loads(Path("evaluation/report.json").read_text())["sections"]
    (talk, _), (named, misnamed, strangers) = (table["rows"] for table in section["tables"])
    assert talk[0] == "talk.opus" and 0 < talk[2] < 20 and talk[-2:] == [3, 3]
    assert named[1] > 85 and misnamed[1] < 3 and strangers[1] < 3
    assert "Strangers named" not in sid("evaluate", "talks", "--force").stdout
