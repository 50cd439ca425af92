import os
import shutil
import socketserver
import struct
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
import soundfile

from sid_desktop import SidError
from sid_desktop.audio import RATE, files, lossless
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.files import audio_files, read_audio, read_blocks
from sid_desktop.errors import Cancelled
from sid_desktop.paths import RESOURCES

ORDINARY = {
    "cd.wav": "-ar 44100 -ac 2",
    "studio.wav": "-ar 96000 -c:a pcm_s24le",
    "byte.wav": "-c:a pcm_u8",
    "double.wav": "-ar 48000 -c:a pcm_f64le",
    "phone.wav": "-ar 8000 -c:a pcm_mulaw",
    "right.wav": "-af pan=stereo|c1=c0",
    "inverted.flac": "-af pan=stereo|c0=c0|c1=-1*c0",
    "surround.wav": "-af pan=5.1|FC=c0",
    "planar.ogg": "-ar 48000 -af pan=7.1|FC=c0",
    "lengthless.wav": "-f wav -seekable 0",
    "memo.m4a": "-ar 44100",
    "podcast.mp3": "-ar 44100 -ac 2",
    "misnamed.wav": "-f mp3",
    "browser.webm": "-ar 48000 -c:a libopus",
    "video.mp4": "-f lavfi -i color=s=64x64:d=6 -c:v mpeg4",
    "old.aiff": "-ar 22050",
    "dictated.wav": "-ar 22050 -c:a adpcm_ms",
    "réunion 会議 %d: (1).ogg": "-ar 44100",
}


@pytest.fixture(scope="module")
def speech():
    return read_audio(RESOURCES / "demo/other/John.opus", end=6)


@pytest.fixture
def save(tmp_path, speech):
    """Saves the speech under a name, by way of the ffmpeg program if there are flags."""

    def save(name, flags=None):
        path = tmp_path / name
        soundfile.write(source := tmp_path / "source.wav" if flags else path, speech, RATE)
        if flags:
            if not shutil.which("ffmpeg"):
                pytest.skip("needs ffmpeg")
            subprocess.run(["ffmpeg", "-v", "error", "-i", source, *flags.split(), path], check=True)
        return path

    return save


def likeness(first, second):
    length = min(len(first), len(second))
    return np.corrcoef(first[:length], second[:length])[0, 1]


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files_give_the_same_speech(name, save, speech):
    samples = read_audio(save(name, ORDINARY[name]), warn=pytest.fail)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(len(speech), abs=0.1 * RATE)
    assert likeness(samples, speech) > 0.95
    assert 0.65 < samples.std() / speech.std() < 1.1  # ffmpeg takes 3 dB off when it makes stereo


def test_nist_sphere(tmp_path, speech):
    soundfile.write(tmp_path / "SA1.WAV", speech, RATE, format="NIST")
    np.testing.assert_allclose(read_audio(tmp_path / "SA1.WAV"), speech, atol=1e-4)


def test_many_channels_with_no_named_layout(tmp_path, speech):
    soundfile.write(tmp_path / "array.wav", np.outer(speech, np.arange(19) == 11), RATE)
    np.testing.assert_allclose(read_audio(tmp_path / "array.wav"), speech, atol=1e-4)


def test_files_joined_end_to_end_may_change_format(save, tmp_path):
    parts = save("a.mp3", "-ar 44100 -ac 2"), save("b.mp3", "-ar 48000")
    (tmp_path / "joined.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert len(read_audio(tmp_path / "joined.mp3")) / RATE == pytest.approx(12, abs=0.2)


@pytest.mark.parametrize(
    "name", ["cd.wav", "inverted.flac", "dictated.wav", "memo.m4a", "podcast.mp3", "browser.webm"]
)
def test_a_span_is_that_part_of_the_whole(name, save):
    path = save(name, ORDINARY[name])
    whole = read_audio(path)
    for start in (0.25, 3.5):
        span, first = read_audio(path, start, start + 1), round(start * RATE)
        assert len(span) == RATE
        # WebM keeps time in milliseconds.
        assert max(likeness(span, whole[first + shift :]) for shift in range(-16, 17)) > 0.98
    assert not len(read_audio(path, 60, 61))


@pytest.mark.parametrize("name", ["cut.wav", "cut.flac", "cut.mp3"])
def test_a_truncated_file_gives_what_it_has(name, save, speech):
    path = save(name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    samples = read_audio(path)
    assert 2 < len(samples) / RATE < 4
    assert likeness(samples, speech) > 0.95


def cut_short(data):
    return data[: len(data) // 2]


def with_a_hole(data):
    return cut_short(data) + np.random.default_rng(0).bytes(2000) + data[len(data) // 2 + 2000 :]


@pytest.mark.parametrize(
    ("name", "flags", "change", "warned"),
    [
        ("cut.flac", None, cut_short, True),
        ("cut.m4a", "-movflags +faststart", cut_short, True),
        ("holed.mp3", "-ar 44100", with_a_hole, True),
        ("holed.m4a", "-ar 44100", with_a_hole, True),
        ("headerless.mp3", "-q:a 4 -write_xing 0", lambda data: data, False),
        ("padded.mp3", "-ar 44100", lambda data: data + bytes(3000), False),
        ("joined.mp3", "-ar 44100", lambda data: data + data, False),
        ("joined-headerless.mp3", "-q:a 4 -write_xing 0", lambda data: data + data, False),
        ("lyrics.mp3", "-q:a 4 -write_xing 0", lambda data: data + b"LYRICSBEGIN" + b"la" * 3000, False),
        ("tagged.flac", None, lambda data: data + b"TAG" + bytes(125), False),
    ],
)
def test_only_lost_audio_gives_a_warning(name, flags, change, warned, save):
    path, warnings = save(name, flags), []
    path.write_bytes(change(path.read_bytes()))
    assert len(read_audio(path, warn=warnings.append)) > 2 * RATE
    assert [f"{name} is damaged" in warning for warning in warnings] == [True] * warned


@pytest.mark.parametrize("claimed_bytes", [0, 0x7FFFFFF0, 0xFFFFFFFF])
def test_a_wrong_length_in_the_header_is_ignored(claimed_bytes, save, speech):
    path = save("a.wav")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, 40, claimed_bytes)
    path.write_bytes(data)
    assert len(read_audio(path, warn=pytest.fail)) == len(speech)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "folder"),
        (lambda path: path.touch(), "empty"),
        (lambda path: os.mkfifo(path), "not an ordinary file"),
        (lambda path: path.write_text("not audio\n"), "not an audio or video file"),
        (lambda path: soundfile.write(path, np.full(99, np.nan), RATE, "FLOAT"), "NaN"),
        (lambda path: soundfile.write(path, np.zeros(99), 1), "rate of 1 Hz"),
        (lambda path: soundfile.write(path, np.zeros(99), 500_000_000), "rate of 500000000 Hz"),
        (lambda path: soundfile.write(path, np.zeros((99, 65)), RATE), "65 channels"),
    ],
)
def test_a_bad_file_is_named_with_its_reason(make, reason, tmp_path):
    make(tmp_path / "bad.wav")
    with pytest.raises(SidError, match=rf"bad\.wav: .*{reason}"):
        read_audio(tmp_path / "bad.wav")


def test_a_picture_has_no_sound_track(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 2 2 255 abcd")
    with pytest.raises(SidError, match="no sound track"):
        read_audio(tmp_path / "a.pgm")


@pytest.mark.parametrize("name", ["cd.wav", "inverted.flac", "memo.m4a", "podcast.mp3", "browser.webm"])
def test_damage_anywhere_gives_samples_or_a_message(name, save):
    path, rng = save(name, f"-t 1 {ORDINARY[name]}"), np.random.default_rng(0)
    intact = np.fromfile(path, np.uint8)
    for trial in range(40):
        damaged = intact.copy()
        damaged[rng.integers(100 if trial % 2 else len(intact), size=4)] = rng.integers(256, size=4)
        damaged.tofile(path)
        try:
            assert np.isfinite(read_audio(path)).all()
        except SidError as error:
            assert name in str(error)


def test_a_long_file_streams_in_bounded_memory_and_is_refused_whole(tmp_path, monkeypatch):
    soundfile.write(path := tmp_path / "long.flac", np.zeros(1200 * RATE, np.int16), RATE)
    monkeypatch.setattr(files, "MOST_LOADED_SECONDS", 60)
    read_audio(path, end=1)  # loads the decoder
    tracemalloc.start()
    try:
        assert sum(map(len, read_blocks(path))) == 1200 * RATE
        with pytest.raises(SidError, match="longer than 1 minutes"):
            read_audio(path)
        assert tracemalloc.get_traced_memory()[1] < 10e6  # the whole would take 77 MB
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(files, "MOST_STREAMED_SECONDS", 120)
    with pytest.raises(SidError, match="limit"):
        sum(map(len, read_blocks(path)))


def test_progress_reaches_the_end_and_can_cancel():
    path, reports = RESOURCES / "demo/conversation.opus", []
    seconds = sum(map(len, read_blocks(path, lambda *report: reports.append(report)))) / RATE
    assert reports[-1] == pytest.approx((seconds, seconds), abs=0.1)

    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        list(read_blocks(path, cancel))


@pytest.fixture
def server():
    """On loopback. It notes each visitor and hangs up."""
    with socketserver.TCPServer(("127.0.0.1", 0), lambda *visit: server.visits.append(visit)) as server:
        server.visits = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_no_path_or_playlist_reaches_a_url_or_another_file(tmp_path, save, server):
    save("private.wav")
    url = f"http://127.0.0.1:{server.server_address[1]}/a.mp3"
    playlists = {
        "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{url}\n#EXT-X-ENDLIST\n",
        "nested.m3u8": f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{url}.m3u8\n",
        "remote.wav": f"ffconcat version 1.0\nfile {url}\n",
        "local.wav": "ffconcat version 1.0\nfile private.wav\n",
    }
    for name, text in playlists.items():
        (tmp_path / name).write_text(text)
    for path in [url, f"concat:{tmp_path}/private.wav", *(tmp_path / name for name in playlists)]:
        with pytest.raises(SidError):
            read_audio(path)
        assert not server.visits


def test_files_are_read_without_portaudio():
    script = (
        "import sys; sys.modules['sounddevice'] = None\n"
        "from sid_desktop.audio.sources import FileSource\n"
        "print(len(next(FileSource(sys.argv[1]).chunks()).samples))"
    )
    command = [sys.executable, "-c", script, RESOURCES / "demo/conversation.opus"]
    assert subprocess.check_output(command).strip() == b"1600"


def test_a_folder_is_searched_through_links_and_past_hidden_files(tmp_path):
    for name in ["in/b.wav", "in/deep/er/a.mp3", "in/.DS_Store", "in/.git/c.wav", "out/d.wav"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    folder = tmp_path / "in"
    (folder / "link").symlink_to(tmp_path / "out")
    (folder / "deep/loop").symlink_to(folder)
    assert audio_files(folder) == [folder / name for name in ["b.wav", "deep/er/a.mp3", "link/d.wav"]]


def test_pieces_have_one_length_and_no_padding():
    pieces = list(in_pieces(np.split(np.arange(4000, dtype=np.float32), [7, 7, 3500]), 0.1))
    assert list(map(len, pieces)) == [1600, 1600, 800]
    assert np.array_equal(np.concatenate(pieces), np.arange(4000))


def test_stored_audio_survives_any_number_of_round_trips(speech):
    data = lossless.encode(speech)
    np.testing.assert_allclose(lossless.decode(data), speech, atol=2**-16)
    assert lossless.encode(lossless.decode(data)) == data


def test_audio_beyond_full_scale_is_stored_without_clipping(speech):
    assert likeness(lossless.decode(lossless.encode(speech * 30)), speech) > 0.9999


def test_stored_audio_must_be_flac_within_the_limit(save, monkeypatch):
    monkeypatch.setattr(lossless, "MOST_LOADED_SECONDS", 1)
    for data in [b"", b"junk", save("a.wav").read_bytes(), lossless.encode(np.zeros(2 * RATE))]:
        with pytest.raises(SidError, match="stored recording"):
            lossless.decode(data)


@pytest.mark.parametrize("gain", [1, 30])
def test_a_stream_is_stored_as_the_same_bytes_as_the_whole(speech, gain):
    """A recording is known again by its bytes."""
    loud = speech * gain
    whole = lossless.encode(loud / np.abs(loud).max(initial=1))
    assert lossless.encode_stream(lambda: in_pieces([loud], 0.37)) == whole


@pytest.mark.parametrize("seed", range(3))
def test_excerpts_are_exactly_those_parts_of_the_whole(speech, seed):
    data, rng = lossless.encode(np.tile(speech, 10)), np.random.default_rng(seed)
    whole = lossless.decode(data)
    edges = [0, *np.sort(rng.choice(len(whole), 22, replace=False)).tolist(), len(whole)]
    wanted = [[(edges[i], edges[i + 1]), (edges[i + 2], edges[i + 3])] for i in range(4 * (seed % 2), 24, 4)]
    for found, spans in zip(lossless.excerpts(data, wanted), wanted, strict=True):
        np.testing.assert_array_equal(found, np.concatenate([whole[start:stop] for start, stop in spans]))
