import contextlib
import struct

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from phonbench import InputError
from phonbench.audio import ArrayRecording, find_recordings, open_recording
from support import spoken

SAMPLES = spoken().samples


def whole(audio):
    return audio.read(0, audio.length)


@pytest.mark.parametrize(
    ("name", "form", "subtype", "tolerance"),
    [
        ("a.wav", "WAV", "PCM_U8", 1e-2),
        ("a.wav", "WAV", "PCM_16", 4e-5),
        ("a.wav", "WAV", "PCM_24", 1e-6),
        ("a.wav", "WAV", "FLOAT", 0),
        ("a.wav", "WAV", "DOUBLE", 0),
        ("a.wav", "WAV", "ULAW", 2e-2),
        ("a.wav", "WAVEX", "PCM_24", 1e-6),
        ("a.wav", "RF64", "PCM_16", 4e-5),
        ("a.w64", "W64", "PCM_16", 4e-5),
        ("a.flac", "FLAC", "PCM_16", 4e-5),
        ("a.aiff", "AIFF", "PCM_16", 4e-5),
        ("SA1.WAV", "NIST", "PCM_16", 4e-5),
    ],
)
def test_each_form_gives_back_its_samples(tmp_path, name, form, subtype, tolerance):
    soundfile.write(tmp_path / name, SAMPLES, 16000, subtype, format=form)
    audio = open_recording(tmp_path / name)
    assert (audio.rate_hz, audio.warning) == (16000, None)
    np.testing.assert_allclose(whole(audio), SAMPLES, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "subtype"), [("a.mp3", None), ("a.ogg", None), ("a.wav", "GSM610"), ("a.wav", "MS_ADPCM")]
)
def test_a_compressed_file_reads_the_same_in_any_order(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, np.tile(SAMPLES, 14), 16000, subtype)
    audio, at_once = (
        open_recording(tmp_path / name),
        soundfile.read(tmp_path / name, 14 * len(SAMPLES), dtype="float32")[0],
    )
    for first in (300_000, 17, 123_457):
        np.testing.assert_allclose(audio.read(first, 5000), at_once[first : first + 5000], atol=1e-6)


def test_channels_are_chosen_and_never_mixed(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([SAMPLES, -0.5 * SAMPLES], axis=1), 16000, "FLOAT")
    np.testing.assert_array_equal(whole(open_recording(tmp_path / "a.wav")), SAMPLES)
    np.testing.assert_array_equal(whole(open_recording(tmp_path / "a.wav", channel=2)), -0.5 * SAMPLES)
    with pytest.raises(InputError, match="no channel 3"):
        open_recording(tmp_path / "a.wav", channel=3)


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_a_header_that_was_never_finished_gives_the_whole_sound(tmp_path, size):
    soundfile.write(path := tmp_path / "a.wav", SAMPLES, 16000)
    data = bytearray(path.read_bytes())
    data[4:8], data[40:44] = struct.pack("<I", min(size + 36, 0xFFFFFFFF)), struct.pack("<I", size)
    path.write_bytes(data)
    np.testing.assert_allclose(whole(open_recording(path)), SAMPLES, atol=4e-5)
    assert path.read_bytes() == data


@pytest.mark.parametrize(("name", "form"), [("a.wav", "WAV"), ("a.flac", "FLAC"), ("a.aif", "AIFF"), ("a.sph", "NIST")])
def test_a_file_cut_short_gives_what_is_there_and_a_warning(tmp_path, name, form):
    soundfile.write(path := tmp_path / name, SAMPLES, 16000, format=form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    audio = open_recording(path)
    assert name in audio.warning
    assert 0.3 < audio.length / len(SAMPLES) < 0.6
    np.testing.assert_allclose(whole(audio), SAMPLES[: audio.length], atol=4e-5)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.wav", b"", "empty"),
        ("text.wav", b"hello", "not a sound file"),
        ("header.wav", b"RIFF\x24\x7d\0\0WAVEfmt \x10\0\0\0\x01\0", "header"),
        ("memo.m4a", b"\0\0\0 ftypM4A ", "ffmpeg"),
        ("old.sph", b"NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\n", "ffmpeg"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        open_recording(tmp_path / name)


def test_rates_out_of_range_and_samples_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "slow.wav", SAMPLES, 4000)
    with pytest.raises(InputError, match="4000 Hz"):
        open_recording(tmp_path / "slow.wav")
    soundfile.write(tmp_path / "nan.wav", [0, np.nan, 0], 16000, "FLOAT")
    with pytest.raises(InputError, match="not numbers"):
        whole(open_recording(tmp_path / "nan.wav"))


@given(changes=st.lists(st.tuples(st.integers(0, 60), st.integers(0, 255)), max_size=4), length=st.integers(1, 500))
def test_a_damaged_header_is_read_or_refused_but_never_crashes(tmp_path, changes, length):
    soundfile.write(path := tmp_path / "a.wav", SAMPLES[:300], 16000)
    data = bytearray(path.read_bytes())
    for offset, value in changes:
        data[offset] = value
    path.write_bytes(data[:length])
    with contextlib.suppress(InputError):
        assert np.isfinite(whole(open_recording(path))).all()


@given(rate_hz=st.sampled_from([8000, 11025, 22050, 44100, 48000, 96000, 192000, 20001]), first=st.integers(1000, 9000))
def test_resampling_any_stretch_gives_the_closed_form(rate_hz, first):
    audio = ArrayRecording(np.sin(2 * np.pi * 1234 * np.arange(rate_hz) / rate_hz), rate_hz)
    expected = np.sin(2 * np.pi * 1234 * np.arange(first, first + 700) / 16000)
    np.testing.assert_allclose(audio.read(first, 700, 16000), expected, atol=2e-3)


def test_there_is_silence_on_either_side():
    assert ArrayRecording(np.ones(2), 8000).read(-2, 6).tolist() == [0, 0, 1, 1, 0, 0]


def test_a_folder_is_searched_in_depth_and_in_any_case(tmp_path):
    for name in ("b.WAV", "a/c.flac", "._b.WAV", ".hidden/d.wav", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_recordings(tmp_path) == [tmp_path / "a/c.flac", tmp_path / "b.WAV"]


def test_takes_that_were_set_aside_are_found_only_when_their_folder_is_opened(tmp_path):
    (tmp_path / "set-aside").mkdir()
    for name in ("a.wav", "wav", "set-aside/b.wav"):
        (tmp_path / name).touch()
    assert [[path.name for path in find_recordings(tmp_path / folder)] for folder in (".", "set-aside")] == [
        ["a.wav"],
        ["b.wav"],
    ]
