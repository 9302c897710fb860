import ast
import re
from functools import cache
from pathlib import Path

import pytest

import phonbench
from marked import marked_study
from phonbench.analysis.measures import catalogue
from support import saved

ROOT = Path(__file__).parents[2]


def examples_in(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL))


def test_the_python_page_runs(tmp_path, monkeypatch):
    marked_study(tmp_path / "speech")
    monkeypatch.chdir(tmp_path)
    exec(examples_in("docs/python.md"), names := {})
    assert (len(names["doubtful"]), "f2_15ms_hz" in names["differences"]["measure"]) == (20, True)
    assert names["errors"].filter(measure="f2_hz")["mae"][0] < 60
    assert len(names["table"]) == len(names["places"]) > 0


def test_a_measure_can_be_added_as_described(tmp_path, monkeypatch):
    monkeypatch.setitem(catalogue.MEASURES, "centroid", None)  # so that it is taken out again
    exec(examples_in("CONTRIBUTING.md"), dict(vars(catalogue)))
    (tmp_path / "mine.toml").write_text('title = ""\nkinds = ["stop_release"]\nmeasures = ["centroid"]')
    _, _, labial_hz, alveolar_hz = phonbench.measure(
        saved(tmp_path / "a.wav"), protocol=tmp_path / "mine.toml"
    ).collect()["burst_centroid_hz"]
    assert labial_hz < alveolar_hz


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def defined_in(node, within):
    yield within
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            yield from defined_in(child, f"{within}.{child.name}")
        elif isinstance(child, ast.FunctionDef):
            yield f"{within}.{child.name}"
        elif isinstance(child, ast.AnnAssign):
            yield f"{within}.{ast.unparse(child.target)}"


@cache
def names_in_source():
    """Modules, classes, functions and fields by every ending of their full names, and words such as methods' names."""
    names = set()
    for path in (*ROOT.glob("core/**/*.py"), *ROOT.glob("app/**/*.py")):
        tree, parts = ast.parse(path.read_bytes()), path.relative_to(ROOT).with_suffix("").parts
        for name in defined_in(tree, ".".join(parts).removesuffix(".__init__")):
            names |= {name.split(".", depth)[-1] for depth in range(name.count(".") + 1)}
        names |= {"/".join(parts[depth:]) + ".py" for depth in range(len(parts))}
        names |= {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return names


@pytest.mark.parametrize("page", ["methods.md", "architecture.md"])
def test_the_code_that_a_page_names_exists(page):
    named = set(re.findall(r"`([\w.]+|[\w/]+\.py)`", (ROOT / "docs" / page).read_text(encoding="utf-8")))
    assert len(named) > 20
    assert named - names_in_source() <= {"eigvalsh", "tests", "packaging", "run", "test", "bundle"}
