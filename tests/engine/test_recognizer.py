import re
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import soxr

from sid_desktop import Recognizer, SidError
from sid_desktop.arrayfile import pack
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room
from sid_desktop.engine.advice import TWO_VOICES
from sid_desktop.engine.background import built_in_background
from sid_desktop.engine.enrollment import read_takes
from sid_desktop.engine.models import Modeller
from sid_desktop.errors import Cancelled
from sid_desktop.paths import RESOURCES
from sid_desktop.search import methods
from sid_desktop.settings import SearchOptions
from sid_desktop.store.backup import restore
from sid_desktop.store.database import FILE_NAME
from sid_desktop.training.sounds import music
from tests.demo_voices import enrollment, other
from tests.voices import speak
from tests.waiting import wait_for


def cancel_after(calls):
    remaining = iter(range(calls))

    def progress(done, total):
        if next(remaining, None) is None:
            raise Cancelled

    return progress


def test_friends_are_named_and_a_stranger_is_not(recognizer):
    linda, john, cori = (recognizer.identify(other(name)[: 3 * RATE]) for name in ("Linda", "John", "Cori"))
    assert (linda.speaker, john.speaker, cori.speaker) == ("Linda", "John", None)
    assert cori.verdict == "unknown" and len(cori.candidates) == 2
    assert linda.candidates[0].probability > linda.candidates[1].probability
    assert sum(candidate.probability for candidate in linda.candidates) < 1
    assert linda.timings.features > 0 and linda.timings.search > linda.timings.rescoring > 0


def test_too_little_speech_has_no_candidates(recognizer):
    blip = np.concatenate([np.zeros(RATE), other("John")[RATE : RATE + 6400]])
    results = [recognizer.identify(samples) for samples in (np.zeros(0), np.zeros(RATE), blip)]
    assert [(r.verdict, r.candidates) for r in results] == [("no_speech", ())] * 2 + [("too_short", ())]


def test_a_library_of_one_or_none_names_no_stranger(recognizer):
    recognizer.library.delete(recognizer.library.named("John").id)
    assert [recognizer.identify(other(name)).speaker for name in ("Linda", "John", "Cori")] == [
        "Linda",
        None,
        None,
    ]
    recognizer.library.delete(recognizer.library.named("Linda").id)
    assert recognizer.identify(other("Linda")).verdict == "unknown"


def test_any_rate_type_and_layout_gives_the_same_name(recognizer):
    stereo = np.repeat(soxr.resample(other("John"), RATE, 44100)[:, None], 2, axis=1)
    assert recognizer.identify((stereo * 20000).astype(np.int16), 44100).speaker == "John"


def test_sensitivity_moves_only_the_verdict(recognizer):
    clips = [
        other("Linda")[start : start + 12000] + other("Cori")[:12000] for start in range(0, 10 * RATE, 4000)
    ]
    named, chances = [], []
    for sensitivity in ("cautious", "balanced", "eager"):
        recognizer.settings = replace(recognizer.settings, sensitivity=sensitivity)
        results = list(map(recognizer.identify, clips))
        named.append(sum(result.verdict == "known" for result in results))
        chances.append([result.stranger_probability for result in results])
    assert named == sorted(named) and named[0] < named[2]
    assert chances[0] == chances[2]


def test_absent_people_are_strangers(recognizer):
    recognizer.library.set_present([recognizer.library.named("John").id])
    assert recognizer.identify(other("Linda")).speaker is None


def test_enrolling_leaves_other_models_alone_and_other_processes_see_it(recognizer):
    key = built_in_background().key
    before = recognizer.library.model_stamps(key)
    assert recognizer.identify(other("Cori")).speaker is None
    with Recognizer(recognizer.library.folder, neural=False) as second:
        assert second.enroll("Cori", [enrollment("Cori")]).warnings == ()
    assert recognizer.identify(other("Cori")).speaker == "Cori"
    assert before.items() < recognizer.library.model_stamps(key).items()


def test_a_rebuild_resumes_and_gives_the_same_models(recognizer):
    key, before = built_in_background().key, recognizer.identify(other("John")).candidates
    recognizer.library.drop_models(keep=[])
    with Recognizer(recognizer.library.folder, neural=False) as reopened:
        with pytest.raises(Cancelled):
            reopened.prepare(cancel_after(1))
        assert len(reopened.library.model_stamps(key)) == 1
        assert [c.score for c in reopened.identify(other("John")).candidates] == pytest.approx(
            [c.score for c in before], abs=1e-3
        )


def test_a_model_that_is_built_across_a_restore_goes_to_nobody_else(recognizer, tmp_path, monkeypatch):
    def build_and_restore(*arguments):
        monkeypatch.setattr(Modeller, "build", build)
        restore(library, tmp_path / "other" / FILE_NAME)
        return build(*arguments)

    library, build = recognizer.library, Modeller.build
    with Recognizer(tmp_path / "other", neural=False) as other_one:
        cori = other_one.enroll("Cori", [enrollment("Cori")])
        layouts = other_one.library.layouts(cori.speaker.id)
    linda = library.named("Linda").id
    assert (linda, library.recordings(linda)[0].id) == (cori.speaker.id, *cori.recording_ids)
    with library.changing() as sql:
        sql.execute("DELETE FROM models WHERE speaker_id = ?", (linda,))
    monkeypatch.setattr(Modeller, "build", build_and_restore)
    recognizer.prepare()
    assert library.layouts(cori.speaker.id) == layouts
    assert [recognizer.identify(other(name)).speaker for name in ("Cori", "Linda")] == ["Cori", None]


def test_reviews_warn_and_save_nothing(recognizer):
    assert "Linda" in recognizer.review([other("Linda")], "Ada").warnings[0]
    assert recognizer.review([other("Linda")], "Linda").warnings == ()
    assert TWO_VOICES in recognizer.review([enrollment("Cori"), other("John")]).warnings
    assert "only" in recognizer.review([other("Cori")]).warnings[0]
    assert recognizer.preview("Cori", [enrollment("Cori")]).identify(other("Cori")).speaker == "Cori"
    assert len(recognizer.library.speakers()) == 2


def test_another_voice_and_music_stay_out_of_an_enrollment(recognizer):
    cori, tune = enrollment("Cori"), music(6 * RATE, np.random.default_rng(3))
    recognizer.library.delete(recognizer.library.named("John").id)
    parts = cori[: 12 * RATE], other("John")[: 6 * RATE], cori[12 * RATE :], tune * cori.std() / tune.std()
    enrolled = recognizer.enroll("Cori", [np.concatenate(parts)])
    assert [
        bool(re.search(r"[5-8] s that sound like someone else.* 0:1[0-2]", w)) for w in enrolled.warnings
    ] == [True, False]
    assert "other sounds" in enrolled.warnings[1]
    assert enrolled.speaker.speech_seconds < len(cori) / RATE + 1
    assert recognizer.identify(other("Cori")).speaker == "Cori"
    assert recognizer.identify(other("John")[: 6 * RATE]).verdict == "unknown"


def test_music_cannot_be_enrolled(recognizer):
    with pytest.raises(SidError, match="no speech"):
        recognizer.enroll("Band", [music(10 * RATE, np.random.default_rng(3))])


def test_poor_sound_is_blamed_only_where_it_is_poor(recognizer):
    rng, cori = np.random.default_rng(0), other("Cori")[: 3 * RATE]
    hall = replace(Room.random(rng), reverberation_seconds=0.7, echo_gain=2, noise_gain=0.3)
    assert recognizer.identify(cori).advice is None
    assert "microphone" in recognizer.identify(hall.record(cori, rng)).as_json()["advice"]


def test_an_outdated_background_gives_way_and_is_told_of_once(recognizer):
    library = recognizer.library
    library.set_background(pack(replace(built_in_background(), recipe="older")))
    library.drop_models(keep=[])
    for told in (True, False):
        with Recognizer(library.folder, neural=False) as reopened:
            assert ["train-background" in notice for notice in reopened.notices] == [True] * told
            assert reopened.identify(other("John")).speaker == "John"
    assert library.background()


def test_a_refused_or_cancelled_enrollment_leaves_nothing(recognizer):
    with pytest.raises(SidError, match="needs 3 s"):
        recognizer.enroll("Ada", [speak(0, 2)])
    with pytest.raises(Cancelled):
        recognizer.enroll("Ada", [speak(0, 8)], progress=cancel_after(1))
    assert recognizer.library.find("Ada") is None


def test_undo_takes_back_one_enrollment_only(recognizer):
    first = recognizer.enroll("Cori", [enrollment("Cori")])
    second = recognizer.enroll("Cori", [other("Cori")], add=True)
    recognizer.undo(first)
    assert [r.id for r in recognizer.library.recordings(first.speaker.id)] == list(second.recording_ids)
    recognizer.undo(recognizer.enroll("Ada", [speak(0, 8)]))
    assert recognizer.library.find("Ada") is None


def test_quality_names_the_double(recognizer):
    twin = recognizer.enroll("Twin", [other("John")]).speaker
    assert recognizer.quality(twin.id).confused_with == ("John",)
    assert recognizer.quality(recognizer.library.named("Linda").id).grade == "good"


def test_a_wrong_neural_file_changes_nothing(recognizer, tmp_path):
    (tmp_path / "model.onnx").write_text("not a network")
    with pytest.raises(SidError, match="not a speaker model"):
        recognizer.use_neural(tmp_path / "model.onnx")
    assert not recognizer.neural_active and recognizer.identify(other("John")).speaker == "John"


def test_enrolled_speakers_gain_the_neural_stage(recognizer, neural_model):
    recognizer.use_neural(neural_model)
    results = [recognizer.identify(other(name)[: 2 * RATE]) for name in ("Linda", "John", "Cori")]
    assert [result.speaker for result in results] == ["Linda", "John", None]
    assert results[0].timings.neural > results[0].timings.rescoring


def test_a_library_that_takes_no_models_still_identifies(recognizer, monkeypatch):
    def refuse(*arguments):
        raise SidError("The disk is read-only.")

    recognizer.library.drop_models(keep=[])
    with Recognizer(recognizer.library.folder, neural=False) as reopened:
        monkeypatch.setattr(reopened.library, "store_model", refuse)
        assert reopened.identify(other("John")).speaker == "John"


def test_a_damaged_background_names_its_cure(recognizer):
    recognizer.library.set_background(b"damaged")
    with pytest.raises(SidError, match="--built-in"):
        recognizer.prepare()


def test_an_index_survives_a_deletion_meanwhile_and_is_kept_after_a_renaming(recognizer):
    def delete_john(done, total):
        if john := recognizer.library.find("John"):
            recognizer.library.delete(john.id)

    recognizer.settings = replace(recognizer.settings, search=SearchOptions(distance="kl"))
    (linda,) = recognizer.identifier(progress=delete_john).members
    recognizer.library.rename(linda.id, "Ada")
    recognizer.prepare(cancel_after(0))  # a rebuild would report progress
    assert recognizer.identify(other("Linda")).speaker == "Ada"


def test_an_index_that_fails_in_the_background_is_reported(recognizer, monkeypatch):
    monkeypatch.setattr(methods, "TreeSearch", lambda *_: 1 / 0)
    recognizer.settings = replace(recognizer.settings, search=SearchOptions("ohmc"))
    assert recognizer.live_identifier().identify(other("John")).speaker == "John"
    with pytest.raises(ZeroDivisionError):
        wait_for(lambda: not recognizer.live_identifier())


def test_listening_goes_on_while_models_are_built_but_never_names_the_deleted(recognizer, monkeypatch):
    def named(name):
        return recognizer.live_identifier().identify(other(name)).speaker

    def slow_build(*arguments):
        may_finish.wait(60)
        return build(*arguments)

    assert named("John") == "John"
    may_finish, build, library = threading.Event(), Modeller.build, recognizer.library
    library.enroll("Cori", read_takes(built_in_background(), [enrollment("Cori")]).usable)
    monkeypatch.setattr(Modeller, "build", slow_build)
    assert (named("John"), named("Cori")) == ("John", None)
    library.delete(library.named("John").id)
    library.rename(library.named("Linda").id, "Ada")
    assert (named("John"), named("Linda")) == (None, "Ada")
    may_finish.set()
    wait_for(lambda: named("Cori") == "Cori")
    assert named("John") is None


def test_listening_goes_on_while_another_program_holds_the_library(recognizer):
    before = recognizer.live_identifier()
    with closing(sqlite3.connect(recognizer.library.database.path)) as restoring:
        restoring.execute("BEGIN EXCLUSIVE")
        assert recognizer.live_identifier() is before
    recognizer.library.delete(recognizer.library.named("John").id)
    assert [member.name for member in recognizer.live_identifier().members] == ["Linda"]


def test_changing_the_setting_switches_the_networks(recognizer, neural_model):
    recognizer.settings = replace(recognizer.settings, neural_model=str(neural_model))
    assert recognizer.identify(other("John")).timings.neural > 0.001
    recognizer.settings = replace(recognizer.settings, neural_model=None)
    assert not recognizer.neural_active


def test_someone_enrolled_twice_is_found(recognizer):
    recognizer.enroll("Cori", enrollment("Cori").tolist())
    assert recognizer.duplicates() == []
    recognizer.enroll("Twin", [other("John").tolist()])
    assert [{speaker.name for speaker in pair} for pair in recognizer.duplicates()] == [{"John", "Twin"}]


def test_loose_arguments_work_or_are_refused(recognizer):
    folder = RESOURCES / "demo/enroll"
    assert recognizer.enroll("Cori", folder.glob("Cori.*")).created
    assert [r.speaker for r in recognizer.identify_files(str(folder / "John.opus"))] == ["John"]
    for samples in ([100, -100] * RATE, (RATE, other("John"))):
        with pytest.raises(SidError):
            recognizer.identify(samples)
