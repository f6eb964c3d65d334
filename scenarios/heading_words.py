"""The words that people write at the head of a column, and the plain form for matching them.

Each table here maps a key, which is this project's name for a column, to the headings that mean it,
surest first and with ", " between them. Headings are written in the form that `plain_words` gives.
To accept one more heading, add it here. Ticket logs have keys of their own, and their headings are
in `tickets/vocabulary.py`.
"""

import re
from collections.abc import Mapping

KEY_HEADINGS = {
    "name": "switch, switch name, test name, repair name, part name, component name, item name, "
    "part, component, item, element, equipment, device, module, block, basic event, event, link, "
    "test, repair, action, unit, lru, fru, tag, id",
    "p": "p closed, p working, p up, p ok, availability, reliability",
    "q": "p open, p fail, p failed, p failure, q open, unavailability, unreliability, "
    "failure probability, probability of failure, pfd",
    "mtbf": "mttf, mean time between failures, mean time between failure, mean time to failure",
    "fit": "fits, fit rate, failures in time",
    "failure_rate": "failure rates, fail rate, fault rate, λ, lambda, failures, fr, fpmh",
    "afr": "annual failure rate, annualised failure rate, annualized failure rate",
    "mttr": "mean time to repair, mean time to restore, mean repair time, repair time, "
    "time to repair, repair duration, replacement time, replace time, time to replace, swap time",
    "cost": "costs, test cost, test costs, testing cost, cost of test, cost of testing, "
    "cost to test, test price, check cost",
    "duration": "durations, test time, test times, testing time, test duration, time to test, "
    "check time, time, times",
    "part_cost": "part price, parts cost, spare price, spare cost, spares cost, spare part price, "
    "spare part cost, replacement cost, replacement price, replace cost, repair cost, swap cost, "
    "unit cost, unit price, lru cost, lru price, price",
    "site": "sites, location, locations, place, test site, test location",
    "needs": "setup, setups, set up, set ups, requires, prerequisite, prerequisites",
    "setup_cost": "setup costs, set up cost, set up costs, setup price, access cost",
    "setup_time": "setup times, set up time, set up times, setup duration, access time",
    "false_alarm": "false alarms, false alarm rate, false positive, false positive rate",
    "miss": "misses, miss rate, false negative, false negative rate",
    "success": "success rate, success probability, chance of success",
    "swap": "swappable",
    "checks": "section, covers",
    "mends": "fixes",
    "instructions": "instruction",
    "life_shape": "weibull shape",
    "from": "source, src, a end, node a, site a, from node, from site, node 1, node1",
    "to": "target, destination, dst, b end, z end, node b, site b, to node, to site, node 2, node2",
}
"""The headings for the keys of switches, field work and links. A key is its own heading too."""
EVERYDAY_HEADINGS = "time", "times", "price", "failures"
"""Headings above that also begin everyday phrases, such as "Time in service"."""

MATRIX_HEADINGS = {
    "fault": "fault, faults, fault name, fault id, failure, failure mode, object",
    "prior": "prior, priors, prior probability, probability",
    "unit": "unit, units, replaceable unit, lru, fru",
    "remark": "description, note, notes, comment, comments, remark, remarks",
}
"""The columns of a D-matrix that hold neither a test nor a figure."""
PRIOR_OR_TEST = {"p", "prob", "weight", "rate", "frequency", "likelihood"}
"""Headings in a D-matrix that could mean the priors, or be the name of a test."""

PROCEDURE_HEADINGS = {
    "step": "step, steps, no, no., nr, #, number, step no, step no., step number, id",
    "action": "action, actions, do, test, what to do, task, instruction",
}
"""The columns of a written procedure, besides those of the outcomes."""
OUTCOME_HEADING = re.compile(
    r"(?:if|on|when)[\s_:-]+(.+?):?|(closed|open|pass|fail|ok|good|bad)", re.IGNORECASE
)
"""A procedure's column for an outcome: "If dark:" has "dark" in group 1, and "Pass" is group 2."""

LENGTH_HEADING = re.compile(
    r"(?:(?:link|route|fib(?:re|er)|cable|span|edge)\W*)?"
    r"(?P<word>length|len|distance|dist)?(?: in\b)?(?P<rest>.*)"
)
"""Splits "fibre length in km" into the `word` "length" and the `rest` " km". Any part may lack."""

TOTAL_LABELS = "sum", "total", "totals"
"""The names of a row that adds up the others."""
UNIT_LABELS = "", "unit", "units"
"""The names of a row that gives the unit of each column."""

_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
"""The gap between the words of "LengthKm" or "MTBFHours". There is none in "kEUR" or "FITs"."""
_TRAILING_BRACKETS = re.compile(r"\s*[(\[].*[)\]]$")
"""The " (EUR)" of "Cost (EUR)", or the " [h]" of "MTTR [h]"."""


def headings_of(key: str, vocabulary: Mapping[str, str]) -> list[str]:
    """The headings that mean `key` in one of the tables above, surest first."""
    return vocabulary[key].split(", ") if key in vocabulary else []


def plain_words(text: str, also_between: str = "") -> str:
    """`text` in lower case, with one space for each run of spaces, underscores and hyphens.

    The characters of `also_between` separate words too.

    >>> plain_words("Test_Cost"), plain_words("Max.Life", also_between=".")
    ('test cost', 'max life')
    """
    return re.sub(rf"[\s_{re.escape(also_between)}-]+", " ", text.casefold())


def bare_heading(heading: str) -> str:
    """The plain words of a heading without its unit: "Test_Cost (EUR)" gives "test cost"."""
    return plain_words(_TRAILING_BRACKETS.sub("", heading))


def split_camel_case(heading: str) -> str:
    """A heading with spaces between its words: "LengthKm" gives "Length Km"."""
    return _CAMEL_HUMP.sub(" ", heading)
