"""Sections as one HTML page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import jinja2

from phonbench.report.parts import Chart, Section
from phonbench.report.svg import svg_of


def html_of(title: str, sections: Sequence[Section], attachments: Mapping[str, bytes] | None = None) -> str:
    """Attachments are files that the reader can save from the page."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"base64": lambda data: b64encode(data).decode(), "svg": svg_of}
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    runs = [(section.title, [(kind, list(run)) for kind, run in groupby(section.parts, _kind)]) for section in sections]
    return template.render(title=title, sections=runs, attachments=attachments or {})


def _kind(part: object) -> str:
    return "text" if isinstance(part, str) else "charts" if isinstance(part, Chart) else "sheets"
