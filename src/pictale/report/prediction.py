"""The files of a prediction: its tables, an overview, and a page for each participant."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pictale.evaluation.prediction import MarkerReading, ParticipantResult, Prediction
from pictale.filenames import file_name
from pictale.report.pages import render
from pictale.report.wording import counted, listed
from pictale.spreadsheets import to_csv
from pictale.transcript import Transcript

_SHOWN_PAUSE = 0.5


@dataclass(frozen=True)
class _Passage:
    kind: str
    """`participant`, `interviewer` or `pause`."""
    text: str


def prediction_files(prediction: Prediction) -> dict[str, str]:
    """By name. The report comes last."""
    ending = ("probability", "predicted", "mmse_estimate", "no_verdict_because")
    recordings = (
        (
            x.recording,
            x.participant,
            x.visit,
            x.probability,
            x.predicted,
            x.mmse_estimate,
            "; ".join(x.objections),
        )
        for x in prediction.recordings
    )
    participants = (
        (
            *(x.participant, x.visit, x.probability, x.predicted, x.mmse_estimate),
            *(
                "" if x.predicted else "; ".join(x.objections),
                " ".join(cautions(x)),
                len(x.recordings),
            ),
        )
        for x in prediction.participants
    )
    pages = {_page_name(each): each for each in prediction.participants}
    return {
        "predictions.csv": to_csv(("recording", "participant", "visit", *ending), recordings),
        "participants.csv": to_csv(
            ("participant", "visit", *ending, "cautions", "recordings"), participants
        ),
        **{name: participant_page(prediction, each) for name, each in pages.items()},
        "report.html": render(
            "prediction.html",
            prediction=prediction,
            provenance=prediction.provenance,
            pages=pages,
            cautions=cautions,
            headline=headline(prediction),
        ),
    }


def headline(prediction: Prediction) -> str:
    verdicts = Counter(each.predicted for each in prediction.participants)
    parts = [
        f"{count} more like {side}" if side else f"{count} without a verdict"
        for side, count in verdicts.most_common()
    ]
    people = len({each.participant for each in prediction.participants})
    visits = f"{counted(verdicts.total(), 'visit')} of " if verdicts.total() > people else ""
    return f"Results for {visits}{counted(people, 'participant')}: {listed(parts)}."


def cautions(result: ParticipantResult) -> list[str]:
    lost = (f"{each.recording} could not be used, and is not counted." for each in result.excluded)
    return [*lost, *result.cautions]


def participant_page(prediction: Prediction, result: ParticipantResult) -> str:
    shares = [share for _, share in result.evidence] + [each.evidence for each in result.recordings]
    return render(
        "participant.html",
        prediction=prediction,
        provenance=prediction.provenance,
        result=result,
        reach=max([1.0, *map(abs, shares)]),
        passages=_passages,
        places=_places,
    )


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
