"""The commands. Each calls the function of its name, and prints what came of it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import pictale
from pictale.cli.options import CorpusPath, HoldOut, Inputs, OutFolder, Prevalence, takes
from pictale.cli.terminal import fail_over, terminal
from pictale.options import MeasureOptions, Options, RecipeOptions, TableOptions

if TYPE_CHECKING:
    from pictale.api.transcribe import Transcription
    from pictale.evaluation.intervals import Score
    from pictale.evaluation.scoring import Evaluation


@takes(
    Options,
    without=(
        "positive",
        "negative",
        "visits",
        "table",
        "language",
        "transcripts",
        "converts_to",
        "within",
        "score",
    ),
)
def demo(out: OutFolder = Path("pictale-demo"), **options: Any) -> None:
    """Evaluate the bundled synthetic study, from its audio."""
    with terminal() as progress:
        evaluation = pictale.demo(out, progress=progress, **options)
    _summarise(evaluation, f"Report: {out / 'report.html'}")


@takes(RecipeOptions)
def transcribe(
    inputs: Inputs,
    out: OutFolder,
    format: Annotated[str, typer.Option(help="Any of json,cha,textgrid,eaf,srt,txt.")] = "json",
    error_rates: Annotated[
        bool,
        typer.Option("--error-rates", help="Compare the recogniser with supplied transcripts."),
    ] = False,
    **options: Any,
) -> None:
    """Write a transcript of each recording."""
    with terminal() as progress:
        result = pictale.transcribe(
            inputs, out, format=format, error_rates=error_rates, progress=progress, **options
        )
    print(f"Recordings transcribed into {out}: {len(result.transcripts)}")
    for line in _recognition_errors(result):
        print(line)
    fail_over(result.excluded)


def _recognition_errors(result: "Transcription") -> Iterator[str]:
    def shown(score: "Score") -> str:
        interval = "" if math.isnan(score.low) else f" ({score.low:.1%} to {score.high:.1%})"
        return "-" if math.isnan(score.value) else f"{score.value:.1%}{interval}"

    if result.error_rates:
        yield f"\n{'':28}{'people':>6}  {'errors (95% interval)':28}fillers kept"
    for x in result.error_rates:
        title, kept = f"{x.language} {x.unit}, {x.label}", shown(x.fillers_kept)
        yield f"{title:28}{x.participants:>6}  {shown(x.errors):28}{kept} of {x.fillers}"
    for gap in result.error_gaps:
        verdict = "a model could use that as a shortcut" if gap.is_clear else "no clear difference"
        verdict = "too few people to tell" if math.isnan(gap.difference.low) else verdict
        title = f"Errors in {gap.language}, {gap.label} minus {gap.other}"
        yield f"{title}: {shown(gap.difference)}, {verdict}."


@takes(RecipeOptions)
def features(
    inputs: Inputs,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The table to write.")],
    set: Annotated[
        str,
        typer.Option(
            help="Any of acoustic, markers, content, discourse, syntax, quality, speech, text and "
            "image, or an installed extractor."
        ),
    ] = "acoustic",
    with_manifest: Annotated[
        bool, typer.Option("--with-manifest", help="Add the manifest's columns.")
    ] = False,
    **options: Any,
) -> None:
    """Write a table of named measures, one row a recording."""
    with terminal() as progress:
        result = pictale.features(
            inputs, out, set=set, with_manifest=with_manifest, progress=progress, **options
        )
    if result.out:
        print(f"Recordings measured into {out}: {len(result.table.rows)}")
    fail_over(result.excluded)


@takes(RecipeOptions)
def units(inputs: Inputs, out: OutFolder, **options: Any) -> None:
    """Draft a table of content units for each picture, from the study's own words."""
    with terminal() as progress:
        drafts = pictale.units(inputs, out, progress=progress, **options)
    print(f"Tables drafted into {out}: {len(drafts.written)}")
    if drafts.written:
        print("Edit them, and keep them in the study's folder named pictures.")
    fail_over(drafts.excluded)


@takes(MeasureOptions)
def compare(
    corpus: CorpusPath,
    out: OutFolder,
    set: Annotated[
        str | None, typer.Option(metavar="markers,content", help="The measures, as for features.")
    ] = None,
    covariates: Annotated[
        str | None, typer.Option(metavar="age,sex", help="Columns to adjust for.")
    ] = None,
    score: Annotated[
        str | None, typer.Option(metavar="mmse,moca", help="Columns to correlate with.")
    ] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The controls by default.")
    ] = None,
    **options: Any,
) -> None:
    """Find which measures differ between groups and how they change, and write a report."""
    options |= {"set": set, "covariates": covariates, "score": score, "reference": reference}
    with terminal() as progress:
        comparison = pictale.compare(corpus, out, progress=progress, **options)
    from pictale.report.comparison_text import summary

    _show(summary(comparison), comparison.provenance.is_synthetic, f"Report: {out / 'report.html'}")


@takes(Options)
def evaluate(
    corpus: CorpusPath,
    out: OutFolder,
    test: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="Train on the corpus, and score this one.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Score this saved model, and train nothing.")
    ] = None,
    hold_out: HoldOut = None,
    split: Annotated[
        str, typer.Option(help="With recording, also show how much that split leaks.")
    ] = "participant",
    covariates: Annotated[
        str | None,
        typer.Option(metavar="age,sex,moca", help="Ask if speech adds to these columns."),
    ] = None,
    prevalence: Prevalence = None,
    **options: Any,
) -> None:
    """Test how well a model tells the two classes apart, and write a report."""
    options |= {"test": test, "model": model, "hold_out": hold_out, "split": split}
    with terminal() as progress:
        evaluation = pictale.evaluate(
            corpus, out, covariates=covariates, prevalence=prevalence, progress=progress, **options
        )
    _summarise(evaluation, f"Report: {out / 'report.html'}")


def versus(
    first: Annotated[Path, typer.Argument(help="A folder that evaluate wrote.")],
    second: Annotated[Path, typer.Argument(help="Another, of the same people.")],
) -> None:
    """Test whether one result is better than another, with paired intervals."""
    with terminal():
        result = pictale.versus(first, second)
    from pictale.report.wording import capitalised, scored

    print(f"{'':12}{'first':>7}{'second':>8}  first less second (95% interval)")
    for name, gain in result.differences.items():
        print(
            f"{name:12}{result.first[name]:7.3f}{result.second[name]:8.3f}  {scored(gain, '.3f')}"
        )
    print(f"{capitalised(result.gist)}.")
    if result.unshared:
        print(f"Participants in only one of the two, who were left out: {result.unshared}")
    if result.unshared_visits:
        print(f"Visits in only one of the two, which were left out: {result.unshared_visits}")


@takes(Options, without=("table",))
def ablate(
    corpus: CorpusPath,
    out: OutFolder,
    only: Annotated[str, typer.Option(help="Which of the paper's tables.")] = "2,3,encoders",
    hold_out: HoldOut = None,
    encoder: Annotated[
        list[str] | None,
        typer.Option(metavar="HuBERT=MODEL", help="Another model for one of Figure 2's encoders."),
    ] = None,
    **options: Any,
) -> None:
    """Run every row of the paper's tables on the same folds, with intervals."""
    encoders = {name: model for name, _, model in (each.partition("=") for each in encoder or ())}
    with terminal() as progress:
        ablation = pictale.ablate(
            corpus,
            out,
            only=only,
            hold_out=hold_out,
            encoders=encoders,
            progress=progress,
            **options,
        )
    from pictale.report.ablation import headline

    skipped = [
        f"Not run: {row.variant.name}, since {row.not_run}." for row in ablation.rows if row.not_run
    ]
    _show(
        [headline(ablation), *dict.fromkeys(skipped)],
        ablation.provenance.is_synthetic,
        f"Report: {out / 'ablation.html'}",
    )


@takes(Options)
def train(corpus: CorpusPath, out: OutFolder, **options: Any) -> None:
    """Train a model on everyone, and save it with a card of its cross-validated scores."""
    with terminal() as progress:
        training = pictale.train(corpus, out, progress=progress, **options)
    _summarise(training.evaluation, f"Model: {out}")


@takes(TableOptions)
def predict(
    model: Annotated[Path, typer.Argument(help="A folder that train wrote.")],
    inputs: Inputs,
    out: OutFolder,
    prevalence: Prevalence = None,
    **options: Any,
) -> None:
    """Apply a saved model to new recordings, with a page for each participant."""
    with terminal() as progress:
        prediction = pictale.predict(
            model, inputs, out, prevalence=prevalence, progress=progress, **options
        )
    from pictale.report.prediction import headline

    _show(
        [headline(prediction)], prediction.provenance.is_synthetic, f"Report: {out / 'report.html'}"
    )
    fail_over(prediction.excluded)


def _summarise(evaluation: "Evaluation", where: str) -> None:
    from pictale.report.summary import summary

    _show(summary(evaluation), evaluation.provenance.is_synthetic, where)


def _show(sentences: list[str], is_synthetic: bool, where: str) -> None:
    from pictale.report.wording import NOT_A_DIAGNOSIS, SYNTHETIC

    print(*sentences, *[SYNTHETIC] * is_synthetic, NOT_A_DIAGNOSIS, where, sep="\n")


@takes(Options, without=("language", "transcripts"))
def serve(
    study: Annotated[Path, typer.Argument(help="A folder with a manifest. Created if need be.")],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Show this model's result for each visit.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", help="The study's usual one by default.", show_default=False)
    ] = 0,
    prevalence: Prevalence = None,
    **options: Any,
) -> None:
    """Record visits, correct transcripts and read results in a browser."""
    with terminal() as progress:
        page = pictale.serve(study, model=model, port=port, prevalence=prevalence, **options)
        with page, suppress(KeyboardInterrupt):
            progress.note("Open this address in a browser, and keep it to yourself. Ctrl+C stops.")
            print(page.address, flush=True)
            page.wait()
