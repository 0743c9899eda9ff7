"""Spots the files whose loss FFmpeg hides: it takes what is left of them for the whole."""

import os
import re
from pathlib import Path
from typing import BinaryIO, Literal

_LONGEST_OGG_PAGE = 65_307
_HEADER_BYTES = 64
"""Some recorders count the header of a WAV file as sound."""
_UNKNOWN_SIZE = 0x7F00_0000
"""A recorder that streams its file writes a size at least this large, or 0."""


def breaks_off(path: Path) -> bool:
    """Whether a WAV, AIFF, MP3 or Ogg file ends before its own structure says that it should."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        match file.read(4):
            case b"RIFF":
                return _chunk_end(file, b"data", "little") > size + _HEADER_BYTES
            case b"FORM":
                return _chunk_end(file, b"SSND", "big") > size
            case b"OggS":
                return _last_page_is_cut(file, size)
            case _:
                return _mp3_end(file) > size


def _chunk_end(file: BinaryIO, name: bytes, order: Literal["little", "big"]) -> int:
    file.seek(12)
    while len(head := file.read(8)) == 8 and any(head):
        length = int.from_bytes(head[4:], order)
        if head[:4] == name:
            return file.tell() + length if length < _UNKNOWN_SIZE else 0
        file.seek(length + length % 2, os.SEEK_CUR)
    return 0


def _last_page_is_cut(file: BinaryIO, size: int) -> bool:
    # Phones often leave out the end-of-stream mark, so its absence alone proves nothing.
    file.seek(max(size - _LONGEST_OGG_PAGE, 0))
    page = file.read().rpartition(b"OggS\0")[2]
    if len(page) < 22:
        return True
    segments = page[21]
    return len(page) < 22 + segments + sum(page[22 : 22 + segments])


def _mp3_end(file: BinaryIO) -> int:
    """The size that the encoder noted in the first frame, which follows any ID3 tag."""
    file.seek(0)
    tag = file.read(10)
    digits = enumerate(reversed(tag[6:]))
    first = 10 + sum(digit << 7 * place for place, digit in digits) if tag[:3] == b"ID3" else 0
    file.seek(first)
    note = re.match(rb"(?s)\xff.{12,37}(?:Xing|Info)\0{3}[\3\7\13\17].{4}(.{4})", file.read(64))
    # Some encoders count the tag in, so it is not added here.
    return int.from_bytes(note[1]) if note else 0
