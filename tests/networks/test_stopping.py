import signal
from math import inf

import pytest

from switchdiag import Budget, load
from switchdiag.networks import stopping
from switchdiag.networks.stopping import (
    cutoff_cause,
    deferred_interrupt,
    overtime,
    seconds_left,
    time_limit,
    time_share,
    until_cutoff,
)
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.effort.budget import timer
from switchdiag.strategies.registry import solve


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr(stopping, "GRACE", 0.01)


def for_ever():
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


def test_an_inner_limit_cannot_outlast_an_outer_one():
    with time_limit(1000):
        with time_limit(5000):
            assert seconds_left() <= 1000
        with time_share(0.25):
            assert 200 < seconds_left() <= 250
    assert seconds_left() == inf


def test_every_meter_sees_the_cutoff_except_in_overtime():
    meter = Budget().start(1)
    with time_limit(-1):
        assert meter.stop == meter.share(0.5).stop == timer().stop == "time limit"
        with overtime(1000):
            assert timer().stop is None
    assert meter.stop is None


def test_work_that_never_looks_up_is_broken_off_at_a_time_limit():
    with time_limit(0):
        assert not until_cutoff(for_ever)
        assert not until_cutoff(lambda: until_cutoff(for_ever))
    assert until_cutoff(int)


def test_a_first_ctrl_c_brings_the_cutoff_and_a_second_aborts():
    with pytest.raises(KeyboardInterrupt), deferred_interrupt():
        stopping.note_plan()
        signal.raise_signal(signal.SIGINT)
        seen = cutoff_cause(), until_cutoff(for_ever)
        signal.raise_signal(signal.SIGINT)
    assert seen == ("interrupt", False)
    assert cutoff_cause() is None


def test_ctrl_c_aborts_work_that_has_no_plan_to_end_with(monkeypatch):
    monkeypatch.setattr(stopping, "IMPATIENCE", 0.01)
    with pytest.raises(KeyboardInterrupt), deferred_interrupt():
        signal.raise_signal(signal.SIGINT)
        for_ever()


def test_a_solver_that_ignores_its_meter_still_ends_with_its_best_plan():
    problem = load("banks").problem
    first = solve(problem, "listed")

    def solver(problem, meter):
        yield first
        for_ever()

    found = drive(solver, problem, Budget(time_limit=0).start(1))
    assert (found.policy, found.stopped_by) == (first.policy, "time limit")
