"""Putting together the two jobs on a circuit that is open: restoring it, and finding out why.

A `Job` is made of a model (what actions show), a tariff (what they cost), a goal (when work ends)
and floors. Scenarios, saved plans and the simulator call these factories to choose them.
"""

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
    """The job of testing, replacing and repairing until the circuit closes.

    network: the circuit. Its p and q are the odds, unless there is an `alarm`.
    actions: what can be done. By default each switch is tested at the network's cost, and is
        replaced for nothing once it is known to be open.
    access: the set-ups, and the routes between sites. By default there are none.
    alarm: the switches' figures, if the work begins at the moment when the circuit opens.
    recovers: the switches that come back by themselves, and are never replaced.

    A job in which some outage could not be mended is refused.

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
    """The job of testing until the switches that are known are enough to open the circuit.

    The arguments are those of `restore_job`. Any mends are left out.
    """
    model = SwitchModel(network, actions, alarm, recovers)
    return Job(model, Tariff(model.actions, access or Access()), Blame(model), UsualFloors)


def down_of(problem: Problem) -> Problem:
    """The `down_job` for a network or a restore job, with that problem's own odds and prices."""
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
    """The `down_job` with the tests, the call-out and the given outcomes of `job`.

    The deadline and its penalty are for restoring the circuit, and are not carried over.
    """
    model = job.model
    actions = [action for at, action in enumerate(model.actions) if at not in model.barred]
    down = down_job(model.plain, actions, job.tariff.access, model.alarm, model.recovers)
    down = down.described((), job.actions.units)
    agreement = job.agreement
    down = down.with_agreement(call_out=agreement.call_out, call_out_time=agreement.call_out_time)
    return down.given(dict(job.history))
