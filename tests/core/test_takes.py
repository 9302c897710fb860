import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from booth import RATE_HZ, in_room, room, said, without_nasal
from phonbench.analysis.takes.faults import check_take
from phonbench.analysis.takes.inputs import GATED, band_edge_hz, check_input, check_room
from phonbench.audio import ArrayRecording
from phonbench.study.sittings.live_take import LiveTake, Timing
from phonbench.synthesis import CHILD, MAN, WOMAN
from support import not_speech

MA, RELEASE_S = said("m aa")
PRACTICE = [in_room(said(phones)[0]) for phones in ("m aa", "n iy", "uw m", "ey n")]


def audio(samples, rate_hz=RATE_HZ):
    return ArrayRecording(samples, rate_hz)


def with_hole(samples, at_s):
    return samples * ~(np.abs(np.arange(len(samples)) / RATE_HZ - at_s) < 0.003)


@pytest.mark.parametrize("voice", [MAN, WOMAN, CHILD], ids=["man", "woman", "child"])
@pytest.mark.parametrize(("phones", "kind"), [("n iy", "nasal_release"), ("aa m", "nasal_closure")])
def test_a_good_take_has_no_faults_and_shows_its_landmark(voice, phones, kind):
    speech, landmark_s = said(phones, voice=voice)
    check = check_take(audio(in_room(speech)), [kind])
    assert (check.faults, check.landmark.time_s) == ((), pytest.approx(0.6 + landmark_s, abs=0.012))
    assert np.abs(check.pulses_s - check.landmark.time_s).min() < 0.007


@pytest.mark.parametrize(
    ("fault", "samples"),
    [
        ("clipped", in_room(4 * MA).clip(-1, 1)),
        ("clipped", 0.3 * in_room(4 * MA).clip(-1, 1)),
        ("too quiet", in_room(MA / 20, level_db=-85)),
        ("noisy", in_room(MA, level_db=-38)),
        ("dropout", with_hole(in_room(MA), 0.68 + RELEASE_S)),
        ("cut off", in_room(MA[round(0.04 * RATE_HZ) :], before_s=0)),
        ("no nasal", in_room(without_nasal())),
        ("no speech", room(2)),
        ("no speech", in_room(room(0.03, -15))),
    ],
)
def test_each_fault_is_found_and_no_other(fault, samples):
    assert check_take(audio(samples), ["nasal_release"]).faults == (fault,)


def test_a_trimmed_recording_needs_no_silence():
    assert check_take(audio(MA), ["nasal_release"], trimmed=True).faults == ()


@pytest.mark.parametrize("name", not_speech())
def test_what_is_not_speech_is_no_take(name):
    sound = not_speech()[name]
    assert "no speech" in check_take(sound, ["nasal_release"]).faults
    check_take(sound, ["nasal_release"], trimmed=True)
    check_input([sound])


def test_the_room_is_judged_by_its_level():
    quiet, loud, muted = (check_room(audio(samples)) for samples in (room(2, -66), room(2, -42), 0 * room(2)))
    assert ("−66 dB" in quiet.summary, quiet.warnings) == (True, ())
    assert "loud" in loud.warnings[0]
    assert "muted" in muted.warnings[0]


@pytest.mark.parametrize("rate_hz", [16000, 22050, 44100, 48000, 96000])
def test_a_plain_input_passes_at_any_rate(rate_hz):
    takes = [soxr.resample(take, RATE_HZ, rate_hz) for take in PRACTICE]
    assert check_input([audio(take + room(9)[: len(take)], rate_hz) for take in takes]).warnings == ()


@pytest.mark.parametrize("link_hz", [8000, 16000])
def test_a_headset_that_the_system_resamples_is_caught(link_hz):
    sent = (soxr.resample(soxr.resample(take, RATE_HZ, link_hz), link_hz, RATE_HZ) for take in PRACTICE)
    takes = [audio(np.round(take * 2**15) / 2**15) for take in sent]
    assert band_edge_hz(takes) == pytest.approx(link_hz / 2, abs=500)
    (warning,) = check_input(takes).warnings
    assert f"about {link_hz // 2000} kHz" in warning


@pytest.mark.parametrize("shut_gain", [0, 0.05])
def test_a_noise_gate_is_caught(shut_gain):
    def gated(take):
        loud = np.flatnonzero(np.abs(take) > 0.03)
        gain = np.full(len(take), float(shut_gain))
        gain[loud[0] : loud[-1] + round(0.2 * RATE_HZ)] = 1
        return audio(take * gain)

    assert GATED in check_input([gated(take) for take in PRACTICE]).warnings


def test_an_echoing_room_is_no_gate():
    tail = room(0.5, -45) * np.exp(-np.arange(RATE_HZ // 2) / RATE_HZ * 15)
    echoing = [in_room(np.convolve(said(phones)[0], np.r_[1, tail])) for phones in ("m aa", "uw n")]
    assert check_input(list(map(audio, echoing))).warnings == ()


def feed(live, samples, block=960):
    for start in range(0, len(samples), block):
        if live.feed(samples[start : start + block]):
            break
    return live


@settings(max_examples=12)
@given(wait_s=st.floats(0.4, 3), block=st.integers(200, 5000), level_db=st.sampled_from([-200, -66, -45]))
def test_a_take_ends_one_post_roll_after_its_speech(wait_s, block, level_db):
    live = feed(LiveTake(None, RATE_HZ, Timing()), in_room(MA, wait_s, 2, level_db), block)
    assert 0.3 < live.duration_s - (wait_s + len(MA) / RATE_HZ) < 0.45 + 3 * block / RATE_HZ


def test_a_click_and_a_short_pause_do_not_end_a_take():
    samples = np.concatenate([in_room(room(0.03, -15), 0.5, 1), in_room(MA, 0, 0.25), in_room(MA, 0, 2)])
    assert feed(LiveTake(None, RATE_HZ, Timing()), samples).duration_s > len(samples) / RATE_HZ - 2


def test_the_light_and_the_key():
    live, lights = LiveTake(None, RATE_HZ, Timing(on_silence=False)), []
    for step in (lambda: feed(live, room(0.3)), lambda: feed(live, in_room(MA, 0, 2)), live.finish):
        step()
        lights.append(live.light)
    pressed_s = live.duration_s
    assert [*lights, feed(live, room(2)).light] == ["amber", "green", "amber", "red"]
    assert live.duration_s == pytest.approx(pressed_s + 0.4, abs=0.021)


def test_the_file_is_whole_and_exact_after_every_block(tmp_path):
    steps = np.r_[-(2**23), 2**23 - 1, np.random.default_rng(0).integers(-(2**23), 2**23, 3001)]
    live = LiveTake(tmp_path / "take.wav", RATE_HZ, Timing())
    for stop in (1001, 2002, 3003):
        live.feed((steps[stop - 1001 : stop] / 2**23).astype(np.float32))
        np.testing.assert_array_equal(soundfile.read(tmp_path / "take.wav", dtype="int32")[0] >> 8, steps[:stop])
    live.interrupt()
