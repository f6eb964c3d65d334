"""The greedy rule in the field: take the action with the most gain for its price.

For a network the gain is the covariance of a reading with the circuit, which for a sure test of one
switch is Banks's pqH. For a matrix it is the mutual information of a reading and the faulty unit.
An errand serves all the actions at its spot, so each is charged only a share of it.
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


class Setting(NamedTuple):
    """One form of the rule."""

    sharing: float = 0.5
    """An errand's price is divided by the number of actions at its spot, to this power."""
    caution: float = 1
    """A plan guesses once no test's stake is more than this many times its price."""
    swaps_gain: bool = False
    """Whether to use information for a network, and covariance for a matrix."""


def field_merit(job: Job) -> Solution:
    """The rule in its usual form."""
    return merit_rules(job)[0]


def merit_rules(job: Job) -> list[Solution]:
    """The rule in several forms, of which a search keeps the best. The usual one comes first."""
    has_errands = job.tariff.errand_prices(job.start.place).any()
    sharings = (0.5, 1, 0) if has_errands else (0,)
    cautions = (0.5, 2, 0.1) if job.conclusions else (1,)
    settings = [Setting(sharing, cautions[0]) for sharing in sharings]
    if not isinstance(job.model, PlainModel):
        settings += [Setting(sharings[0], caution) for caution in cautions[1:]]
        settings.append(Setting(sharings[0], cautions[0], swaps_gain=True))
    return [with_risk_gauge(job, Solution(merit_policy(job, each))) for each in settings]


def merit_policy(job: Job, setting: Setting | None = None) -> Policy:
    setting = setting or Setting()
    if isinstance(job.model, PlainModel):
        return _plain_rule_on_the_spot(job, setting.sharing)
    choose = partial(_best_by_merit, job, setting)
    return Weighed(partial(Memo(ROOM).of, choose), 4 * step_work(job))


def with_risk_gauge(job: Job, solution: Solution) -> Solution:
    """A sample is steadier if it counts the risk of each guess, and not whether it was wrong."""
    if not job.conclusions:
        return solution

    def gauge(worlds: Worlds) -> Floats:
        return job.sampler.follow_at_risk(solution.policy, worlds).spent(job.costs)

    return replace(solution, gauge=gauge)


def prohibitive_price(prices: Floats) -> float:
    """A price that makes a rule put a test after all the others."""
    return 1e6 * (prices.sum() + 1)


def _shared_prices(job: Job, place: Place, among: Bools, sharing: float) -> Floats:
    """Each action's own price and its share of its errand, which the actions `among` share."""
    spots = job.tariff.spot_of[: len(among)]
    sharers = np.bincount(spots, among)[spots].clip(1)
    errands = job.tariff.errand_prices(place)[: len(among)]
    return job.costs[: len(among)] + errands / sharers**sharing


def _plain_rule_on_the_spot(job: Job[PlainModel], sharing: float) -> Policy:
    """The plain problem's own fast rule, at the prices that hold where the crew stands."""
    plain, allowed = job.model.plain, job.model.allowed
    rules = Memo(2000)

    def rule_at(place: Place) -> Policy:
        prices = _shared_prices(job, place, np.ones_like(allowed), sharing)
        prices[~allowed] = prohibitive_price(prices)
        return plain_kind(plain.kind).fast_rule(plain.with_costs(prices)).policy

    def choose(state: Situation) -> int:
        test = rules.of(rule_at, state.place)(state.known)
        return test if allowed[test] else job.useful_tests(state)[0]

    return Weighed(choose, 20 + 2 * step_work(plain))


def _best_by_merit(job: Job[BayesianModel], setting: Setting, state: Situation) -> int:
    model = job.model
    wrong_verdict_cost = job.goal.wrong_verdict_cost or 0
    offered = model.offered(state)
    joint = model.joint(state)
    # Without a least price, a free test that errs would be made for ever, however little it tells.
    least_price = 0 if model.is_exact else 1e-6 * (wrong_verdict_cost or job.costs.sum())
    prices = _shared_prices(job, state.place, offered, setting.sharing).clip(least_price)
    covariances = _covariances(joint)
    uses_information = (network_of(job) is None) != setting.swaps_gain
    gains = _information(joint) if uses_information else covariances

    if isinstance(model, UnitModel):
        offered = _worth_doing(model, state, joint, prices)
        gains = np.where(model.is_mend, joint[:, CURES].sum(axis=1), gains)
    elif job.conclusions:
        guess = job.best_guess(state)
        risk = job.price(state, guess)
        offered = offered & (job.prices(state) < risk) & (job.floor(state) < risk)
        is_worth_more_than_guess = wrong_verdict_cost * covariances > setting.caution * prices
        if not is_worth_more_than_guess[offered].any():
            return guess
    actions = np.flatnonzero(offered)
    return int(actions[first_best(per_cost(gains[actions].clip(0), prices[actions]))])


def _if_independent(joint: Floats) -> Floats:
    """What `joint` would be if outcomes and answers were independent."""
    return joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)


def _covariances(joint: Floats) -> Floats:
    """For each action, Σ |P(outcome, answer) − P(outcome) P(answer)| / 4."""
    if joint.shape[1:] == (2, 2):  # the same, with no loss of digits where faults are rare
        return abs(joint[:, 0, 0] * joint[:, 1, 1] - joint[:, 0, 1] * joint[:, 1, 0])
    return abs(joint - _if_independent(joint)).sum(axis=(1, 2)) / 4


def _information(joint: Floats) -> Floats:
    """For each action, the mutual information of its outcome and the answer."""
    ratios = joint.clip(1e-300) / _if_independent(joint).clip(1e-300)
    return (joint * np.log(ratios)).sum(axis=(1, 2))


def _worth_doing(model: UnitModel, state: Situation, joint: Floats, prices: Floats) -> Bools:
    """The tests whose value of information is more than their price, or else the mends.

    That value is what a test would save if the units were then swapped one by one. It can be worked
    out only where every suspect may be swapped. Elsewhere any test is worth making.
    """
    offered = model.offered(state)
    tests = offered & model.is_test
    mends = offered & model.is_mend
    swaps = model.replacements[model.odds(state) > 0]
    if not tests.any():
        return mends
    if not offered[swaps].all():
        return tests

    def cost_of_swapping(chances: Floats) -> Floats:
        """In the order of Smith's rule. The units are on the last axis."""
        order = (prices[swaps] / chances.clip(1e-200)).argsort()
        return (np.take_along_axis(chances, order, -1) * prices[swaps][order].cumsum(-1)).sum(-1)

    odds = joint[0].sum(axis=0)
    savings = cost_of_swapping(odds) - cost_of_swapping(joint).sum(axis=1)
    rounding = 1e-12 * prices[swaps].sum()
    paying = tests & (savings > prices * (1 + 1e-9) + rounding)
    return paying if paying.any() else mends
