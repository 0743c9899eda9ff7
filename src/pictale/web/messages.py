"""Puts the library's messages, which are written for a terminal, into the page's own terms."""

import os
import re
from collections.abc import Callable
from contextlib import suppress

from pictale.errors import InputError
from pictale.records import Recording
from pictale.web.folder import StudyFolder

CHOOSE_SIDES = "Choose the patients and the controls, under Groups"
_OPTIONS = {
    r"(?:,? or)? choose another --out": " and try again",
    r"say which to compare, with --positive LABEL --negative LABEL": CHOOSE_SIDES.lower(),
    r"name its labels with --positive and --negative": CHOOSE_SIDES.lower(),
    r"\bno label\b": "no diagnosis",
    r"--positive": "the patients",
    r"--negative": "the controls",
    r"add it to --covariates": "adjust for it, under Groups",
    r"\b(?:add|use|give|with) (--[a-z-]+)": r"start pictale serve with \1",
}


def translator(folder: StudyFolder) -> Callable[[str], str]:
    """A row becomes its visit and picture, unless the manifest must be opened to find it."""
    titles: dict[str, str] = {}
    with suppress(InputError):
        titles = {each.origin: _title(each) for each in folder.corpus().recordings}
    manifest = folder.manifest

    def plain(message: str) -> str:
        row = re.escape(manifest.name) + r", row \d+"
        message = re.sub(row, lambda found: titles.get(found[0], found[0]), message)
        message = message.replace(f"{manifest} has", "The study has")
        message = message.replace(f"{folder.root}{os.sep}", "")
        for option, control in _OPTIONS.items():
            message = re.sub(option, control, message)
        return message

    return plain


def _title(recording: Recording) -> str:
    visit, picture = recording.visit, recording.picture
    return (
        recording.person + f", visit {visit}" * bool(visit) + f", picture {picture}" * bool(picture)
    )
