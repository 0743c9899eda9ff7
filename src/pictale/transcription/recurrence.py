"""Notices a kept voice that other participants' recordings hold too: it may be the examiner's."""

from collections.abc import Mapping

import numpy as np

from pictale.transcription.roles import Roles

_SAME_VOICE = 0.92
"""The cosine between two voiceprints."""
_AT_ONCE = 256


def recurring(roles: Mapping[str, Roles], participants: Mapping[str, str]) -> set[str]:
    """The recordings, of those whose participant is given, in which the kept voice recurs."""
    kept = [name for name in participants if roles[name].kept_voice]
    removed = [(name, voice) for name in participants for voice in roles[name].removed_voices]
    heard = [*((name, roles[name].kept_voice) for name in kept), *removed]
    owners = np.unique([participants[name] for name, _ in heard], return_inverse=True)[1]
    voices = np.array([voice for _, voice in heard], dtype=np.float32)
    suspects: set[str] = set()
    for first in range(0, len(kept), _AT_ONCE):
        rows = np.arange(first, min(first + _AT_ONCE, len(kept)))
        recurs = (voices[rows] @ voices.T >= _SAME_VOICE) & (owners[rows, None] != owners)
        suspects.update(kept[row] for row in rows[recurs.any(axis=1)])
    return suspects
