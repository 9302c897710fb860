import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonbench import InputError
from phonbench.formats.labels import read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.phones import phone_class
from phonbench.formats.textgrid import Tier, read_textgrid
from phonbench.records import TOKEN_KINDS, Interval
from support import needs_praat, praat

SHORT = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 1 <exists> 1 "IntervalTier" "phones" 0 1 2\n'
SHORT += '0 5e-05 "é" 5e-05 1 "a ""b"""'
BINARY = (
    b"ooBinaryFile\x08TextGrid"
    + bytes(16)
    + b"\x01\0\0\0\x01\x08TextTier\0\x01a"
    + bytes(16)
    + b"\0\0\0\x01"
    + bytes(8)
    + b"\0\x01x"
)


@needs_praat
@pytest.mark.parametrize("form", ["text file", "short text file", "chronological text file", "binary file"])
@pytest.mark.parametrize("label", ["plain", 'ŋ̃ "quoted" ! = 3 𝼆', "é"])
def test_every_form_that_praat_writes(tmp_path, form, label):
    quoted = label.replace('"', '""')
    script = 'Create TextGrid: -1, 2, "phones bell", "bell"\nInsert boundary: 1, 0.00005\n'
    script += f'Set interval text: 1, 2, "{quoted}"\n'
    praat(tmp_path, script + f'Insert point: 2, 1.5, "x" + newline$ + "y"\nSave as {form}: "a.TextGrid"')
    assert read_textgrid(tmp_path / "a.TextGrid") == [
        Tier("phones", False, [Interval(-1, 0.00005, ""), Interval(0.00005, 2, label)]),
        Tier("bell", True, [Interval(1.5, 1.5, "x\ny")]),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_windows_line_ends(tmp_path, encoding):
    (tmp_path / "a").write_bytes(SHORT.replace("\n", "\r\n").encode(encoding))
    assert [phone.label for phone in read_textgrid(tmp_path / "a")[0].intervals] == ["é", 'a "b"']


@given(
    start=st.sampled_from([SHORT.encode(), BINARY]),
    cut=st.integers(0, 130),
    gap=st.integers(0, 9),
    junk=st.binary(max_size=6),
)
def test_a_damaged_textgrid_is_read_or_refused_but_never_crashes(tmp_path, start, cut, gap, junk):
    (tmp_path / "a").write_bytes(start[:cut] + junk + start[cut + gap :])
    with contextlib.suppress(InputError):
        assert all(isinstance(tier, Tier) for tier in read_textgrid(tmp_path / "a"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.TextGrid", SHORT[:-12], "ends too early"),
        ("a.TextGrid", SHORT.replace("0 1 2", "0 1 999999999999"), "ends too early"),
        ("a.TextGrid", SHORT.replace('"TextGrid"', '"Pitch 1"'), "other kind of object"),
        ("a.TextGrid", SHORT.replace("> 1", '> 2 "IntervalTier" "words" 0 1 0').replace("phones", "x"), "'words', 'x'"),
        ("a.phn", "0 10 h#\n10 x\n", "line 2"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_phone_tiers(tmp_path / name, 16000)


@given(st.text(alphabet="0123456789 \n\tab-.٣", max_size=40))
def test_any_phn_file_is_read_or_refused(tmp_path, text):
    (tmp_path / "a.phn").write_text(text, encoding="utf-8")
    with contextlib.suppress(InputError):
        assert all(p.end_s >= p.start_s for p in read_phone_tiers(tmp_path / "a.phn", 16000)[0].intervals)


@pytest.mark.parametrize(
    ("expected", "labels"),
    [
        ("stop", "T k pʰ t̪ ɡ dʲ kː"),
        ("nasal", "NG m ŋ n̩ ɲ"),
        ("vowel", "AA1 ER0 ih aɪ ˈiː ã ɚ ow aj"),
        ("approximant", "Y r ɹ ɫ j el"),
        ("other", "CH tʃ d͡ʒ ts s ç sil sp spn h# dx ɾ ʔ <unk>"),
    ],
)
def test_phone_classes(expected, labels):
    assert {label: phone_class(label) for label in labels.split()} == dict.fromkeys(labels.split(), expected)


def tokens_in(labels, name="phones"):
    tier = Tier(name, False, [Interval(n / 10, (n + 1) / 10, label) for n, label in enumerate(labels.split())])
    return list(tokens_from_phones(tier, "a.wav", TOKEN_KINDS))


def test_tokens_from_an_aligner():
    tokens = tokens_in("sil K AE1 N IY0 T S", "Ann - phones")
    assert [(t.kind, t.time_s, t.consonant, t.context) for t in tokens] == [
        ("stop_release", 0.17, "K", "AE1"),
        ("vowel", 0.25, "K", "AE1"),
        ("nasal_closure", 0.3, "N", "AE1"),
        ("nasal_release", 0.4, "N", "IY0"),
        ("vowel", 0.45, "N", "IY0"),
    ]
    assert {token.speaker for token in tokens} == {"Ann"}
    assert len({token.id for token in tokens}) == len(tokens)


def test_in_timit_a_stops_label_starts_at_its_release():
    assert [t.time_s for t in tokens_in("h# d aa kcl k iy") if t.kind == "stop_release"] == [0.1, 0.4]


@pytest.mark.parametrize(("labels", "vowels"), [("d y n ə", ["y", "ə"]), ("d yː", ["yː"]), ("d y uw", ["uw"])])
def test_y_is_a_vowel_in_ipa_and_a_glide_in_arpabet(labels, vowels):
    assert [token.context for token in tokens_in(labels) if token.kind == "vowel"] == vowels
