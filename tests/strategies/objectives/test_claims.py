"""What a plan says of its worst case and its deadline is true of the job as it is written."""

from functools import cache
from random import Random

import pytest

from oracles.field_jobs import check_job, matrix_job
from switchdiag import Budget, build_scenario, plan

PAIR = {"a": {"q": 0.02, "cost": 15}, "b": {"q": 0.02, "cost": 15}}


def test_a_wrong_verdict_costs_its_whole_price_in_the_worst_case():
    scenario = build_scenario(
        network="(AND a b)", switches=PAIR, simulation={"wrong_verdict_cost": 500}
    )
    thrifty, wary = plan(scenario), plan(scenario, objective="worst")
    assert (thrifty.expected_cost, thrifty.worst_cost) == pytest.approx((19.8, 500))
    assert (wary.expected_cost, wary.worst_cost) == pytest.approx((29.7, 30))
    assert wary.proven_optimal


def least_worst_case(job):
    """Of a job whose tests never err. Any test that splits the worlds may be made."""

    @cache
    def least(left, place):
        if len({job.worlds[at].answer for at in left}) == 1:
            return 0
        costs = [job.fine]
        for name in job.actions:
            sides = [tuple(at for at in left if job.worlds[at].shows[name] == x) for x in (0, 1)]
            if all(sides):
                price, then = job.pay(place, name)
                costs.append(price + max(least(side, then) for side in sides))
        return min(costs)

    return least(tuple(range(len(job.worlds))), job.base)


@pytest.mark.parametrize("seed", range(6))
def test_the_least_worst_case_of_a_job_that_may_guess_is_that_of_brute_force(seed, tmp_path):
    features = ["guesses", "setups", "sites"]
    if seed % 2:
        case, job = matrix_job(Random(seed), tmp_path / "matrix.csv", [*features, "unknowns"])
    else:
        case, job = check_job(Random(seed), 4, [*features, "sections", "swaps"])
    found = plan(build_scenario(case), objective="worst")
    assert found.proven_optimal
    assert found.worst_cost == pytest.approx(least_worst_case(job))


def test_where_no_test_is_sure_the_least_worst_case_is_to_guess_at_once():
    switches = {name: row | {"miss": 0.1, "false_alarm": 0.1} for name, row in PAIR.items()}
    scenario = build_scenario(
        network="(AND a b)", switches=switches, simulation={"wrong_verdict_cost": 5000}
    )
    found = plan(scenario, objective="worst")
    assert (found.worst_cost, found.proven_optimal) == (5000, True)
    assert plan(scenario).worst_cost > 5000


def test_the_worst_case_says_that_repairs_take_their_mean_time():
    switches = {name: row | {"duration": 1, "mttr": 4} for name, row in PAIR.items()}
    keys = {"network": "(AND a b)", "switches": switches}
    mended = build_scenario(keys, simulation={"job": "restore", "downtime_cost": 100})
    assert "if each repair takes its mean time" in str(plan(mended))
    assert "Worst case: 30." in str(plan(build_scenario(keys)))


@pytest.mark.parametrize("field_work", [{}, {"needs": ["cover"]}])
def test_a_check_has_its_deadline_and_its_travel(field_work):
    scenario = build_scenario(
        network="(AND a b)",
        switches={
            "a": {"q": 0.1, "cost": 1, "duration": 3, **field_work},
            "b": {"q": 0.2, "cost": 9, "duration": 1},
        },
        setups={"cover": {"cost": 0, "duration": 0}},
        simulation={"deadline": 4, "travel": 2},
    )
    thrifty, quick = plan(scenario), plan(scenario, objective="deadline")
    assert (thrifty.mean_time, thrifty.within_deadline) == pytest.approx((2 + 3 + 0.9, 0))
    assert (quick.mean_time, quick.within_deadline) == pytest.approx((2 + 1 + 0.8 * 3, 0.2))
    assert quick.proven_optimal
    assert not any("deadline" in note for note in scenario.notes)


@pytest.mark.parametrize("job", ["check", "restore"])
def test_no_proof_is_claimed_where_a_pointless_stop_would_meet_the_deadline(job, tmp_path):
    """The cheapest way to the hill is slow. A test at the depot leads along the quick one."""
    idle = "a" if job == "restore" else "spare"
    routes = [("base", "hill", 1, 10), ("base", "depot", 5, 1), ("depot", "hill", 5, 1)]
    scenario = build_scenario(
        network="(OR a (AND a spare))",
        switches={
            "a": {"q": 0.5, "cost": 1, "duration": 0, "part_cost": 1, "site": "hill"},
            "spare": {"q": 0.5, "cost": 1, "duration": 0},
        },
        tests={"glance": {"checks": idle, "cost": 1, "duration": 0, "site": "depot"}},
        sites={
            "base": "base",
            "routes": [{"between": [x, y], "cost": c, "duration": t} for x, y, c, t in routes],
        },
        simulation={"job": job, "deadline": 4},
    )
    last = "replace a,done,done" if job == "restore" else "test a,closed,open"
    (tmp_path / "stop.csv").write_text(
        f"step,action,if closed,if open\n1,test glance,2,2\n2,{last}"
    )
    assert plan(scenario, tmp_path / "stop.csv").within_deadline == 1
    found = plan(scenario, objective="deadline")
    assert found.policy.objective_bound == 0
    assert found.within_deadline == 1 or not found.proven_optimal


@pytest.mark.parametrize("job", ["check", "isolation", "restore"])
def test_a_limit_on_readings_that_binds_leaves_a_valid_bound(job, monkeypatch, tmp_path):
    poor = {"cost": 1, "miss": 0.2, "false_alarm": 0.2}
    keys = {"simulation": {"wrong_verdict_cost": 100}}
    if job == "isolation":
        (tmp_path / "matrix.csv").write_text("fault,t\nleft,0\nright,1")
        keys |= {"model": str(tmp_path / "matrix.csv"), "tests": {"t": poor}}
    elif job == "check":
        keys |= {"network": "a", "switches": {"a": poor | {"q": 0.5}}}
    else:
        dear = {"q": 0.01, "part_cost": 100}
        switches = {"a": dear | poor, "b": dear | {"testable": False}}
        keys = {"network": "(AND a b)", "switches": switches, "simulation": {"job": "restore"}}
    better = plan(build_scenario(keys), "exhaustive", Budget(0.1))
    problem = build_scenario(keys).posed()
    problem.model.most_readings = 1
    limited = plan(problem, "exhaustive", Budget(0.1))
    assert limited.lower_bound <= better.expected_cost < limited.expected_cost
    assert not limited.proven_optimal


def test_a_search_takes_the_plan_that_is_cheaper_at_its_own_alarms():
    figures = {"a": (10000, 3), "b": (5000, 9), "c": (3333, 5), "d": (2500, 11), "e": (2000, 7)}
    scenario = build_scenario(
        network="(ATLEAST 3 a b c d e)",
        switches={
            name: {"mtbf": mtbf, "mttr": 2, "cost": cost, "duration": 0.25}
            for name, (mtbf, cost) in figures.items()
        },
        simulation={"job": "restore", "downtime_cost": 20},
    )
    found = plan(scenario, "optimal")
    assert found.expected_cost == pytest.approx(53.97, abs=0.01)
    assert found.expected_cost <= plan(scenario, objective="worst").expected_cost * (1 + 1e-12)
    assert found.lower_bound <= found.expected_cost < plan(scenario, "suspect").expected_cost
