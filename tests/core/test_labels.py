import contextlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonbench import InputError
from phonbench.formats.labels import labels_beside, read_phone_tiers, read_tiers, tiers_beside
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


def rows(tier):
    return [(item.start_s, item.end_s, item.label) for item in tier.intervals]


@pytest.mark.parametrize(
    "content",
    [
        "signal a\r\nnfields 1\r\n#\r\n\t0.25\t125\tsil\r\n\t0.5\t125\t@:\r\n",
        "0 2500000 sil\n2500000 5000000 @:\n.\n",
        "0 2500000 sil -310.5 SIL\n2500000 5000000 @: -99.25\n",
        "0 2500000 x^x-sil+@:=t@x_x/A:0_0\n2500000 5000000 x^sil-@:+t=x@1_2/A:0_0\n",
        "0.000000\t0.250000\tsil\n0.25 5e-1 @:\n",
    ],
    ids=["ESPS", "HTK", "HTK with scores", "HTS", "seconds"],
)
def test_dialects_of_lab(tmp_path, content):
    (tmp_path / "a.lab").write_text(content)
    assert rows(read_phone_tiers(labels_beside(tmp_path / "a.wav"), 0)[0]) == [(0, 0.25, "sil"), (0.25, 0.5, "@:")]


def aligned(name, first, last, text):
    slots = f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" {slots}>{value}</ALIGNABLE_ANNOTATION></ANNOTATION>'
    )


def referring(name, parent, text, previous=""):
    links = f'ANNOTATION_REF="{parent}"' + f' PREVIOUS_ANNOTATION="{previous}"' * bool(previous)
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}" {links}>{value}</REF_ANNOTATION></ANNOTATION>'


ELAN = f"""<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT>
<HEADER><MEDIA_DESCRIPTOR MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="500"/><TIME_SLOT TIME_SLOT_ID="t2"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="1500"/></TIME_ORDER>
<TIER TIER_ID="gloss">{referring("g", "m2", "PL")}</TIER>
<TIER TIER_ID="morphs">{referring("m2", "w", "-a", "m1")}{referring("m1", "w", "ŋ")}</TIER>
<TIER TIER_ID="words">{aligned("w", "t1", "t3", "ŋa &amp;")}</TIER>
<TIER TIER_ID="phones@Ann">{aligned("p1", "t1", "t2", "ŋ")}{aligned("p2", "t2", "t3", "a")}</TIER>
</ANNOTATION_DOCUMENT>"""


def test_elan_with_an_offset_untimed_slots_and_dependent_tiers(tmp_path):
    (tmp_path / "a.eaf").write_text(ELAN, encoding="utf-8")
    assert {tier.name: rows(tier) for tier in tiers_beside(tmp_path / "a.wav", 0)} == {
        "gloss": [(1.5, 2, "PL")],
        "morphs": [(1, 1.5, "ŋ"), (1.5, 2, "-a")],
        "words": [(1, 2, "ŋa &")],
        "phones@Ann": [(1, 1.5, "ŋ"), (1.5, 2, "a")],
    }
    assert [tier.name for tier in read_phone_tiers(labels_beside(tmp_path / "a.wav"), 0)] == ["phones@Ann"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.eaf", ELAN.replace("?>", '?><!DOCTYPE a [<!ENTITY e "x">]>'), "document type"),
        ("a.eaf", ELAN.replace('ANNOTATION_REF="w"', 'ANNOTATION_REF="g"'), "gives it a time"),
        ("a.eaf", ELAN.replace(' TIME_VALUE="1500"', ""), "gives it a time"),
        ("a.eaf", "<html/>", "other kind of XML"),
        ("a.lab", "0 1600 a\n", "too small"),
        ("a.lab", "0.5 0.2 a\n", "line 1 ends before"),
        ("a.lab", "#\n0.5 125 a\n0.4 125 b\n", "line 3"),
    ],
    ids=range(7),
)
def test_a_damaged_file_beside_a_recording_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_phone_tiers(labels_beside(tmp_path / "a.wav"), 16000)


@given(
    sample=st.sampled_from([("a.eaf", ELAN), ("a.lab", "#\n0.5 125 a\n0.7 125 b"), ("a.lab", "0 2500000 a^b-c+d=")]),
    cut=st.floats(0, 1),
    gap=st.integers(0, 4),
    junk=st.text('0123456789tmwe-."<>/ \n#', max_size=4),
)
def test_any_lab_or_elan_file_is_read_or_refused(tmp_path, sample, cut, gap, junk):
    (name, text), at = sample, int(cut * len(sample[1]))
    (tmp_path / name).write_text(text[:at] + junk + text[at + gap :], encoding="utf-8")
    with contextlib.suppress(InputError):
        assert all(start_s <= end_s for tier in read_tiers(tmp_path / name, 0) for start_s, end_s, _ in rows(tier))


def test_files_are_found_in_any_case_unless_case_tells_recordings_apart(tmp_path):
    files = {"SA1.WAV": "", "sa1.Phn": "0 8 s", "SA1.WRD": "0 16 so", "n.wav": "", "N.wav": "", "N.phn": "0 8 ng"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    found = [(tier.name, *rows(tier)) for tier in tiers_beside(tmp_path / "SA1.WAV", 16)]
    assert found == [("phones", (0, 0.5, "s")), ("words", (0, 1, "so"))]
    assert (labels_beside(tmp_path / "N.wav"), labels_beside(tmp_path / "n.wav")) == (tmp_path / "N.phn", None)


def test_an_aligners_bare_transcript_is_no_tier(tmp_path):
    (tmp_path / "a.lab").write_text("2 cats sat on the mat\n")
    assert (tiers_beside(tmp_path / "a.wav", 0), labels_beside(tmp_path / "a.wav")) == ([], None)


def test_a_file_added_to_a_folder_that_was_listed_is_found(tmp_path):
    os.utime(tmp_path, (0, 0))
    assert labels_beside(tmp_path / "a.wav") is None
    (tmp_path / "a.phn").write_text("0 1 a")
    os.utime(tmp_path, (1, 1))
    assert labels_beside(tmp_path / "a.wav") == tmp_path / "a.phn"
