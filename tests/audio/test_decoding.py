import contextlib
import socket
import tracemalloc
import wave

import numpy as np
import pytest
import sounds
from hypothesis import given
from hypothesis import strategies as st

from pictale import audio
from pictale.audio import SAMPLE_RATE, decode, probe
from pictale.audio.decoding import cut_out
from pictale.errors import RecordingError
from pictale.spans import Span

# A glide never repeats itself, so a match with it shows that the time is right too.
TIME = np.arange(8 * SAMPLE_RATE) / SAMPLE_RATE
GLIDE = 0.3 * np.sin(2 * np.pi * (100 * TIME + 10 * TIME**2))
KINDS = {
    "8k.wav": {"rate": 8000},
    "96k.wav": {"rate": 96_000, "codec": "pcm_s24le"},
    "a.aiff": {},
    "a.flac": {"rate": 44_100},
    "a.mp3": {"rate": 44_100},
    "a.m4a": {"rate": 44_100},
    "streamable.m4a": {"rate": 44_100, "options": {"movflags": "faststart"}},
    "a.ogg": {"rate": 48_000},
    "a.webm": {"rate": 48_000},
    "video.mp4": {"rate": 48_000, "video_seconds": 12},
    "video.mkv": {"rate": 48_000, "video_seconds": 12},
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    return {name: sounds.write(folder / name, GLIDE, **how) for name, how in KINDS.items()}


def likeness(found, expected):
    size = min(len(found), len(expected))
    return np.corrcoef(found[:size], expected[:size])[0, 1]


def level(samples):
    return np.sqrt(np.mean(samples**2))


@pytest.mark.parametrize("kind", KINDS)
def test_the_container_and_the_rate_change_nothing(files, kind):
    samples = decode(files[kind])
    assert samples.dtype == np.float32
    assert len(samples) / SAMPLE_RATE == pytest.approx(8, abs=0.05)
    assert probe(files[kind]).seconds == pytest.approx(8, abs=0.1)
    assert likeness(samples, GLIDE) > 0.99
    assert level(samples) == pytest.approx(level(GLIDE), rel=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_is_that_part_of_the_whole(files, kind):
    samples = decode(files[kind], 4.5, 6.25)
    assert len(samples) == 1.75 * SAMPLE_RATE
    expected = decode(files[kind])[round(4.5 * SAMPLE_RATE) :]
    # WebM and Matroska stamp their packets to the millisecond.
    lags = range(-16, 17) if kind.endswith(("webm", "mkv")) else [0]
    assert max(likeness(np.roll(samples, lag), expected) for lag in lags) > 0.99


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_file_that_breaks_off_is_reported(files, kind, share, tmp_path):
    content = files[kind].read_bytes()
    (tmp_path / kind).write_bytes(content[: int(len(content) * share)])
    for read in (probe, decode):
        with pytest.raises(RecordingError, match=f"{kind} .*truncated"):
            read(tmp_path / kind)


def test_a_hole_in_a_file_is_reported(files, tmp_path):
    content = bytearray(files["a.flac"].read_bytes())
    content[len(content) // 3 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 3)
    (tmp_path / "hole.flac").write_bytes(content)
    with pytest.raises(RecordingError, match="damaged"):
        decode(tmp_path / "hole.flac")


@pytest.mark.parametrize(
    ("name", "options"),
    [("live.webm", {"live": "1"}), ("bare.mp3", {"write_xing": "0"}), ("bare.aac", None)],
)
def test_a_file_that_states_no_length_is_whole(tmp_path, name, options):
    path = sounds.write(tmp_path / name, GLIDE, 48_000, options=options)
    assert probe(path).seconds == pytest.approx(8, abs=0.1)
    assert len(decode(path, 5, 7)) == 2 * SAMPLE_RATE


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_a_wav_whose_recorder_never_wrote_its_size_is_whole(tmp_path, size):
    content = bytearray(sounds.write(tmp_path / "a.wav", GLIDE).read_bytes())
    place = content.index(b"data") + 4
    content[place : place + 4] = size.to_bytes(4, "little")
    (tmp_path / "a.wav").write_bytes(content)
    assert len(decode(tmp_path / "a.wav")) == len(GLIDE)


def test_mp3_files_that_were_joined_are_read_to_the_end(tmp_path):
    parts = [sounds.write(tmp_path / f"{n}.mp3", GLIDE, 44_100).read_bytes() for n in range(2)]
    (tmp_path / "joined.mp3").write_bytes(b"".join(parts) + b"TAG" + bytes(125))
    assert len(decode(tmp_path / "joined.mp3")) / SAMPLE_RATE == pytest.approx(16, abs=0.2)


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1)])
def test_a_silent_or_inverted_channel_loses_nothing(tmp_path, gains):
    path = sounds.write(tmp_path / "a.wav", np.outer(GLIDE, gains))
    assert np.allclose(np.abs(decode(path)), np.abs(GLIDE), atol=1e-3)


def test_a_microphone_a_speaker_keeps_both(tmp_path):
    early, late = GLIDE * (TIME < 4), 0.05 * GLIDE * (TIME >= 4)
    samples = decode(sounds.write(tmp_path / "a.wav", np.column_stack([early, late])))
    assert likeness(samples[4 * SAMPLE_RATE :], GLIDE[4 * SAMPLE_RATE :]) > 0.99


def test_a_very_quiet_recording_is_turned_up_in_spite_of_a_click(tmp_path):
    quiet = GLIDE / 300
    quiet[:5] = 0.9
    samples = decode(sounds.write(tmp_path / "a.wav", quiet))
    assert level(samples[100:]) > 0.03
    assert np.abs(samples).max() <= 1


def test_silence_stays_silence(tmp_path):
    assert not decode(sounds.write(tmp_path / "a.wav", np.zeros((8000, 2)))).any()


def test_a_clip_leaves_out_what_it_omits(files):
    samples = cut_out(decode(files["a.aiff"], 1, 5), (Span(0, 2), Span(3, 3.5)), 1)
    kept = ((TIME >= 2) & (TIME < 3)) | ((TIME >= 3.5) & (TIME < 5))
    assert np.allclose(samples, GLIDE[kept], atol=1e-3)


@pytest.mark.parametrize(("start", "end"), [(9, None), (8.5, 9), (2, 30)])
def test_a_cut_outside_the_file_is_refused(files, start, end):
    with pytest.raises(RecordingError, match=r"lasts 8.0 s, so the cut .* lies outside it"):
        decode(files["a.flac"], start, end)


def test_a_recording_past_the_limit_is_refused_but_a_cut_of_it_is_cheap(tmp_path):
    path = tmp_path / "long.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 1, 1000, 0, "NONE", ""))
        file.writeframes(b"\x80" * (4 * 3600 * 1000))
    tracemalloc.start()
    with pytest.raises(RecordingError, match=r"4\.0 hours, and the limit"):
        decode(path)
    assert len(decode(path, 12_000, 12_010)) == 10 * SAMPLE_RATE
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize(
    ("content", "reason"),
    [(None, "does not exist"), (b"", "is empty"), (b"Dear colleague,\n" * 50, "is not audio")],
)
def test_a_bad_file_is_named_with_the_reason(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(RecordingError, match=f"bad.wav {reason}"):
        decode(tmp_path / "bad.wav")


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    path = sounds.write(tmp_path / "a.wav", GLIDE)
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"\xe9\xff\xfe\xe9"))
    assert len(decode(path)) == len(GLIDE)


def test_a_header_without_sound_is_empty(tmp_path):
    header = sounds.write(tmp_path / "a.wav", GLIDE).read_bytes().partition(b"data")[0]
    (tmp_path / "a.wav").write_bytes(header + b"data" + bytes(4))
    with pytest.raises(RecordingError, match="is empty"):
        decode(tmp_path / "a.wav")


def test_samples_that_are_not_numbers_are_reported(tmp_path):
    path = sounds.write(tmp_path / "a.wav", np.append(GLIDE, np.nan), codec="pcm_f32le")
    with pytest.raises(RecordingError, match="not numbers"):
        decode(path)


@pytest.mark.parametrize("name", ["100% a:b.wav", "录音.wav", "pipe:0"])
def test_a_name_is_only_a_name(files, tmp_path, name):
    (tmp_path / name).write_bytes(files["8k.wav"].read_bytes())
    assert len(decode(tmp_path / name)) == len(GLIDE)


def test_a_playlist_reaches_no_other_file_and_no_server(tmp_path):
    sounds.write(tmp_path / "other.mp3", GLIDE)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in {
            "list.wav": "ffconcat version 1.0\nfile other.mp3\n",
            "local.m3u8": playlist.format("other.mp3"),
            "remote.m3u8": playlist.format(address),
        }.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(RecordingError, match="not audio"):
                decode(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@given(kind=st.sampled_from(sorted(KINDS)), place=st.integers(0, 600), junk=st.binary(max_size=8))
def test_a_damaged_header_gives_sound_or_a_reason(files, kind, place, junk):
    content = bytearray(files[kind].read_bytes())
    content[place : place + len(junk)] = junk
    path = files[kind].with_stem("damaged")
    path.write_bytes(content)
    with contextlib.suppress(RecordingError):
        assert np.isfinite(decode(path, 0, 1)).all()


def test_every_public_test_file_that_ffmpeg_decodes_is_read(shared_data):
    refused = set()
    for path in (shared_data / "formats" / "audio").glob("*/*"):
        try:
            assert path.suffix not in audio.ENDINGS or len(decode(path))
        except RecordingError:
            refused.add(path.name)
    without_decoder = {f"test-8000Hz-le-3ch-5S-{bits}bit.wav" for bits in (36, 45, 53)}
    big_endian = {"test-44100Hz-2ch-32bit-float-be.wav", "test-44100Hz-be-1ch-4bytes.wav"}
    assert refused == {"full.wma", *big_endian, *without_decoder}


@pytest.mark.parametrize("ending", ["webm", "mp4", "mkv"])
def test_sound_after_a_dropout_keeps_its_time(tmp_path, ending):
    samples = np.concatenate([sounds.tone(40), np.zeros(8 * SAMPLE_RATE), sounds.tone(2)])
    whole = sounds.write(tmp_path / f"a.{ending}", samples, 48_000)
    path = sounds.with_dropout(whole, 10, 0.7)
    for start in (0, 5):
        is_loud = np.abs(decode(path, start))[(41 - start) * SAMPLE_RATE :] > 0.1
        assert 41 + is_loud.argmax() / SAMPLE_RATE == pytest.approx(48, abs=0.02)
    with pytest.raises(RecordingError, match=r"damaged: 8\.0 s of its sound are missing"):
        decode(sounds.with_dropout(whole, 10, 8))
