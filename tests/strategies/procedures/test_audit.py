"""Cards that go on after the verdict, and defeats that lie too deep for a flow."""

import numpy as np
import pytest

from switchdiag import InputError, Session, build_scenario, parse, plan
from switchdiag.scenarios.procedure_table import read_procedure
from switchdiag.strategies.core import evaluate
from switchdiag.strategies.procedures.tuning import AuditTuning

PAIR = {
    "network": "(AND feed lamp)",
    "switches": {"feed": {"q": 0.1, "cost": 1}, "lamp": {"q": 0.1, "cost": 1}},
    "tests": {"glow": {"checks": "(AND feed lamp)", "cost": 1}},
}


@pytest.fixture
def card(tmp_path):
    def written(*rows):
        lines = [f"{number},{row}" for number, row in enumerate(rows, 1)]
        (tmp_path / "card.csv").write_text("\n".join(["step,action,if closed,if open", *lines]))
        return read_procedure(tmp_path / "card.csv")

    return written


@pytest.fixture
def no_flow_or_sample(monkeypatch, audit_with):
    """Only the search by satisfiability is left to find a defeat."""
    monkeypatch.setattr(evaluate, "FLOW_WORK", -1e9)
    audit_with(AuditTuning(usual_sample=0, rare_sample=0))


def test_a_step_after_the_verdict_is_paid_for(card):
    found = plan(build_scenario(PAIR), card("test glow,closed,2", "test feed,open,open"))
    assert (found.expected_cost, found.worst_cost) == pytest.approx((1.19, 2))


def test_a_wrong_ending_after_the_verdict_is_refused(card):
    with pytest.raises(InputError, match="with every switch closed, it ends with 'open', where"):
        plan(build_scenario(PAIR), card("test glow,2,2", "test feed,open,open"))


def test_a_round_after_the_verdict_is_refused(card):
    with pytest.raises(InputError, match="with only lamp open, it goes round for ever"):
        plan(build_scenario(PAIR), card("test feed,2,open", "test lamp,closed,1"))


def test_a_pointless_step_pays_for_its_set_up_only_where_that_is_not_yet_made(card):
    parts = {name: {"q": 0.5, "cost": 1, "needs": ["cover"] * (name in "bc")} for name in "abcd"}
    case = {"network": "(AND (OR a b c) d)", "switches": parts, "setups": {"cover": {"cost": 10}}}
    rows = "test a,4,2", "test b,4,3", "test c,4,open", "test d,5,open", "test c,closed,closed"
    tests = 1 + 1 / 2 + 1 / 4 + 7 / 8 + 7 / 16
    cover = 10 * (1 / 2 + 1 / 4)  # if a is open, or if both a and d are closed
    assert plan(build_scenario(case), card(*rows)).expected_cost == pytest.approx(tests + cover)


def test_diagnose_holds_a_repeated_test_to_its_first_outcome(card):
    procedure = card("test a,2,open", "test b,3,open", "test a,closed,")
    session = Session(parse("(AND a b)", p=0.5, costs=[2, 1]), procedure)
    session.answer("closed")
    assert session.advice().cost_to_go.mean == 1 + 0.5 * 2
    session.answer("closed")
    assert [way.chance for way in session.advice().prospects] == [0, 1]
    with pytest.raises(InputError, match="a is already known to be closed"):
        session.answer("open")
    session.answer("closed")
    assert (str(session.verdict), session.spent) == ("closed", 5)


def test_a_card_for_a_circuit_that_is_down_may_blame_any_cause_that_it_has_found(card):
    down = build_scenario({"network": PAIR["network"], "switches": PAIR["switches"]}).posed(True)
    procedure = card("test feed,lamp,2", "test lamp,feed,lamp is open")
    assert plan(down, procedure).expected_cost == pytest.approx(1 + 0.1 / 0.19)
    with pytest.raises(InputError, match="with feed open, it ends with 'lamp', where"):
        plan(down, card("test feed,lamp,2", "test lamp,lamp,lamp"))


def test_a_card_for_a_circuit_that_is_down_may_not_use_a_test_that_is_not_there(card):
    parts = {"feed": {"q": 0.1, "testable": False, "part_cost": 5}, "lamp": {"q": 0.1, "cost": 1}}
    scenario = build_scenario(PAIR | {"switches": parts, "simulation": {"job": "restore"}})
    with pytest.raises(InputError, match="it comes to feed, which may not be done"):
        plan(scenario.posed(True), card("test feed,lamp,feed"))


def test_a_walk_that_goes_round_is_broken_off():
    network = parse("(AND a b)", p=0.5, costs=1)
    with pytest.raises(InputError, match="goes round for ever"):
        network.sampler.walk(
            np.array([0, 1]), np.array([[-1, 1], [0, -2]]), np.array([[1, 0]], np.uint8)
        )


@pytest.mark.usefixtures("no_flow_or_sample")
@pytest.mark.parametrize(("slip", "cause"), [("closed", "ends with 'closed'"), (1, "goes round")])
def test_a_rare_defeat_of_a_long_check_is_found(card, slip, cause):
    names = [f"s{at}" for at in range(60)]
    network = parse(f"(AND {' '.join(names)})", q=1e-9, costs=1)
    rows = [f"test {name},{at + 2},open" for at, name in enumerate(names[:-1])]
    assert card(*rows, "test s59,closed,open").solve(network).diagram
    with pytest.raises(InputError, match=f"with only s59 open, it {cause}"):
        card(*rows, f"test s59,closed,{slip}").solve(network)


def chain(size, **errors):
    parts = {f"s{at}": {"q": 0.01, "cost": 1, "part_cost": 9, **errors} for at in range(size)}
    network = f"(AND {' '.join(parts)})"
    return build_scenario({"network": network, "switches": parts, "simulation": {"job": "restore"}})


def checklist(size):
    """Step 2k + 1 tests part k, and the next replaces it. The last leads back to the first."""
    rows = []
    for at in range(size):
        onward = (2 * at + 2) % (2 * size) + 1
        rows += f"test s{at},{onward},{2 * at + 2}", f"replace s{at},done,{onward}"
    return rows


@pytest.mark.usefixtures("no_flow_or_sample")
def test_a_round_that_only_a_second_fault_brings_out_is_found(card):
    problem, rows = chain(30).posed(), checklist(30)
    assert card(*rows).solve(problem).diagram
    rows[41] = "replace s20,done,42"
    with pytest.raises(InputError, match=r"with s20 and s2\d open, it goes round for ever from"):
        card(*rows).solve(problem)


@pytest.mark.usefixtures("no_flow_or_sample")
def test_a_round_that_only_a_misreading_brings_out_is_found(card):
    problem, rows = chain(12, miss=0.01).posed(), checklist(12)
    assert card(*rows).solve(problem).diagram
    rows[-2] = "test s11,25,24"
    with pytest.raises(InputError, match=r"goes round for ever from replace s0 .*misread"):
        card(*rows, "replace s0,done,25").solve(problem)


def test_a_defeat_that_the_search_misses_is_found_in_the_sample(card, monkeypatch, audit_with):
    monkeypatch.setattr(evaluate, "FLOW_WORK", -1e9)
    audit_with(AuditTuning(most_events=0, rare_sample=0))
    rows = checklist(12)
    rows[11] = "replace s5,done,"
    with pytest.raises(InputError, match=r"with .*s5 and .* it does not say what to do next"):
        card(*rows).solve(chain(12).posed())
