"""Runs Whisper over a study: for each person's language, and each recording's words and times."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pictale.audio import Samples
from pictale.audio.denoising import denoise
from pictale.audio.frames import conditioned
from pictale.recipe import DEFAULT, Recipe
from pictale.records import Clip, Recording, Sound, Speaker, Transcript, grouped
from pictale.runtime.cache import Cache, library_versions
from pictale.runtime.executor import Batch, Executor
from pictale.runtime.pretrained import fetch
from pictale.spans import Spans, shifted, total
from pictale.transcription import cuda
from pictale.transcription.conversion import converted
from pictale.transcription.decoding import Recognizer
from pictale.transcription.forced_alignment import Aligner, Alignment
from pictale.transcription.pauses import find_turns, speech_by_speaker
from pictale.transcription.rooms import Untimed
from pictale.transcription.utterances import as_transcript
from pictale.transcription.whisper import Engine
from pictale.transcription.word_times import needs_whisper, with_word_times

_VERSION = 4
"""Raise it whenever the same speech would give other words or times."""
_QUICK_ALIGNER = "openai/whisper-base"
"""It aligns English and Mandarin about as exactly as the default model, and much faster."""


def recognize(
    batch: Batch[Recording], recipe: Recipe, executor: Executor, *, words: bool
) -> Batch[Recording]:
    """Find the languages that are not known and, if `words`, the words that are not supplied."""
    if not (waiting := _waiting(batch, words)):
        return batch
    engine = _engine(recipe.transcription.model, executor)
    step = partial(_recognize, executor.cache, recipe, engine, words)
    # Each person's language is found in the recording where they say most, as it is transcribed.
    unknown = (each for each in waiting.values() if each.language is None)
    fullest = {x.person: x.name for x in sorted(unknown, key=lambda x: (_own_speech(x), x.name))}
    title = "Detecting languages and transcribing" if words else "Detecting languages"
    first = {name: each for name, each in waiting.items() if fullest.get(each.person) == name}
    batch = share_languages(batch.then(executor.map(title, step, first)))
    batch = batch.then(executor.map("Transcribing", step, _waiting(batch, words)))
    if not executor.keeps_whisper:
        engine.unload()
    return batch


def align(batch: Batch[Recording], recipe: Recipe, executor: Executor) -> Batch[Recording]:
    """Give word times to the supplied transcripts that have audio."""
    supplied = {name: x for name, x in batch.done.items() if x.transcript_file and x.speaking_time}
    for model, own in grouped(supplied.values(), partial(_aligner_for, recipe)).items():
        waiting = {each.name: each for each in own}
        if model is None:
            batch = batch.then(Batch({name: with_word_times(x) for name, x in waiting.items()}))
            continue
        engine = _engine(model, executor)
        step = partial(_align, executor.cache, recipe, engine)
        batch = batch.then(executor.map("Aligning words", step, waiting))
        if not executor.keeps_whisper:
            engine.unload()
    return batch


def share_languages(batch: Batch[Recording], also: Iterable[Recording] = ()) -> Batch[Recording]:
    """A language that is known for one of a person's recordings serves their others."""
    sources = [*also, *batch.done.values()]
    known = {source.person: source.language for source in reversed(sources) if source.language}
    unknown = (each for each in batch.done.values() if not each.language and each.person in known)
    return batch.then(Batch({x.name: replace(x, language=known[x.person]) for x in unknown}))


def _engine(name: str, executor: Executor) -> Engine:
    if reason := cuda.why_unused(executor.device):
        executor.progress.note(reason)
    model = fetch(name)
    return Engine(model, converted(model, executor.progress), executor.device, executor.threads())


def _aligner_for(recipe: Recipe, recording: Recording) -> str | None:
    model = recipe.transcription.model
    has_quicker = model == DEFAULT.transcription.model and recording.language in ("en", "zh")
    return (
        (_QUICK_ALIGNER if has_quicker else model)
        if recording.language and needs_whisper(recording)
        else None
    )


def _samples(cache: Cache, recipe: Recipe, clip: Clip) -> Samples:
    samples = cache.samples(clip)
    return conditioned(denoise(samples) if recipe.denoise else samples)


def _key(recipe: Recipe, engine: Engine, sound: Sound) -> object:
    libraries = library_versions("ctranslate2", "faster-whisper", "rjieba")
    return _VERSION, sound.digest, sound.span, engine, libraries, recipe.denoise


def _align(cache: Cache, recipe: Recipe, engine: Engine, recording: Recording) -> Recording:
    clip, sound, language = recording.audio, recording.sound, recording.language
    assert clip
    assert sound
    assert language
    samples = functools.cache(partial(_samples, cache, recipe, clip))

    def cached(words: Sequence[Untimed], speech: Spans) -> Alignment:
        def compute() -> Alignment:
            rooms = shifted((word.room for word in words), -clip.start)
            in_clip = [replace(word, room=room) for word, room in zip(words, rooms, strict=True)]
            aligner = Aligner(engine.load(), samples(), language)
            found = aligner.align(in_clip, shifted(speech, -clip.start))
            return replace(found, spans=shifted(found.spans, clip.start))

        key = (_key(recipe, engine, sound), language, words, speech)
        return cache.value("alignment", key, Alignment, compute)

    return with_word_times(recording, cached)


def _waiting(batch: Batch[Recording], words: bool) -> Mapping[str, Recording]:
    """The longest come first, so that no core is left with a long one at the end."""
    seconds = {
        name: total(each.sound.speech)
        for name, each in batch.done.items()
        if each.sound and each.sound.speech
        if (words and each.transcript is None) or (each.language is None and _own_speech(each))
    }
    return {name: batch.done[name] for name in sorted(seconds, key=lambda name: -seconds[name])}


def _own_speech(recording: Recording) -> float:
    assert recording.sound
    return total(speech_by_speaker(recording.sound.speech, recording.interviewer)["participant"])


def _recognize(
    cache: Cache, recipe: Recipe, engine: Engine, words: bool, recording: Recording
) -> Recording:
    clip, sound, verbatim = recording.audio, recording.sound, recipe.transcription.verbatim
    assert clip
    assert sound
    by_speaker = speech_by_speaker(sound.speech, recording.interviewer)
    shares = {who: shifted(spans, -clip.start) for who, spans in by_speaker.items() if spans}

    def recognizers() -> dict[Speaker, Recognizer]:
        samples = _samples(cache, recipe, clip)
        return {who: Recognizer(engine.load(), samples, shares[who], verbatim) for who in shares}

    def transcribe() -> Transcript:
        language, hypotheses = recording.language, {}
        for speaker, recognizer in recognizers().items():  # The participant is first.
            language, hypotheses[speaker] = recognizer.recognize(language)
        return as_transcript(
            hypotheses, language, clip.start, find_turns(sound.speech, recording.interviewer)
        )

    key = (_key(recipe, engine, sound), shares)
    if words and recording.transcript is None:
        found = cache.value("words", (key, recording.language, verbatim), Transcript, transcribe)
        return replace(recording, transcript=found, language=found.language)
    language = cache.value("language", key, str, lambda: recognizers()["participant"].language())
    return replace(recording, language=language)
