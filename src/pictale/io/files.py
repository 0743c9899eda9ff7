"""Names, reads, identifies and replaces single files."""

import functools
import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from pictale.errors import PictaleError, RecordingError

if TYPE_CHECKING:
    from PIL.Image import Image

_SAVE_AS_UTF8 = (
    'is not UTF-8 text. Save it again as UTF-8 (a table in Excel as "CSV UTF-8", or as a workbook)'
)
_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*%]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?is)(CON|PRN|AUX|NUL|CON(IN|OUT)\$|(COM|LPT)[1-9¹²³]) *(\..*)?")
_LONGEST_BYTES = 200


def read_bytes(path: Path, limit: int, failure: type[PictaleError]) -> bytes:
    """The content of a file of at most `limit` bytes, or else a `failure` that says why not."""
    try:
        if not path.is_file():
            raise failure("is not a file" if path.exists() else "does not exist", path)
        if path.stat().st_size > limit:
            raise failure(f"is larger than the limit of {limit // 10**6} MB", path)
        return path.read_bytes()
    except OSError as error:
        raise failure(f"cannot be read: {error.strerror}", path) from None


def as_text(
    content: bytes, path: Path, failure: type[PictaleError], encoding: str = "utf-8-sig"
) -> str:
    """The text of a file's content, with each line ending in a line feed."""
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise failure(_SAVE_AS_UTF8, path) from None
    if "\0" in text:
        raise failure(_SAVE_AS_UTF8, path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def file_name(name: str) -> str:
    """A relative path, without an ending. Different names give different paths."""
    return "/".join(map(_part, name.split("/")))


def _part(part: str) -> str:
    safe = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", part)
    if not safe or _WINDOWS_DEVICE.fullmatch(safe):
        return f"%_{safe}"
    if len(safe.encode()) > _LONGEST_BYTES:
        return f"{safe[:40]}%-{hashlib.sha256(part.encode()).hexdigest()[:16]}"
    return safe


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden place to write, which becomes `path` all at once if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".part-{secrets.token_hex(8)}{path.suffix}")
    try:
        yield part
        if path.exists():
            shutil.copymode(path, part)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    """The digest of a file's content, read once for as long as the file stays as it is."""
    try:
        status = path.stat()
        return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except FileNotFoundError:
        raise RecordingError("does not exist", path) from None
    except OSError as error:
        raise RecordingError(f"cannot be read: {error.strerror}", path) from None


@functools.lru_cache(maxsize=2**17)
def _digest(path: Path, *_state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_picture(path: Path) -> "Image":
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as file:
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise RecordingError(f"cannot be read as a picture: {error}", path) from None
    # A line drawing on a transparent ground was seen on white.
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def delete(path: Path, root: Path) -> None:
    """With the folders inside `root` that this leaves empty, since they may bear a name."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in takewhile(
            lambda each: each != root and each.is_relative_to(root), path.parents
        ):
            folder.rmdir()
