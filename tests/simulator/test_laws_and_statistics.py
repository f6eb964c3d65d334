import numpy as np
import pytest
from scipy import stats

from switchdiag.simulator import Spread
from switchdiag.simulator.laws import Laws
from switchdiag.simulator.restore.hardware import Drift
from switchdiag.simulator.statistics import measured_with_unmet, ratio

LAWS = Laws([10, 10, 10], [None, 2.5, None], [None, None, 0.8])
REFERENCES = [
    stats.expon(scale=10),
    stats.weibull_min(2.5, scale=10 / stats.weibull_min(2.5).mean()),
    stats.lognorm(0.8, scale=10 / stats.lognorm(0.8).mean()),
]


@pytest.mark.parametrize("switch", range(3))
def test_draws_and_survival_agree_with_scipy(switch):
    law, rng = REFERENCES[switch], np.random.default_rng(0)
    assert stats.kstest(LAWS.draw(rng, np.full(5000, switch)), law.cdf).pvalue > 0.01
    for age in 0.1, 7, 40:
        assert LAWS.each[switch].survival(age) == pytest.approx(law.sf(age))
        assert LAWS.each[switch].length(law.sf(age)) == pytest.approx(age)
    remaining = np.mean([LAWS.draw_remaining(rng)[switch] for _ in range(5000)])
    assert remaining == pytest.approx(law.moment(2) / 20, rel=0.06)


@pytest.mark.parametrize("final", [0.01, 1, 7])
def test_a_drifting_clock_can_be_read_both_ways(final):
    drift = Drift(final, 100)
    for time in -5, 0, 30, 100, 250:
        assert drift.time_at(drift.age_at(time)) == pytest.approx(time)


def test_a_symmetric_sample_gets_students_interval():
    sample = np.array([1.0, 2, 3, 4, 5])
    expected = stats.ttest_1samp(sample, 0).confidence_interval()
    assert ratio(sample, np.ones(5)).measure().ci95 == pytest.approx(tuple(expected))


def test_a_mean_weighs_replications_by_their_jobs():
    assert ratio(np.array([10.0, 0, 2]), np.array([9.0, 0, 1])).value == 1.2
    assert ratio(np.zeros(3), np.zeros(3)) is None


def test_a_spread_keeps_quantiles_to_a_thousandth_in_bounded_room():
    values = np.random.default_rng(0).lognormal(0, 1, 200_000)
    spread = Spread.pooled([Spread.of(part) for part in np.array_split(values, 7)])
    assert len(spread.values) < 15_000
    assert spread.worst == values.max()
    assert spread.quantile(0.95) == pytest.approx(np.quantile(values, 0.95), rel=1e-3)


def test_a_run_that_met_nothing_allows_what_a_poisson_count_of_zero_does():
    nothing = ratio(np.zeros(10), np.full(10, 4.0))
    low, high = measured_with_unmet(nothing, 7).ci95
    expected_events = high * 40 / 7
    assert (low, np.exp(-expected_events)) == (0, pytest.approx(0.025))
