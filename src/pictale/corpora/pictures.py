"""Finds the picture that a recording describes."""

from pathlib import Path

from pictale.corpora.files import child
from pictale.records import Corpus, Recording

_ENDINGS = ("png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff")


def picture_file(corpus: Corpus, recording: Recording) -> Path | None:
    """The recording's own image, or else `pictures/LANGUAGE-PICTURE.*` in the corpus's folder."""
    if recording.image or not recording.stimulus:
        return recording.image
    folder = corpus.source if corpus.source.is_dir() else corpus.source.parent
    # Users point at a corpus or at its train or test folder, and the pictures may be in either.
    is_part = folder.name.lower() in {"train", "test"}
    names = [f"{recording.stimulus}.{ending}" for ending in _ENDINGS]
    for place in (folder, folder.parent if is_part else folder / "train"):
        if found := child(place / "pictures", *names):
            return found
    return None
