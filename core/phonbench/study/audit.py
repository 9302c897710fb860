"""A random sample of tokens to mark blind, from which the error of all the rest can be told."""

from collections import defaultdict
from collections.abc import Sequence

from phonbench.errors import InputError
from phonbench.formats.phones import plain_label
from phonbench.study.documents import Audit
from phonbench.study.study import Study
from phonbench.study.worklist import all_entries, lot

STRATA = ("speaker", "consonant", "context", "kind")


def draw_audit(
    study: Study, size: int, *, seed: int, strata: Sequence[str] = (), judge: str = "", share: float = 0.0
) -> Audit:
    """Each stratum gets its proportion, so that the sample needs no weights. `share` of it goes to `judge` as well.

    A larger sample with the same seed and strata holds the smaller one, so no marking is wasted by drawing again.
    """
    groups = defaultdict(list)
    for _, token in all_entries(study):
        labels = {"consonant": plain_label(token.consonant), "context": plain_label(token.context)}
        groups[tuple(labels.get(name, getattr(token, name)) for name in strata)].append(token.id)
    if not 0 < size <= (count := sum(map(len, groups.values()))):
        raise InputError(f"A sample of {size} cannot be drawn from {count} tokens.")
    # Shuffle each stratum and spread it evenly over one line, from a random start.
    places = {
        token: (rank + lot(seed, stratum)) / len(tokens)
        for stratum, tokens in groups.items()
        for rank, token in enumerate(sorted(tokens, key=lambda token: lot(seed, token)))
    }
    drawn, earlier = tuple(sorted(places, key=places.__getitem__)[:size]), study.settings.audit
    shares = dict(earlier.shares) if earlier and (earlier.seed, earlier.strata) == (seed, tuple(strata)) else {}
    if judge and share:
        shares[judge] = drawn[: max(round(share * size), 1)]
    return Audit(seed, tuple(strata), drawn, shares)
