"""ELAN's .eaf annotation documents."""

from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from phonbench.errors import InputError
from phonbench.formats.files import read_bytes
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval, Span


def read_elan(path: Path) -> list[Tier]:
    """Times are the recording's. Annotations with no times of their own share their parent's evenly, as in ELAN."""
    try:
        document = _parsed(read_bytes(path))
        if document.tag != "ANNOTATION_DOCUMENT":
            raise ValueError("it is some other kind of XML")
        spans = _aligned_spans(document)
        _add_referring_spans(document, spans)
        return [Tier(tier.get("TIER_ID", ""), intervals=_intervals(tier, spans)) for tier in document.iterfind("TIER")]
    except KeyError as error:
        raise InputError(f"{path}: not a readable ELAN file: nothing defines {error} or gives it a time") from error
    except (ValueError, LookupError, OverflowError, expat.ExpatError) as error:
        raise InputError(f"{path}: not a readable ELAN file: {error}") from error


def _parsed(data: bytes) -> Element:
    """ELAN writes no document type. One could name other files, or expand without end."""

    def refuse(*declaration: object) -> None:
        raise ValueError("it declares a document type")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.CharacterDataHandler = refuse, builder.data
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.Parse(data, True)
    return builder.close()


def _aligned_spans(document: Element) -> dict[str, Span]:
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    sound = [medium for medium in media if medium.get("MIME_TYPE", "").startswith("audio")] or media
    origin_ms = int(sound[0].get("TIME_ORIGIN", 0)) if sound else 0
    times_s = {
        slot.attrib["TIME_SLOT_ID"]: (int(slot.attrib["TIME_VALUE"]) + origin_ms) / 1000
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
        if "TIME_VALUE" in slot.attrib
    }
    slots: dict[str, tuple[str, str]] = {}
    for tier in document.iterfind("TIER"):
        aligned = {
            item.attrib["ANNOTATION_ID"]: (item.attrib["TIME_SLOT_REF1"], item.attrib["TIME_SLOT_REF2"])
            for item in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
        }
        _spread(dict(aligned.values()), times_s)
        slots |= aligned
    return {name: Span(times_s[first], times_s[last]) for name, (first, last) in slots.items()}


def _spread(following: dict[str, str], times_s: dict[str, float]) -> None:
    """Give slots with no time even steps between the timed ones on either side."""
    for first in [slot for slot in following if slot in times_s]:
        chain = [following[first]]
        while chain[-1] not in times_s and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in times_s:
            step_s = (times_s[chain[-1]] - times_s[first]) / len(chain)
            times_s |= {slot: times_s[first] + index * step_s for index, slot in enumerate(chain[:-1], 1)}


def _add_referring_spans(document: Element, spans: dict[str, Span]) -> None:
    families: dict[str, list[list[str]]] = defaultdict(list)  # a parent's children on each tier
    for tier in document.iterfind("TIER"):
        following: dict[str, dict[str | None, str]] = defaultdict(dict)
        for item in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            following[item.attrib["ANNOTATION_REF"]][item.get("PREVIOUS_ANNOTATION")] = item.attrib["ANNOTATION_ID"]
        for parent, after in following.items():
            children, child = [], None
            while child := after.pop(child, None):
                children.append(child)
            families[parent].append(children)
    timed = list(spans)
    while timed:
        parent = timed.pop()
        (start_s, end_s), length_s = spans[parent], spans[parent].duration_s
        for children in families.pop(parent, []):
            edges_s = [*(start_s + length_s * index / len(children) for index in range(len(children))), end_s]
            spans |= zip(children, map(Span, edges_s, edges_s[1:]), strict=True)
            timed += children


def _intervals(tier: Element, spans: dict[str, Span]) -> list[Interval]:
    intervals = [
        Interval(*spans[item.attrib["ANNOTATION_ID"]], item.findtext("ANNOTATION_VALUE") or "")
        for item in tier.iterfind("ANNOTATION/*")
    ]
    if any(item.end_s < item.start_s for item in intervals):
        raise ValueError(f"an annotation of tier {tier.get('TIER_ID')!r} ends before it starts")
    return sorted(intervals, key=lambda item: item.start_s)
