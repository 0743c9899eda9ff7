"""Hears a study: who speaks when, in which language, and what they say."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pictale.pipeline.listening import Findings, Need, look, tell_voices, understand
from pictale.pipeline.workbench import Batch, Workbench
from pictale.pretrained import fetch
from pictale.recipe import Recipe
from pictale.records import Exclusion, Recording, Span
from pictale.transcript import Flag, Transcript
from pictale.transcription import cuda
from pictale.transcription.assembly import completed
from pictale.transcription.conversion import converted
from pictale.transcription.recurrence import recurring
from pictale.transcription.spans import hull, total, untouched
from pictale.transcription.voice_weights import weights, weights_file
from pictale.transcription.whisper import Engine


@dataclass(frozen=True)
class Heard:
    """What one recording holds."""

    recording: Recording
    """With its `language` settled, and the interviewer's spans and any dropouts in `audio.omit`."""
    transcript: Transcript | None
    """None if words were not asked for, or there is neither audio nor a supplied transcript."""
    duration: float | None
    """Seconds of the clip, before anything is omitted."""
    speech: tuple[Span, ...]
    """Where anyone speaks, in the time of the file."""
    interviewer: tuple[Span, ...]
    flags: tuple[Flag, ...]
    """All that someone should listen to, with or without words."""


@dataclass
class _Study:
    """The findings so far, by recording, and the recordings that have failed."""

    bench: Workbench
    found: dict[str, Findings]
    failed: list[Exclusion] = field(default_factory=list)

    def advance(
        self, title: str, step: Callable[[Findings], Findings], chosen: Iterable[Findings]
    ) -> None:
        # The longest go first, so that no core is left with a long one at the end.
        in_order = sorted(chosen, key=lambda each: -total(each.speech))
        batch = self.bench.map(title, step, {each.recording.name: each for each in in_order})
        self.found |= batch.done
        self.failed += batch.failed
        for exclusion in batch.failed:
            del self.found[exclusion.recording]

    def share_languages(self, also: Sequence[Recording] = ()) -> None:
        """A language that is known for one of a person's recordings serves their others."""
        sources = [*also, *(each.recording for each in self.found.values())]
        known = {source.person: source.language for source in reversed(sources) if source.language}
        for name, each in self.found.items():
            self.found[name] = each.in_language(known.get(each.recording.person))

    def for_whisper(self, *, words: bool) -> list[Findings]:
        return [each for each in self.found.values() if each.needs_whisper(words=words)]


def hear(
    recordings: Sequence[Recording], recipe: Recipe, bench: Workbench, need: Need
) -> Batch[Heard]:
    """Find each recording's speech and speakers and, if there is `need`, its language and words."""
    words = need == "words"
    by_name = {recording.name: recording for recording in recordings}
    title = "Finding speech" if any(each.audio for each in recordings) else "Reading"
    looked = bench.map(title, partial(look, bench.cache, recipe), by_name)
    study = _Study(bench, looked.done, list(looked.failed))
    study.share_languages(recordings)
    _tell_voices(study)
    if need != "speakers":
        _understand(study, recipe, words=words)
    suspects = _with_recurring_voice(study.found.values())
    return Batch(
        {name: _heard(each, words, name in suspects) for name, each in study.found.items()},
        tuple(study.failed),
    )


def _tell_voices(study: _Study) -> None:
    untold = [each for each in study.found.values() if each.needs_voices]
    if untold and not weights_file().exists():
        study.bench.progress.note("Fetching the speaker encoder (16 MB). This happens once.")
        weights(weights_file())  # Here, since a cluster's workers may have no internet.
    study.advance("Telling voices apart", partial(tell_voices, study.bench.cache), untold)


def _understand(study: _Study, recipe: Recipe, *, words: bool) -> None:
    waiting = study.for_whisper(words=words)
    if not waiting:
        return
    engine = _engine(recipe, study.bench)
    step = partial(understand, study.bench.cache, recipe, engine, words)
    # Each person's language is found in the recording where they say most, as it is transcribed.
    waiting.sort(key=lambda each: (each.own_speech, each.recording.name))
    fullest = {e.recording.person: e for e in waiting if e.recording.language is None}
    title = "Detecting languages and transcribing" if words else "Detecting languages"
    study.advance(title, step, fullest.values())
    study.share_languages()
    study.advance("Transcribing", step, study.for_whisper(words=words))
    if not study.bench.keeps_whisper:
        engine.unload()


def _engine(recipe: Recipe, bench: Workbench) -> Engine:
    if reason := cuda.why_unused(bench.device):
        bench.progress.note(reason)
    model = fetch(recipe.transcription.model)
    return Engine(model, converted(model, bench.progress), bench.device, bench.threads())


def _with_recurring_voice(findings: Iterable[Findings]) -> set[str]:
    # Loose files do not say whose they are, so a voice in two of them proves nothing.
    named = [(each, each.recording.participant) for each in findings]
    return recurring(
        {each.recording.name: each.roles for each, _ in named},
        {each.recording.name: participant for each, participant in named if participant},
    )


def _heard(found: Findings, words: bool, recurs: bool) -> Heard:
    recording, transcript = found.recording, found.transcript
    flags = [*found.roles.flags, *(transcript.flags if transcript else ())]
    flags += [Flag("dropout", each.start, each.end) for each in found.dropouts]
    if recurs:
        whole = hull(found.speech)
        flags.append(Flag("recurring_voice", whole.start, whole.end))
    in_order = tuple(sorted(set(flags), key=lambda flag: (flag.start, flag.end, flag.kind)))
    if recording.audio:
        omit = (*found.roles.interviewer, *found.dropouts)
        recording = replace(recording, audio=replace(recording.audio, omit=omit))
        transcript = transcript or Transcript(None, "")
    if transcript:
        transcript = replace(transcript, language=recording.language, flags=in_order)
        transcript = completed(transcript, found.speech, found.roles)
        if found.dropouts:  # No one knows whether the participant was silent there.
            transcript = replace(transcript, pauses=untouched(transcript.pauses, found.dropouts))
    transcript, interviewer = transcript if words else None, found.roles.interviewer
    return Heard(recording, transcript, found.duration, found.speech, interviewer, in_order)
