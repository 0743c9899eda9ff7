"""Hears a study: who speaks when, in which language, and what they say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pictale import audio
from pictale.cache import Cache
from pictale.pipeline.workbench import Batch, Workbench
from pictale.pretrained import fetch
from pictale.recipe import Recipe
from pictale.records import Clip, Recording, Span
from pictale.transcript import Flag, Transcript
from pictale.transcription.activity import find_speech
from pictale.transcription.assembly import assemble, complete
from pictale.transcription.conversion import converted
from pictale.transcription.recognition import Recognised, detect_language, recognise
from pictale.transcription.spans import shifted, total
from pictale.transcription.whisper import Engine, Piece

_VERSION = 1


@dataclass(frozen=True)
class Heard:
    """What one recording holds."""

    recording: Recording
    """With its `language` settled, and the interviewer's spans in `audio.omit`."""
    transcript: Transcript | None
    """None if words were not asked for, or there is neither audio nor a supplied transcript."""
    duration: float | None
    """Seconds of the clip, before anything is omitted."""
    speech: tuple[Span, ...]
    """Where anyone speaks, in the time of the file."""
    flags: tuple[Flag, ...]
    """All that someone should listen to, with or without words."""


@dataclass(frozen=True)
class _Activity:
    duration: float
    speech: tuple[Span, ...]


def hear(
    recordings: Sequence[Recording], recipe: Recipe, bench: Workbench, *, words: bool
) -> Batch[Heard]:
    """Find each recording's speech and language and, if `words`, its transcript."""
    found = bench.map(
        "Finding speech", partial(_listen, bench.cache), {r.name: r for r in recordings}
    )
    heard = _share_languages(found.done, [*(h.recording for h in found.done.values()), *recordings])
    spoken = sorted((h for h in heard.values() if h.speech), key=lambda h: total(h.speech))
    unknown = {h.recording.person: h for h in spoken if h.recording.language is None}
    failed = found.failed
    engine = None
    if unknown or (words and any(h.transcript is None for h in spoken)):
        model = fetch(recipe.transcription.model)
        engine = Engine(model, converted(model, bench.progress), bench.device, bench.jobs)
    if engine and unknown:
        task = partial(_detect, bench.cache, engine, recipe)
        told = bench.map(
            "Detecting languages", task, {h.recording.name: h for h in unknown.values()}
        )
        heard = _share_languages(heard, list(told.done.values()))
    if not words:
        return Batch({name: replace(h, transcript=None) for name, h in heard.items()}, failed)
    written = bench.map("Transcribing", partial(_write, bench.cache, engine, recipe), heard)
    return Batch(written.done, failed + written.failed)


def _share_languages(heard: Mapping[str, Heard], sources: Sequence[Recording]) -> dict[str, Heard]:
    known = {source.person: source.language for source in reversed(sources) if source.language}
    return {
        name: replace(
            h,
            recording=replace(
                h.recording, language=h.recording.language or known.get(h.recording.person)
            ),
        )
        for name, h in heard.items()
    }


def _listen(cache: Cache, recording: Recording) -> Heard:
    supplied = None
    if recording.transcript:
        from pictale.formats import read_transcript

        supplied = read_transcript(recording)
        recording = replace(recording, language=recording.language or supplied.language)
    clip = recording.audio
    if clip is None:
        return Heard(recording, supplied, None, (), supplied.flags if supplied else ())

    def compute() -> _Activity:
        samples = audio.decode(clip.path, clip.start, clip.end)
        speech = shifted(find_speech(samples), clip.start)
        return _Activity(len(samples) / audio.SAMPLE_RATE, speech)

    activity = cache.value("speech", (_VERSION, clip), _Activity, compute)
    flags = supplied.flags if supplied else ()
    return Heard(recording, supplied, activity.duration, activity.speech, flags)


def _samples(clip: Clip, recipe: Recipe) -> audio.Samples:
    samples = audio.decode(clip.path, clip.start, clip.end)
    if not recipe.denoise:
        return samples
    from pictale.denoise import denoise  # SciPy takes a second to import.

    return denoise(samples)


def _detect(cache: Cache, engine: Engine, recipe: Recipe, heard: Heard) -> Recording:
    clip = heard.recording.audio
    assert clip
    speech = shifted(heard.speech, -clip.start)
    key = (_VERSION, clip, speech, engine, recipe.denoise)
    language = cache.value(
        "language", key, str, lambda: detect_language(engine, _samples(clip, recipe), speech)
    )
    return replace(heard.recording, language=language)


def _write(cache: Cache, engine: Engine | None, recipe: Recipe, heard: Heard) -> Heard:
    clip, language = heard.recording.audio, heard.recording.language
    if heard.transcript:
        return replace(heard, transcript=complete(heard.transcript, language, heard.speech))
    if clip is None:
        return heard
    if engine is None or not heard.speech:
        return replace(heard, transcript=Transcript(language, ""))
    speech = shifted(heard.speech, -clip.start)
    key = (_VERSION, clip, speech, engine, language, recipe.denoise)
    said = cache.value(
        "words",
        key,
        Recognised,
        lambda: recognise(engine, _samples(clip, recipe), speech, language),
    )
    pieces = [Piece(piece.text, *shifted([piece.span], clip.start)) for piece in said.pieces]
    return replace(heard, transcript=assemble(language, pieces, heard.speech))
