"""What each test is worth, as a table and as JSON."""

from typing import TYPE_CHECKING, Any

from ..strategies.insight.worth import Appraisal, Worth
from .tables import Rows, text_table
from .wording import amount, cost_text, counted, one_line, rough_percent, with_unit

if TYPE_CHECKING:
    from rich.console import Group

MOST_REASONS = 8


def worth_records(worth: Worth) -> list[dict[str, Any]]:
    rate = worth.jobs_a_year
    return [
        row._asdict() | {"yearly_worth": rate and row.worth and row.worth * rate} for row in worth
    ]


def worth_json(worth: Worth) -> dict[str, Any]:
    return {
        "expected_cost": worth.cost,
        "cost_unit": worth.problem.figure_units.cost,
        "jobs_a_year": worth.jobs_a_year,
        "tests": worth_records(worth),
    }


def worth_rows(worth: Worth) -> Rows:
    """Columns with nothing in them are left out."""
    unit, rate = worth.problem.figure_units.cost, worth.jobs_a_year
    columns = {
        "uses in 100 jobs": _uses,
        with_unit("cost without", unit): _unless_needed,
        with_unit("worth", unit): lambda row: amount(row.worth, 3),
        with_unit("proven range", unit): _range,
        with_unit("worth a year", unit): lambda row: amount(
            rate and row.worth and row.worth * rate, 3
        ),
    }
    filled = [["test", *(one_line(row.test) for row in worth)]]
    filled += [[heading, *map(cell, worth)] for heading, cell in columns.items()]
    header, *rows = map(list, zip(*(c for c in filled if set(c[1:]) != {"–"}), strict=True))
    return header, rows


def worth_remarks(worth: Worth) -> list[str]:
    cost, rate = cost_text(worth.cost, worth.problem.figure_units), worth.jobs_a_year
    basis = f"With every test, a job costs {cost}"
    basis += f", and there are {amount(rate, 3)} a year" if rate else ""
    remarks = [f"A test's worth is what a job would cost more without it alone. {basis}."]
    if all(row.worth == 0 for row in worth):
        remarks.append("No test is worth anything by itself.")
    reasons: dict[str, list[str]] = {}
    for row in (row for row in worth if row.needed):
        reasons.setdefault(row.needed, []).append(row.test)
    for reason, tests in list(reasons.items())[:MOST_REASONS]:
        which = tests[0] if len(tests) == 1 else f"any one of {counted(len(tests), 'test')}"
        remarks.append(one_line(f"The job cannot be done without {which}: {reason}."))
    if any(row.range for row in worth):
        remarks.append("Some plans are not proven best; their worth to a best one is in the range.")
    if late := sum(row.worth is None and not row.needed for row in worth):
        remarks.append(
            f"The budget ran out for {counted(late, 'test')}; explain worth --effort gives more."
        )
    return remarks


def worth_text(worth: Worth) -> "Group":
    from rich.console import Group

    return Group(*worth_remarks(worth), "", text_table(*worth_rows(worth)))


def _uses(row: Appraisal) -> str:
    return rough_percent(row.uses).removesuffix("%") if row.uses else "never"


def _unless_needed(row: Appraisal) -> str:
    return "cannot be done" if row.needed else amount(row.cost_without)


def _range(row: Appraisal) -> str:
    return " to ".join(amount(end, 3) for end in row.range) if row.range else "–"
