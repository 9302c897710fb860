import json
import queue
import random
import resource
from contextlib import contextmanager
from itertools import islice

import numpy as np
import pytest
import soundfile

from booth import RATE_HZ, in_room, phones_of, room, said, without_nasal
from phonbench.api.batch import Monitor
from phonbench.api.classifying import train
from phonbench.api.examples import find_sources, origin_of
from phonbench.api.learner import Learner, Progress
from phonbench.audio import ArrayRecording, open_recording
from phonbench.classify.learning import LearningCurve, Point
from phonbench.classify.model_file import read_model
from phonbench.errors import InputError
from phonbench.report.parts import Line
from phonbench.study.sittings.adding import add_recording
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.cues import STEPS
from phonbench.study.sittings.log import Input
from phonbench.study.sittings.prompts import BUILT_IN, NASAL_KINDS, Prompt, read_prompts
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench.study.study import Study

SOURCE = Input("USB microphone", 2, RATE_HZ)
SYLLABLES = read_prompts(BUILT_IN["Syllables"])
FEW = [Prompt("mah", "m", "initial", "aa"), Prompt("nah", "n", "initial", "aa"), Prompt("een", "n", "final", "iy")]


class Seated:
    """A conductor with no window and no device: samples go straight in."""

    def __init__(self, folder, prompts=FEW, step="takes"):
        self.speaker, self.learner, self._posts = SpeakerFolder(folder, "S01", prompts), Learner(folder), queue.Queue()
        self.conductor = Conductor(
            self.speaker, SOURCE, on_silence=True, recognise=self.learner.recognise, post=self._posts.put, changed=list
        )
        self.conductor.go_to(step)

    @property
    def position(self):
        return self.speaker.turns.next.round, self.speaker.turns.done_in_round

    def settle(self):
        while self.conductor.clerk.busy or not self._posts.empty():
            self._posts.get(timeout=120)()

    def hear(self, samples):
        while self.conductor.light == "red":
            self.conductor.press()
        self.settle()
        for start in range(0, len(samples), 4800):
            self.conductor.hear(samples[start : start + 4800])
        self.settle()
        return self.speaker.log.takes

    def answer(self, phones=None, gain=1):
        self.hear(room(0))
        speech = said(phones or phones_of(self.conductor.cue.prompt), len(self.speaker.log.takes))[0]
        self.hear(in_room(gain * speech, 1.6 if self.conductor.verdict.warnings else 0.5, 0.8).clip(-1, 1))
        return self.conductor.heard.take

    def leave(self):
        self.conductor.stop()
        self.settle()
        self.conductor.close()


@pytest.fixture
def seated(tmp_path):
    yield (seated := Seated(tmp_path / "S01"))
    seated.leave()


@contextmanager
def disk_full_at(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_each_round_is_the_whole_list_in_a_new_order_that_outlasts_a_restart(tmp_path):
    speaker = SpeakerFolder(tmp_path, "S01", SYLLABLES)
    rows = [turn.row for turn in islice(speaker.turns.open(), 48)]
    assert sorted(rows[:24]) == sorted(rows[24:]) == list(range(24)) != rows[:24] != rows[24:]
    speaker.close()
    assert [turn.row for turn in islice(SpeakerFolder(tmp_path, "S01").turns.open(), 48)] == rows


def test_room_and_practice_come_first_and_stay_out_of_the_study(tmp_path):
    seated = Seated(tmp_path, step="room")
    seated.hear(room(3))
    assert "quiet enough" in seated.conductor.verdict.summary
    assert [seated.answer().purpose for _ in FEW] == ["practice"] * 3
    assert "full band" in seated.conductor.verdict.summary
    take = seated.answer()
    seated.leave()
    study = Study(tmp_path)
    assert (study.recordings, len(list(tmp_path.rglob("*.wav")))) == ([take.recording], 5)
    (token,) = study.tokens(take.recording)
    assert (token.consonant, token.kind, token.speaker) == (take.prompt.consonant, take.prompt.kind, "S01")
    assert origin_of(take.recording)[1:] == ("sitting-01", "01")
    logged = json.loads((tmp_path / "sittings.json").read_text())["takes"][-1]
    assert logged["input"] == {"device": "USB microphone", "channel": 2, "rate_hz": RATE_HZ}


def test_a_sentence_outlasts_a_pause_and_its_nasal_is_found_among_the_other_words(tmp_path):
    seated = Seated(tmp_path, read_prompts(BUILT_IN["Words in sentences"]))
    for _ in range(3):
        seated.hear(room(0))
        word, landmark_s = said(f"{phones_of(seated.conductor.cue.prompt)} t ax l aw d")
        before = in_room(said("s ey")[0], 0.5, 0.5)
        seated.hear(np.r_[before, in_room(word, 0, 1)])
        take = seated.conductor.heard.take
        assert (take.faults, take.landmark_s) == ((), pytest.approx(len(before) / RATE_HZ + landmark_s, abs=0.03))
    seated.leave()


def test_practice_that_clips_is_not_called_fine(seated):
    seated.conductor.go_to("practice")
    for _ in FEW:
        seated.answer(gain=6)
    assert (seated.conductor.step_done, "clipped" in seated.conductor.verdict.warnings[0]) == (True, True)


def test_any_order_of_keys_loses_no_take_and_leaves_one_kept_a_turn(seated):
    rng, conductor, speaker = random.Random(0), seated.conductor, seated.speaker
    speech, listed = in_room(said("m aa n")[0], 0.5, 0.5), {}

    def with_shown(act):
        return lambda: (
            conductor.heard and conductor.heard.take and conductor.heard.take.turn and act(conductor.heard.take)
        )

    def speak():
        for block in np.array_split(speech[: rng.choice([9000, len(speech), len(speech)])], 4):
            conductor.hear(block)

    acts = [conductor.press, speak, seated.settle] * 5 + [conductor.pause, conductor.stop, conductor.skip]
    acts += [with_shown(conductor.retake), lambda: conductor.go_to(rng.choice([*STEPS, "takes", "takes"]))]
    acts += [with_shown(conductor.keep), with_shown(conductor.set_aside)]
    for _ in range(500):
        rng.choice(acts)()
        listed |= {take.number: take for take in speaker.log.takes if take.is_listed}
    conductor.stop()
    seated.settle()
    turns = [take.turn for take in speaker.kept_takes]
    assert len(set(turns)) == len(turns) > 2
    assert all(speaker.path_of(take).exists() for take in listed.values())
    assert sorted(speaker.folder.rglob("*.wav")) == sorted(map(speaker.path_of, speaker.log.takes))


def test_a_sitting_rests_after_each_round_and_when_nobody_speaks(seated):
    for _ in FEW:
        seated.answer()
    assert (seated.conductor.running, seated.conductor.verdict.summary) == (False, "Round 1 is done.")
    seated.hear(room(10))
    assert (seated.conductor.running, seated.position) == (False, (2, 0))
    assert "Nothing was heard" in seated.conductor.verdict.warnings[0]


def test_a_faulty_take_is_asked_for_again_but_not_for_ever(seated):
    takes = [seated.answer(gain=6) for _ in range(4)]
    assert [take.turn == takes[0].turn for take in takes] == [True, True, True, False]
    assert (all("clipped" in take.faults for take in takes), seated.speaker.kept) == (True, set())


def test_a_retake_keeps_the_earlier_take_which_can_come_back(seated):
    speaker, first = seated.speaker, seated.answer()
    sound = speaker.path_of(first).read_bytes()
    seated.conductor.retake(first)
    seated.settle()
    assert ("clipped" in seated.answer(gain=6).faults, speaker.kept) == (True, {first.number})
    seated.conductor.retake(first)
    seated.settle()
    second = seated.answer()
    assert (second.turn, Study(speaker.folder).recordings) == (first.turn, [second.recording])
    assert (speaker.path_of(first).read_bytes(), seated.conductor.running) == (sound, True)
    speaker.keep(first)
    assert (Study(speaker.folder).recordings, speaker.path_of(second).exists()) == ([first.recording], True)


def test_a_take_that_was_deleted_by_hand_can_be_retaken(seated):
    seated.speaker.path_of(first := seated.answer()).unlink()
    seated.conductor.retake(first)
    seated.settle()
    assert {seated.answer().number} == seated.speaker.kept != {first.number}


def test_a_skipped_prompt_is_not_asked_again_in_its_round(seated):
    seated.hear(room(0.2))
    skipped = seated.conductor.cue.turn
    seated.conductor.skip()
    seated.settle()
    assert skipped not in [seated.answer().turn, seated.answer().turn]
    assert seated.position == (2, 0)


@pytest.mark.parametrize("size", [10, 100_000])
def test_a_full_disk_keeps_what_was_recorded_and_the_sitting_goes_on(seated, size):
    kept, samples = seated.answer(), in_room(said("m aa")[0], 0.4)
    cut_short = seated.speaker.log.takes[-1]
    with disk_full_at(size):
        seated.hear(samples)
        assert (seated.conductor.running, "cannot be written" in seated.conductor.verdict.warnings[0]) == (False, True)
    again = seated.answer()
    assert (again.turn, seated.speaker.kept) == (cut_short.turn, {kept.number, again.number})
    if size > 10:
        written = open_recording(seated.speaker.path_of(cut_short))
        assert written.length > size // 3 - 4800
        np.testing.assert_allclose(written.read(0, written.length), samples[: written.length], atol=2**-23)


def test_lost_samples_spoil_a_take(seated):
    seated.hear(room(0.2))
    seated.conductor.hear(room(0.02), after_gap=True)
    assert (seated.answer().faults, seated.speaker.kept) == (("dropout",), set())


def test_one_window_at_a_time_and_no_log_is_overwritten(tmp_path):
    speaker = SpeakerFolder(tmp_path, "S01", FEW)
    with pytest.raises(InputError, match="another window"):
        SpeakerFolder(tmp_path, "S01")
    speaker.close()
    good = (log := tmp_path / "sittings.json").read_text()
    for text, cause in ((good[:50], "damaged"), ('{"format": 99}', "newer"), (good.replace("S01", "S02"), "of 'S02'")):
        log.write_text(text)
        with pytest.raises(InputError, match=cause):
            SpeakerFolder(tmp_path, "S01", FEW)
        assert log.read_text() == text
    with pytest.raises(InputError, match="speaker code"):
        SpeakerFolder(tmp_path, "../S01", FEW)


def test_a_folder_of_other_recordings_is_not_taken_for_a_speaker(tmp_path):
    soundfile.write(tmp_path / "interview.wav", room(0.1), RATE_HZ)
    with pytest.raises(InputError, match="holds other recordings"):
        SpeakerFolder(tmp_path, "S01", FEW)
    assert [path.name for path in tmp_path.iterdir()] == ["interview.wav"]


def test_a_stereo_recording_is_added_only_with_its_channel(seated, tmp_path):
    speech, release_s = said("m aa")
    soundfile.write(path := tmp_path / "mah.wav", np.c_[room(1)[: len(speech)], speech], RATE_HZ)
    with pytest.raises(InputError, match=r"mah\.wav: it has 2 channels"):
        add_recording(seated.speaker, path)
    take = add_recording(seated.speaker, path, channel=2)
    (source,) = find_sources(seated.speaker.folder, NASAL_KINDS, Monitor(notice=print), labelled=True)
    assert (take.landmark_s, source.channel) == (pytest.approx(release_s, abs=0.02), 2)
    assert seated.learner.update().problems == ()


def test_one_point_of_the_curve_shows_its_interval():
    chart = Progress(LearningCurve("", points=[Point(19, 0.96, 0.8, 0.99)])).chart
    assert [80, 99] in [list(layer.ys) for layer in chart.layers if isinstance(layer, Line)]


def test_existing_recordings_stand_in_for_takes(seated, tmp_path):
    def add(name, phones, *what):
        soundfile.write(tmp_path / name, said(phones)[0], RATE_HZ)
        return add_recording(seated.speaker, tmp_path / name, *what)

    takes = [add("een_2.flac", "iy n"), add("m-01.wav", "m iy"), add("x.wav", "aa ng", Prompt("", "ng", "final"))]
    study = Study(seated.speaker.folder)
    tokens = [study.tokens(take.recording)[0] for take in takes]
    assert [f"{t.consonant} {t.kind}" for t in tokens] == ["n nasal_closure", "m nasal_release", "ng nasal_closure"]
    assert study.path_of(takes[0].recording).read_bytes() == (tmp_path / "een_2.flac").read_bytes()
    assert (seated.position, FEW[seated.speaker.turns.next.row].text) == ((1, 2), "nah")
    with pytest.raises(InputError, match="already added"):
        add("m-02.wav", "m iy")
    with pytest.raises(InputError, match=r"monday\.wav: its name does not say"):
        add("monday.wav", "n ow")
    (tmp_path / "n-oral.phn").write_text("0 4000 d\n4000 8000 aa\n")
    with pytest.raises(InputError, match="no nasal next to a vowel"):
        add("n-oral.wav", "d aa")
    (tmp_path / "both.phn").write_text("0 4000 aa\n4000 8000 n\n8000 12000 iy\n")
    labelled = add("both.wav", "aa n iy")
    assert [t.kind for t in Study(study.folder).tokens(labelled.recording)] == ["nasal_closure", "nasal_release"]


def test_the_curve_does_not_fall_when_the_second_round_begins(tmp_path):
    seated = Seated(tmp_path, [prompt for prompt in SYLLABLES if prompt.position == "initial"])
    for number in range(1, 17):
        seated.answer()
        if number >= 12:
            assert seated.learner.update().curve.points[-1].accuracy > 0.6
    seated.leave()


def test_the_model_grows_with_the_takes_and_doubts_a_misread_one(tmp_path):
    seated = Seated(tmp_path, [prompt for prompt in SYLLABLES if prompt.position == "initial"])
    assert (seated.learner.update().model, seated.learner.progress.chart.layers) == (None, ())
    seated.hear(room(0))
    while seated.conductor.cue.prompt.context != "aa":  # where m and n are plainest
        seated.answer()
        seated.hear(room(0))
    misread = seated.answer("mn".replace(seated.conductor.cue.prompt.consonant, "") + " aa")
    while len(seated.speaker.kept) < 48:
        seated.answer()
    assert seated.learner.update().doubts[misread.recording].sounds_like == "mn".replace(misread.prompt.consonant, "")
    seated.conductor.retake(misread)
    seated.settle()
    retaken = seated.answer()
    progress = seated.learner.update()
    assert (retaken.recording in progress.doubts, progress.curve.points[-1].accuracy > 0.9) == (False, True)
    saved, trained = read_model(seated.learner.model_path), train(tmp_path)
    assert (saved.speakers, saved.parts[0].counts) == (("S01",), {"labial": 24, "alveolar": 24})
    assert trained.parts[0].counts == saved.parts[0].counts

    seated.conductor.go_to("try")
    for consonant in "nm":
        seated.hear(in_room(said(f"{consonant} aa", 999)[0]))
        assert (seated.conductor.heard.consonant, 0.5 < seated.conductor.heard.confidence <= 1) == (consonant, True)
    assert seated.learner.recognise(ArrayRecording(in_room(without_nasal()), RATE_HZ)).consonant == ""
    seated.leave()
