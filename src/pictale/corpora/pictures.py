"""Finds each recording's picture, and the table of its content units."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pictale.corpora.content_tables import ENDINGS, read_content_table
from pictale.corpora.files import child, children
from pictale.errors import InputError
from pictale.io.files import file_name
from pictale.records import ContentTable, Corpus, Problem, Recording

_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")


def with_pictures(corpus: Corpus, recordings: Iterable[Recording]) -> list[Recording]:
    """Each with its own image, or else `pictures/LANGUAGE-PICTURE.*` in the corpus's folder."""
    folders = _folders(corpus)

    @functools.cache
    def file(stem: str | None, endings: tuple[str, ...], *beside: Path) -> Path | None:
        names = [x + ending for x in (stem, file_name(stem)) for ending in endings] if stem else []
        return next(filter(None, (child(x, *names) for x in (*beside, *folders))), None)

    read = functools.cache(read_content_table)

    def content(each: Recording, image: Path | None) -> ContentTable | None:
        stems = (table_name(each), image and image.stem, each.picture)
        found = (file(stem, ENDINGS, *([image.parent] if image else [])) for stem in stems)
        return next(map(read, filter(None, found)), None)

    return [
        replace(each, image=image, content=each.content or content(each, image))
        for each in recordings
        for image in [each.image or file(each.stimulus, _PICTURE_ENDINGS)]
    ]


def table_name(recording: Recording) -> str:
    """Where no picture is named, everyone in one language is taken to have had the same task."""
    return recording.stimulus or recording.language or "all"


def content_problems(corpus: Corpus, recordings: Iterable[Recording]) -> Iterator[Problem]:
    """What is wrong with the tables of content units, as far as the recordings' languages show."""
    try:
        found = with_pictures(corpus, recordings)
    except InputError as error:
        yield Problem("content units", str(error))
        return
    used = {each.content.path for each in found if each.content}
    lacking = sorted({table_name(each) for each in found if not each.content})
    tables = (
        x for own in _folders(corpus) for x in children(own) if x.name.lower().endswith(ENDINGS)
    )
    for path in tables if lacking and all(each.language for each in found) else ():
        if path not in used:
            message = f"it fits no recording's picture: name it like {lacking[0]}{ENDINGS[0]}"
            yield Problem(path.name, message, False, "a table of content units fits no picture")


def _folders(corpus: Corpus) -> tuple[Path, Path]:
    folder = corpus.source if corpus.source.is_dir() else corpus.source.parent
    # Users point at a corpus or at its train or test folder, and the pictures may be in either.
    other = folder.parent if folder.name.lower() in {"train", "test"} else folder / "train"
    return folder / "pictures", other / "pictures"
