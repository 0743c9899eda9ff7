"""Whatever a user names on the command line: corpora, audio, transcripts, or folders of them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pictale import audio
from pictale.corpora.files import absolute, files_under, unique_names
from pictale.corpora.pictures import with_pictures
from pictale.corpora.reading import read_corpus, survey
from pictale.errors import InputError, refuse, some
from pictale.io import sheets, transcripts
from pictale.io.sheets import Sheet, Source
from pictale.records import Clip, Corpus, Problem, Recording, grouped


def read_inputs(given: Sequence[Source]) -> Corpus:
    """The recordings in all the sources, each under a name of its own."""
    if not given:
        raise InputError("give a corpus, an audio file, a transcript, or a folder of them")
    sources = list(dict.fromkeys(absolute(each) for each in given if isinstance(each, Path)))
    corpora = [read_corpus(each) for each in given if isinstance(each, Sheet)]
    files: list[Path] = []
    passed_over: list[Problem] = []
    for source in sources:
        is_corpus = source.is_dir() or source.suffix.lower() in sheets.ENDINGS
        if not is_corpus:
            if len(sources) == 1 and not source.exists():
                raise InputError("does not exist", source)
            files.append(source)
        elif corpus := survey(source):
            refuse(source, corpus.problems)
            corpora.append(corpus)
        else:
            used, unused = loose_files(source)
            files += used
            passed_over += unused
    if files:
        folders = [each if each.is_dir() else each.parent for each in sources]
        recordings = from_files(files)
        folder = Path(os.path.commonpath(folders))
        notes = (*passed_over, *_pairings(folder, files, recordings))
        corpora.append(Corpus(folder, "files", recordings, problems=notes))
    return corpora[0] if len(corpora) == 1 else _merged(corpora)


def loose_files(folder: Path) -> tuple[list[Path], list[Problem]]:
    """The audio and transcripts in a folder, and a warning about whatever else is there."""
    used: list[Path] = []
    others: list[str] = []
    files = list(files_under(folder))
    sounds = {path.with_suffix("") for path in files if path.suffix.lower() in audio.ENDINGS}
    for path in files:
        ending = path.suffix.lower()
        # Among recordings, a Word file of another name is a protocol or a consent form.
        is_paperwork = ending == ".docx" and sounds and path.with_suffix("") not in sounds
        if ending in {*audio.ENDINGS, ".rttm"} or (
            not is_paperwork and transcripts.is_transcript(path)
        ):
            used.append(path)
        else:
            others.append(path.name)
    if all(path.suffix.lower() == ".rttm" for path in used):
        raise InputError("holds no manifest.csv, no audio and no transcripts", folder)
    message = f"passed over, as neither audio nor a transcript: {some(others)}"
    return used, [Problem(folder.name, message, stops=False)] if others else []


def from_files(files: Iterable[Path]) -> tuple[Recording, ...]:
    """A recording for each file. Audio takes the transcript and speaker times of its own name."""
    namesakes = defaultdict(list)
    for path in dict.fromkeys(files):
        namesakes[path.with_suffix("")].append(path)
    found: dict[Path, Recording] = {}
    for paths in namesakes.values():
        texts = (
            each for end in transcripts.ENDINGS for each in paths if each.suffix.lower() == end
        )
        transcript = next(texts, None)
        speakers = next((path for path in paths if path.suffix.lower() == ".rttm"), None)
        sounds = [
            path for path in paths if path.suffix.lower() not in (*transcripts.ENDINGS, ".rttm")
        ]
        for path in sounds:
            found[path] = Recording("", Clip(path), transcript, speakers=speakers)
        if transcript and not sounds:
            found[transcript] = Recording("", transcript_file=transcript)
    names = unique_names(found)
    return tuple(replace(each, name=names[path], origin=path.name) for path, each in found.items())


def _pairings(folder: Path, files: Iterable[Path], found: Sequence[Recording]) -> Iterator[Problem]:
    """Says what became of the files that are not recordings of their own."""
    taken = {
        path for r in found for path in (r.audio and r.audio.path, r.transcript_file, r.speakers)
    }
    notes = {
        "taken as the transcript of the audio of the same name": [
            each.transcript_file.name for each in found if each.audio and each.transcript_file
        ],
        "passed over, for a fuller transcript of the same name or for want of audio": [
            path.name for path in files if path not in taken
        ],
    }
    for note, names in notes.items():
        if names:
            yield Problem(folder.name, f"{note}: {some(names)}", stops=False)


def _merged(corpora: Sequence[Corpus]) -> Corpus:
    """One corpus of several. A recording's or a person's name that two share gets its corpus's."""
    titles = unique_names({corpus.source for corpus in corpora})
    names = _shared([{each.name for each in corpus.recordings} for corpus in corpora])
    people = _shared([{each.participant for each in corpus.recordings} for corpus in corpora])
    recordings = []
    for corpus in corpora:
        for each in with_pictures(corpus, corpus.recordings):
            title = titles[corpus.source]
            name = f"{title}/{each.name}" if each.name in names else each.name
            person = (
                f"{title}/{each.participant}" if each.participant in people else each.participant
            )
            recordings.append(replace(each, name=name, participant=person))
    if twice := [name for name, own in grouped(recordings, lambda r: r.name).items() if own[1:]]:
        raise InputError(f"duplicate recording name '{twice[0]}': give each input only once")
    layouts = {corpus.layout for corpus in corpora}
    return Corpus(
        corpora[0].source,
        layouts.pop() if len(layouts) == 1 else "files",
        tuple(recordings),
        tuple(each for corpus in corpora for each in corpus.excluded),
        tuple(each for corpus in corpora for each in corpus.problems),
    )


def _shared(groups: Iterable[Iterable[str | None]]) -> set[str]:
    counts = Counter(name for group in groups for name in group if name)
    return {name for name, count in counts.items() if count > 1}
