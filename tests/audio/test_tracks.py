"""The container's clock, several tracks and channels, and chained files."""

import shutil
import subprocess
from itertools import count

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, fftconvolve

from sid_desktop import SidError
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.audio.files import list_tracks, read_audio, read_channels
from sid_desktop.paths import RESOURCES

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")

SECONDS = 12
VIDEO = f"-f lavfi -i color=s=16x16:r=2:d={SECONDS} -c:v mpeg4"


def speaking(name, *spans):
    speech, placed = read_audio(RESOURCES / f"demo/other/{name}.opus"), np.zeros(SECONDS * RATE, np.float32)
    for start, end in spans:
        placed[start * RATE : end * RATE] = speech[start * RATE : end * RATE] * 0.05 / speech.std()
    return placed


@pytest.fixture(scope="module")
def john():
    return speaking("John", (0, 4), (8, 12))


@pytest.fixture(scope="module")
def linda():
    return speaking("Linda", (5, 10))


@pytest.fixture
def save(tmp_path):
    """Each of `tracks` is shaped (n,) or (channels, n)."""
    numbers = count()

    def save(suffix, *tracks, flags="", before=""):
        words = []
        for track in tracks:
            soundfile.write(source := tmp_path / f"{next(numbers)}.wav", np.transpose(track), RATE, "FLOAT")
            words += [*before.split(), "-i", source]
        maps = [f"-map {index}" for index in range(len(tracks) + ("-i " in flags))]
        path = tmp_path / f"{next(numbers)}.{suffix}"
        subprocess.run(["ffmpeg", "-v", "error", *words, *" ".join([flags, *maps]).split(), path], check=True)
        return path

    return save


def heard_at(samples, part):
    return correlate(samples, part, "valid").argmax() / RATE


def gain(samples, part):
    return samples[: len(part)] @ part / (part @ part)


def in_a_room(samples, seed):
    response = np.random.default_rng(seed).standard_normal(RATE // 3) * np.exp(-np.arange(RATE // 3) / 900)
    response[:40] = 0
    return fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)].astype(np.float32)


def hiss(seed):
    return 1e-4 * np.random.default_rng(seed).standard_normal(SECONDS * RATE, np.float32)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mov", "ts"])
def test_sound_that_starts_late_in_a_video_starts_late(suffix, save, john):
    path = save(suffix, john[: 4 * RATE], before="-itsoffset 5", flags=f"{VIDEO} -ar 48000")
    assert heard_at(read_audio(path), john[: 2 * RATE]) == pytest.approx(5, abs=0.03)
    assert heard_at(read_audio(path, start=3), john[: 2 * RATE]) == pytest.approx(2, abs=0.03)


@pytest.mark.parametrize(("suffix", "codec"), [("webm", "libopus"), ("mka", "flac"), ("ts", "aac")])
def test_a_gap_in_the_clock_is_silence(suffix, codec, save, john):
    path = save(suffix, john, flags=f"-af asetpts=PTS+gte(T\\,6)*5/TB -c:a {codec}")
    whole, late = read_audio(path, warn=pytest.fail), john[9 * RATE : 11 * RATE]
    assert heard_at(whole, late) - heard_at(whole, john[: 2 * RATE]) == pytest.approx(14, abs=0.03)
    for start in (8, 13):  # in the gap, and after it
        assert start + heard_at(read_audio(path, start), late) == pytest.approx(
            heard_at(whole, late), abs=0.01
        )


@pytest.mark.parametrize("pace", [0.97, 1.03])
def test_a_sound_card_that_drifts_is_kept_to_the_clock(pace, save, john):
    path = save("mka", john, flags=f"-af asetnsamples=320,asetpts=PTS*{pace} -c:a pcm_s16le")
    assert heard_at(read_audio(path), john[11 * RATE : -RATE // 2]) == pytest.approx(11 * pace, abs=0.11)


def test_a_clock_that_starts_over_loses_nothing(save, john, tmp_path):
    (path := tmp_path / "joined.ts").write_bytes(2 * save("ts", john).read_bytes())
    assert len(read_audio(path)) / RATE == pytest.approx(2 * SECONDS, abs=0.3)


@pytest.mark.parametrize("second", ["-ac 1 -c:a libopus", "-ac 2 -c:a libopus", "-ar 44100 -c:a libvorbis"])
def test_every_link_of_a_chained_ogg_is_read(second, save, john, linda, tmp_path):
    links = save("ogg", john, flags="-c:a libopus"), save("ogg", linda, flags=second)
    (path := tmp_path / "chain.ogg").write_bytes(b"".join(link.read_bytes() for link in links))
    late = linda[6 * RATE : 8 * RATE]
    assert len(read_audio(path, warn=pytest.fail)) / RATE == pytest.approx(2 * SECONDS, abs=0.05)
    for start in (0, 5, 15):
        assert start + heard_at(read_audio(path, start), late) == pytest.approx(SECONDS + 6, abs=0.03)


def test_a_chain_that_is_cut_in_a_header_gives_its_whole_links(save, john, tmp_path):
    link = save("opus", john).read_bytes()
    (path := tmp_path / "chain.opus").write_bytes(link + link[:40])
    assert len(read_audio(path)) == len(john)


@pytest.mark.parametrize("suffix", ["wav", "mka", "mp3"])
def test_tags_in_another_encoding_do_no_harm(suffix, save, john):
    path = save(suffix, john, flags="-metadata title=caf\udce9 -metadata:s:a title=caf\udce9")
    assert len(read_audio(path)) == len(john)
    assert list_tracks(path)[0].label.isprintable()


LAYOUTS = {
    "one each": lambda a, b: [a, b],
    "the first silent": lambda a, b: [0 * a, a + b],
    "a mix and its parts": lambda a, b: [a + b, a, b],
    "a mix and one part": lambda a, b: [a, a + b],
    "copies": lambda a, b: [a + b, a + b],
    "stereo tracks": lambda a, b: [[a + b, a + b], [a, a], [b, b]],
    "one that ends early": lambda a, b: [b[: 10 * RATE], a],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_track_is_heard_once(layout, save, john, linda):
    heard = read_audio(save("mp4", *LAYOUTS[layout](john, linda)))
    assert [gain(heard, john), gain(heard, linda)] == pytest.approx([1, 1], abs=0.1)


def test_the_user_may_choose_tracks(save, john, linda):
    path = save("mkv", john, linda, flags="-metadata:s:a:1 title=Guest -metadata:s:a:1 language=fra")
    assert [track.label for track in list_tracks(path)] == ["Track 1", "Track 2 (Guest, fra)"]
    for heard in (read_audio(path, tracks=[2]), *join(read_channels(path, tracks=[2]))):
        assert [gain(heard, john), gain(heard, linda)] == pytest.approx([0, 1], abs=0.1)
    with pytest.raises(SidError, match=r"no track 3.*Guest"):
        read_audio(path, tracks=[1, 3])


SEPARATE = {
    "left and right": lambda a, b: [[a, b]],
    "one far fainter": lambda a, b: [[a + hiss(0), b / 20 + hiss(1)]],
    "among dead inputs": lambda a, b: [[hiss(0), a, 0 * a, b]],
    "a mix that lags its parts": lambda a, b: [np.roll(a + b, 700), a, b],
    "microphones that bleed": lambda a, b: [
        [a + in_a_room(b, 0) / 6 + hiss(0), b + in_a_room(a, 1) / 6 + hiss(1)]
    ],
    **{name: LAYOUTS[name] for name in ("one each", "a mix and its parts", "stereo tracks")},
}


@pytest.mark.parametrize("layout", SEPARATE)
def test_people_on_their_own_channels_come_apart(layout, save, john, linda):
    first, second = join(read_channels(save("mka", *SEPARATE[layout](john, linda), flags="-c:a flac")))
    assert np.corrcoef(first, john)[0, 1] > 0.97 < np.corrcoef(second, linda)[0, 1]
    assert first[5 * RATE : 7 * RATE].std() < first.std() / 100
    assert second[RATE : 4 * RATE].std() < max(second.std() / 100, 1.1 * hiss(1).std())


TOGETHER = {
    "dual mono": lambda a, b: [[a + b, a + b]],
    "panned": lambda a, b: [[a + b / 2, a / 2 + b]],
    "a pair in a room": lambda a, b: [[in_a_room(a, i) + in_a_room(b, i + 2) + hiss(i) for i in range(2)]],
    "one dead channel": lambda a, b: [[hiss(0), a + b]],
    "a third voice in the middle": lambda a, b: [
        [voice * (np.arange(len(a)) < 8 * RATE) + speaking("Cori", (8, 12)) for voice in (a, b)]
    ],
    **{name: LAYOUTS[name] for name in ("the first silent", "a mix and one part", "copies")},
}


@pytest.mark.parametrize("layout", TOGETHER)
def test_channels_that_share_their_people_are_mixed(layout, save, john, linda):
    path = save("mka", *TOGETHER[layout](john, linda), flags="-c:a flac")
    assert np.array_equal(join(read_channels(path)), [read_audio(path)])


def test_two_who_talk_at_once_throughout_come_apart(save):
    voices = [speaking(name, (0, SECONDS)) for name in ("John", "Linda")]
    rows = join(read_channels(save("mka", *voices, flags="-c:a flac")))
    assert min(gain(row, voice) for row, voice in zip(rows, voices, strict=True)) > 0.95


def test_a_few_words_that_are_never_heard_alone_are_not_lost(save, john, linda):
    aside = speaking("Cori", (0, 4))
    rows = join(read_channels(save("mka", john, linda, aside, flags="-c:a flac")))
    assert gain(rows.sum(axis=0), aside) == pytest.approx(1, abs=0.1)
