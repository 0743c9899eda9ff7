"""Turns a user's name for something into a file name that stays inside its folder."""

import hashlib
import re

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*%]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(?is)(CON|PRN|AUX|NUL|CON(IN|OUT)\$|(COM|LPT)[1-9¹²³]) *(\..*)?")
_LONGEST_BYTES = 200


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
