import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from matplotlib.image import imread

from phonbench import InputError, InputWarning
from phonbench.api.drawing import figure
from phonbench.audio import ArrayRecording
from phonbench.cli import main
from phonbench.formats.textgrid import Tier, write_textgrid
from phonbench.records import Interval, Span
from phonbench.report.figure import draw
from phonbench.report.figure_layers import LAYERS
from phonbench.report.figure_scene import Scene
from phonbench.study.marks import Mark
from phonbench.study.results import Choices, Proposals
from phonbench.study.study import Study
from support import saved


def test_sound_marks_and_labels_are_drawn_where_they_belong(tmp_path):
    times_s = np.arange(32000) / 16000
    audio = ArrayRecording(np.sin(2 * np.pi * 3000 * times_s) * np.exp(-(((times_s - 1.2) / 0.004) ** 2)), 16000)
    proposals = Proposals.of(Study(saved(tmp_path / "a.wav")), "a.wav", audio, Choices())
    tier = Tier("phones", False, [Interval(0.5, 1.2, "ŋ̃"), Interval(1.2, 1.201, "much too long")])
    marks = [Mark("1", "f2", 1.1, "blind", 1500), Mark("2", "f1", 1.1, "blind", measurable=False)]
    drawn = draw(Scene(proposals, Span(1, 1.5), 4000, ["waveform", "spectrogram"], marks, [], [tier]), 16, None, 100)
    waveform, spectrogram, labels = drawn.axes
    line_s, samples = waveform.lines[0].get_data()
    assert line_s[samples.argmax()] == pytest.approx(1.2, abs=0.001)
    (left_s, right_s, low_hz, high_hz), ink = spectrogram.images[0].get_extent(), spectrogram.images[0].get_array()
    row, column = (
        np.average(np.arange(len(sums)) + 0.5, weights=sums) / len(sums) for sums in (ink.sum(1), ink.sum(0))
    )
    assert left_s + column * (right_s - left_s) == pytest.approx(1.2, abs=0.0003)
    assert high_hz + row * (low_hz - high_hz) == pytest.approx(3000, abs=10)
    assert spectrogram.collections[0].get_offsets().tolist() == [[1.1, 1500]]
    assert [(text.get_text(), text.get_position()[0]) for text in labels.texts if text.get_visible()] == [("ŋ̃", 1.1)]
    assert (spectrogram.get_xlim(), spectrogram.get_ylim()) == ((1, 1.5), (0, 4000))


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_the_command_replaces_its_own_figure_but_no_other_file(tmp_path, suffix, start):
    write_textgrid([Tier("$\\x$", False, [Interval(0, 0.5, "$\\frac$ <b>\x01")])], tmp_path / "a.TextGrid")
    output = tmp_path / f"a.{suffix}"
    output.write_text("theirs")
    words = ["figure", str(saved(tmp_path / "a.wav")), "-o", str(output), "--end", "0.4", "--dpi", "50"]
    assert "exists already" in CliRunner().invoke(main, words).stderr
    assert CliRunner().invoke(main, [*words, "--overwrite", "--layers", ",".join(LAYERS)]).exit_code == 0
    assert CliRunner().invoke(main, [*words, "--layers", "waveform"]).exit_code == 0
    assert output.read_bytes().startswith(start)


def test_a_long_silence_is_drawn_at_the_size_asked_for_without_analyses(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000 * 40), 8000)
    with pytest.warns(InputWarning, match="up to 30 s"):
        figure(tmp_path / "a.wav", tmp_path / "a.png", width_cm=10.16, height_cm=5.08, dpi=50)
    assert imread(tmp_path / "a.png").shape[:2] == (100, 200)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start_s": 50}, "between 0 and"),
        ({"end_s": np.nan}, "between 0 and"),
        ({"layers": ["pitch"]}, "no layer"),
        ({"tiers": ["words"]}, "no tier"),
        ({"judge": "Ann"}, "has no marks"),
        ({"top_hz": 0}, "top frequency"),
        ({"dpi": 10**6}, "dots at most"),
    ],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        figure(saved(tmp_path / "a.wav"), tmp_path / "a.png", **options)
    assert not (tmp_path / "a.png").exists()
