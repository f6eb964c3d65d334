"""Putting together the two jobs on a circuit that is open."""

from collections.abc import Iterable

from msgspec.structs import replace

from ....networks.action import Action
from ....networks.errors import InputError, UnfitError, some_of
from ....networks.network import Network
from ....networks.problem import Problem
from ...knowledge import Alarm
from ..access import Access
from ..floors import UsualFloors
from ..job import Job
from ..kinds import DOWN
from ..tariff import Tariff
from .blame import Blame, DownJob
from .elimination import unmendable
from .floors import MendingFloors
from .mending import MendingModel
from .restoring import RestoreCircuit, RestoreJob, is_restore_job
from .switches import SwitchModel


def restore_job(
    network: Network,
    actions: Iterable[Action] | None = None,
    access: Access | None = None,
    alarm: Alarm | None = None,
    recovers: Iterable[str] = (),
) -> RestoreJob:
    """Test, replace and repair until the circuit closes. The arguments are `SwitchModel`'s.

    >>> from switchdiag import parse
    >>> restore_job(parse("(AND a b)", p=0.9, costs=1)).names
    ('a', 'b', 'replace a', 'replace b')
    """
    model = MendingModel(network, actions, alarm, recovers)
    job = Job(model, Tariff(model.actions, access or Access()), RestoreCircuit(), MendingFloors)
    if lost := unmendable(model, job.start):
        raise InputError(
            f"nothing can mend {some_of(lost)}: no test shows the fault, and it may not be "
            "swapped untested; give it a test, a part_cost, or a repair"
        )
    return job


def down_job(
    network: Network,
    actions: Iterable[Action] | None = None,
    access: Access | None = None,
    alarm: Alarm | None = None,
    recovers: Iterable[str] = (),
) -> DownJob:
    """Test until the switches that are known open the circuit. Any mends are left out."""
    model = SwitchModel(network, actions, alarm, recovers)
    return Job(model, Tariff(model.actions, access or Access()), Blame(model), UsualFloors)


def down_of(problem: Problem) -> Problem:
    """The question of why `problem`'s circuit is open, with an outage's own odds and prices."""
    if problem.kind == DOWN:
        return problem
    if is_restore_job(problem):
        return _without_mends(problem)
    if not isinstance(problem, Network):
        raise UnfitError(
            f"only a circuit can be down, and this is {problem.kind}; leave out --down"
        )
    priced = zip(problem.actions, problem.costs.tolist(), strict=True)
    tests = [replace(test, cost=cost) for test, cost in priced]
    return down_job(problem, tests).described((), problem.actions.units)


def _without_mends(job: RestoreJob) -> Problem:
    model = job.model
    actions = [action for at, action in enumerate(model.actions) if at not in model.barred]
    down = down_job(model.plain, actions, job.tariff.access, model.alarm, model.recovers)
    down = down.described((), job.actions.units)
    agreement = job.agreement
    down = down.with_agreement(call_out=agreement.call_out, call_out_time=agreement.call_out_time)
    return down.given(dict(job.history))
