"""Fills the templates. Whatever a user wrote is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pictale.errors import counted
from pictale.evaluation.intervals import Score
from pictale.report import wording
from pictale.report.table import escaped
from pictale.runtime.pretrained import public_name


def _inline(svg: str) -> Markup:
    """An SVG file of our own, for use inside a page. Matplotlib has escaped its text."""
    return Markup(svg[svg.index("<svg") :])


_templates = Environment(
    loader=PackageLoader("pictale.report"),
    autoescape=lambda name: not (name or "").endswith(".md"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.globals |= {"say": wording, "public_name": public_name, "counted": counted}
_templates.filters |= {"inline": _inline, "escaped": escaped, "named": wording.column_name}
_templates.tests["score"] = lambda value: isinstance(value, Score)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
