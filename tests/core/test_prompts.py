from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonbench.errors import InputError
from phonbench.study.sittings.prompts import BUILT_IN, Prompt, caution_about, read_prompts, summary_of, write_prompts

SYLLABLES = read_prompts(BUILT_IN["Syllables"])


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_lists_are_balanced(name):
    cells = Counter((prompt.consonant, prompt.position, prompt.context) for prompt in read_prompts(BUILT_IN[name]))
    assert Counter(cell[:2] for cell in cells) == {(c, p): 6 for c in "mn" for p in ("initial", "final")}
    assert all(cells["m", position, vowel] == cells["n", position, vowel] == 1 for _, position, vowel in cells)


def test_a_list_comes_back_from_a_spreadsheet(tmp_path):
    (path := tmp_path / "mine.csv").write_bytes("Position;Text;Consonant\r\nFinal;=aŋ;ŋ\r\n;;\r\n".encode("utf-16"))
    prompts = read_prompts(path)
    assert prompts == [Prompt("=aŋ", "ŋ", "final")]
    for saved in (path, path.with_suffix(".parquet")):
        write_prompts(prompts + SYLLABLES, saved)
        assert read_prompts(saved) == prompts + SYLLABLES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,consonant\nma,m", "column named position"),
        ("text,consonant,position", "has 0"),
        ("text,consonant,position\nma,m,initial\nba,b,initial", r"prompt 2 \(ba\) has the consonant 'b'"),
        ("text,consonant,position\nña,ɲ,initial", "use m, n or ng"),
        ("text,consonant,position\nma,m,medial", "use initial or final"),
    ],
)
def test_a_bad_list_is_named(tmp_path, text, cause):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"mine.csv: .*{cause}"):
        read_prompts(tmp_path / "mine.csv")


@given(st.lists(st.sampled_from(["m", "ng", "final", ",", ",", "\n", '"', ";", " ", "é", "\x00"]), max_size=20))
def test_any_list_is_read_or_refused(tmp_path, parts):
    (tmp_path / "mine.csv").write_text("text,consonant,position\n" + "".join(parts), encoding="utf-8")
    try:
        assert all(prompt.text and prompt.kind for prompt in read_prompts(tmp_path / "mine.csv"))
    except InputError as error:
        assert "mine.csv" in str(error)


def test_a_list_that_would_spoil_the_model_gets_a_caution():
    assert [caution_about(read_prompts(path)) for path in BUILT_IN.values()] == ["", ""]
    assert "no model" in caution_about([Prompt("ma", "m"), Prompt("an", "n", "final")])
    initial = [Prompt("Say mat again", "m"), Prompt("Say gnat again", "N")]
    assert (caution_about(initial), summary_of(initial)) == ("", "A round has 1 initial m, 1 initial n.")
    assert "“Say sum again” seems" in caution_about([*initial, Prompt("Say sum again", "m", "final")])
