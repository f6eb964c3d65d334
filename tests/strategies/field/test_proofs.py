"""No plan that a job in the field accepts is cheaper than the one that is proven optimal."""

import pytest

from switchdiag import Budget, InputError, build_scenario, plan


def test_a_test_is_offered_if_only_a_second_reading_can_tell(tmp_path):
    """Both faults fail it half the time, but only the loose one can pass it and then fail it."""
    (tmp_path / "matrix.csv").write_text("fault,wiggle\nworn,?\nloose,0.5")
    scenario = build_scenario(
        model=str(tmp_path / "matrix.csv"), simulation={"wrong_verdict_cost": 100}
    )
    twice = 2 + 100 * 0.5 * 0.5  # wrong where the loose one reads the same both times
    found = plan(scenario, "optimal", Budget(0.2))
    assert found.lower_bound <= found.expected_cost <= twice


def test_an_unsure_repair_does_not_let_a_procedure_replace_a_unit_without_proof(tmp_path):
    (tmp_path / "matrix.csv").write_text("fault,meter\ncost,50\nfuse,0\nlamp,1")
    steps = "1,reseat,done,2", "2,replace fuse,done,3", "3,replace lamp,done,done"
    (tmp_path / "steps.csv").write_text("\n".join(["step,action,if closed,if open", *steps]))
    scenario = build_scenario(
        model=str(tmp_path / "matrix.csv"),
        repairs={"reseat": {"mends": ["lamp"], "cost": 1, "success": 0.5}},
        simulation={"job": "restore"},
    )
    found = plan(scenario)
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(1 + 0.75 * 50)
    with pytest.raises(InputError, match="needs proof"):
        plan(scenario, tmp_path / "steps.csv")


def test_a_sure_test_of_an_unknown_cell_is_not_offered_again(tmp_path):
    rows = "a,21,0,?", "b,8,1,1", "c,5,0,1", "d,28,0,0", "e,3,1,1"
    (tmp_path / "matrix.csv").write_text("\n".join(["fault,prior,first,second", *rows]))
    problem = build_scenario(
        model=str(tmp_path / "matrix.csv"), simulation={"wrong_verdict_cost": 100}
    ).posed()
    second = problem.test_named("second")
    assert second in problem.useful_tests(problem.start)
    for outcome in 0, 1:
        assert second not in problem.useful_tests(problem.after(problem.start, second, outcome))


@pytest.mark.parametrize("job", ["check", "isolation", "restore"])
def test_readings_that_could_tell_no_more_do_not_spoil_a_proof(job, tmp_path):
    """Thirty readings of the cheap test cost less than the dear one, which they cannot replace."""
    cheap = {"cost": 1, "miss": 0.1}
    keys = {"simulation": {"wrong_verdict_cost": 1000}}
    if job == "isolation":
        (tmp_path / "matrix.csv").write_text("fault,a,b\nx,0,0\ny,0,1\nz,1,?")
        keys |= {"model": str(tmp_path / "matrix.csv"), "tests": {"a": cheap, "b": {"cost": 200}}}
    else:
        dear = {"q": 0.4, "cost": 200, "part_cost": 500}
        switches = {"a": dear | cheap, "b": dear, "c": dear}
        keys |= {"network": "(AND a b c)", "switches": switches}
        keys |= {"simulation": {"job": job}} if job == "restore" else {}
    assert plan(build_scenario(keys), "exhaustive").proven_optimal


def test_a_search_without_floors_still_proves_a_plan_that_repeats_a_poor_test():
    part = {"q": 0.001, "part_cost": 100}
    poor = {"cost": 4, "false_alarm": 0.1, "miss": 0.2}
    scenario = build_scenario(
        network="(AND a b)",
        switches={"a": part | poor, "b": part | {"testable": False}},
        simulation={"job": "restore"},
    )
    found = plan(scenario, "exhaustive")
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(113.89728)
