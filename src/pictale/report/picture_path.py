"""A description's path across its picture, laid out for the participant's page."""

import base64
import functools
import io
from dataclasses import dataclass
from pathlib import Path

from pictale.errors import RecordingError
from pictale.extractors.content import path_of
from pictale.io.files import read_picture
from pictale.model.explanation import RecordingResult
from pictale.records import ContentUnit

WIDTH = 800


@dataclass(frozen=True)
class Stop:
    name: str
    x: float
    y: float
    order: int | None
    """Its place among the units' first mentions, from 1. None if it was missed."""


@dataclass(frozen=True)
class PicturePath:
    picture: str | None
    """As a data address, since a page must stand alone."""
    height: int
    stops: list[Stop]
    steps: list[Stop]


def picture_path(result: RecordingResult) -> PicturePath | None:
    """None if no unit has a place."""
    placed = [x for x in result.content.units if x.place] if result.content else []
    if not placed:
        return None
    picture, height = thumbnail(result.image, WIDTH)
    order = {unit: number for number, unit in enumerate(dict.fromkeys(result.mentions), start=1)}

    def stop(unit: ContentUnit) -> Stop:
        x, y = unit.place or (0, 0)
        return Stop(unit.name, round(x * WIDTH, 1), round(y * height, 1), order.get(unit))

    return PicturePath(
        picture, height, list(map(stop, placed)), list(map(stop, path_of(result.mentions)))
    )


def thumbnail(path: Path | None, width: int) -> tuple[str | None, int]:
    """A picture as a data address, and its height. One that cannot be read is left blank."""
    try:
        return _encoded(path, path.stat().st_mtime, width) if path else (None, width * 5 // 8)
    except OSError, RecordingError:
        return thumbnail(None, width)


@functools.lru_cache(32)
def _encoded(path: Path, _changed: float, width: int) -> tuple[str, int]:
    picture, file = read_picture(path), io.BytesIO()
    height = min(max(round(width * picture.height / picture.width), 1), 4 * width)
    picture.resize((width, height)).save(file, "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}", height
