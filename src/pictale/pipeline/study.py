"""A labelled corpus: read, checked and narrowed to its cohort before any model loads."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pictale.case import Case
from pictale.cohort import Cohort, Sides, gather, require_both_sides, select_cohort
from pictale.corpora import examine, grouped, read_corpus, refuse
from pictale.corpora.problems import listing
from pictale.errors import InputError
from pictale.evaluation.population import Step, step
from pictale.options import PathLike
from pictale.pipeline.job import Job
from pictale.pipeline.observing import Observed, as_read, observe
from pictale.pipeline.provenance import Notes
from pictale.records import Corpus, FeatureTable, Recording
from pictale.spelling import fold


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    cohort: Cohort
    notes: Notes
    """What the checks found, short of stopping it."""

    @staticmethod
    def for_training(source: PathLike, job: Job) -> "Study":
        corpus = read_corpus(Path(source), required=("participant", "label"))
        cohort = select_cohort(corpus, job.positive, job.negative, job.visits)
        unusable, notes = _checked(corpus, cohort, job)
        usable = (each for each in cohort.recordings if each.name not in unusable)
        _require_both_sides(usable, cohort.sides, corpus, unusable.values())
        return Study(corpus, cohort, notes)

    @staticmethod
    def for_testing(source: PathLike, sides: Sides, job: Job) -> "Study":
        """People without a label are kept, since they can still be predicted."""
        corpus = read_corpus(Path(source), required=("participant",))
        cohort = gather(corpus, sides.as_in(corpus), job.visits, unlabelled=True)
        if not cohort.recordings:
            raise InputError(
                f"{corpus.source} has no one labelled {sides.positive_name} or "
                f"{sides.negative_name}: name its labels with --positive and --negative"
            )
        return Study(corpus, cohort, _checked(corpus, cohort, job)[1])

    @property
    def title(self) -> str:
        return title_of(self.corpus)

    def observed_for_training(self, job: Job, table: FeatureTable | None) -> Observed:
        found = self._observed(job, table)
        reasons = (each.reason for each in found.excluded)
        _require_both_sides(found.recordings, self.cohort.sides, self.corpus, reasons)
        refuse_shared_audio(found.cases)
        return found

    def observed_for_testing(self, job: Job, table: FeatureTable | None) -> Observed:
        found = self._observed(job, table)
        if not found.cases:
            reason = found.excluded[0].reason
            raise InputError(f"no recording of {self.title} can be used: {reason}")
        return found

    def flow(self, observed: Observed) -> tuple[Step, ...]:
        """From all who were listed to those who were analysed."""
        by_name = {each.name: each for each in self.corpus.recordings}
        reasons = {each.recording: each.reason for each in self.cohort.set_aside}
        set_aside = grouped(map(by_name.__getitem__, reasons), lambda each: reasons[each.name])
        excluded = [
            by_name[each.recording] for each in observed.excluded if each.recording in by_name
        ]
        return (
            step("listed", self.corpus.recordings),
            *(step("set aside", members, reason) for reason, members in set_aside.items()),
            *([step("excluded", excluded, "could not be used")] if excluded else []),
            step("analysed", observed.recordings),
        )

    def set_aside(self) -> Counter[str]:
        return Counter(each.reason for each in self.cohort.set_aside)

    def _observed(self, job: Job, table: FeatureTable | None) -> Observed:
        found = observe(self.corpus, self.cohort.recordings, job, table)
        found = replace(found, excluded=self.corpus.excluded + found.excluded)
        for each in found.excluded:
            job.bench.progress.note(f"Excluded {each.recording}: {each.reason}")
        return found


def title_of(corpus: Corpus) -> str:
    source = corpus.source
    if source.stem.lower() == "manifest":
        return source.parent.name
    return (
        f"{source.parent.name}/{source.name}"
        if source.name.lower() in ("train", "test")
        else source.name
    )


def refuse_shared_audio(cases: Iterable[Case]) -> None:
    """The same sound under two participants would be trained on and tested on."""
    first: dict[str, Recording] = {}
    for case in cases:
        if case.sound and case.sound.digest:
            this = case.recording
            other = first.setdefault(case.sound.digest, this)
            if other.person != this.person:
                raise InputError(
                    f"{this.name} ({this.origin}) is the same audio as {other.name} "
                    f"({other.origin}), under another participant: remove one, or correct it"
                )


def _checked(corpus: Corpus, cohort: Cohort, job: Job) -> tuple[dict[str, str], Notes]:
    """The recordings whose files cannot be read, with the reasons, and the other warnings."""
    findings = examine(replace(corpus, recordings=as_read(corpus.recordings, job)))
    shared = findings.shared_audio({each.name for each in cohort.recordings})
    refuse(corpus.source, (*findings.problems, *shared))
    unusable = {each.recording: each.reason for each in findings.unusable}
    told_later = {*unusable.values(), *(each.reason for each in corpus.excluded)}
    warnings: Notes = [each for each in findings.problems if each.message not in told_later]
    if renamed := [f"'{x}' as {name}" for name, x in corpus.headers.items() if fold(x) != name]:
        warnings = [
            f"The manifest's headers were read as follows: {', '.join(renamed)}.",
            *warnings,
        ]
    return unusable, warnings


def _require_both_sides(
    usable: Iterable[Recording], sides: Sides, corpus: Corpus, reasons: Iterable[str]
) -> None:
    try:
        require_both_sides(usable, sides, str(corpus.source))
    except InputError as error:
        raise InputError(listing(str(error), list(dict.fromkeys(reasons)), most=5)) from None
