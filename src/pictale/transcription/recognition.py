"""Runs Whisper over a study: for each person's language, and each recording's words and times."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pictale.audio import Samples
from pictale.audio.denoising import denoise
from pictale.audio.frames import conditioned
from pictale.recipe import DEFAULT, Recipe
from pictale.records import Clip, Recording, Sound, grouped
from pictale.runtime.cache import Cache, library_versions
from pictale.runtime.executor import Batch, Executor
from pictale.runtime.pretrained import fetch
from pictale.spans import Spans, shifted, total
from pictale.transcription import cuda
from pictale.transcription.conversion import converted
from pictale.transcription.decoding import Hypothesis, Recognizer
from pictale.transcription.forced_alignment import Aligner, Alignment
from pictale.transcription.pauses import find_turns
from pictale.transcription.rooms import Untimed
from pictale.transcription.utterances import as_transcript
from pictale.transcription.vad import levelled
from pictale.transcription.whisper import Engine
from pictale.transcription.word_times import needs_whisper, with_word_times

_VERSION = 8
"""Raise it whenever the same speech would give other words or times."""
_USUAL_RANGE_DB = 8
"""Whisper skips speech that is much softer than the rest, so that is turned up."""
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
    # Each person's language is found in the recording where most is said, as it is transcribed.
    unknown = (each for each in waiting.values() if each.language is None)
    fullest = {x.person: x.name for x in sorted(unknown, key=lambda x: (_speech(x), x.name))}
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
    return levelled(conditioned(denoise(samples) if recipe.denoise else samples), _USUAL_RANGE_DB)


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
        return cache.of(recording.audio).value("alignment", key, Alignment, compute)

    return with_word_times(recording, cached)


def _waiting(batch: Batch[Recording], words: bool) -> Mapping[str, Recording]:
    """The longest come first, so that no core is left with a long one at the end."""
    lacking = (x for x in batch.done.values() if not x.language or (words and x.transcript is None))
    return {x.name: x for x in sorted(filter(_speech, lacking), key=lambda each: -_speech(each))}


def _speech(recording: Recording) -> float:
    return total(recording.sound.speech) if recording.sound else 0.0


def _recognize(
    cache: Cache, recipe: Recipe, engine: Engine, words: bool, recording: Recording
) -> Recording:
    """Everyone's speech is recognised together, so no change in who is who transcribes it again."""
    clip, sound, verbatim = recording.audio, recording.sound, recipe.transcription.verbatim
    assert clip
    assert sound
    speech, language = shifted(sound.speech, -clip.start), recording.language

    def recognizer() -> Recognizer:
        return Recognizer(engine.load(), _samples(cache, recipe, clip), speech, verbatim)

    key = (_key(recipe, engine, sound), speech)
    if not (words and recording.transcript is None):
        return replace(
            recording,
            language=cache.of(recording.audio).value(
                "language", key, str, lambda: recognizer().language()
            ),
        )
    language, hypothesis = cache.of(recording.audio).value(
        "words",
        (key, language, verbatim),
        tuple[str, Hypothesis],
        lambda: recognizer().recognize(language),
    )
    turns = find_turns(sound.speech, recording.interviewer)
    transcript = as_transcript(hypothesis, language, clip.start, turns)
    return replace(recording, transcript=transcript, language=language)
