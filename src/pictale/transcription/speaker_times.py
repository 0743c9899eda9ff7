"""Speaker times that a study supplies: an RTTM file, or the timed turns of a transcript."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from pictale.errors import RecordingError
from pictale.io.files import as_text, read_bytes
from pictale.io.transcripts.speakers import is_named, role_of
from pictale.io.transcripts.turns import by_speaker, extent, span_of
from pictale.records import Recording, Transcript, Turn, Word
from pictale.spans import Span, Spans, around, merged, total, untouched, widened, within, without
from pictale.transcription.diarization import Diarization, speaks_most, unclear

_BREATH, _LEAST_UNCLAIMED = 0.35, 1.0
"""Seconds. Less speech than the latter may be a filler that the transcriber left out."""
_MAX_BYTES = 50_000_000
_FIELDS = "SPEAKER FILE CHANNEL START DURATION <NA> <NA> NAME"
_OTHER_LINES = re.compile(
    r"[;#].*|SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|(NON-)?LEX(EME)?|NON-SPEECH|FILLER|EDIT|IP|SU"
    r"|CB|A/P"
)
"""Comments, and RTTM's types of line that say nothing of who speaks when."""

Times = dict[str, list[Span]]
"""When each speaker speaks, by name."""


def from_rttm(path: Path, recording: Recording, cut: Span) -> Diarization:
    """The participant is the one so named, or else the one who clearly speaks most in the cut."""
    names = {recording.name, *([recording.audio.path.stem] if recording.audio else [])}
    times = {name: within(spans, [cut]) for name, spans in read_rttm(path, names).items()}
    if not any(times.values()):
        raise RecordingError(f"has no speaker between {cut.start:g} s and {cut.end:g} s", path)
    roles = {
        name: "participant"
        if name == recording.participant or is_named(name, recording)
        else role_of(name)
        for name in times
    }
    participants = _participants(times, roles)
    if participants is None:
        return unclear([span for spans in times.values() for span in spans])
    theirs = [span for name in participants for span in times[name]]
    return Diarization(without((span for spans in times.values() for span in spans), theirs))


def from_turns(transcript: Transcript, cut: Span) -> Diarization | None:
    """None if the transcript does not say when the interviewer speaks.

    Whoever corrected it heard all of the recording, and so may have said that they never do.
    """
    names_everyone = _is_dialogue(transcript) or transcript.source == "corrected"
    if not (names_everyone and all(map(span_of, transcript.turns))):
        return None
    return Diarization(within(_interviewers(transcript), [cut]))


def waits_for_words(recording: Recording) -> bool:
    """Whether only the alignment of a dialogue's words can tell when each of them speaks."""
    transcript = recording.transcript
    if transcript is None or recording.interviewer or recording.speakers:
        return False
    return _is_dialogue(transcript) and not all(map(span_of, transcript.turns))


def beside(found: Spans, transcript: Transcript, speech: Spans) -> Spans:
    """The interviewer that was `found` by voice, set right by the times of a transcript."""
    own = [turn for turn in transcript.turns if turn.speaker == "participant"]
    timed, words = _spans(own), _spans(word for turn in own for word in turn.words)
    # A turn may take in a prompt that was not typed. If it is mostly that voice, it is no prompt.
    heard = (within(around(speech, span), [span]) for span in timed)
    theirs = [x for each in heard if 2 * total(within(each, found)) > total(each) for x in each]
    unclaimed: Iterable[Span] = ()
    if len(timed) == len(own) and not words:
        passages = untouched(merged(speech, _BREATH), widened(timed, _BREATH))
        unclaimed = (span for span in passages if span.duration >= _LEAST_UNCLAIMED)
    by_voice = without([*found, *unclaimed], [*theirs, *merged(words, _BREATH)])
    return merged([*by_voice, *_interviewers(transcript)])


def _is_dialogue(transcript: Transcript) -> bool:
    return any(turn.speaker == "interviewer" and turn.words for turn in transcript.turns)


def _interviewers(transcript: Transcript) -> Spans:
    floors = (extent(x) for x in by_speaker(transcript.turns) if x[0].speaker == "interviewer")
    own = _spans(turn for turn in transcript.turns if turn.speaker == "participant")
    return without(filter(None, floors), own)


def _spans(said: Iterable[Word | Turn]) -> list[Span]:
    return list(filter(None, map(span_of, said)))


def read_rttm(path: Path, names: Collection[str]) -> Times:
    """The speakers of the file's only recording, or of the one that has one of the `names`."""
    files: dict[str, Times] = defaultdict(lambda: defaultdict(list))
    text = as_text(read_bytes(path, _MAX_BYTES, RecordingError), path, RecordingError)
    for number, fields in enumerate(map(str.split, text.split("\n")), start=1):
        if fields and not _OTHER_LINES.fullmatch(fields[0]):
            span = _span(fields, f"{path}, line {number}")
            files[fields[1]][fields[7]].append(span)
    if not files:
        raise RecordingError(f"is not an RTTM file: it has no line like '{_FIELDS}'", path)
    matching = [times for file, times in files.items() if len(files) == 1 or file in names]
    if not matching:
        wanted = " or ".join(sorted(names))
        raise RecordingError(f"holds {len(files)} recordings, and none is named {wanted}", path)
    return matching[0]


def _span(fields: list[str], where: str) -> Span:
    if fields[0].upper() != "SPEAKER" or not 8 <= len(fields) <= 10:
        raise RecordingError(f"{where} must be like '{_FIELDS}', with no space in a name")
    try:
        start, duration = float(fields[3]), float(fields[4])
    except ValueError:
        start = duration = math.nan
    if not (0 <= start < math.inf and 0 <= duration < math.inf):
        raise RecordingError(
            f"{where}: the start and duration must be seconds, not {fields[3]} and {fields[4]}"
        )
    return Span(start, round(start + duration, 6))


def _participants(times: Mapping[str, Spans], roles: Mapping[str, str | None]) -> list[str] | None:
    if named := [name for name in times if roles[name] == "participant"]:
        return named
    seconds = {name: total(spans) for name, spans in times.items() if roles[name] is None}
    if not seconds:
        return []
    most = speaks_most(seconds)
    return None if most is None else [most]
