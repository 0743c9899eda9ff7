"""Reads a user's text file, which must be UTF-8."""

from pathlib import Path

from pictale.errors import PictaleError

_SAVE_AS_UTF8 = (
    'is not UTF-8 text. Save it again as UTF-8 (in Excel, as "CSV UTF-8" or as a workbook)'
)


def read_bytes(path: Path, limit: int, failure: type[PictaleError]) -> bytes:
    """The content of a file of at most `limit` bytes, or else a `failure` that says why not."""
    try:
        if not path.is_file():
            raise failure(f"{path} {'is not a file' if path.exists() else 'does not exist'}")
        if path.stat().st_size > limit:
            raise failure(f"{path} is larger than the limit of {limit // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise failure(f"{path} cannot be read: {error.strerror}") from None


def as_text(
    content: bytes, path: Path, failure: type[PictaleError], encoding: str = "utf-8-sig"
) -> str:
    """The text of a file's content, with each line ending in a line feed."""
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise failure(f"{path} {_SAVE_AS_UTF8}") from None
    if "\0" in text:
        raise failure(f"{path} {_SAVE_AS_UTF8}")
    return text.replace("\r\n", "\n").replace("\r", "\n")
