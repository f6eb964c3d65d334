"""A job as plain data, for a saved plan, and the job rebuilt from that data.

A *record* holds what the job was posed from, and the outcomes that were already known at its start.
To read one is to pose the job again and to replay those outcomes, so no state is ever stored.

The file format has one layout under the key "field", and another under "restore" and "down", for
the two jobs on an open circuit. It does not name a field job's goal, which follows from the record:
to restore if any action mends, to guess if a wrong verdict has a price, and else to prove. A new
goal needs a mark of its own here.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np

from ...networks.action import Action
from ...networks.errors import InputError, UnfitError
from ...networks.matrix import DMatrix
from ...networks.problem import Problem
from ...networks.record import network_from_record
from ..knowledge import Alarm
from .access import Access
from .job import Job
from .kinds import DOWN, MATRIX_RESTORE, RESTORE
from .outage.posing import down_job, restore_job
from .outage.switches import SwitchModel
from .posing import unit_job, verdict_job

Record = TypeVar("Record")

_OUTAGE_KEYS = {RESTORE: "restore", DOWN: "down"}


class _FieldRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A job with field work. The names of the fields are the keys of the file."""

    work: tuple[Action, ...]
    """The model's actions. The job adds one for each verdict that may be guessed."""
    costs: tuple[float, ...]
    """The price of each of the job's actions. A user may have changed them from those in `work`."""
    network: dict[str, Any] | None = None
    matrix: dict[str, Any] | None = None
    """The plain problem is in just one of these two."""
    access: Access = Access()
    wrong_verdict_cost: float | None = None
    given: tuple[tuple[int, int], ...] = ()
    """What is known at the start, as pairs of an action's number and its outcome's."""


class _OutageRecord(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A job on an open circuit. The names of the fields are the keys of the file."""

    network: dict[str, Any]
    actions: tuple[Action, ...]
    costs: tuple[float, ...]
    barred: tuple[int, ...] = ()
    """The numbers of the actions that may not be taken."""
    access: Access = Access()
    alarm: tuple[list[float], ...] | None = None
    """The arrays of an `Alarm`, if the job starts at the moment that the circuit opened."""
    recovers: tuple[str, ...] = ()
    """The parts that come back by themselves, such as the mains."""
    history: tuple[tuple[str, str], ...] = ()
    """What was done before the start, in order, as pairs of an action's name and its outcome's."""


def job_record(job: Job[Any]) -> tuple[str, dict[str, Any]]:
    """The key under which a saved plan holds the job, and what it holds there."""
    if job.kind in _OUTAGE_KEYS:
        return _OUTAGE_KEYS[job.kind], _outage_record(job)
    return "field", _field_record(job)


def job_from_record(key: str, record: Mapping[str, Any]) -> Problem:
    """The reverse of `job_record`."""
    if key == "field":
        return _field_job(_read(record, _FieldRecord, "field work"))
    return _outage_job(key, _read(record, _OutageRecord, "outage"))


def _read(record: Mapping[str, Any], layout: type[Record], subject: str) -> Record:
    """`record`, checked against `layout`. `subject` is what the error message calls it."""
    try:
        return msgspec.convert(record, layout)
    except msgspec.ValidationError as error:
        raise InputError(f"its {subject} is damaged ({error}); make the plan again") from None


def _field_record(job: Job[Any]) -> dict[str, Any]:
    if job.model.barred:
        raise UnfitError("a plan with actions left out cannot be saved as JSON")
    record = _FieldRecord(
        job.model.actions,
        tuple(job.costs.tolist()),
        access=job.tariff.access,
        wrong_verdict_cost=job.goal.wrong_verdict_cost,
        given=job.start.facts,
    )
    # The restore job drops any row for no fault. The file holds the matrix as the user gave it.
    plain = job.model.whole if job.kind == MATRIX_RESTORE else job.model.plain
    key = "matrix" if isinstance(plain, DMatrix) else "network"
    return msgspec.to_builtins(record) | {key: plain.to_record()}


def _field_job(record: _FieldRecord) -> Problem:
    if record.network:
        plain = network_from_record(record.network)
    else:
        plain = DMatrix.from_record(record.matrix or {})
    restores = any(action.mends for action in record.work)
    tests = tuple(action.name for action in record.work if not action.mends)
    # A matrix has one column for each test. A network with mends is saved as an outage instead.
    fits = tests == plain.names if isinstance(plain, DMatrix) else not restores
    if not fits:
        raise InputError("its actions do not fit its problem; make the plan again")
    if restores and isinstance(plain, DMatrix):
        job = unit_job(plain, record.work, record.access)
    else:
        job = verdict_job(plain, record.work, record.access, record.wrong_verdict_cost)
    start = job.replayed(record.given)
    if start is None:
        raise InputError("its given outcomes cannot have happened; make the plan again")
    return job.with_costs(np.array(record.costs)).remainder(start)


def _outage_record(job: Job[SwitchModel]) -> dict[str, Any]:
    # Only the history is saved, so a start that it does not lead to would be lost.
    if job.replayed(job.history) != job.start:
        raise UnfitError("a plan from the middle of an incident cannot be saved as JSON")
    model = job.model
    record = _OutageRecord(
        network=model.plain.to_record(),
        actions=model.actions,
        costs=tuple(job.costs.tolist()),
        barred=tuple(sorted(model.barred)),
        access=job.tariff.access,
        alarm=tuple(figures.tolist() for figures in model.alarm) if model.alarm else None,
        recovers=model.recovers,
        history=job.history,
    )
    return msgspec.to_builtins(record)


def _outage_job(key: str, record: _OutageRecord) -> Problem:
    pose = restore_job if key == _OUTAGE_KEYS[RESTORE] else down_job
    alarm = Alarm(*map(np.array, record.alarm)) if record.alarm else None
    network = network_from_record(record.network)
    job = pose(network, record.actions, record.access, alarm, record.recovers)
    start = job.replayed(record.history)
    if start is None:
        raise InputError("its outage cannot have happened; make the plan again")
    if not all(0 <= action < len(job.names) for action in record.barred):
        raise InputError("its outage bars an action that it lacks; make the plan again")
    job.history = record.history
    return job.with_costs(np.array(record.costs)).without(start, frozenset(record.barred))
