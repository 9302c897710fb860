import contextlib

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonbench import InputError
from phonbench.formats.tables import path_from, read_table, write_csv

CLEAN = "id,time_s,f2_hz,context\n007,0.125,1500.5,ɛ\nb,1.5,,é\n"
EXPECTED = [("007", 0.125, 1500.5, "ɛ"), ("b", 1.5, None, "é")]


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(content.encode(encoding))
    return read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        CLEAN.replace(",,", ",NA,"),
        CLEAN.replace(",,", ",--undefined--,"),
        CLEAN.replace("1500.5", '"1,500.5"'),
        CLEAN.replace("id,time_s,f2_hz", "ID,Time s,F2_Hz"),
        "Vowel study, spring\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_as_people_save_it(tmp_path, content, encoding):
    table = read(tmp_path, content, encoding)
    assert (table.columns, table.rows()) == (["id", "time_s", "f2_hz", "context"], EXPECTED)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n", "no header row"),
        ("id,f1_hz,F1_Hz\n", "more than one column"),
        ("id,f1_hz\na,5OO\n", "line 2, column f1_hz: '5OO' is not a number"),
        ("id,f1_hz\na,inf\n", "not a number"),
        ('id,f2_hz\na,"1,500"\n', "decimal comma or a thousands comma"),
        ("id;f2_hz\na;1.500\nb;900\n", "thousands"),
        ("id;time_s\na;1,5\nb;1.5\n", "use one or the other"),
        ("id,time_s\na,1,5\n", "line 2 has 3 cells"),
        ('id,time_s\n"a,1\nb,2\n', "not a readable table"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read(tmp_path, content)


@given(st.text(alphabet='id,;\t"\n\r.1_s -\0', max_size=40))
def test_any_text_is_read_or_refused(tmp_path, text):
    with contextlib.suppress(InputError):
        assert "id" in read(tmp_path, "id,time_s\n" + text).columns


@given(st.lists(st.text(alphabet="=+-@'\"ɛ1,;\n<b", min_size=1).filter(lambda text: text == text.strip()), min_size=1))
def test_text_comes_back_as_it_was_written(tmp_path, labels):
    write_csv(pl.DataFrame({"id": labels, "f1_hz": -1.5}), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv").rows() == [(label, -1.5) for label in labels]


def test_a_spreadsheet_sees_ipa_and_no_formula(tmp_path):
    write_csv(pl.DataFrame({"id": ["=1+1", "@", "ŋ"], "=x": 0.00001}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().decode() == "\ufeffid,'=x\n'=1+1,0.00001\n@,0.00001\nŋ,0.00001\n"


def test_a_failed_write_leaves_the_old_table_and_no_litter(tmp_path):
    def parts():
        yield pl.DataFrame({"id": ["new"]})
        raise InputError("stop")

    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(InputError):
        write_csv(parts(), tmp_path / "t.csv")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"t.csv": "old"}


def test_recordings_are_named_from_the_table_without_following_links(tmp_path):
    for folder in ("real/deep", "out"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "real/a.wav").touch()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    (tmp_path / "away").symlink_to(tmp_path / "real/deep")
    assert path_from(tmp_path / "out/t.csv", tmp_path / "link/a.wav") == "../link/a.wav"
    assert (tmp_path / "away" / path_from(tmp_path / "away/t.csv", tmp_path / "link/a.wav")).exists()


@given(st.text(alphabet="hdθ−ʔéŋɛ", min_size=1, max_size=4))
def test_utf_8_is_never_taken_for_anything_else(tmp_path, name):
    assert read(tmp_path, f"file,time_s\n{name}.wav,0.729")["file"][0] == f"{name}.wav"


def test_the_caller_may_name_the_key_columns_and_rename_others(tmp_path):
    (tmp_path / "t.csv").write_text("Prompts\ntext,F1\nma,500\n")
    assert read_table(tmp_path / "t.csv", keys=["text"], aliases={"f1": "f1_hz"}).to_dicts() == [
        {"text": "ma", "f1_hz": 500}
    ]


def test_parquet_reads_as_csv_does(tmp_path):
    pl.DataFrame({"ID": [7, 8], "F1_Hz": [500, float("nan")]}, strict=False).write_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").to_dict(as_series=False) == {"id": ["7", "8"], "f1_hz": [500, None]}
    (tmp_path / "t.parquet").write_bytes((tmp_path / "t.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match=r"t\.parquet: not a readable table"):
        read_table(tmp_path / "t.parquet")
