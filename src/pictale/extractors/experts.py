"""Which view each expert takes of a case, under a recipe."""

from collections.abc import Iterator, Sequence

from pictale.case import Case
from pictale.extractors import views
from pictale.extractors.encoders import EncoderSpec
from pictale.pretrained import fetch
from pictale.recipe import ExpertName, Recipe
from pictale.records import Recording, Span

READ_WORDS: frozenset[ExpertName] = frozenset({"text", "markers", "words"})
"""The experts that need a transcript."""


def view_of(expert: ExpertName, case: Case, recipe: Recipe) -> views.View | None:
    """None where the expert abstains for want of input."""
    recording, transcript = case.recording, case.transcript
    clip, language = recording.audio, recording.language
    text = transcript.text.strip() if transcript else ""
    match expert:
        case "speech" if clip:
            speech = recipe.speech
            spec = EncoderSpec(
                "speech", fetch(speech.encoder), speech.layer, speech.pad, speech.spread
            )
            return views.SpeechView(clip, recipe.denoise, spec)
        case "acoustic" if clip:
            return views.AcousticView(clip, recipe.denoise)
        case "text" if text:
            model = fetch(recipe.text.encoder_for(language))
            return views.TextView(text, EncoderSpec("text", model, recipe.text.layer))
        case "image" if recording.image:
            return views.ImageView(
                recording.image, EncoderSpec("image", fetch(recipe.image.encoder))
            )
        case "markers" if transcript and text:
            window = (
                Span(clip.start, clip.start + case.duration) if clip and case.duration else None
            )
            return views.MarkersView(transcript, window)
        case "words" if text:
            return views.WordsView(text, language)
    return None


def encoder_names(recordings: Sequence[Recording], recipe: Recipe) -> Iterator[str]:
    """The encoders that these recordings will need, as far as is known before they are heard."""
    if "speech" in recipe.experts and any(each.audio for each in recordings):
        yield recipe.speech.encoder
    if "image" in recipe.experts and any(each.image for each in recordings):
        yield recipe.image.encoder
    if "text" in recipe.experts:
        languages = {each.language for each in recordings if each.audio or each.transcript}
        if not isinstance(recipe.text.encoder, str):
            languages.discard(None)
        yield from sorted(set(map(recipe.text.encoder_for, languages)))
