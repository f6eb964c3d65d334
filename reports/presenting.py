"""The `Presenter` of `display.py`: what results show when they are printed or put in a data frame.

Each function imports what it needs, so that printing a plan loads neither sympy nor matplotlib.
"""

from typing import Any

from ..display import Records


def html(subject: object) -> str | None:
    from .notebook import html_of

    return html_of(subject)


def formula_text(formula: Any) -> str:
    from .notation import Text

    return Text()(formula)


def formula_latex(formula: Any) -> str:
    from .notation import Latex

    return Latex()(formula)


def merit_table_text(table: Any) -> str:
    from . import network_inspection

    return network_inspection.merit_table_text(table)


def plan_text(plan: Any) -> str:
    from ..strategies.plans import MOST_PRINTED
    from . import plan_summary

    return plan_summary.plan_text(plan, MOST_PRINTED)


def rates_text(estimates: Any) -> str:
    from . import rates

    return rates.rates_text(estimates)


def comparison_text(result: Any) -> str:
    from . import comparison, tables

    return tables.plain_text(comparison.comparison_text(result))


def comparison_records(result: Any) -> Records:
    from . import comparison

    return comparison.comparison_records(result)


def sweep_text(result: Any) -> str:
    from . import sweep, tables

    return tables.plain_text(sweep.sweep_text(result))


def sweep_records(result: Any) -> Records:
    from . import sweep

    return sweep.sweep_records(result)


def worth_text(result: Any) -> str:
    from . import tables, worth

    return tables.plain_text(worth.worth_text(result))


def worth_records(result: Any) -> Records:
    from . import worth

    return worth.worth_records(result)
