"""The files of a prediction: its tables, an overview, and a page for each participant."""

import math
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pictale.errors import counted
from pictale.io.files import file_name
from pictale.io.results import rows_to_csv
from pictale.model.explanation import MarkerReading, ParticipantResult, Prediction
from pictale.recipe import JOINT
from pictale.records import Transcript
from pictale.report.pages import render
from pictale.report.picture_path import picture_path
from pictale.report.submission import CHALLENGE, submission_files
from pictale.report.wording import listed
from pictale.spans import FLAG_ADVICE

_SHOWN_PAUSE = 0.5
_EXPERTS = {
    "speech": "The overall sound of the speech, as a speech recogniser hears it.",
    "acoustic": "Measures of the voice, such as its pitch, steadiness and clarity.",
    "text": "The meaning and phrasing of what was said, as a language model reads it.",
    "image": "Which picture was described.",
    "markers": "Pauses, pace, repairs and wording, as listed under Markers.",
    "words": "Which words were used.",
    "content": "Which things in the picture were mentioned.",
    "discourse": "How well the sentences follow on from each other.",
    "syntax": "The kinds of word, and how the sentences are built.",
    "table": "The study's own measures.",
    JOINT: "All of them, read together.",
}


@dataclass(frozen=True)
class _Passage:
    kind: str
    """`participant`, `interviewer` or `pause`."""
    text: str


def prediction_files(prediction: Prediction) -> dict[str, str]:
    """By name. The report comes last."""
    pages = {_page_name(each): each for each in prediction.participants}
    returning = prediction.returning
    answers = [(each.recording, *each.best_guess) for each in prediction.recordings]
    return {
        **(submission_files(answers) if prediction.provenance.layout == CHALLENGE else {}),
        "predictions.csv": rows_to_csv(prediction.by_recording().table_rows()),
        "participants.csv": rows_to_csv(prediction.table_rows()),
        **{name: participant_page(prediction, each) for name, each in pages.items()},
        **{_overview_name(person): _overview(prediction, own) for person, own in returning.items()},
        "report.html": render(
            "prediction.html",
            prediction=prediction,
            provenance=prediction.provenance,
            pages=pages,
            overviews={person: _overview_name(person) for person in returning},
            headline=headline(prediction),
        ),
    }


def headline(prediction: Prediction) -> str:
    verdicts = Counter(each.predicted for each in prediction.participants)
    parts = [
        f"{count} more like {name}" if name else f"{count} without a verdict"
        for name, count in verdicts.most_common()
    ]
    people = len({each.participant for each in prediction.participants})
    visits = f"{counted(verdicts.total(), 'visit')} of " if verdicts.total() > people else ""
    return f"Results for {visits}{counted(people, 'participant')}: {listed(parts)}."


def participant_page(prediction: Prediction, result: ParticipantResult) -> str:
    shares = [prediction.prior, total := prediction.prior + sum(x for _, x in result.evidence)]
    shares += [share for _, share in result.evidence] + [
        each.evidence for each in result.recordings
    ]
    return render(
        "participant.html",
        prediction=prediction,
        provenance=prediction.provenance,
        result=result,
        reach=max([1.0, *map(abs, shares)]),
        total=total,
        experts=_EXPERTS,
        advice=FLAG_ADVICE,
        passages=_passages,
        places=_places,
        picture_path=picture_path,
    )


def _overview(prediction: Prediction, visits: Sequence[ParticipantResult]) -> str:
    from pictale.report.drawing import ACCENT, MUTED, svg

    def draw(axes: Any) -> None:
        axes.axhline(
            prediction.threshold, color=MUTED, linestyle="--", linewidth=0.8, label="threshold"
        )
        axes.plot([x.probability or math.nan for x in visits], "o-", color=ACCENT)
        axes.set_xticks(
            range(len(visits)), [x.visit or "" for x in visits], rotation=30 * (len(visits) > 3)
        )
        axes.set(xlabel="Visit", ylabel="Probability", xlim=(-0.4, len(visits) - 0.6), ylim=(0, 1))
        axes.legend()

    return render(
        "visits.html",
        prediction=prediction,
        provenance=prediction.provenance,
        visits=visits,
        figure=svg(draw, prediction.provenance.is_synthetic, (4.0, 2.6)),
        page=lambda visit: posixpath.relpath(
            _page_name(visit), posixpath.dirname(_overview_name(visit.participant))
        ),
    )


def _overview_name(person: str) -> str:
    return f"participants/{file_name(person)}/visits.html"


def _page_name(result: ParticipantResult) -> str:
    person = file_name(result.participant)
    return (
        f"participants/{person}/visit-{file_name(result.visit)}.html"
        if result.visit
        else f"participants/{person}.html"
    )


def _passages(transcript: Transcript) -> Iterator[_Passage]:
    """The words in order, with each long pause before the first word that follows it."""
    pauses = [each for each in reversed(transcript.pauses) if each.duration >= _SHOWN_PAUSE]
    for word in transcript.words:
        while pauses and word.start is not None and word.start > pauses[-1].start:
            yield _Passage("pause", f"{pauses.pop().duration:.1f} s")
        yield _Passage(word.speaker, word.text)


def _places(reading: MarkerReading) -> list[float]:
    """Where the controls' range, their median and the value lie on a line, in percent."""
    assert reading.controls
    low, median, high = reading.controls
    span = high - low or abs(reading.value - low) or 1
    middle = (low + high) / 2
    return [
        min(max(50 + 44 * (x - middle) / span, 1), 99) for x in (low, median, high, reading.value)
    ]
