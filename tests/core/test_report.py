import io
import json
import zipfile
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from phonbench import InputError
from phonbench.api.comparing import comparison
from phonbench.cli import main
from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.paired import paired
from phonbench.formats.tables import read_table, write_csv
from phonbench.report import numbers, topics
from phonbench.report.parts import Chart, Sheet

LABELS = ["<b>x", "=1+1", "$\\frac$", "ŋ&"]


def run(*words):
    result = CliRunner().invoke(main, ["compare", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def tables(tmp_path):
    rng = np.random.default_rng(0)
    truth = pl.DataFrame(
        {"id": [f"={n}" for n in range(80)], "context": LABELS * 20, "f2_hz": rng.normal(1500, 200, 80).round()}
    )
    found = truth.select("id", pl.col("f2_hz") + 30 * rng.standard_t(3, 80), f2_gross_p=rng.random(80))
    write_csv(truth, tmp_path / "<i>truth.csv")
    write_csv(
        found[2:].with_columns(f2_low_hz=pl.col("f2_hz") - 40, f2_high_hz=pl.col("f2_hz") + 40), tmp_path / "found.csv"
    )
    return tmp_path / "<i>truth.csv", tmp_path / "found.csv"


def test_the_page_stands_alone_keeps_labels_as_text_and_holds_its_data(tables, tmp_path):
    run(*tables, "-o", tmp_path / "r.html", "--outlier", "f2_hz=50")
    page = BeautifulSoup((tmp_path / "r.html").read_bytes(), "html.parser")
    assert not page.select("b, i, script, link")
    assert set(LABELS) <= {cell.text for cell in page.select("td")}
    assert {tag.get("src", tag.get("href"))[:5] for tag in page.select("[src], [href]")} == {"data:", "#sect"}
    drawings = [ElementTree.fromstring(b64decode(image["src"].split(",")[1])) for image in page.select("img")]
    assert set(LABELS) <= {text for drawing in drawings for text in drawing.itertext()}
    assert "Hasegawa-Johnson, M. (1996)" in page.text
    zipfile.ZipFile(io.BytesIO(b64decode(page.select_one("a[download]")["href"].split(",")[1]))).extractall(
        tmp_path / "data"
    )
    inside = json.loads((tmp_path / "data/errors.json").read_text())["measures"]["f2_hz"]
    assert f"{inside['mae']:.1f} [{inside['mae_low']:.1f}, {inside['mae_high']:.1f}]" in page.text
    assert "'=1+1" in (tmp_path / "data/pairs.csv").read_text()
    run(tmp_path / "data/pairs.csv", "-o", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "data/errors.csv").read_bytes()


def test_csv_and_json_carry_the_same_numbers_and_can_be_made_again(tables, tmp_path):
    for name, *more in (["e.json"], ["e.csv"], ["long.csv", "--long", "--pairs", tmp_path / "p.parquet"]):
        run(*tables, "--level", "99", "--where", f"context={LABELS[0]},{LABELS[1]}", "-o", tmp_path / name, *more)
    figures = json.loads((tmp_path / "e.json").read_text())["measures"]["f2_hz"]
    assert (figures["n"], figures["unpaired"], figures["left_out"]) == (38, 2, {"filtered out": 40})
    (row,) = pl.read_csv(tmp_path / "e.csv").to_dicts()
    long = dict(pl.read_csv(tmp_path / "long.csv").select("statistic", "value").rows())
    for name in ("n", "unpaired", "mean", "mean_low", "sd", "mae", "r_q", "rho"):
        assert row[name] == long[name] == figures[name]
    assert row["mixture_wide_sd"] == long["mixture/wide_sd"] == figures["mixture"]["wide_sd"]
    assert long["groups/context/<b>x/mae"] == figures["groups"]["context"][0]["mae"]
    for source in ("e.json", "p.parquet"):
        run(tmp_path / source, "-o", tmp_path / "again.json")
        assert (tmp_path / "again.json").read_bytes() == (tmp_path / "e.json").read_bytes()


def test_several_tables_stand_side_by_side(tables, tmp_path):
    write_csv(read_table(tables[0]).with_columns(pl.col("f2_hz") + 7), tmp_path / "third.csv")
    table = comparison(*tables, tmp_path / "third.csv").table()
    assert table.select("other", "n", "sd").rows()[1] == ("third.csv", 80, 0)
    assert "r_q: the errors are all the same" in table["reasons"][1]
    assert "third.csv" in run(*tables, tmp_path / "third.csv")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text.replace('""format"":1', '""format"":2'), "newer"),
        (lambda text: text.replace('""settings"":{', '""settings"":['), "cannot be read"),
        (lambda text: text.replace("recipe", "other_column"), "Name a second table"),
    ],
)
def test_pairs_that_cannot_be_trusted_are_refused(tables, tmp_path, spoil, cause):
    comparison(*tables).write_pairs(path := tmp_path / "p.csv")
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=f"p.csv.*{cause}"):
        comparison(path)


def test_a_copied_table_holds_no_formula():
    assert Sheet("", ["a"], [["=1+1"], ["-3.5"], ["-1+A1"], ["a\tb"]]).as_text() == "a\n'=1+1\n-3.5\n'-1+A1\na b"


VALUES = st.sampled_from([None, 0.0, 1.0, 500.0, 501.5, 1e6])


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["f1_hz", "f2_hz", "pulse_s"]),
            VALUES,
            VALUES,
            st.sampled_from([None, "a", "b"]),
            st.sampled_from([None, "revised"]),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_any_pairs_can_be_shown(rows):
    table = pl.DataFrame(rows, ["measure", "reference", "other", "id", "since"], orient="row")
    table = paired(
        table.with_columns(
            speaker="id",
            band_low="other",
            band_high="other",
            latest_reference="other",
            latest_other="other",
            matched=True,
        )
    )
    result = Comparison("a", {"b": table, "c": table[:1]}, judges={("a", "d"): table})
    json.dumps(numbers.as_document(result), allow_nan=False)
    for part in (part for topic in topics.TOPICS.values() for part in topic(result, result.measures()[0])):
        if isinstance(part, Chart):
            assert all(np.isfinite(ends).all() and ends[0] != ends[1] for ends in (part.x_range, part.y_range))
    assert topics.report_sections(result) and topics.closing_sections(result, "")
