"""What `inspect` says of a D-matrix: what its tests can and cannot find out."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ..networks.errors import some_of
from ..networks.matrix import UNKNOWN, Coverage, DMatrix, coverage
from .wording import amount, cost_text, counted, one_line, percent

MOST_LISTED = 12
"""The most names in a line, and the most ambiguity groups."""


def matrix_json(matrix: DMatrix) -> dict[str, object]:
    return {
        "faults": len(matrix.faults),
        "tests": len(matrix.names),
        "unknown_cells": _unknown_cells(matrix),
        **asdict(coverage(matrix)),
        "ambiguity_groups": matrix.ambiguity_groups,
        "lower_bound": matrix.cost_floor(),
        "cost_unit": matrix.actions.units.cost,
    }


def matrix_text(matrix: DMatrix) -> RenderableType:
    """A table of labelled lines. Each of its sections below yields pairs of a label and a line."""
    found = coverage(matrix)
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for section in _contents, _coverage_lines, _spare_tests, _bounds:
        for label, line in section(matrix, found):
            table.add_row(label, Text(one_line(line)))
    return table


def _unknown_cells(matrix: DMatrix) -> int:
    """A cell with a chance of detection is stored as unknown too, and is not counted here."""
    return int((matrix.cells == UNKNOWN).sum()) - len(matrix.detection_chances)


def _listed(names: Iterable[str]) -> str:
    return some_of(names, MOST_LISTED)


def _contents(matrix: DMatrix, found: Coverage) -> Iterator[tuple[str, str]]:
    faults = len(matrix.faults)
    if found.fault_free is not None:
        faults -= 1
    parts = [counted(faults, "fault"), counted(len(matrix.names), "test")]
    if unknown := _unknown_cells(matrix):
        parts.append(counted(unknown, "unknown cell"))
    if matrix.detection_chances:
        parts.append(f"{counted(len(matrix.detection_chances), 'chance')} of detection")
    yield "Matrix", ", ".join(parts)
    if found.fault_free is not None:
        chance = float(matrix.priors[matrix.faults.index(found.fault_free)])
        yield "Fault-free state", f"{found.fault_free} ({percent(chance)} of cases)"


def _coverage_lines(matrix: DMatrix, found: Coverage) -> Iterator[tuple[str, str]]:
    if found.detection_coverage is None:
        yield "Detection coverage", "not defined; it needs faults and a row named 'fault-free'"
    else:
        yield "Detection coverage", f"{percent(found.detection_coverage)} of faults, by prior"
    if found.undetected:
        yield "Undetected", _listed(found.undetected)
    if found.isolation_coverage is not None:
        line = f"{percent(found.isolation_coverage)} to one fault"
        one, two, three = map(percent, found.isolation_to_units or (0, 0, 0))
        wider = f"{two} to two or fewer, {three} to three or fewer"
        yield "Isolation coverage", line if matrix.units else f"{line}, {wider}"
        if matrix.units:
            yield "", f"{one} to one unit, {wider}"
    groups = matrix.ambiguity_groups
    lines = [_listed(group) for group in groups[:MOST_LISTED]] or ["none"]
    if len(groups) > MOST_LISTED:
        lines.append(f"and {counted(len(groups) - MOST_LISTED, 'more group')}")
    for number, line in enumerate(lines):
        yield "" if number else "Ambiguity groups", line


def _spare_tests(matrix: DMatrix, found: Coverage) -> Iterator[tuple[str, str]]:
    if found.useless_tests:
        yield "Useless tests", _listed(found.useless_tests)
    if found.duplicate_tests:
        pairs = found.duplicate_tests.items()
        yield "Duplicate tests", _listed(f"{test} = {twin}" for test, twin in pairs)
    if found.redundant_tests is None:
        yield "Redundant tests", "not worked out: too large a matrix with unknown cells"
    else:
        yield "Redundant tests", _listed(found.redundant_tests) or "none"
    if found.redundant_tests:
        kept = counted(len(matrix.names) - len(found.redundant_tests), "test")
        yield "", f"the other {kept} can isolate as much, though perhaps at a higher cost"


def _bounds(matrix: DMatrix, found: Coverage) -> Iterator[tuple[str, str]]:
    tests = amount(found.entropy_bound)
    yield "Entropy bound", f"{amount(found.entropy)} bits, so at least {tests} tests on average"
    least = cost_text(matrix.cost_floor(), matrix.actions.units)
    yield "Huffman bound", f"no plan is expected to cost less than {least}"
