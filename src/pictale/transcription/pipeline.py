"""From recordings to transcripts: who speaks when, in which language, and what they say."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from pictale.errors import counted
from pictale.io.transcripts import read_transcript
from pictale.recipe import Recipe
from pictale.records import Problem, Recording, Transcript, Word
from pictale.runtime.cache import Cache
from pictale.runtime.executor import Batch, Executor
from pictale.spans import Flag, untouched
from pictale.text.fillers import is_filler
from pictale.text.script import simplified_words
from pictale.text.words import looks_chinese
from pictale.transcription.channels import own_channel
from pictale.transcription.interviewer import find_interviewer
from pictale.transcription.pauses import find_pauses, find_turns
from pictale.transcription.recognition import align, recognize, share_languages
from pictale.transcription.sound import describe_sound
from pictale.transcription.word_times import MISMATCH, on_its_clock

Depth = Literal["speakers", "language", "words"]
"""How much must be known of a recording. Each includes those before it."""


def transcribe(
    recordings: Sequence[Recording],
    recipe: Recipe,
    executor: Executor,
    depth: Depth = "words",
    study: Sequence[Recording] = (),
) -> Batch[Recording]:
    """The recordings with their sound, their interviewer, their language and their transcript.

    If they are only part of a `study`, the rest of it helps to find the examiner.
    """
    if executor.out:
        executor.cache.note_output(
            executor.out, (x.source for x in (*recordings, *study) if x.source)
        )
    title = "Finding speech" if any(each.audio for each in recordings) else "Reading"
    batch = executor.map(
        title, partial(_read, executor.cache, recipe), {x.name: x for x in recordings}
    )
    batch = share_languages(batch, recordings)
    if recipe.transcription.remove_interviewer:
        batch = find_interviewer(batch, executor, study, aligns=depth == "words")
    if depth != "speakers":
        batch = recognize(batch, recipe, executor, words=depth == "words")
    if depth == "words":
        batch = align(batch, recipe, executor)
        executor.note(*_warnings(batch.done.values()))
    return Batch(
        {name: _completed(each, recipe, depth) for name, each in batch.done.items()}, batch.failed
    )


def _read(cache: Cache, recipe: Recipe, recording: Recording) -> Recording:
    """Read the transcript that the study supplies, and detect the speech."""
    transcript = read_transcript(recording) if recording.transcript_file else None
    language = transcript.language if transcript else recording.language
    if transcript and not (language or recording.audio) and looks_chinese(transcript.text):
        language = "zh"
    sound = describe_sound(cache, recording.audio) if recording.audio else None
    if transcript and sound and sound.speech:
        transcript = on_its_clock(transcript, sound.span)
    return replace(
        recording,
        transcript=transcript,
        language=language,
        sound=sound,
        interviewer=recording.interviewer if recipe.transcription.remove_interviewer else (),
    )


def _completed(recording: Recording, recipe: Recipe, depth: Depth) -> Recording:
    """With all its flags, in one script, and with the audio's turns and pauses if it has none."""
    sound, transcript = recording.sound, recording.transcript or Transcript(None)
    speech, dropouts = (sound.speech, sound.dropouts) if sound else ((), ())
    found = {
        *recording.flags,
        *transcript.flags,
        *(Flag("dropout", x.start, x.end) for x in dropouts),
    }
    flags = tuple(sorted(found, key=lambda flag: (flag.start, flag.end, flag.kind)))
    if recording.audio and sound and recipe.transcription.remove_interviewer:
        channel = own_channel(sound.channels, recording.interviewer)
        recording = replace(recording, audio=replace(recording.audio, channel=channel))
    if depth != "words" or not (sound or recording.transcript):
        return replace(recording, transcript=None, flags=flags)
    pauses = transcript.pauses or find_pauses(speech, recording.interviewer)
    transcript = transcript.with_words(_in_language(transcript.words, recording.language))
    transcript = replace(
        transcript,
        language=recording.language,
        turns=transcript.turns or find_turns(speech, recording.interviewer),
        # No one knows whether the participant was silent during a dropout.
        pauses=untouched(pauses, dropouts) if dropouts else pauses,
        flags=flags,
        left_out=(),
    )
    interviewer = recording.interviewer if recipe.transcription.remove_interviewer else ()
    return replace(recording, transcript=transcript, interviewer=interviewer, flags=flags)


def _in_language(words: Sequence[Word], language: str | None) -> Iterator[Word]:
    """In one script, and with the fillers that no one coded marked as such."""
    texts = [word.text for word in words]
    for word, text in zip(
        words, simplified_words(texts) if language == "zh" else texts, strict=True
    ):
        kind = "filler" if is_filler(text, language) else word.kind
        yield (
            word if (text, kind) == (word.text, word.kind) else replace(word, text=text, kind=kind)
        )


def _warnings(recordings: Collection[Recording]) -> Iterator[str | Problem]:
    for each in recordings:
        if any(flag.kind == MISMATCH for flag in each.flags):
            fault = "does not seem to fit its audio"
            message = f"the transcript of {each.name} {fault}: is it the right file?"
            yield Problem(each.origin or each.name, message, False, f"a transcript {fault}")
    if count := sum(bool(each.transcript and each.transcript.left_out) for each in recordings):
        yield (
            "A header, a footer or an unknown speaker was left out of "
            f"{counted(count, 'transcript')}. `pictale check` shows what."
        )
