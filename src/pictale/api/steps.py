"""The steps that several commands share."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from pictale.corpora.inputs import read_inputs
from pictale.errors import InputError
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.io.results import Tabular
from pictale.io.sheets import as_source
from pictale.options import DECLARED, Options, TableLike, checked
from pictale.recipe import Recipe, load_recipe
from pictale.records import Corpus
from pictale.runtime.executor import Executor


def settle(given: Mapping[str, Any], allowed: Any) -> tuple[Options, Recipe]:
    """A call's options, checked, and the recipe that they come to."""
    options = checked(given, allowed)
    recipe = load_recipe(options.get("recipe") or "default")
    for name, value in options.items():
        if name in DECLARED and (setting := DECLARED[name][1].replaces):
            section, _, key = setting.partition(".")
            recipe = recipe.changed({section: {key: value} if key else value}, f"--{name}")
    if "table" in options and "table" not in needs_of(recipe):
        raise InputError("--table would go unused: name table in --experts")
    if "experts" in options and "table" in needs_of(recipe) and "table" not in options:
        raise InputError("--experts names table: give its file with --table")
    return options, recipe


def load_inputs(inputs: TableLike | Sequence[TableLike], executor: Executor) -> Corpus:
    """Corpora, audio files, transcripts and folders as one corpus, with its warnings told."""
    is_one = isinstance(inputs, str | os.PathLike) or hasattr(inputs, "columns")
    corpus = read_inputs(list(map(as_source, cast(Any, [inputs] if is_one else inputs))))
    for problem in corpus.problems:
        executor.progress.note(str(problem))
    return corpus


def write_report[R: Tabular](
    result: R, output: Output | None, files: Callable[[R], Mapping[str, str | bytes]]
) -> R:
    """The result, which now knows its folder, if it has one."""
    if output is None:
        return result
    output.publish(files(result))
    return replace(result, out=output.folder)  # type: ignore[call-arg]
