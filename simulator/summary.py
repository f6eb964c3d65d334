"""From the sums of every replication to each strategy's result."""

from collections.abc import Mapping
from math import inf, isclose

from .experiment import Experiment
from .lineup import Entrant
from .results import Measure, StrategyResult
from .spread import Spread
from .statistics import curve, measured, ratio
from .tally import Sums, curve_points

_TIE = 1e-13


def summarise(experiment: Experiment, everyone: Mapping[str, Sums]) -> list[StrategyResult]:
    scores = _Scores(experiment, everyone)
    best = scores.best()
    return [_result(experiment, entrant, everyone, scores, best) for entrant in experiment.entrants]


class _Scores:
    """What strategies are ranked by: as the run measured it, and exactly where that is known."""

    def __init__(self, experiment: Experiment, everyone: Mapping[str, Sums]) -> None:
        self.entrants = experiment.entrants
        self.measured = {each: experiment.score(everyone[each.name]) for each in self.entrants}
        self.exact = {each: experiment.exact_score(each) for each in self.entrants}
        self.shares = {each: everyone[each.name]["jobs"] for each in self.entrants}

    def best(self) -> Entrant:
        """Theory picks the best of those that it knows, and the run tries it against the rest."""
        able = [each for each in self.entrants if not each.is_yardstick] or list(self.entrants)
        if known := [each for each in able if self.exact[each] is not None]:
            least = min(known, key=lambda each: self.exact[each] or 0)
            tied = (each for each in known if not self.exact_gap(each, least))
            # No change beats a change that gains nothing, and a proof beats none.
            champion = max(tied, key=lambda each: (each.is_baseline, each.plan.proven_optimal))
            able = [champion, *(each for each in able if each not in known)]
        able.sort(key=lambda each: not each.is_baseline)
        values = [score.value if (score := self.measured[each]) else 0 for each in able]
        leader = able[next(at for at, v in enumerate(values) if v <= min(values) * (1 + _TIE))]
        default = next((each for each in able if each.is_default), leader)
        return default if self._leads_by_luck(leader, default) else leader

    def _leads_by_luck(self, leader: Entrant, default: Entrant) -> bool:
        """The default plan is known to be no dearer for one job, so luck must not outrank it."""
        lead = self.gap(default, leader)
        if lead is None or lead.ci95 is None or self.exact_gap(default, leader) is not None:
            return False
        return lead.value > 0 and not lead.differs_from_zero

    def exact_gap(self, one: Entrant, other: Entrant) -> float | None:
        more, less = self.exact[one], self.exact[other]
        if more is None or less is None:
            return None
        return 0.0 if isclose(more, less, rel_tol=_TIE) else more - less

    def gap(self, one: Entrant, other: Entrant) -> Measure | None:
        """On paired histories; or exactly, if hardly any of them tells the two apart."""
        more, less = self.measured[one], self.measured[other]
        if one is other or more is None or less is None:
            return None if one is other else Measure(0.0, None)
        found, exact, shares = more.less(less), self.exact_gap(one, other), self.shares[one]
        if exact is not None and len(shares) > 1:
            by_history = found.errors * shares.mean() + found.value * shares
            if more.rests_on_few(by_history):
                return Measure.exactly(exact, more.value)
        return found.measure(-inf)


def _result(
    experiment: Experiment,
    entrant: Entrant,
    everyone: Mapping[str, Sums],
    scores: _Scores,
    best: Entrant,
) -> StrategyResult:
    settings, sums = experiment.scenario.settings, everyone[entrant.name]
    baseline = next((each for each in experiment.entrants if each.is_baseline), entrant)
    outage = experiment.longest_outage
    uptime = ratio(sums["span"] - sums["down"] / settings.circuits, sums["span"])
    so_far = sums["cost_by_period"].cumsum(1), sums["jobs_by_period"].cumsum(1)
    result = StrategyResult(
        name=entrant.name,
        planner=lambda: entrant.plan,
        expected_cost=experiment.theory(entrant),
        checks=int(sums["jobs"].sum()),
        mean_cost=measured(
            sums.ratio("cost", "jobs"), unseen=experiment.scenario.problem.costs.sum()
        ),
        costs=Spread.pooled([tally.costs for tally in sums.tallies]),
        running=curve(curve_points(experiment.axis.end), *so_far),
        tests=measured(sums.ratio("tests", "jobs")),
        excess=scores.gap(entrant, best),
        saving=scores.gap(baseline, entrant),
        availability=None if outage is None else measured(uptime, 1, outage),
        waiting=measured(sums.ratio("waited", "queued")),
        crew_load=measured(sums.ratio("busy", "crew_span", 1 / (settings.crews or 1)), 1),
        unfinished=int(sums["unfinished"].sum()),
        upkeep=experiment.upkeep(entrant, everyone),
        is_yardstick=entrant.is_yardstick,
        exact_score=scores.exact[entrant],
        exact_excess=scores.exact_gap(entrant, best),
    )
    return experiment.completed(result, entrant, sums)
