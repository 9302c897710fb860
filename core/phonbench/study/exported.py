"""A judge's work in the terms of other tools."""

from phonbench.formats.findings import UNMEASURABLE, Findings, findings_of, point_tier
from phonbench.formats.labels import merged_tiers, tiers_beside
from phonbench.formats.textgrid import Tier
from phonbench.records import Token
from phonbench.study.marks import FREE_KINDS, MARK_KINDS, Mark, value_field
from phonbench.study.study import Study


def label_tiers(study: Study, recording: str, judge: str | None, rate_hz: int) -> list[Tier]:
    own = study.tiers(recording, judge) if judge else []
    return list(merged_tiers(tiers_beside(study.path_of(recording), rate_hz), own).values())


def token_tier(tokens: list[Token]) -> Tier:
    points = ((token.agreed_s or token.time_s or 0.0, f"{token.consonant} {token.context}".strip()) for token in tokens)
    return point_tier("tokens", points)


def mark_tiers(marks: list[Mark]) -> list[Tier]:
    """A point tier for each kind. A point's label is its value, where that is not its time."""

    def label(mark: Mark) -> str:
        if not mark.measurable:
            return UNMEASURABLE
        return "" if value_field(mark.kind) == "time_s" else f"{mark.value:.10g}"

    tiers = (point_tier(kind, ((m.time_s, label(m)) for m in marks if m.kind == kind)) for kind in MARK_KINDS)
    return [tier for tier in tiers if tier.intervals]


def mark_findings(marks: list[Mark]) -> Findings:
    return findings_of((m.kind, m.time_s, m.frequency_hz) for m in marks if m.measurable and m.kind in FREE_KINDS)
