"""A real Whisper, made to go wrong in the ways that it sometimes does by itself."""

import copy

import pytest

from pictale.audio import decode
from pictale.errors import RecordingError
from pictale.runtime.pretrained import fetch
from pictale.runtime.progress import Progress
from pictale.transcription.conversion import converted
from pictale.transcription.decoding import Recognizer
from pictale.transcription.vad import detect_speech
from pictale.transcription.whisper import Engine

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def read(shared_data):
    model = fetch("openai/whisper-tiny")
    whisper = Engine(model, converted(model, Progress())).load()
    samples = decode(shared_data / "monologues/en0.flac", 9, 18)

    def read(spoil, language="en"):
        def spoilt(encoded, language, prompt, limit):
            texts = whisper.decode(encoded, language, prompt, limit)
            return [spoil(text, prompt)[:limit] for text in texts]

        faulty = copy.copy(whisper)
        faulty.decode = spoilt
        _, reading = Recognizer(faulty, samples, detect_speech(samples)).recognize(language)
        return "".join(word.text for word in reading.words), {flag.kind for flag in reading.flags}

    return read


def test_a_sentence_that_the_prompt_loses_is_brought_back(read):
    text, flags = read(lambda tokens, prompt: tokens[:8] if prompt else tokens)
    assert "worst of her" in text
    assert not flags


def test_a_loop_is_decoded_again(read):
    text, flags = read(lambda tokens, prompt: tokens[:3] * 99 if prompt else tokens)
    assert (text.count("knew"), "worst of her" in text, flags) == (1, True, set())


def test_a_loop_that_stays_is_cut_short_and_flagged(read):
    text, flags = read(lambda tokens, prompt: tokens[:3] * 99)
    assert text.count("knew") <= 2
    assert "repetition" in flags


def test_speech_that_stays_without_words_is_flagged(read):
    assert read(lambda tokens, prompt: []) == ("", {"missed_speech"})


def test_a_language_that_the_model_lacks_is_named(read):
    with pytest.raises(RecordingError, match="does not know the language 'yue'"):
        read(lambda tokens, prompt: tokens, "yue")


def test_what_is_skipped_however_often_it_is_decoded_is_heard_by_itself(read):
    text, flags = read(lambda tokens, prompt: tokens[:10])
    assert (text.count("knew"), text.count("worst of her"), flags) == (1, 1, set())
