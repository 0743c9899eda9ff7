"""A real Whisper, made to go wrong in the ways that it sometimes does by itself."""

import copy
from unittest import mock

import numpy as np
import pytest

from pictale.audio import decode
from pictale.errors import RecordingError
from pictale.runtime.pretrained import fetch
from pictale.runtime.progress import Progress
from pictale.spans import Span
from pictale.transcription.conversion import converted
from pictale.transcription.decoding import Recognizer
from pictale.transcription.vad import detect_speech
from pictale.transcription.whisper import Engine, TimedWord, Whisper

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def whisper():
    model = fetch("openai/whisper-tiny")
    return Engine(model, converted(model, Progress())).load()


@pytest.fixture(scope="module")
def read(shared_data, whisper):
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


def test_a_sentence_that_the_prompt_loses_is_brought_back_from_the_same_encoding(read):
    with mock.patch.object(Whisper, "encode", autospec=True, side_effect=Whisper.encode) as encode:
        text, flags = read(lambda tokens, prompt: tokens[:8] if prompt else tokens)
    assert ("worst of her" in text, flags, encode.call_count) == (True, set(), 1)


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


def test_a_short_sentence_under_a_stretched_word_is_heard_by_itself(shared_data, whisper):
    file = shared_data / "monologues/en0.flac"
    whole = decode(file, 9, 18)
    start = 9 + detect_speech(whole)[0].start
    samples = np.concatenate([decode(file, start, start + 1.2), np.zeros(24_000, "f4"), whole])
    speech = (Span(0, 1.2), *(x for x in detect_speech(samples) if x.start > 2))

    def align(encoded, language, prompt, text, seconds):
        words = whisper.align(encoded, language, prompt, text, seconds)
        later = [x for x in words if x.span.end > 1.45]
        is_first = not calls
        calls.append(text)
        return [TimedWord(" so", Span(0, 1.2)), *later] if is_first else words

    faulty, calls = copy.copy(whisper), []
    faulty.align = align
    _, reading = Recognizer(faulty, samples, speech).recognize("en")
    short = [x.text for x in reading.words if x.span.end < 2]
    assert len(short) > 2
    assert "worst of her" in "".join(x.text for x in reading.words)
    assert not reading.flags
