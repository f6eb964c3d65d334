"""Any built-in problem as plain data, under the key by which a saved plan holds it."""

from collections.abc import Mapping
from typing import Any

from ..networks.errors import UnfitError
from ..networks.matrix import DMatrix
from ..networks.network import Network
from ..networks.problem import Problem
from ..networks.record import network_from_record

RECORD_KEYS = "network", "matrix", "field", "restore", "down"


def record_of(problem: Problem) -> tuple[str, dict[str, Any]]:
    """The key and the record. A problem of the user's own has none, and is refused."""
    if isinstance(problem, Network):
        return "network", problem.to_record()
    if isinstance(problem, DMatrix):
        return "matrix", problem.to_record()
    # The papers' problems need not load these.
    from ..strategies.jobs.job import Job
    from ..strategies.jobs.records import job_record

    if isinstance(problem, Job):
        return job_record(problem)
    raise UnfitError(f"a plan for {problem.kind} cannot be saved as JSON; export it as a card")


def problem_from(key: str, record: Mapping[str, Any]) -> Problem:
    if key == "network":
        return network_from_record(record)
    if key == "matrix":
        return DMatrix.from_record(record)
    from ..strategies.jobs.records import job_from_record

    return job_from_record(key, record)
