import json
import queue
import random
import resource
from collections import Counter
from contextlib import contextmanager
from itertools import islice

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from booth import RATE_HZ, in_room, phones_of, room, said
from phonbench.api.classifying import train
from phonbench.api.examples import origin_of
from phonbench.api.learner import Learner
from phonbench.audio import ArrayRecording, open_recording
from phonbench.classify.model_file import read_model
from phonbench.errors import InputError
from phonbench.study.sittings.adding import add_recording
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.cues import STEPS
from phonbench.study.sittings.log import Input
from phonbench.study.sittings.prompts import BUILT_IN, Prompt, read_prompts, write_prompts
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

    def settle(self):
        while self.conductor.busy or not self._posts.empty():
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


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_lists_are_balanced(name):
    cells = Counter((prompt.consonant, prompt.position, prompt.context) for prompt in read_prompts(BUILT_IN[name]))
    assert Counter(cell[:2] for cell in cells) == {(c, p): 6 for c in "mn" for p in ("initial", "final")}
    assert all(cells["m", position, vowel] == cells["n", position, vowel] == 1 for _, position, vowel in cells)


def test_a_list_comes_back_from_a_spreadsheet(tmp_path):
    (path := tmp_path / "mine.csv").write_bytes("Position;Text;Consonant\r\nFinal;=aŋ;ŋ\r\n;;\r\n".encode("utf-16"))
    prompts = read_prompts(path)
    assert prompts == [Prompt("=aŋ", "ŋ", "final")]
    write_prompts(prompts + SYLLABLES, path)
    assert read_prompts(path) == prompts + SYLLABLES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,consonant\nma,m", "column named position"),
        ("text,consonant,position", "has 0"),
        ("text,consonant,position\nma,m,initial\nba,b,initial", r"prompt 2 \(ba\) has the consonant 'b'"),
        ("text,consonant,position\nma,m,medial", "use initial or final"),
    ],
)
def test_a_bad_list_is_named(tmp_path, text, cause):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=f"mine.csv: .*{cause}"):
        read_prompts(tmp_path / "mine.csv")


@given(st.lists(st.sampled_from(["m", "ng", "final", ",", ",", "\n", '"', ";", " ", "é", "\x00"]), max_size=20))
def test_any_list_is_read_or_refused(tmp_path, parts):
    (tmp_path / "mine.csv").write_text("text,consonant,position\n" + "".join(parts), encoding="utf-8")
    try:
        assert all(prompt.text and prompt.kind for prompt in read_prompts(tmp_path / "mine.csv"))
    except InputError as error:
        assert "mine.csv" in str(error)


def test_each_round_is_the_whole_list_in_a_new_order_that_outlasts_a_restart(tmp_path):
    speaker = SpeakerFolder(tmp_path, "S01", SYLLABLES)
    rows = [turn.row for turn in islice(speaker.open_turns(), 48)]
    assert sorted(rows[:24]) == sorted(rows[24:]) == list(range(24)) != rows[:24] != rows[24:]
    speaker.close()
    assert [turn.row for turn in islice(SpeakerFolder(tmp_path, "S01").open_turns(), 48)] == rows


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
    acts += [
        with_shown(lambda take, move=move: conductor.do(lambda: move(take)))
        for move in (speaker.keep, speaker.set_aside)
    ]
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
    assert (seated.conductor.running, seated.speaker.position) == (False, (2, 0))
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


def test_a_skipped_prompt_is_not_asked_again_in_its_round(seated):
    seated.hear(room(0.2))
    skipped = seated.conductor.cue.turn
    seated.conductor.skip()
    seated.settle()
    assert skipped not in [seated.answer().turn, seated.answer().turn]
    assert seated.speaker.position == (2, 0)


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


def test_existing_recordings_stand_in_for_takes(seated, tmp_path):
    def add(name, phones, *what):
        soundfile.write(tmp_path / name, said(phones)[0], RATE_HZ)
        return add_recording(seated.speaker, tmp_path / name, *what)

    takes = [add("een_2.flac", "iy n"), add("m-01.wav", "m iy"), add("x.wav", "aa ng", Prompt("", "ng", "final"))]
    study = Study(seated.speaker.folder)
    tokens = [study.tokens(take.recording)[0] for take in takes]
    assert [f"{t.consonant} {t.kind}" for t in tokens] == ["n nasal_closure", "m nasal_release", "ng nasal_closure"]
    assert study.path_of(takes[0].recording).read_bytes() == (tmp_path / "een_2.flac").read_bytes()
    assert (seated.speaker.position, FEW[next(seated.speaker.open_turns()).row].text) == ((1, 2), "nah")
    with pytest.raises(InputError, match="already added"):
        add("m-02.wav", "m iy")
    with pytest.raises(InputError, match=r"monday\.wav: its name does not say"):
        add("monday.wav", "n ow")
    (tmp_path / "both.phn").write_text("0 4000 aa\n4000 8000 n\n8000 12000 iy\n")
    labelled = add("both.wav", "aa n iy")
    assert [t.kind for t in Study(study.folder).tokens(labelled.recording)] == ["nasal_closure", "nasal_release"]


def test_the_model_grows_with_the_takes_and_doubts_a_misread_one(tmp_path):
    seated = Seated(tmp_path, [prompt for prompt in SYLLABLES if prompt.position == "initial"])
    assert (seated.learner.update().model, seated.learner.progress.chart.layers) == (None, ())
    for _ in range(47):
        seated.answer()
    prompt = seated.conductor.cue.prompt
    misread = seated.answer(f"{(other := 'mn'.replace(prompt.consonant, ''))} {prompt.context}")
    assert seated.learner.update().sounds_like == {misread.recording: other}
    seated.conductor.retake(misread)
    seated.settle()
    seated.answer()
    progress = seated.learner.update()
    assert (progress.sounds_like, progress.curve.enough) == ({}, True)
    saved, trained = read_model(seated.learner.model_path), train(tmp_path)
    assert (saved.speakers, saved.parts[0].counts) == (("S01",), {"labial": 24, "alveolar": 24})
    assert trained.parts[0].counts == saved.parts[0].counts

    seated.conductor.go_to("try")
    for consonant in "nm":
        seated.hear(in_room(said(f"{consonant} ow", 999)[0]))
        assert (seated.conductor.heard.consonant, seated.conductor.heard.confidence > 0.8) == (consonant, True)
    assert seated.learner.recognise(ArrayRecording(in_room(said("b aa")[0]), RATE_HZ)).consonant == ""
    seated.leave()
