"""From a template to one self-contained HTML file."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...networks.errors import some_of
from ...scenarios.files import write_text
from ..wording import amount, counted, one_line, rough_percent


def _printable(value: object) -> object:
    """Keep control codes out of every string that a template prints.

    Finished HTML is of a subclass of `str`, and passes as it is.
    """
    return one_line(value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(amount=amount, percent=rough_percent, counted=counted, some_of=some_of)


def rendered(template: str, **context: Any) -> str:
    """The HTML of a template in this folder. Every value is escaped, and none may be missing."""
    return _TEMPLATES.get_template(template).render(version=version("switchdiag"), **context)


def write_page(path: Path | str, template: str, **context: Any) -> None:
    write_text(path, rendered(template, **context))
