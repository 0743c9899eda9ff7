"""How the utterances run: their length, their repairs, and where the speaker hesitates."""

import math
from collections.abc import Iterable, Iterator

from pictale.extractors.markers.utterances import Pause, places_pauses
from pictale.extractors.markers.wording import Wording, mean, ratio
from pictale.records import Transcript
from pictale.text.fillers import is_nasal

_LONGEST = 50


class Fluency:
    def __init__(self, transcript: Transcript, text: Wording, has_audio: bool) -> None:
        self._text, self._fluent = text, text.repairs.fluent
        self._knows_pauses = places_pauses(transcript, has_audio)
        self._fillers = [
            x.text for each in transcript.utterances for x in each if x.kind == "filler"
        ]
        self._length = text.length_of(x.text for each in self._fluent for x in each)

    def utterance_count(self) -> float:
        """NaN for a long text that no one has divided."""
        return math.nan if len(self._fluent) == 1 and self._length > _LONGEST else len(self._fluent)

    def utterance_length(self) -> float:
        return ratio(self._length, self.utterance_count())

    def fluent_run(self) -> float:
        breaks = sum(x.after_hesitation for each in self._fluent for x in each[1:])
        return ratio(self._length, self.utterance_count() + breaks)

    def nasal_share(self) -> float:
        return mean(list(map(is_nasal, self._fillers)))

    def within(self) -> Iterator[Pause]:
        return (pause for each in self._text.utterances for x in each[1:] for pause in x.pauses)

    def between(self) -> Iterator[Pause]:
        return (pause for each in self._text.utterances[1:] for pause in each[0].pauses)

    def pause_rate(self, pauses: Iterable[Pause]) -> float:
        return self._text.rate(len(list(pauses))) if self._knows_pauses else math.nan

    def long_pause_rate(self) -> float:
        return self.pause_rate(x for x in (*self.within(), *self.between()) if x.is_long)

    def pause_length(self, pauses: Iterable[Pause]) -> float:
        return mean([pause.seconds for pause in pauses]) if self._knows_pauses else math.nan

    def share_before_content(self) -> float:
        """An utterance's first word is left out, since a pause there plans the whole of it."""
        inner = (x for each in self._text.utterances for x in each[1:])
        paused = [bool(x.pauses) for x in inner if not self._text.is_function(x.text)]
        return mean(paused) if self._knows_pauses and self._text.knows_function_words else math.nan
