"""The greedy rule for field work: take the action with the most gain for its price.

It is the strategy "field-merit", and the search of `optimal.py` starts from it. The *answer* is the
state of the circuit, or the faulty unit of a D-matrix. For a network, a test's gain is the
covariance of its reading with the answer. For a sure test of one switch that is Banks's pqH, where
H is the switch's Birnbaum importance. For a matrix the gain is the mutual information of the two.

Actions that need the same site and set-ups are at one *spot*. One errand serves them all, so each
is charged only a share of it. If `job.conclusions` is not empty, a plan ends by a *guess* of the
answer, whose *risk* is the cost of a wrong verdict times the chance of one.

Throughout, `joint[action, outcome, answer]` is the chance of that outcome and that answer together.
For a matrix, its last axis holds only the units that are still suspect, in their order.
A policy is returned as `Weighed`, with a rough count of the microseconds that one choice takes.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Worlds
from ...networks.network import network_of
from ..core.policy import Policy, Solution
from ..effort.work import Weighed, step_work
from ..jobs.access import Place
from ..jobs.job import Job
from ..jobs.matrix.units import UnitModel
from ..jobs.model import CURES, ROOM
from ..jobs.plain import PlainModel
from ..jobs.situation import Situation
from ..jobs.static_model import BayesianModel
from ..memo import Memo
from ..plain_kinds import plain_kind
from ..ties import first_best, per_cost
from .tuning import DEFAULT_TUNING

_PLACES_REMEMBERED = 2000
"""The size of the memo that holds a rule for each place at which the crew has stood."""


class Setting(NamedTuple):
    """One form of the rule."""

    sharing: float = 0.5
    """An errand's price is divided by the number of actions at its spot, to this power."""
    caution: float = 1
    """A plan guesses once no test's covariance, times the cost of a wrong verdict, is more than
    this many times its price. So the lower this is, the longer the plan tests.
    """
    uses_other_gain: bool = False
    """Whether to use information for a network, and covariance for a matrix."""


def field_merit(job: Job) -> Solution:
    """The rule in its usual form."""
    return merit_rules(job)[0]


def merit_rules(job: Job) -> list[Solution]:
    """The rule in several forms, of which a search keeps the best. The usual one comes first.

    Each of the others differs from the usual one in one field of its `Setting`.
    """
    has_errands = job.tariff.errand_prices(job.start.place).any()
    sharings = DEFAULT_TUNING.sharings if has_errands else (0,)
    cautions = DEFAULT_TUNING.cautions if job.conclusions else (1,)
    settings = [Setting(sharing, cautions[0]) for sharing in sharings]
    if not isinstance(job.model, PlainModel):
        settings += [Setting(sharings[0], caution) for caution in cautions[1:]]
        settings.append(Setting(sharings[0], cautions[0], uses_other_gain=True))
    return [with_risk_gauge(job, Solution(merit_policy(job, each))) for each in settings]


def merit_policy(job: Job, setting: Setting | None = None) -> Policy:
    """The greedy rule with these settings.

    If errands are the job's only field work, the plain problem's own fast rule is used instead.
    """
    setting = setting or Setting()
    if isinstance(job.model, PlainModel):
        return _plain_rule_on_the_spot(job, setting.sharing)
    choose = partial(_best_by_merit, job, setting)
    return Weighed(partial(Memo(ROOM).of, choose), 4 * step_work(job))


def with_risk_gauge(job: Job, solution: Solution) -> Solution:
    """`solution` with a *gauge*, a function that estimates its cost from sampled worlds.

    The gauge charges each guess its risk, and not the whole cost or nothing as it turns out. That
    has the same mean and less variance. A job with no guesses needs none.
    """
    if not job.conclusions:
        return solution

    def gauge(worlds: Worlds) -> Floats:
        return job.sampler.follow_at_risk(solution.policy, worlds).spent(job.costs)

    return replace(solution, gauge=gauge)


def prohibitive_price(prices: Floats) -> float:
    """A price so far above all `prices` that a rule puts its test after all the others."""
    return 1e6 * (prices.sum() + 1)


def _shared_prices(job: Job, place: Place, among: Bools, sharing: float) -> Floats:
    """Each action's own price, plus its share of its errand from `place`.

    The errand's price is divided by n to the power `sharing`, where n counts the actions at the
    same spot that are marked in `among`. Guesses are numbered after those, and are left out.
    """
    spots = job.tariff.spot_of[: len(among)]
    sharers = np.bincount(spots, among)[spots].clip(1)
    errands = job.tariff.errand_prices(place)[: len(among)]
    return job.costs[: len(among)] + errands / sharers**sharing


def _plain_rule_on_the_spot(job: Job[PlainModel], sharing: float) -> Policy:
    """The plain problem's own fast rule, at the prices that hold where the crew stands.

    It serves where errands are the only field work, so `state.known` is a state of that problem.
    Barred tests are priced out, and passed over if the rule still picks one. The prices at a place
    are set once, so every test at a spot counts as a sharer, whether or not it is still of use.
    """
    plain, allowed = job.model.plain, job.model.allowed
    rules = Memo(_PLACES_REMEMBERED)

    def rule_at(place: Place) -> Policy:
        prices = _shared_prices(job, place, np.ones_like(allowed), sharing)
        prices[~allowed] = prohibitive_price(prices)
        return plain_kind(plain.kind).fast_rule(plain.with_costs(prices)).policy

    def choose(state: Situation) -> int:
        test = rules.of(rule_at, state.place)(state.known)
        return test if allowed[test] else job.useful_tests(state)[0]

    return Weighed(choose, 20 + 2 * step_work(plain))


def _best_by_merit(job: Job[BayesianModel], setting: Setting, state: Situation) -> int:
    """The offered action with the most gain for its shared price, or a guess if none is worth it.

    In the restore job on a D-matrix, a mend's gain is its chance of being the cure.
    """
    model = job.model
    wrong_verdict_cost = job.goal.wrong_verdict_cost or 0
    offered = model.offered(state)
    joint = model.joint(state)
    # Without a least price, a free test that errs would be made for ever, however little it tells.
    least_price = 0
    if not model.is_exact:
        least_price = DEFAULT_TUNING.least_price * (wrong_verdict_cost or job.costs.sum())
    prices = _shared_prices(job, state.place, offered, setting.sharing).clip(least_price)
    covariances = _covariances(joint)
    is_matrix = network_of(job) is None
    uses_information = is_matrix != setting.uses_other_gain
    gains = _information(joint) if uses_information else covariances

    if isinstance(model, UnitModel):
        offered = _worth_doing(model, state, joint, prices)
        gains = np.where(model.is_mend, joint[:, CURES].sum(axis=1), gains)
    elif job.conclusions:
        guess = job.best_guess(state)
        risk = job.price(state, guess)
        # A test cannot beat the guess if its price, or a floor on all plans, is the risk or more.
        offered = offered & (job.prices(state) < risk) & (job.floor(state) < risk)
        # A heuristic, and no bound: the covariance stands for the chance of error that a test
        # removes. `merit_rules` tries several values of `caution` to make up for that.
        is_worth_more_than_guess = wrong_verdict_cost * covariances > setting.caution * prices
        if not is_worth_more_than_guess[offered].any():
            return guess
    actions = np.flatnonzero(offered)
    return int(actions[first_best(per_cost(gains[actions].clip(0), prices[actions]))])


def _if_independent(joint: Floats) -> Floats:
    """What `joint` would be if outcomes and answers were independent."""
    return joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)


def _covariances(joint: Floats) -> Floats:
    """For each action, Σ |P(outcome, answer) − P(outcome) P(answer)| / 4.

    With two outcomes and two answers, each of the four terms is the size of their covariance.
    """
    if joint.shape[1:] == (2, 2):  # the same, with no loss of digits where faults are rare
        return abs(joint[:, 0, 0] * joint[:, 1, 1] - joint[:, 0, 1] * joint[:, 1, 0])
    return abs(joint - _if_independent(joint)).sum(axis=(1, 2)) / 4


def _information(joint: Floats) -> Floats:
    """For each action, the mutual information of its outcome and the answer. 0 log 0 is 0."""
    ratios = joint.clip(1e-300) / _if_independent(joint).clip(1e-300)
    return (joint * np.log(ratios)).sum(axis=(1, 2))


def _worth_doing(model: UnitModel, state: Situation, joint: Floats, prices: Floats) -> Bools:
    """A mask of the tests whose value of information is more than their price, or else the mends.

    That value is what a test would save if the suspect units were then swapped one by one. It can
    be worked out only where every suspect may be swapped. Elsewhere any test is worth making.
    """
    offered = model.offered(state)
    tests = offered & model.is_test
    mends = offered & model.is_mend
    swaps = model.replacements[model.odds(state) > 0]  # one for each answer in `joint`
    if not tests.any():
        return mends
    if not offered[swaps].all():
        return tests

    def cost_of_swapping(chances: Floats) -> Floats:
        """Σ over the units, on the last axis, of a unit's chance × the swaps up to its own.

        That is least in the order of Smith's rule, with the lowest price per chance first.
        """
        order = (prices[swaps] / chances.clip(1e-200)).argsort()
        spent = prices[swaps][order].cumsum(-1)
        return (np.take_along_axis(chances, order, -1) * spent).sum(-1)

    odds = joint[0].sum(axis=0)  # any action's outcomes add up to the chances of the units
    savings = cost_of_swapping(odds) - cost_of_swapping(joint).sum(axis=1)
    # The two margins keep rounding from making a test that saves only its price seem to pay.
    rounding = 1e-12 * prices[swaps].sum()
    paying = tests & (savings > prices * (1 + 1e-9) + rounding)
    return paying if paying.any() else mends
