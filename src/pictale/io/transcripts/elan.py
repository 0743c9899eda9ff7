"""ELAN's annotation files."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pictale.io.transcripts.tiers import Interval, Tier, from_tiers, to_tiers
from pictale.io.transcripts.turns import LATEST, FormatError
from pictale.records import Recording, Transcript

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_TEXT_TIER = re.compile(r"(?i)(?<![a-z])(?:tx|text|transcri\w+|ortho\w*)(?![a-z])")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse(text: str, recording: Recording) -> Transcript:
    from pympi.Elan import Eaf, parse_eaf

    document = Eaf()
    document.remove_tier("default")
    document.adocument[_SCHEMA] = ""  # ELAN does without it, but pympi does not.
    try:
        parse_eaf(recording.transcript_file, document, suppress_version_warning=True)
        tiers = list(_tiers(document))
    except Exception:  # pympi raises this very class.
        raise FormatError(
            "is damaged, or is not an ELAN file: open it in ELAN and save it"
        ) from None
    if any(not 0 <= x.start <= x.end <= LATEST for tier in tiers for x in tier.intervals):
        raise FormatError("has an annotation whose times cannot be right")
    return from_tiers(tiers, recording)


def render(transcript: Transcript, recording: Recording) -> str:
    from pympi.Elan import Eaf, to_string

    document = Eaf(author="pictale")
    document.remove_tier("default")
    document.adocument["DATE"] = "2000-01-01T00:00:00+00:00"  # The same words give the same file.
    document.header["TIME_UNITS"] = "milliseconds"
    if recording.audio:
        name = quote(recording.audio.path.name, errors="replace")
        document.add_linked_file(
            name, f"./{name}", "audio/x-wav" if name.endswith(".wav") else "audio/*"
        )
    for tier in to_tiers(transcript):
        document.add_tier(tier.name)
        for each in tier.intervals:
            start, end = round(each.start * 1000), round(each.end * 1000)
            document.add_annotation(
                tier.name, start, max(end, start + 1), _NOT_XML.sub("", each.label)
            )
    document.properties = [("lastUsedAnnotationId", document.maxaid)]
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{to_string(document)}'


def _tiers(document: Any) -> Iterator[Tier]:
    """Those with times of their own, and those that hold the text of another's intervals."""
    for name, (timed, referring, attributes, _) in document.tiers.items():
        labelled = [(first, last, label) for first, last, label, _ in timed.values()]
        if _TEXT_TIER.search(name) and referring:
            parent = document.tiers[attributes["PARENT_REF"]][0]
            labelled = [
                (*parent[x][:2], label) for x, label, *_ in referring.values() if x in parent
            ]
        intervals, now = [], 0
        for first, last, label in labelled:  # A boundary that was never placed has no time.
            start = now = (
                max(now, 0) if document.timeslots[first] is None else document.timeslots[first]
            )
            end = now if document.timeslots[last] is None else document.timeslots[last]
            intervals.append(Interval(start / 1000, end / 1000, label.strip()))
        if labelled or not referring:
            yield Tier(name, [x for x in intervals if x.label], attributes.get("PARTICIPANT", ""))
