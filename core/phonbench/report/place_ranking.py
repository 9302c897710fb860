"""The classifiers of place side by side, and one token's evidence (Hasegawa-Johnson 1996, table 5.11)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from phonbench.classify.cases import HIDDEN, Case
from phonbench.classify.evidence import evidence_for
from phonbench.classify.examples import Example
from phonbench.classify.model import Answer
from phonbench.classify.stochastic import OFFSETS_MS, StochasticModel
from phonbench.classify.validation import MethodRow
from phonbench.report.classifiers import methods_sheet
from phonbench.report.parts import Part, Sheet
from phonbench.report.place import spot_of
from phonbench.report.wording import number


class Heard(NamedTuple):
    """A token, and what a stochastic formant model that was trained without it makes of it."""

    example: Example
    answer: Answer
    model: StochasticModel


class Ranking(NamedTuple):
    rows: Sequence[MethodRow]
    heard: Sequence[Heard]  # the least like their label first
    unused: int  # tokens beyond the sample

    @property
    def note(self) -> str:
        return f"This is a random sample, which leaves out {self.unused:,} tokens." if self.unused else ""


def heard_sheet(heard: Sequence[Heard]) -> Sheet:
    rows = [
        [
            answer.place,
            f"{answer.probabilities[example.place]:.0%}",
            spot_of(example).description,
        ]
        for example, answer, _ in heard
    ]
    return Sheet("Tokens", ["Heard as", "For its label", "Token"], rows, labels=3)


def evidence_sheet(heard: Heard) -> Sheet:
    features = heard.example.features("formant-hmm")
    assert not isinstance(features, str)
    evidence = evidence_for(heard.model, Case(heard.example.token, HIDDEN, features), heard.example.place)
    rows = [[name, *(number(float(value)) for value in row)] for name, row in evidence.rows.items()]
    note = (
        f"{spot_of(heard.example).description}. Differences in log-likelihood under the stochastic formant model, "
        f"summed from the landmark on. Positive favours {evidence.place}. A1–A3 are the formants' amplitudes. "
        "The whole model sums over every path of the formants, and decides."
    )
    headers = ["ms", *(f"{offset_ms:.0f}" for offset_ms in OFFSETS_MS)]
    return Sheet(f"Evidence for {evidence.place} against {evidence.rival}", headers, rows, note)


def ranking_parts(ranking: Ranking) -> list[Part]:
    """With the evidence on the token that is least like its label."""
    sheet = methods_sheet(ranking.rows)
    sheet = replace(sheet, title="Classifiers", note=f"{sheet.note} {ranking.note}".strip())
    return [sheet, *map(evidence_sheet, ranking.heard[:1])]
