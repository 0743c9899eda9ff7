"""Finds an extractor by its name: built in, registered, or offered by an installed package."""

import functools
import inspect
import re
import sys
from collections.abc import Iterator, Sequence, Set
from importlib.metadata import EntryPoint, PackageNotFoundError, entry_points
from pathlib import Path

from pictale.errors import InputError
from pictale.extractors.protocol import NEEDS, Extractor, blaming
from pictale.io.cells import fold
from pictale.io.files import file_digest
from pictale.recipe import EXPERTS, JOINT, Recipe
from pictale.runtime.cache import library_versions

GROUP = "pictale.extractors"
"""The entry points under which a package offers its extractors."""
_MODULES = dict.fromkeys(("speech", "text", "image"), "embeddings")
_BUILT_IN = {x: EntryPoint(x, f"{GROUP}.{_MODULES.get(x, x)}:{x.title()}", GROUP) for x in EXPERTS}
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_registered: dict[str, type[Extractor]] = {}


def register[E: Extractor](extractor: type[E]) -> type[E]:
    """Make an extractor known to this program under its name, in place of any earlier one."""
    name = _checked(extractor).name
    if name in _BUILT_IN:
        raise InputError(f"the name '{name}' is that of a built-in extractor: choose another")
    _registered[name] = extractor
    return extractor


def available() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *_registered, *sorted(entry_points(group=GROUP).names)]))


def find_extractor(name: str) -> type[Extractor]:
    """Nothing is imported but what an installed package offers under that name."""
    if name in _registered:
        kind = _registered[name]
        # A notebook's cell may have defined it anew, while another cell registered it.
        newest = getattr(sys.modules.get(kind.__module__), kind.__qualname__, kind)
        return _checked(newest) if getattr(newest, "name", None) == name else kind
    offered = [_BUILT_IN[name]] if name in _BUILT_IN else list(entry_points(group=GROUP, name=name))
    if not offered:
        raise InputError(
            f"no extractor named '{name}' is installed or registered: choose from "
            f"{', '.join(available())}"
        )
    if offered[1:]:
        rivals = " and ".join(each.value for each in offered)
        raise InputError(f"{rivals} are both installed as the extractor '{name}': uninstall one")
    with blaming(name, "cannot be imported"):
        loaded = offered[0].load()
    if (extractor := _checked(loaded)).name != name:
        raise InputError(
            f"{offered[0].value} is installed as '{name}', but named '{extractor.name}'"
        )
    return extractor


def needs_of(recipe: Recipe) -> set[str]:
    return {need for name in recipe.experts for need in find_extractor(name).needs}


def load_extractors(
    recipe: Recipe, device: str = "cpu", table_columns: Sequence[str] = ()
) -> dict[str, Extractor]:
    """The extractor of each of a recipe's experts."""
    extractors = {}
    for name, kind in zip(recipe.experts, map(find_extractor, recipe.experts), strict=True):
        with blaming(name, "cannot be started"):
            extractors[name] = kind()
        extractors[name].code_digest = None if name in _registered else _code_digest(kind)
        extractors[name].configure(recipe, device, table_columns)
    return extractors


@functools.cache
def _code_digest(extractor: type[Extractor]) -> str:
    """As it was when it was first used, since an edit reaches no class that is imported."""
    return file_digest(Path(inspect.getfile(extractor)))


def _checked(extractor: object) -> type[Extractor]:
    if not (isinstance(extractor, type) and issubclass(extractor, Extractor)):
        raise InputError(
            f"{extractor!r} is not a subclass of pictale.Extractor: give the class itself"
        )
    if fault := next(_faults(extractor), None):
        raise InputError(f"the extractor {extractor.__name__} {fault}")
    return extractor


def _faults(extractor: type[Extractor]) -> Iterator[str]:
    name, needs, columns = (getattr(extractor, x, "") for x in ("name", "needs", "columns"))
    if not _NAME.fullmatch(str(name)) or name == JOINT:
        yield f"needs a name of small letters, digits and underscores, other than '{JOINT}'"
    if type(extractor.version) is not int:
        yield "needs a whole number as its version"
    if isinstance(needs, str) or not needs or not set(needs) <= NEEDS.keys():
        yield 'must list its needs among audio, words and picture, as in needs = ["audio"]'
    if any(isinstance(each, str | Set) for each in (columns, extractor.libraries)):
        yield 'must give its columns and libraries as lists, as in columns = ["pitch"]'
    if isinstance(columns, Sequence) and len({fold(str(x)) for x in columns}) < len(columns):
        yield "has two columns of one name"
    if inspect.isabstract(extractor):
        yield "has no method named extract"
    own = {
        x
        for x in ("fit", "transform", "column_names")
        if getattr(extractor, x) is not getattr(Extractor, x)
    }
    if len(own & {"fit", "transform"}) == 1:
        yield "needs both fit and transform, or neither"
    if not (len(columns) or own or "table" in needs):
        yield "needs a list of columns, or else both fit and transform"
    for library in extractor.libraries:
        try:
            library_versions(library)
        except PackageNotFoundError:
            yield f"lists the library '{library}', which pip has not installed under that name"
