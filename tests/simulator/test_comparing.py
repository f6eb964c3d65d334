import pickle
from dataclasses import replace

import pytest

from switchdiag import compare, load, plan, sweep
from switchdiag.networks import InputError
from switchdiag.reports.page.answer import answer
from switchdiag.reports.page.recommendation import recommended
from switchdiag.scenarios import build_scenario
from switchdiag.scenarios.experiment import replay
from switchdiag.simulator.scenario import Scenario

SWITCHES = {"a": {"p": 0.5, "cost": 1}, "b": {"p": 0.5, "cost": 4}}
B_FIRST = "step,action,if closed,if open\n1,test b,2,done\n2,test a,done,done\n"


@pytest.fixture
def case(tmp_path):
    (today := tmp_path / "today.csv").write_text(B_FIRST)
    return replace(build_scenario(network="(AND a b)", switches=SWITCHES), procedure=today)


def test_todays_procedure_runs_unasked_and_is_the_baseline(case):
    comparison = compare(case, ["listed"], checks=300)
    assert [(each.name, each.expected_cost) for each in comparison] == [
        ("listed", 3),
        ("today.csv", 4.5),
    ]
    assert (comparison.baseline, comparison["today.csv"].saving) == ("today.csv", None)
    assert "saves 1.5 a check over today's procedure" in str(comparison)
    assert len(compare(case, {"old": case.procedure, "new": "auto"}, checks=30)) == 2


def test_a_saving_over_the_order_of_the_file_is_not_called_one_over_today():
    comparison = compare(banks := load("banks"), ["merit", "listed"], checks=300)
    words = f"{comparison} {answer(comparison, recommended(banks, comparison), None)}"
    assert "over the listed order" in words
    assert "today" not in words.casefold()


def test_a_changed_procedure_is_not_taken_from_a_checkpoint(case, tmp_path):
    def cost():
        found = sweep(case, {"rates": 1}, "auto", checks=30, checkpoint=tmp_path / "points.json")
        return found.points[1,].standings[-1].expected_cost

    assert cost() == 4.5
    case.procedure.write_text("step,action,if closed,if open\n1,test a,2,done\n2,test b,done,done")
    assert cost() == 3


def test_results_take_names_and_plans_and_pickle_print_and_become_frames():
    banks = load("banks")
    named = {"mine": plan(banks, "optimal"), "old": "listed"}
    comparison = pickle.loads(pickle.dumps(compare(banks, named, checks=300)))
    frame = comparison.to_frame()
    assert frame.loc["mine", "expected_cost"] == pytest.approx(7.384)
    assert frame.loc["mine", "saving_low"] < frame.loc["mine", "saving"]
    assert ("mine" in comparison, comparison.baseline) == (True, "old")
    assert "mine is cheapest" in str(comparison)
    swept = pickle.loads(pickle.dumps(sweep(banks, {"cost": "x1,x2"}, named, checks=30)))
    assert [point for point, _ in swept] == [(1,), (2,)]
    assert list(swept.to_frame().query("wins").expected_cost) == pytest.approx([7.384, 14.768])
    assert "mine wins at every point" in str(swept)


def test_a_checkpoint_of_the_first_format_opens_and_keeps_its_points(tmp_path):
    standing = (
        '{"name":"listed","score":[8.4,[8.0,8.8]],"mean_cost":[8.4,[8.0,8.8]],'
        '"expected_cost":8.424,"excess":null,"availability":null,"checks":60}'
    )
    (path := tmp_path / "points.json").write_text(
        '{"format":"switchdiag sweep","format_version":1,'
        f'"points":{{"0f0f":{{"standings":[{standing}],"notes":[]}}}}}}'
    )
    sweep(load("banks"), {"rates": [1]}, ["listed"], checks=60, checkpoint=path)
    assert '"0f0f"' in path.read_text()


def test_nobody_to_compare_is_refused():
    with pytest.raises(InputError, match="no strategy is named"):
        compare(load("banks"), {})


@pytest.mark.parametrize(("deadline", "penalty"), [(0.55, 100), (0.6, 0)])
def test_a_posed_restore_problem_realises_its_call_out_and_penalty(deadline, penalty):
    # Only b fails. In the listed order a is tested, and b is then replaced by elimination. With
    # the journey that takes 0.1 + 0.2 + 0.3, which as a float is just over 0.6.
    switches = {
        "a": {"q": 1e-15, "cost": 1, "duration": 0.2, "mttr": 0.3, "part_cost": 20},
        "b": {"q": 0.01, "cost": 4, "duration": 0, "mttr": 0.3, "part_cost": 30},
    }
    terms = {"job": "restore", "travel": 0.1, "call_out": 7, "deadline": deadline, "penalty": 100}
    problem = build_scenario(network="(AND a b)", switches=switches, simulation=terms).posed()
    events = []
    result = compare(problem, ["listed"], checks=60, log=events.append).best
    cost = 7 + 1 + 30 + penalty
    assert (result.mean_cost.value, result.tests.value) == pytest.approx((cost, 1))
    assert sum(event.cost for event in events) == pytest.approx(60 * cost)
    assert replay(Scenario("posed", problem), events) == pytest.approx({"listed": cost})
