import random
from fractions import Fraction

import numpy as np
import pytest

from oracles.circuits import optimum, polish, random_case
from oracles.sessions import Rack, tangled
from switchdiag.networks import InputError, UnfitError, parse
from switchdiag.networks.matrix import DMatrix
from switchdiag.scenarios import build_scenario, load, load_plan, random_network, save_plan
from switchdiag.strategies import plan
from switchdiag.strategies.session import Session
from switchdiag.strategies.session.tuning import SessionTuning

WORDS = "open", "closed"


def case(seed, size=5, extremes=False):
    """Odd seeds give general networks."""
    rng = random.Random(seed)
    circuit, p, costs = random_case(rng, size, extremes)
    if seed % 2:
        circuit = tangled(rng, list(p))
        p = {name: value for name, value in p.items() if name in polish(circuit)}
    return rng, circuit, p, costs, parse(polish(circuit), p=p, costs=costs)


def realised_cost(session):
    """The mean of what the session spends, over every outcome of every test."""
    if session.next_test is None:
        return session.spent
    total = 0
    for prospect in session.advice().prospects:
        session.answer(prospect.outcome)
        total += prospect.chance * realised_cost(session)
        session.undo()
    return total


@pytest.fixture(params=["exactly", "as if large"])
def tuning(request, monkeypatch):
    if request.param == "exactly":
        return SessionTuning()
    monkeypatch.setattr("switchdiag.networks.network.FEW_SWITCHES", 0)
    return SessionTuning(few_tests_left=0)


@pytest.mark.parametrize("seed", range(10))
def test_cost_to_go_is_the_optimum_and_what_is_really_spent(seed):
    _, circuit, p, costs, network = case(seed)
    session = Session(network)
    assert realised_cost(session) == pytest.approx(optimum(circuit, p, costs))
    if session.next_test:
        assert session.advice().cost_to_go == (pytest.approx(optimum(circuit, p, costs)), None)


@pytest.mark.parametrize("strategy", ["auto", "listed", "merit"])
def test_skips_end_the_session_exactly_when_no_verdict_is_within_reach(strategy, tuning):
    endings = set()
    for seed in range(60):
        rng, circuit, p, costs, network = case(seed, 6, extremes=True)
        rack, known, skipped = Rack(circuit, p, costs), {}, []
        session = Session(network, strategy, tuning=tuning)
        while (test := session.next_test) is not None:
            assert test not in [*known, *skipped]
            assert rack.verdict(known) is None
            assert rack.within_reach(known, skipped)
            if rng.random() < 0.4:
                skipped.append(test)
                session.skip()
            else:
                known[test] = rng.randrange(2)
                session.answer(WORDS[known[test]])
        ending = session.verdict and session.verdict.label
        assert ending == rack.verdict(known)
        assert rack.within_reach(known, skipped) == (ending is not None)
        endings.add(ending)
    assert endings == {"open", "closed", None}


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_the_way_around_a_skipped_test_is_the_cheapest(seed):
    _, circuit, p, costs, network = case(seed)
    session = Session(network)
    skipped = [session.next_test]
    session.skip()
    assert realised_cost(session) == pytest.approx(Rack(circuit, p, costs).least_cost(skipped))


def test_down_finds_the_fault_in_a_series_for_27_sevenths():
    network = parse("(AND a b c)", q=[4e-9, 2e-9, 1e-9], costs=[5, 1, 4])
    session = Session(network, down=True)
    assert [belief.chance for belief in session.odds] == pytest.approx([4 / 7, 2 / 7, 1 / 7])
    assert session.advice().cost_to_go.mean == pytest.approx(27 / 7)
    for test in "bc":
        assert session.next_test == test
        session.answer("closed")
    assert (session.verdict.faults, session.news[-1]) == (("a",), ("a", "open", True))
    assert session.spent == 5


@pytest.mark.parametrize("seed", range(12))
def test_down_costs_the_least_given_that_the_circuit_is_open(seed):
    _, circuit, p, costs, network = case(seed)
    rack = Rack(circuit, p, costs, down=True)
    if rack.possible({}):
        assert realised_cost(Session(network, down=True)) == pytest.approx(rack.least_cost())
    else:
        with pytest.raises(InputError, match="not down"):
            Session(network, down=True)


@pytest.mark.parametrize("extremes", [False, True])
def test_down_gives_conditional_odds_and_a_true_cause(extremes, tuning):
    for seed in range(50):
        rng, circuit, p, costs, network = case(seed, 6, extremes)
        rack, known, skipped = Rack(circuit, p, costs, down=True), {}, []
        if not rack.possible({}):
            continue
        world, session = rng.choice(rack.possible({})), Session(network, down=True, tuning=tuning)
        while (test := session.next_test) is not None:
            assert test not in [*rack.with_deductions(known), *skipped]
            assert session.verdict_within_reach == rack.within_reach(known, skipped)
            for name, chance in session.odds if rack.weight(known) else ():
                assert chance == pytest.approx(rack.chance_open(known, name))
            if rng.random() < 0.3:
                skipped.append(test)
                session.skip()
            else:
                known[test] = world[test]
                session.answer(WORDS[world[test]])
        assert (session.verdict is not None) == rack.within_reach(known, skipped)
        if session.verdict:
            facts = {fact.test: WORDS.index(fact.outcome) for fact in session.facts}
            causes = {name: facts[name] for name in session.verdict.faults}
            assert causes.items() <= world.items()
            assert not any(closed for _, closed in rack.fitting(causes))
            for spare in causes:
                fewer = {name: causes[name] for name in causes if name != spare}
                assert any(closed for _, closed in rack.fitting(fewer))


def test_outcomes_that_close_a_circuit_known_to_be_down_are_refused():
    network = parse("(AND a (OR b c) d)", p=0.9, costs=1)
    with pytest.raises(InputError, match="d is already known to be open"):
        Session(network, given=dict.fromkeys("abd", "closed"), down=True)
    session = Session(parse("(OR a (AND b c d))", p=0.9, costs=1), down=True)
    with pytest.raises(InputError, match="a is already known to be open"):
        session.answer("closed", "a")


def test_down_refuses_what_cannot_use_the_fact():
    with pytest.raises(UnfitError, match="only a circuit"):
        Session(load("four-objects").problem, down=True)
    with pytest.raises(UnfitError, match="this is a circuit that is down"):
        Session(load("banks").problem, "berlekamp", down=True)


@pytest.mark.parametrize("seed", range(0, 8, 2))
def test_given_outcomes_and_departures_are_planned_for_afresh(seed):
    _, circuit, p, costs, network = case(seed, 6)
    for name in p:
        wanted = optimum(circuit, p | {name: Fraction(1)}, costs | {name: 0})
        assert realised_cost(Session(network, given={name: "closed"})) == pytest.approx(wanted)
        session = Session(network)
        session.answer("closed", name)
        assert realised_cost(session) == pytest.approx(wanted + costs[name])


def test_undo_takes_back_answers_and_skips_and_a_bad_answer_changes_nothing():
    session = Session(load("exchange").problem, "berlekamp")
    first = session.advice()
    with pytest.raises(InputError, match="not an outcome"):
        session.answer("clsoed")
    session.skip()
    session.answer("closed")
    assert session.skipped == [first.test]
    session.undo()
    session.undo()
    assert (session.advice(), session.skipped, session.spent) == (first, [], 0)
    with pytest.raises(InputError, match="nothing to undo"):
        session.undo()


def test_a_saved_plan_is_followed_step_by_step(tmp_path):
    network = load("banks").problem
    save_plan(plan(network, "listed"), tmp_path / "plan.json")
    saved = load_plan(tmp_path / "plan.json")
    assert realised_cost(Session(saved)) == pytest.approx(saved.expected_cost)
    assert saved.expected_cost > plan(network).expected_cost + 0.1
    assert Session(saved, given={"T1": "closed"}).advice()[::4] == ("T2", "listed")


@pytest.mark.parametrize("strategy", ["auto", "splitting", "listed"])
def test_a_matrix_is_narrowed_as_far_as_the_tests_that_can_be_made_allow(strategy):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        cells, truth = rng.integers(0, 2 + seed % 2, (7, 5)), rng.integers(7)
        matrix = DMatrix(list("abcdefg"), list("VWXYZ"), cells, rng.random(7))
        session, usable, fitting = Session(matrix, strategy), set(range(5)), np.ones(7, bool)

        def twins(fault, tests, cells=cells):
            return (cells[:, list(tests)] == cells[fault, list(tests)]).all(axis=1)

        while session.next_test is not None:
            parted = [(twins(f, usable) == twins(f, range(5))).all() for f in range(7)]
            assert session.verdict_within_reach == (fitting & parted).any()
            test = matrix.test_named(session.next_test)
            if rng.random() < 0.35:
                usable.remove(test)
                session.skip()
            else:
                fitting &= twins(truth, [test])
                session.answer(matrix.outcomes(test)[cells[truth, test]])
        assert (fitting == twins(truth, usable)).all()
        assert (session.verdict is not None) == (fitting == twins(truth, range(5))).all()
        chances = matrix.priors[fitting] / matrix.priors[fitting].sum()
        wanted = dict(zip(np.array(matrix.faults)[fitting], chances, strict=True))
        assert dict(session.odds) == pytest.approx(wanted)


def test_huffman_hands_over_once_a_skip_leaves_the_tests_incomplete():
    session = Session(DMatrix(list("abc"), list("XYZ"), np.eye(3, dtype=int), [3, 2, 1]), "huffman")
    session.skip()
    assert realised_cost(session) == pytest.approx(5 / 3)


def test_a_sampled_cost_to_go_covers_the_exact_one(monkeypatch):
    network = random_network("mixed", 30, 3)
    session = Session(network, "cheapest")
    session.answer("closed")
    rest = network.given({fact.test: fact.outcome for fact in session.facts})
    monkeypatch.setattr("switchdiag.strategies.core.flow.Flow.is_exact", False)
    low, high = session.advice().cost_to_go.ci95
    assert low < plan(rest, "cheapest").expected_cost < high < 1.2 * low


def test_a_sampled_cost_to_go_of_an_outage_covers_the_exact_one(monkeypatch):
    network = load("banks").problem
    exact = realised_cost(Session(network, "listed", down=True))
    monkeypatch.setattr("switchdiag.strategies.core.flow.Flow.is_exact", False)
    low, high = Session(network, "listed", down=True).advice().cost_to_go.ci95
    assert low < exact < high < 1.3 * low


def test_a_cost_to_go_that_is_sampled_step_by_step_allows_for_earlier_outcomes(monkeypatch):
    rng = np.random.default_rng(1)
    cells = rng.integers(0, 2, (12, 8))
    matrix = DMatrix(list("abcdefghijkl"), list("STUVWXYZ"), cells, rng.random(12))
    session = Session(matrix, "listed")
    session.answer(session.advice().prospects[0].outcome)
    exact = realised_cost(session) - session.spent
    monkeypatch.setattr("switchdiag.strategies.core.flow.Flow.is_exact", False)
    low, high = session.advice().cost_to_go.ci95
    assert low < exact < high < 1.1 * low


@pytest.mark.parametrize("work", [1, 500])
def test_no_cost_to_go_is_quoted_where_too_few_incidents_can_be_sampled(work):
    network = parse(f"(AND {' '.join(f's{at}' for at in range(60))})", p=0.999, costs=1)
    tuning = SessionTuning(pricing_work=work)
    session = Session(network, lambda net: lambda state: net.useful_tests(state)[0], tuning=tuning)
    assert session.advice().cost_to_go is None


def test_a_deep_ladder_is_diagnosed_through_a_skip():
    network = random_network("ladder", 3000, 1)
    world = network.draw(np.random.default_rng(2), 1)
    session = Session(network, "depth-first")
    session.skip()
    session.answer(WORDS[world[0, network.test_named(session.skipped[0])]], session.skipped[0])
    while session.next_test:
        session.answer(WORDS[world[0, network.test_named(session.next_test)]])
    assert session.verdict.label == WORDS[int(network.is_closed(world)[0])]


def test_a_given_switch_that_never_matters_changes_nothing():
    network = parse("(OR a (AND a b))", p=0.5, costs=1)
    assert Session(network, given={"b": "open"}).next_test == "a"


def test_a_sampled_cost_to_go_in_the_middle_of_an_incident_covers_the_exact_one(monkeypatch):
    session = Session(load("village-link"), plan(load("village-link").posed(), "half-split"))
    for _ in range(3):
        session.answer("closed")
    exact = session.advice().cost_to_go
    monkeypatch.setattr("switchdiag.strategies.core.flow.Flow.is_exact", False)
    low, high = session.advice().cost_to_go.ci95
    assert exact.ci95 is None
    assert low < exact.mean < high < 1.1 * low


def test_work_starts_over_when_a_sure_cure_does_not_restore_the_circuit():
    session = Session(load("village-link"), "suspect", given={"trunk_port": "open"})
    assert session.next_test == "replace trunk_port"
    session.answer("still open")
    assert session.next_test is not None
    assert {"modem", "fuse"} <= dict(session.odds).keys() - {"trunk_port"}


def test_down_repeats_an_erring_test_until_it_is_sure_enough():
    rows = {"a": {"q": 0.01, "cost": 1, "false_alarm": 0.02}, "b": {"q": 0.01, "testable": False}}
    session = Session(build_scenario(network="(AND a b)", switches=rows), down=True)
    while session.next_test:
        session.answer("open")
    # The odds that a is closed are about 1, times 0.02 for each reading.
    assert (session.spent, session.verdict.faults) == (2, ("a",))


def test_a_session_is_stuck_once_the_fault_that_it_has_found_may_not_be_mended():
    session = Session(load("village-link"), "suspect")
    session.skip()
    session.answer("open", "radio_a")
    session.answer("still open", "replace radio_a")
    session.answer("closed", "hill_loop")
    assert session.next_test == "replace fuse"
    session.skip()
    session.answer("open", "fuse")
    assert (session.next_test, session.verdict) == (None, None)
