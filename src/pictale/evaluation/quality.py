"""The quality of a recording's sound, which may differ between groups as their speech does."""

from collections.abc import Callable

from pictale.records import Recording


def interviewer_share(recording: Recording) -> float | None:
    """Of the time or, where a transcript has no times for the interviewer, of the words."""
    if recording.duration and recording.time_removed:
        return recording.time_removed / recording.duration
    if recording.transcript is None or not recording.transcript.words:
        return 0.0 if recording.duration else None
    turns = recording.transcript.turns
    timed = [(x.speaker, x.end - x.start) for x in turns if x.start is not None and x.end]
    if len(timed) < len(turns) or not any(seconds for _, seconds in timed):
        timed = [(word.speaker, 1.0) for word in recording.transcript.words]
    return sum(x for who, x in timed if who == "interviewer") / sum(x for _, x in timed)


QUALITY: dict[str, Callable[[Recording], float | None]] = {
    "signal_to_noise": lambda each: each.sound.signal_to_noise if each.sound else None,
    "bandwidth": lambda each: each.sound.bandwidth if each.sound else None,
    "clipping": lambda each: each.sound.clipped if each.sound else None,
    "interviewer_share": interviewer_share,
}
