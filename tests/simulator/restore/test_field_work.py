import numpy as np
import pytest

from switchdiag import InputError, compare, plan
from switchdiag.scenarios import Scenario

WORK = {
    "tests": {
        "light": {"checks": "(AND a b)", "cost": 2, "duration": 0.2, "site": "hut", "miss": 0.1}
    },
    "repairs": {"restart": {"mends": ["a", "c"], "cost": 0.5, "duration": 0.1, "success": 0.6}},
    "setups": {"cover": {"cost": 6, "duration": 0.3}},
    "sites": {
        "base": "office",
        "routes": [{"between": ["office", "hut"], "cost": 9, "duration": 1}],
    },
}
PARTS = {
    "a": {"mttr": 0.5, "cost": 8, "duration": 0.4, "part_cost": 40, "site": "office"},
    "b": {
        "mttr": 1,
        "cost": 3,
        "duration": 0.1,
        "part_cost": 90,
        "site": "hut",
        "false_alarm": 0.1,
    },
    "c": {"mttr": 0.2, "cost": 30, "duration": 1, "part_cost": 5, "needs": ["cover"]},
    "d": {"mttr": 0.3, "testable": False, "part_cost": 12, "site": "hut", "needs": ["cover"]},
}
PRICES = {"downtime_cost": 10, "call_out": 25, "travel": 0.5}


def parts(key, figures):
    return {name: row | {key: x} for (name, row), x in zip(PARTS.items(), figures, strict=True)}


@pytest.mark.parametrize(
    ("network", "switches"),
    [
        ("(AND a b c d)", parts("mtbf", [1e6, 2e6, 3e6, 4e6])),
        ("(AND a b (OR c d))", parts("q", [0.1, 0.05, 0.3, 0.4])),
    ],
)
def test_crews_realise_the_expected_cost_of_each_plan(restore, agrees, network, switches):
    case = restore(network, switches, WORK, **PRICES)
    stored = plan(case, "cheapest")
    for result in compare(case, ["suspect", "listed", stored], checks=2500):
        assert result.expected_cost == pytest.approx(plan(case, result.name).expected_cost)
        assert agrees(result.mean_cost, result.expected_cost, 0.04)
        assert sum(result.upkeep.breakdown.values()) == pytest.approx(result.mean_cost.value)
        assert result.upkeep.breakdown["access"] > 0


def test_a_journey_a_set_up_and_a_restart_that_may_fail(restore, agrees, tmp_path):
    """Only 40% of incidents go on to the hut, and the cover is then paid for once."""
    (path := tmp_path / "today.csv").write_text(
        "step,action,if closed,if open\n1,try restart,done,2\n2,test a,2,3\n3,replace a,done,\n"
    )
    hut = {"site": "hut", "needs": ["cover"], "miss": 0.2, "duration": 0.4, "cost": 8}
    work = {key: WORK[key] for key in ("setups", "sites")}
    work["repairs"] = {"restart": WORK["repairs"]["restart"] | {"mends": ["a"]}}
    case = restore("a", {"a": {"mtbf": 1e6, "mttr": 0.5, "part_cost": 40} | hut}, work)
    result = compare(case, [path], checks=3000).best
    assert agrees(result.mean_cost, 0.5 + 0.4 * (9 + 6 + 8 / 0.8 + 40), 0.06)
    assert agrees(result.upkeep.restoration_time, 0.1 + 0.4 * (1 + 0.3 + 0.4 / 0.8 + 0.5), 0.06)
    assert agrees(result.tests, 0.4 / 0.8)


def test_two_plans_have_the_same_luck_in_the_same_incident(restore):
    case, events = restore("(AND a b c d)", parts("mtbf", [1e6] * 4), WORK), []

    def restart_first(problem):
        restart = problem.test_named("restart")
        return lambda state: max(problem.useful_tests(state), key=lambda step: step == restart)

    compare(case, [restart_first, "suspect"], checks=600, log=events.append)
    luck = {}
    for event in events:
        if event.switch == "restart":
            luck.setdefault((event.replication, event.job), []).append(event.outcome)
    both = [outcomes for outcomes in luck.values() if len(outcomes) == 2]
    assert len(both) > 100 and all(one == other for one, other in both)
    assert np.mean([each[0] == "failed" for each in luck.values()]) == pytest.approx(0.4, abs=0.08)


def test_a_written_procedure_with_a_loop_takes_part(restore, agrees, tmp_path):
    """A miss sends the crew round again: 1 / (1 - miss) tests of the open switch on average."""
    (path := tmp_path / "today.csv").write_text(
        "step,action,if closed,if open\n1,test a,2,3\n2,test b,1,4\n3,replace a,done,1\n"
        "4,replace b,done,1\n"
    )
    switches = {name: {"mtbf": 1e6, "mttr": 1, "miss": 0.5} for name in "ab"}
    result = compare(restore("(AND a b)", switches), [str(path)], checks=2000).best
    assert agrees(result.tests, (3 + 4) / 2, 0.05)


def test_the_deadline_and_its_penalty_under_an_exponential_repair(restore, short_run, agrees):
    case = restore(
        "a", {"a": {"mtbf": 1e4, "mttr": 2, "repair_shape": 1}}, travel=1, deadline=4, penalty=100
    )
    result = short_run(case, "listed").best
    assert agrees(result.upkeep.within_deadline, 1 - np.exp(-1.5), 0.03)
    assert agrees(result.mean_cost, 100 * np.exp(-1.5))


def test_incidents_drawn_afresh_have_a_deadline_but_no_yearly_figures(restore, short_run, agrees):
    switches = {"a": {"q": 1e-4, "mttr": 1, "duration": 0.1}, "b": {"q": 3e-4, "mttr": 2}}
    comparison = short_run(restore("(AND a b)", switches, travel=0.2, deadline=1.3), "listed")
    result = comparison.best
    assert agrees(result.upkeep.within_deadline, 1 / 4)
    assert result.upkeep.yearly_cost is None and result.availability is None
    assert result.score == result.mean_cost
    assert "a year" not in str(comparison).split("Costs")[0]


def test_a_known_rate_of_alarms_gives_yearly_figures_to_any_problem(restore, short_run):
    case = restore("(AND a b)", {name: {"q": 0.1, "part_cost": 7} for name in "ab"})
    problem = case.posed().with_agreement(alarm_rate=1 / 876)
    result = short_run(Scenario("a problem alone", problem, settings=case.settings), "listed").best
    assert result.upkeep.yearly_cost.value == pytest.approx(10 * result.mean_cost.value)


def test_each_part_has_its_share_of_outages(restore, short_run):
    switches = {"a": {"mtbf": 3e5, "mttr": 1}, "b": {"mtbf": 1e5, "mttr": 1}}
    shares = short_run(restore("(AND a b)", switches), "listed").best.upkeep.outage_shares
    assert list(shares) == ["b", "a"]
    assert shares == pytest.approx({"a": 0.25, "b": 0.75}, abs=0.03)


def test_a_switch_that_can_open_the_circuit_at_an_unknown_rate_is_named(restore):
    with pytest.raises(InputError, match="needs mtbf and mttr for b"):
        compare(restore("(AND a b)", {"a": {"mtbf": 9, "mttr": 1}, "b": {"p": 0.5}}))
