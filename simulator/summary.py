"""From the totals of every replication to each strategy's result, and the choice of the best.

`comparing.py` calls `summarise` once a run is over. The words are those of `experiment.py` and
`lineup.py`:

- An *entrant* is a strategy that took part, and its *sums* are its totals in each replication.
- Its *score* is the mean cost by which it is ranked: that of a year, or of a *job*, which is here
  one check or incident. The run measures the score, and theory may give it exactly.
- The *baseline* stands for today's practice, and the *default* follows the plan that `plan` prints.
  A *yardstick* is told the true failure rates. No real crew is, so it may not win.

All entrants met the same histories (common random numbers), so differences are measured in pairs.
"""

from collections.abc import Mapping
from math import inf, isclose

from .experiment import Experiment
from .lineup import Entrant
from .results import Measure, StrategyResult
from .spread import Spread
from .statistics import curve, measured, ratio
from .tally import Sums, curve_points

_TIE = 1e-13
"""Scores that differ by less than this share are equal, but for rounding."""


def summarise(experiment: Experiment, everyone: Mapping[str, Sums]) -> list[StrategyResult]:
    """Each entrant's result. `everyone` holds their sums, by name."""
    scores = _Scores(experiment, everyone)
    best = scores.best()
    return [_result(experiment, entrant, everyone, scores, best) for entrant in experiment.entrants]


class _Scores:
    """Each entrant's measured score, its exact score or None, and its jobs in each replication."""

    def __init__(self, experiment: Experiment, everyone: Mapping[str, Sums]) -> None:
        self.entrants = experiment.entrants
        self.measured = {each: experiment.score(everyone[each.name]) for each in self.entrants}
        self.exact = {each: experiment.exact_score(each) for each in self.entrants}
        self.jobs = {each: everyone[each.name]["jobs"] for each in self.entrants}

    def best(self) -> Entrant:
        """The winner of the comparison.

        Of the entrants with exact scores, only the cheapest stays in. The least measured score then
        picks between that one and those with no exact score. But the default wins instead if it is
        still in, and trails by no more than chance explains.
        """
        eligible = [each for each in self.entrants if not each.is_yardstick] or list(self.entrants)
        known = [each for each in eligible if self.exact[each] is not None]
        if known:
            unknown = [each for each in eligible if each not in known]
            eligible = [self._best_in_theory(known), *unknown]
        eligible.sort(key=lambda each: not each.is_baseline)  # a tie goes to the baseline
        least = min(map(self._value, eligible))
        leader = next(each for each in eligible if self._value(each) <= least * (1 + _TIE))
        default = next((each for each in eligible if each.is_default), leader)
        return default if self._leads_by_luck(leader, default) else leader

    def _value(self, entrant: Entrant) -> float:
        """The measured score. An entrant that has none had nothing to do, and so cost 0."""
        score = self.measured[entrant]
        return score.value if score else 0

    def _best_in_theory(self, known: list[Entrant]) -> Entrant:
        """The entrant with the least exact score.

        A tie goes to the baseline, as a change of practice would gain nothing. Failing that, it
        goes to a plan that is proven optimal.
        """
        least = min(known, key=lambda each: self.exact[each] or 0)
        tied = (each for each in known if not self.exact_gap(each, least))
        return max(tied, key=lambda each: (each.is_baseline, each.plan.proven_optimal))

    def _leads_by_luck(self, leader: Entrant, default: Entrant) -> bool:
        """Whether the leader's measured lead over the default plan is within the run's noise.

        The default's search has already been held against the usual rules and today's procedure, by
        the expected cost of one job. So it takes a significant lead to outrank it.
        """
        lead = self.gap(default, leader)
        if lead is None or lead.ci95 is None or self.exact_gap(default, leader) is not None:
            return False
        return lead.value > 0 and not lead.differs_from_zero

    def exact_gap(self, one: Entrant, other: Entrant) -> float | None:
        """The exact score of `one` less that of `other`, if both are known."""
        more, less = self.exact[one], self.exact[other]
        if more is None or less is None:
            return None
        return 0.0 if isclose(more, less, rel_tol=_TIE) else more - less

    def gap(self, one: Entrant, other: Entrant) -> Measure | None:
        """The score of `one` less that of `other`, on paired histories. None if they are the same.

        If hardly any history tells the two apart, the measured interval is not reliable. The exact
        gap then stands in for it, where that is known.
        """
        if one is other:
            return None
        more, less = self.measured[one], self.measured[other]
        if more is None or less is None:
            return Measure(0.0, None)
        found = more.less(less)
        exact = self.exact_gap(one, other)
        jobs = self.jobs[one]
        if exact is not None and len(jobs) > 1:
            # Undo the linearisation in `Ratio.errors`, to get the gap in each history's total. For
            # a yearly score, whose denominator is not `jobs`, this is only roughly in proportion.
            by_history = found.errors * jobs.mean() + found.value * jobs
            if more.rests_on_few(by_history):
                return Measure.exactly(exact, more.value)
        return found.measure(least=-inf)


def _result(
    experiment: Experiment,
    entrant: Entrant,
    everyone: Mapping[str, Sums],
    scores: _Scores,
    best: Entrant,
) -> StrategyResult:
    """The result of one entrant, where `best` is the winner."""
    settings = experiment.scenario.settings
    sums = everyone[entrant.name]
    baseline = next((each for each in experiment.entrants if each.is_baseline), entrant)
    outage = experiment.longest_outage
    uptime = ratio(sums["span"] - sums["down"] / settings.circuits, sums["span"])
    # These two have a row for each replication, and a column for each period of a history.
    cost_so_far = sums["cost_by_period"].cumsum(axis=1)
    jobs_so_far = sums["jobs_by_period"].cumsum(axis=1)
    # If all replications agree, the run may still have missed a job that needs every test.
    cost_of_all_tests = experiment.scenario.problem.costs.sum()
    result = StrategyResult(
        name=entrant.name,
        planner=lambda: entrant.plan,
        expected_cost=experiment.theory(entrant),
        checks=int(sums["jobs"].sum()),
        mean_cost=measured(sums.ratio("cost", "jobs"), unseen=cost_of_all_tests),
        costs=Spread.pooled([tally.costs for tally in sums.tallies]),
        running=curve(curve_points(experiment.axis.end), cost_so_far, jobs_so_far),
        tests=measured(sums.ratio("tests", "jobs")),
        excess=scores.gap(entrant, best),
        saving=scores.gap(baseline, entrant),
        availability=None if outage is None else measured(uptime, most=1, unseen=outage),
        waiting=measured(sums.ratio("waited", "queued")),
        crew_load=measured(sums.ratio("busy", "crew_span", 1 / (settings.crews or 1)), most=1),
        unfinished=int(sums["unfinished"].sum()),
        upkeep=experiment.upkeep(entrant, everyone),
        is_yardstick=entrant.is_yardstick,
        exact_score=scores.exact[entrant],
        exact_excess=scores.exact_gap(entrant, best),
    )
    return experiment.completed(result, entrant, sums)
