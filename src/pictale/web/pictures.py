"""The pictures that a visit shows: the study's own, or else the demo's."""

import shutil
from importlib.resources import files
from pathlib import Path

from pictale.corpora.content_tables import ENDINGS
from pictale.corpora.files import children
from pictale.web.folder import StudyFolder

LANGUAGES = ("en", "zh")
_ENDINGS = {".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp"}
"""What a browser shows."""
_DEMO = Path(str(files("pictale"))) / "demo_study" / "pictures"
_DEMO_COPIES = "demo-pictures"


def pictures_for(folder: StudyFolder, language: str) -> dict[str, Path]:
    """Each picture's file, by its name in the manifest, in the order of showing."""
    listed = {
        each.picture: each.image
        for each in folder.corpus().recordings
        if each.picture and each.image and each.language == language
    }
    own = {
        name: path
        for name, path in (_in(folder.root / "pictures", language) | listed).items()
        if path.suffix.lower() in _ENDINGS
        and path.parent.name != _DEMO_COPIES
        and path.is_file()
        and folder.holds(path)
    }
    # Under names of their own, so that they are never pooled with a real test's picture 1.
    return own or {f"demo-{name}": path for name, path in _in(_DEMO, language).items()}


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


def _in(place: Path, language: str) -> dict[str, Path]:
    """`en-cookie.png` is for one language, and `cookie.png` for all."""
    others = tuple(f"{each}-" for each in LANGUAGES if each != language)
    paths = (path for path in children(place) if path.suffix.lower() in _ENDINGS)
    return {x.stem.removeprefix(f"{language}-"): x for x in paths if not x.stem.startswith(others)}
