"""Finds where Whisper's words cannot be what was said: it looped, made up or skipped some."""

from collections.abc import Sequence

from pictale.audio.frames import runs
from pictale.spans import Flag, Span, Spans, merged, total, within, without
from pictale.text.fillers import may_be_filler
from pictale.text.words import letters, looks_chinese
from pictale.transcription.whisper import TimedWord

MISSED = "missed_speech"
_LONGEST_PHRASE = 30
_LOOP_ROUNDS, _LOOP_WORDS = 4, 10
"""People repeat a word or a phrase, but seldom both so often and at such length."""
_CROWD = 5
_INSTANT = 0.045
_LEAST_MISSED = 0.9
"""Seconds of speech without a word: more than a breath or a drawn-out syllable."""
_DRAWL = 0.5
"""Seconds by which a word may be drawn out."""
_NEARBY, _SLIVER = 3.0, 0.35
"""Seconds: how far a missed passage may grow to reach a pause, and how little of it is ignored."""
_SENTENCE_GAP, _SHORTEST_SENTENCE = 0.6, 1.2


def find_faults(words: Sequence[TimedWord], speech: Spans) -> list[Flag]:
    """What is wrong with the words for some speech. All times are on one clock."""
    surplus = [("repetition", run) for run in loops(words)]
    surplus += [("invented_words", run) for run in crowds(words)]
    flags = [Flag(kind, words[run[0]].span.start, words[run[-1]].span.end) for kind, run in surplus]
    return flags + [Flag(MISSED, span.start, span.end) for span in _missed(words, speech)]


def skipped(passage: Span, speech: Spans) -> list[Span]:
    """The speech of a missed passage. Its ends are rough, so they move to any pause nearby."""
    parts = ((run, part) for run in speech for part in within([run], [passage]))
    return [
        run if run.duration - part.duration < _NEARBY else part
        for run, part in parts
        if part.duration > min(_SLIVER, run.duration / 2)
    ]


def unstretched(word: TimedWord, faults: Sequence[Flag]) -> TimedWord:
    """Without the missed speech before it."""
    start, end = word.span.start, word.span.end
    ends = [x.end for x in faults if x.kind == MISSED and start < x.end < end]
    return TimedWord(word.text, Span(max([start, *ends]), end))


def is_mostly(span: Span, others: Sequence[Span]) -> bool:
    return 2 * total(within([span], others)) > span.duration


def sentences_in(speech: Spans) -> list[Span]:
    """The stretches between clear pauses that are long enough to show their language."""
    return [x for x in merged(speech, _SENTENCE_GAP) if x.duration >= _SHORTEST_SENTENCE]


def is_suspect(
    passage: Span, words: Sequence[TimedWord], flags: Sequence[Flag], language: str
) -> bool:
    """Whether it may be in another language: missed, in digits alone, or in another script."""
    missed = [Span(flag.start, flag.end) for flag in flags if flag.kind == MISSED]
    text = "".join(word.text for word in words if passage.start <= word.span.start < passage.end)
    has_other_script = language not in ("ja", "yue") and looks_chinese(text) != (language == "zh")
    return is_mostly(passage, missed) or has_other_script or not any(map(str.isalpha, text))


def too_brief(words: Sequence[TimedWord], speech: Spans) -> Spans:
    """The sentences whose words would fill under half of them.

    They may be drawn out. Or Whisper skipped one, and the alignment lent it the next one's start.
    """
    sentences = (x for x in merged(speech, _SENTENCE_GAP) if x.duration >= _LEAST_MISSED)
    return tuple(x for x in sentences if 0 < 2 * saying_time(words, x) < total(within(speech, [x])))


def saying_time(words: Sequence[TimedWord], passage: Span) -> float:
    """The seconds that the words in a passage usually take."""
    own = (x for x in words if x.span.start < passage.end and passage.start < x.span.end)
    return sum(_longest(x.text) - _DRAWL for x in own)


def loops(words: Sequence[TimedWord]) -> list[range]:
    """The words by which a phrase goes on repeating, after its first two rounds."""
    texts = [letters(word.text) for word in words]
    found: list[range] = []
    for period in range(1, _LONGEST_PHRASE + 1):
        repeats = [i >= period and text == texts[i - period] for i, text in enumerate(texts)]
        found += [
            run[period:]
            for run in _runs(repeats)
            if len(run) + period >= max(_LOOP_ROUNDS * period, _LOOP_WORDS)
            and not any(run[-1] in earlier for earlier in found)
        ]
    return found


def crowds(words: Sequence[TimedWord]) -> list[range]:
    """Runs of words for which the alignment found no sound."""
    instant = [word.span.duration < _INSTANT for word in words]
    return [run for run in _runs(instant) if len(run) >= _CROWD]


def _runs(marks: Sequence[bool]) -> list[range]:
    return list(map(range, *runs(marks), strict=True))


def _missed(words: Sequence[TimedWord], speech: Spans) -> list[Span]:
    """The alignment stretches a word over skipped speech, so each covers only what it could."""
    if not speech:
        return []
    covered = [Span(max(w.span.start, w.span.end - _longest(w.text)), w.span.end) for w in words]
    holes = without([Span(speech[0].start, speech[-1].end)], covered)
    return [hole for hole in holes if total(within([hole], speech)) >= _LEAST_MISSED]


def _longest(text: str) -> float:
    """The most seconds that a word takes to say."""
    if may_be_filler(text):
        return 2.0
    return _DRAWL + sum(0.5 if c.isdigit() else 0.08 if c.isascii() else 0.25 for c in text.strip())
