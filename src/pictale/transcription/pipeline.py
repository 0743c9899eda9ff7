"""From recordings to transcripts: who speaks when, in which language, and what they say."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from pictale.io.transcripts import read_transcript
from pictale.io.transcripts.prose import looks_chinese
from pictale.recipe import Recipe
from pictale.records import Recording, Transcript
from pictale.runtime.cache import Cache
from pictale.runtime.executor import Batch, Executor
from pictale.spans import Flag, untouched
from pictale.transcription.interviewer import find_interviewer
from pictale.transcription.pauses import find_pauses, find_turns
from pictale.transcription.recognition import recognize, share_languages
from pictale.transcription.script import in_simplified
from pictale.transcription.sound import describe_sound

Depth = Literal["speakers", "language", "words"]
"""How much must be known of a recording. Each includes those before it."""


def transcribe(
    recordings: Sequence[Recording], recipe: Recipe, executor: Executor, depth: Depth = "words"
) -> Batch[Recording]:
    """The recordings with their sound, their interviewer, their language and their transcript."""
    title = "Finding speech" if any(each.audio for each in recordings) else "Reading"
    batch = executor.map(
        title, partial(_read, executor.cache, recipe), {x.name: x for x in recordings}
    )
    batch = share_languages(batch, recordings)
    if recipe.transcription.remove_interviewer:
        batch = find_interviewer(batch, executor)
    if depth != "speakers":
        batch = recognize(batch, recipe, executor, words=depth == "words")
    return Batch({name: _completed(each, depth) for name, each in batch.done.items()}, batch.failed)


def _read(cache: Cache, recipe: Recipe, recording: Recording) -> Recording:
    """Read the transcript that the study supplies, and detect the speech."""
    transcript = read_transcript(recording) if recording.transcript_file else None
    language = transcript.language if transcript else recording.language
    if transcript and not (language or recording.audio) and looks_chinese(transcript.text):
        language = "zh"
    return replace(
        recording,
        transcript=transcript,
        language=language,
        sound=describe_sound(cache, recording.audio) if recording.audio else None,
        interviewer=recording.interviewer if recipe.transcription.remove_interviewer else (),
    )


def _completed(recording: Recording, depth: Depth) -> Recording:
    """With all its flags, in one script, and with the audio's turns and pauses if it has none."""
    sound, transcript = recording.sound, recording.transcript or Transcript(None, "")
    speech, dropouts = (sound.speech, sound.dropouts) if sound else ((), ())
    found = {
        *recording.flags,
        *transcript.flags,
        *(Flag("dropout", x.start, x.end) for x in dropouts),
    }
    flags = tuple(sorted(found, key=lambda flag: (flag.start, flag.end, flag.kind)))
    if depth != "words" or not (sound or recording.transcript):
        return replace(recording, transcript=None, flags=flags)
    pauses = transcript.pauses or find_pauses(speech, recording.interviewer)
    transcript = replace(
        in_simplified(transcript) if recording.language == "zh" else transcript,
        language=recording.language,
        turns=transcript.turns or find_turns(speech, recording.interviewer),
        # No one knows whether the participant was silent during a dropout.
        pauses=untouched(pauses, dropouts) if dropouts else pauses,
        flags=flags,
    )
    return replace(recording, transcript=transcript, flags=flags)
