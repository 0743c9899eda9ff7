"""Notices a kept voice that other participants' recordings hold too: it may be the examiner's."""

from collections.abc import Mapping

import numpy as np

from pictale.transcription.roles import Roles

_SAME_VOICE = 0.92
"""The cosine between two voiceprints."""


def recurring(roles: Mapping[str, Roles], participants: Mapping[str, str]) -> set[str]:
    """The recordings, of those whose participant is given, in which the kept voice recurs."""
    heard = [
        (participant, voice)
        for name, participant in participants.items()
        for voice in (roles[name].kept_voice, *roles[name].removed_voices)
        if voice
    ]
    owners = np.array([participant for participant, _ in heard])
    voices = np.array([voice for _, voice in heard])
    return {
        name
        for name, participant in participants.items()
        if roles[name].kept_voice
        and np.any((voices @ roles[name].kept_voice >= _SAME_VOICE) & (owners != participant))
    }
