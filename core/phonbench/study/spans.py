"""Lists of separate spans in time order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

from phonbench.records import Span


def touching(spans: Sequence[Span], span: Span) -> slice:
    """Those that share an instant with a span."""
    return slice(
        bisect_left(spans, span.start_s, key=itemgetter(1)), bisect_right(spans, span.end_s, key=itemgetter(0))
    )


def joined(spans: Sequence[Span], more: Iterable[Span]) -> list[Span]:
    result = list(spans)
    for span in more:
        met = [span, *result[(place := touching(result, span))]]
        result[place] = [Span(min(s.start_s for s in met), max(s.end_s for s in met))]
    return result
