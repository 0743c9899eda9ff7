"""The steps of hearing one recording. Each is a pure function, and what costs time is cached."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pictale import audio
from pictale.cache import Cache
from pictale.formats import read_transcript
from pictale.formats.prose import looks_chinese, speaker_named
from pictale.recipe import Recipe
from pictale.records import Clip, Recording, Span
from pictale.transcript import Speaker, Transcript
from pictale.transcription.activity import find_speech
from pictale.transcription.assembly import assemble, shifted_flags
from pictale.transcription.recognition import Reading, Recogniser
from pictale.transcription.roles import Roles
from pictale.transcription.separation import LEAST_SPEECH, separate
from pictale.transcription.sound import conditioned, extent
from pictale.transcription.spans import Spans, shifted, total
from pictale.transcription.supplied import from_rttm, from_turns
from pictale.transcription.whisper import Engine

Need = Literal["speakers", "language", "words"]
"""How much a job must know of a recording. Each includes those before it."""

_SPEECH_VERSION, _VOICES_VERSION, _WORDS_VERSION = 3, 1, 3
"""Raise one when its step would give another result. Later steps follow from their inputs."""


@dataclass(frozen=True)
class Findings:
    """What is known of a recording so far. Times are seconds in its file."""

    recording: Recording
    transcript: Transcript | None = None
    duration: float | None = None
    speech: Spans = ()
    dropouts: Spans = ()
    roles: Roles = field(default_factory=Roles)
    needs_voices: bool = False
    """Whether the roles are still to be found from the voices."""

    @property
    def own_speech(self) -> float:
        """The seconds for which the participant speaks."""
        return total(self.roles.share(self.speech)["participant"])

    def needs_whisper(self, *, words: bool) -> bool:
        lacks_language = self.recording.language is None and self.own_speech > 0
        return lacks_language or (words and self.transcript is None and bool(self.speech))

    def in_language(self, language: str | None) -> "Findings":
        """With this language, unless it has one."""
        settled = self.recording.language or language
        return replace(self, recording=replace(self.recording, language=settled))


@dataclass(frozen=True)
class _Activity:
    duration: float
    speech: Spans
    dropouts: Spans


def look(cache: Cache, recipe: Recipe, recording: Recording) -> Findings:
    """Read what the study supplies, and find where anyone speaks."""
    transcript = read_transcript(recording) if recording.transcript else None
    found = Findings(recording, transcript).in_language(transcript.language if transcript else None)
    if recording.audio is None:
        return found.in_language("zh" if transcript and looks_chinese(transcript.text) else None)
    clip = _whole(recording)

    def compute() -> _Activity:
        samples, dropouts = audio.decode_with_dropouts(clip.path, clip.start, clip.end)
        samples = conditioned(samples)
        return _Activity(extent(samples).end, shifted(find_speech(samples), clip.start), dropouts)

    activity = cache.value("speech", (_SPEECH_VERSION, clip), _Activity, compute)
    found = replace(found, **vars(activity))
    if not recipe.transcription.remove_interviewer:
        return found
    if roles := _supplied_roles(found, Span(clip.start, clip.start + activity.duration)):
        return replace(found, roles=roles)
    return replace(found, needs_voices=total(found.speech) >= LEAST_SPEECH)


def tell_voices(cache: Cache, found: Findings) -> Findings:
    """Find the interviewer by their voice."""
    clip = _whole(found.recording)
    speech = shifted(found.speech, -clip.start)
    key = (_VOICES_VERSION, clip, speech)
    roles = cache.value("voices", key, Roles, lambda: separate(_samples(clip), speech))
    roles = replace(
        roles,
        interviewer=shifted(roles.interviewer, clip.start),
        flags=shifted_flags(roles.flags, clip.start),
    )
    return replace(found, roles=roles, needs_voices=False)


def understand(
    cache: Cache, recipe: Recipe, engine: Engine, words: bool, found: Findings
) -> Findings:
    """Find the language if it is not known, and the words if they are wanted and not supplied."""
    clip, language = _whole(found.recording), found.recording.language
    shares = {
        speaker: shifted(spans, -clip.start)
        for speaker, spans in found.roles.share(found.speech).items()
        if spans
    }
    verbatim = recipe.transcription.verbatim

    def recognisers() -> dict[Speaker, Recogniser]:
        samples = _samples(clip, denoised=recipe.denoise)
        return {who: Recogniser(engine.load(), samples, shares[who], verbatim) for who in shares}

    def transcribe() -> Transcript:
        spoken = language
        readings: dict[Speaker, Reading] = {}
        for speaker, recogniser in recognisers().items():  # The participant is first.
            spoken, readings[speaker] = recogniser.read(spoken)
        return replace(assemble(readings, clip.start), language=spoken)

    key = (_WORDS_VERSION, clip, shares, engine, recipe.denoise)
    if words and found.transcript is None:
        transcript = cache.value("words", (key, language, verbatim), Transcript, transcribe)
        return replace(found, transcript=transcript).in_language(transcript.language)
    detected = cache.value("language", key, str, lambda: recognisers()["participant"].language())
    return found.in_language(detected)


def _supplied_roles(found: Findings, cut: Span) -> Roles | None:
    if (clip := found.recording.audio) and clip.omit:  # A corpus's own table of speaker times.
        return Roles(interviewer=clip.omit)
    if found.recording.speakers:
        return from_rttm(found.recording.speakers, found.recording, cut, speaker_named)
    return from_turns(found.transcript, cut) if found.transcript else None


def _whole(recording: Recording) -> Clip:
    assert recording.audio, "only a recording with audio holds speech"
    return replace(recording.audio, omit=())


def _samples(clip: Clip, *, denoised: bool = False) -> audio.Samples:
    samples = audio.load(clip)
    if denoised:
        from pictale.denoise import denoise  # SciPy's signal module takes a second to import.

        samples = denoise(samples)
    return conditioned(samples)
