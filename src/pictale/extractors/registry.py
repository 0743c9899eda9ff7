"""Finds an extractor by its name: built in, registered, or offered by an installed package."""

import inspect
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from pictale.errors import InputError
from pictale.extractors.protocol import NEEDS, Extractor, blaming
from pictale.io.cells import fold
from pictale.recipe import EXPERTS, JOINT, Recipe
from pictale.runtime.cache import library_versions

E = TypeVar("E", bound=Extractor)

GROUP = "pictale.extractors"
"""The entry points under which a package offers its extractors."""
_MODULES = dict.fromkeys(("speech", "text", "image"), "embeddings")
_BUILT_IN = {x: EntryPoint(x, f"{GROUP}.{_MODULES.get(x, x)}:{x.title()}", GROUP) for x in EXPERTS}
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_registered: dict[str, type[Extractor]] = {}


def register(extractor: type[E]) -> type[E]:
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
        return _registered[name]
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
            library_versions(*kind.libraries)
        extractors[name].configure(recipe, device, table_columns)
    return extractors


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
    if any(isinstance(each, str) for each in (columns, extractor.libraries)):
        yield 'must give its columns and libraries as lists, as in columns = ["pitch"]'
    if isinstance(columns, Sequence) and len({fold(str(x)) for x in columns}) < len(columns):
        yield "has two columns of one name"
    if inspect.isabstract(extractor):
        yield "has no method named extract"
