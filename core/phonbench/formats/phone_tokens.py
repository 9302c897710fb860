"""The tokens that a tier of phones implies."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from phonbench.formats.phones import is_ipa, is_open, phone_class
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval, Token, TokenKind, token_id

RELEASE_IN_STOP = 0.7  # a first guess, where closure and release share one label
TOUCHING_S = 0.001


def tokens_from_phones(tier: Tier, recording: str, kinds: Collection[TokenKind]) -> Iterator[Token]:
    """Stops released into a vowel, glide or liquid, nasals next to one, and vowels.

    A tier named "Ann - phones" is Ann's.
    """
    speaker, nothing = tier.name.rpartition(" - ")[0], Interval(-1, -1, "")
    phones = [nothing, *sorted(tier.intervals, key=lambda phone: phone.start_s), nothing]
    closures_labelled = any(phone_class(phone.label) == "closure" or phone.label == "h#" for phone in phones)
    ipa = is_ipa(phone.label for phone in phones)
    for earlier, phone, later in zip(phones, phones[1:], phones[2:], strict=False):
        before = earlier.label.strip() if abs(phone.start_s - earlier.end_s) < TOUCHING_S else ""
        after = later.label.strip() if abs(later.start_s - phone.end_s) < TOUCHING_S else ""
        label, kind = phone.label.strip(), phone_class(phone.label, ipa=ipa)
        whole = Token("", None, None, phone.start_s, phone.end_s, label, after, speaker)
        found = []
        if kind == "stop" and is_open(after):
            if closures_labelled:  # as in TIMIT, where a stop's own label starts at its release
                found.append(replace(whole, kind="stop_release", time_s=phone.start_s, start_s=None, end_s=None))
            else:
                guess_s = phone.start_s + RELEASE_IN_STOP * (phone.end_s - phone.start_s)
                found.append(replace(whole, kind="stop_release", time_s=guess_s))
        if kind == "nasal" and is_open(before):
            found.append(replace(whole, kind="nasal_closure", time_s=phone.start_s, context=before))
        if kind == "nasal" and is_open(after):
            found.append(replace(whole, kind="nasal_release", time_s=phone.end_s))
        if kind == "vowel":
            middle_s = (phone.start_s + phone.end_s) / 2
            found.append(replace(whole, kind="vowel", time_s=middle_s, consonant=before, context=label))
        for token in found:
            if token.kind and token.kind in kinds:
                time_s = round(token.time_s or 0.0, 6)
                name = f"{recording}:{speaker}" if speaker else recording
                yield replace(token, id=token_id(name, time_s, token.kind), time_s=time_s)
