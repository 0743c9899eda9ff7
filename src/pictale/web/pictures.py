"""The pictures that a visit shows: the protocol's, the study's own, or else the demo's."""

import io
import re
import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from pictale.corpora.content_tables import ENDINGS
from pictale.corpora.files import Locator, children
from pictale.errors import InputError
from pictale.io.cells import fold
from pictale.io.files import read_picture
from pictale.web.folder import StudyFolder
from pictale.web.protocol import FILE, Language, Protocol

FOR_BROWSERS = {".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp"}
_ENDINGS = {*FOR_BROWSERS, ".tif", ".tiff"}
_DEMO = Path(str(files("pictale"))) / "demo_study" / "pictures"
_DEMO_COPIES = "demo-pictures"


@dataclass(frozen=True)
class Preview:
    pictures: tuple[str, ...]
    are_demos: bool
    ignored: tuple[str, ...]
    """The files among the study's pictures that no visit can show."""


def pictures_for(folder: StudyFolder, tag: str) -> dict[str, Path]:
    """Each picture's file, by its name in the manifest, in the order of showing."""
    protocol = Protocol.of(folder.root)
    language = protocol.language(tag)
    known = {
        each.image: each.picture
        for each in folder.corpus().recordings
        if each.picture and each.image and each.language == language.code
    }
    others = {"en", "zh", *(each.code for each in protocol.languages)} - {language.code}
    found = (
        path
        for path in {*children(folder.root / "pictures"), *known}
        if path.suffix.lower() in _ENDINGS
        and not fold(path.name).startswith(tuple(f"{code}-" for code in others))
        and path.parent.name != _DEMO_COPIES
        and path.is_file()
        and folder.holds(path)
    )

    def name(path: Path) -> str:
        return known.get(path) or re.sub(rf"(?i)^{language.code}-", "", path.stem)

    # Of two with one name, the later counts: the one that the manifest lists, or the language's.
    in_order = sorted(found, key=lambda x: (_natural(name(x)), x in known, len(x.stem), x))
    if own := {name(path): path for path in _listed(folder, language) or in_order}:
        return own
    # Under names of their own, so that they are never pooled with a real test's picture 1.
    demos = sorted(_DEMO.glob(f"{'zh' if language.code == 'zh' else 'en'}-*.png"))
    return {f"demo{path.stem[2:]}": path for path in demos}


def preview(folder: StudyFolder, tag: str) -> Preview:
    """A picture that cannot be read fails now, and not in front of the participant."""
    pictures = pictures_for(folder, tag)
    for path in pictures.values():
        read_picture(path)
    ignored = (x for x in children(folder.root / "pictures") if x.is_file())
    return Preview(
        tuple(pictures),
        not all(map(folder.holds, pictures.values())),
        tuple(x.name for x in ignored if not x.name.lower().endswith((*_ENDINGS, *ENDINGS))),
    )


def as_png(path: Path) -> bytes:
    content = io.BytesIO()
    read_picture(path).save(content, "png", compress_level=1)
    return content.getvalue()


def kept_in(folder: StudyFolder, picture: Path) -> Path:
    """The picture's file in the study. One of the demo's is copied there."""
    if folder.holds(picture):
        return picture
    copy = folder.own(folder.root / _DEMO_COPIES / picture.name)
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(picture.with_suffix(ENDINGS[0]), copy.with_suffix(ENDINGS[0]))
        shutil.copyfile(picture, copy)
    return copy


def _listed(folder: StudyFolder, language: Language) -> list[Path]:
    place = Locator(folder.root / "pictures")
    names = [name.removeprefix("pictures/") for name in language.pictures]
    if missing := [name for name in names if not place.holds(name)]:
        raise InputError(f"{FILE} lists {missing[0]}, which is not in the study's pictures folder")
    return [folder.own(place.find(name)) for name in names]


def _natural(name: str) -> list[tuple[int, str]]:
    """So that 2 comes before 10."""
    return [(int(x), "") if x.isdecimal() else (-1, x) for x in re.split(r"(\d+)", fold(name))]
