"""Runs Whisper over a study: finds each person's language, and each recording's words."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from pictale.audio.denoising import denoise
from pictale.audio.frames import conditioned
from pictale.recipe import Recipe
from pictale.records import Recording, Speaker, Transcript, Word
from pictale.runtime.cache import Cache, library_versions
from pictale.runtime.executor import Batch, Executor
from pictale.runtime.pretrained import fetch
from pictale.spans import shifted, total
from pictale.transcription import cuda
from pictale.transcription.conversion import converted
from pictale.transcription.decoding import Hypothesis, Recognizer
from pictale.transcription.pauses import speech_by_speaker
from pictale.transcription.whisper import Engine

_VERSION = 3
"""Raise it whenever the same speech would give other words."""


def recognize(
    batch: Batch[Recording], recipe: Recipe, executor: Executor, *, words: bool
) -> Batch[Recording]:
    """Find the languages that are not known and, if `words`, the words that are not supplied."""
    if not (waiting := _waiting(batch, words)):
        return batch
    if reason := cuda.why_unused(executor.device):
        executor.progress.note(reason)
    model = fetch(recipe.transcription.model)
    engine = Engine(model, converted(model, executor.progress), executor.device, executor.threads())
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


def share_languages(batch: Batch[Recording], also: Iterable[Recording] = ()) -> Batch[Recording]:
    """A language that is known for one of a person's recordings serves their others."""
    sources = [*also, *batch.done.values()]
    known = {source.person: source.language for source in reversed(sources) if source.language}
    unknown = (each for each in batch.done.values() if not each.language and each.person in known)
    return batch.then(Batch({x.name: replace(x, language=known[x.person]) for x in unknown}))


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
        samples = cache.samples(clip)
        samples = conditioned(denoise(samples) if recipe.denoise else samples)
        return {who: Recognizer(engine.load(), samples, shares[who], verbatim) for who in shares}

    def transcribe() -> Transcript:
        language, hypotheses = recording.language, {}
        for speaker, recognizer in recognizers().items():  # The participant is first.
            language, hypotheses[speaker] = recognizer.recognize(language)
        return _as_transcript(hypotheses, language, clip.start)

    libraries = library_versions("ctranslate2", "faster-whisper")
    key = (_VERSION, sound.digest, sound.span, shares, engine, libraries, recipe.denoise)
    if words and recording.transcript is None:
        found = cache.value("words", (key, recording.language, verbatim), Transcript, transcribe)
        return replace(recording, transcript=found, language=found.language)
    language = cache.value("language", key, str, lambda: recognizers()["participant"].language())
    return replace(recording, language=language)


def _as_transcript(
    hypotheses: Mapping[Speaker, Hypothesis], language: str | None, offset: float
) -> Transcript:
    """Of a clip that starts `offset` seconds into its file."""
    words = [
        Word(word.text.strip(), span.start, span.end, speaker)
        for speaker, hypothesis in hypotheses.items()
        for word in hypothesis.words
        for span in shifted([word.span], offset)
    ]
    return Transcript(
        language,
        "".join(word.text for word in hypotheses.get("participant", Hypothesis()).words).strip(),
        tuple(sorted(words, key=lambda word: word.start or 0.0)),
        flags=shifted(sum(hypotheses.values(), Hypothesis()).flags, offset),
    )
