"""What each test is worth, as a table and as JSON.

A test's worth is the rise in a job's expected cost when that test alone may not be made.
"""

from typing import TYPE_CHECKING, Any

from ..strategies.insight.worth import Appraisal, Worth
from .tables import BLANK, Rows, text_table, transposed, without_blanks
from .wording import amount, cost_text, counted, one_line, rough_percent, with_unit

if TYPE_CHECKING:
    from rich.console import Group

MOST_REASONS = 8
"""The most reasons that are given why the job cannot be done without some test."""


def worth_records(worth: Worth) -> list[dict[str, Any]]:
    return [row._asdict() | {"yearly_worth": _yearly_worth(worth, row)} for row in worth]


def _yearly_worth(worth: Worth, row: Appraisal) -> float | None:
    """The worth times the jobs in a year. None if either is not known."""
    if not worth.jobs_a_year:
        return worth.jobs_a_year
    if not row.worth:
        return row.worth
    return row.worth * worth.jobs_a_year


def worth_json(worth: Worth) -> dict[str, Any]:
    return {
        "expected_cost": worth.cost,
        "cost_unit": worth.problem.actions.units.cost,
        "jobs_a_year": worth.jobs_a_year,
        "tests": worth_records(worth),
    }


def worth_rows(worth: Worth) -> Rows:
    """A table with a row for each test, the most valuable first. Blank columns are left out."""
    unit = worth.problem.actions.units.cost
    cell_writers = {
        "test": lambda row: one_line(row.test),
        "uses in 100 jobs": _uses,
        with_unit("cost without", unit): _cost_without,
        with_unit("worth", unit): lambda row: amount(row.worth, 3),
        with_unit("proven range", unit): _range,
        with_unit("worth a year", unit): lambda row: amount(_yearly_worth(worth, row), 3),
    }
    columns = [[heading, *map(write, worth)] for heading, write in cell_writers.items()]
    return transposed(without_blanks(columns))


def worth_remarks(worth: Worth) -> list[str]:
    """The sentences above the table: what worth means, and why any figure is missing or loose."""
    basis = f"With every test, a job costs {cost_text(worth.cost, worth.problem.actions.units)}"
    if worth.jobs_a_year:
        basis += f", and there are {amount(worth.jobs_a_year, 3)} a year"
    remarks = [f"A test's worth is what a job would cost more without it alone. {basis}."]
    if all(row.worth == 0 for row in worth):
        remarks.append("No test is worth anything by itself.")
    remarks += _needed_remarks(worth)
    if any(row.range for row in worth):
        remarks.append("Some plans are not proven best; their worth to a best one is in the range.")
    unappraised = sum(row.worth is None and not row.needed for row in worth)
    if unappraised:
        tests = counted(unappraised, "test")
        remarks.append(f"The budget ran out for {tests}; explain worth --effort gives more.")
    return remarks


def _needed_remarks(worth: Worth) -> list[str]:
    """A sentence for each reason why the job cannot be done without some tests."""
    tests_by_reason: dict[str, list[str]] = {}
    for row in worth:
        if row.needed:
            tests_by_reason.setdefault(row.needed, []).append(row.test)
    remarks = []
    for reason, tests in list(tests_by_reason.items())[:MOST_REASONS]:
        which = tests[0] if len(tests) == 1 else f"any one of {counted(len(tests), 'test')}"
        remarks.append(one_line(f"The job cannot be done without {which}: {reason}."))
    return remarks


def worth_text(worth: Worth) -> "Group":
    from rich.console import Group

    return Group(*worth_remarks(worth), "", text_table(*worth_rows(worth)))


def _uses(row: Appraisal) -> str:
    return rough_percent(row.uses).removesuffix("%") if row.uses else "never"


def _cost_without(row: Appraisal) -> str:
    return "cannot be done" if row.needed else amount(row.cost_without)


def _range(row: Appraisal) -> str:
    return " to ".join(amount(end, 3) for end in row.range) if row.range else BLANK
