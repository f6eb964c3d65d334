"""How results print themselves, without the lower layers importing `reports`.

This is dependency inversion. A result asks the `Presenter` for its text, its rows or its HTML. The
front door (`__init__.py`) says where the presenter comes from, and it is loaded on first use.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias

Records: TypeAlias = Iterable[Mapping[str, Any]]


class Presenter(Protocol):
    """The words and tables for each kind of result. `reports/presenting.py` provides them."""

    def html(self, subject: object, /) -> str | None: ...
    def formula_text(self, formula: Any, /) -> str: ...
    def formula_latex(self, formula: Any, /) -> str: ...
    def merit_table_text(self, table: Any, /) -> str: ...
    def plan_text(self, plan: Any, /) -> str: ...
    def rates_text(self, rates: Any, /) -> str: ...
    def comparison_text(self, comparison: Any, /) -> str: ...
    def comparison_records(self, comparison: Any, /) -> Records: ...
    def sweep_text(self, sweep: Any, /) -> str: ...
    def sweep_records(self, sweep: Any, /) -> Records: ...
    def worth_text(self, worth: Any, /) -> str: ...
    def worth_records(self, worth: Any, /) -> Records: ...


_load_presenter: Callable[[], Presenter]


def use_presenter(load: Callable[[], Presenter]) -> None:
    """Say how the presenter is loaded. The front door calls this once."""
    global _load_presenter
    _load_presenter = load


def presenter() -> Presenter:
    return _load_presenter()


class Displayed:
    """An object that Jupyter shows as tables and pictures."""

    def _repr_html_(self) -> str | None:
        return presenter().html(self)
