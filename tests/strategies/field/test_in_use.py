"""Field work as a planner meets it: commands, sessions, written procedures, and several faults."""

from itertools import combinations
from random import Random

import numpy as np
import pytest

from switchdiag import Budget, InputError, Session, build_scenario, compare, load, plan
from switchdiag.scenarios.planning import review
from switchdiag.simulator.replay import replayed

LINE = """
network = "(AND port fibre (OR a b))"
[switches]
port = { q = 0.02, cost = 4, %s }
fibre = { q = 0.01, testable = false }
a = { q = 0.1, cost = 4, needs = ["cover"] }
b = { q = 0.1, cost = 4, needs = ["cover"] }
[tests]
light = { checks = "(AND port fibre)", cost = 6, site = "cabinet" }
[setups]
cover = { cost = 15 }
[sites]
base = "office"
routes = [{ between = ["office", "cabinet"], cost = 30 }]
"""
EXACT, ERRING = LINE % "site = 'office'", LINE % "miss = 0.2"
GUESSING = ERRING + "[simulation]\nwrong_verdict_cost = 700\n"

LAMP = """fault,unit,prior,price,glow,volts
cost,,,,1,4
no fault,,50,,pass,pass
bulb dead,bulb,6,2,fail,pass
fuse open,fuse,3,30,fail,fail
wire loose,wire,1,20,pass,fail
"""


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    written("lamp.csv", LAMP)
    return written


def test_the_papers_rules_ignore_field_work_and_pay_for_it(write):
    line, both = load(write("line.toml", EXACT)), 0.98 * 0.99
    assert plan(line).expected_cost == pytest.approx(36 + both * (15 + 4 + 0.1 * 4))
    listed = 4 + 0.98 * (15 + 4 + 0.1 * 4 + 0.99 * 36)
    assert plan(line, "listed").expected_cost == pytest.approx(listed)


def test_a_verdict_that_may_be_wrong_needs_its_price(write):
    with pytest.raises(InputError, match=r"port can err.*wrong_verdict_cost"):
        plan(write("line.toml", ERRING))
    with pytest.raises(InputError, match=r"can hide fibre.*wrong_verdict_cost"):
        plan(write("line.toml", EXACT.replace("(AND port fibre)", "port")))
    with pytest.raises(InputError, match="cannot always tell"):
        plan(build_scenario(network="(OR a b)", defaults={"q": 0.1, "testable": False}))


def test_keys_of_the_other_job_are_named(write):
    notes = load(write("line.toml", LINE % "part_cost = 5" + "[simulation]\ncall_out = 3")).notes
    assert "call_out" in notes[0] and "part_cost" in notes[1]
    assert "figures of units" in load(write("lamp.csv", LAMP)).notes[-1]
    with pytest.raises(InputError, match="unknown key 'mtbf'"):
        load(write("lamp.toml", 'model = "lamp.csv"\n[defaults]\nmtbf = 5'))


def test_a_procedure_that_guesses_pays_for_its_wrong_verdicts(write):
    today = write("today.csv", "step,action,if closed,if open\n1,test port,closed,open\n")
    found = plan(write("line.toml", GUESSING), today)
    wrong = 0.02 * 0.2 + 0.98 * (1 - 0.99 * 0.99)
    assert (found.wrong_verdict, found.expected_cost) == pytest.approx((wrong, 4 + 700 * wrong))


def test_a_pointless_test_in_a_procedure_keeps_its_true_odds(write):
    rows = "1,a,3,2\n2,b,3,open\n3,light,4,open\n4,port,5,closed\n5,a,closed,closed"
    today = write("today.csv", f"step,action,if closed,if open\n{rows}\n")
    cost = 19 + 0.1 * 4 + 0.99 * (36 + 0.98 * 0.99 * (34 + 4))
    assert plan(write("line.toml", EXACT), today).expected_cost == pytest.approx(cost)


def test_a_session_stops_by_itself_and_says_how_sure_it_is(write, switchdiag):
    ran = switchdiag(
        "diagnose", write("line.toml", GUESSING), "--strategy", "listed", stdin="ok\nok\n"
    )
    doubt = 1 - 0.98 / (0.98 + 0.02 * 0.2) * 0.99
    assert ran.out.endswith(f"is wrong: {doubt:.1%}.\nVerdict: the circuit is closed.\n")


def test_a_session_plans_around_a_skipped_section_test(write):
    session = Session(load(write("line.toml", EXACT)))
    session.skip()
    while session.next_test:
        session.answer("closed")
    assert (session.verdict, session.skipped) == (None, ["light"])


@pytest.mark.parametrize(
    "text", [EXACT, GUESSING, 'model = "lamp.csv"\n[simulation]\njob = "restore"']
)
def test_the_simulator_realises_each_plan(write, text):
    scenario, events = load(write("job.toml", text)), []
    for result in compare(scenario, ["auto", "listed"], checks=30_000):
        low, high = result.mean_cost.ci95
        assert result.mean_cost.value == pytest.approx(result.plan.expected_cost, abs=high - low)
        assert (result.wrong_verdict and result.wrong_verdict.value) == result.plan.wrong_verdict
    compare(scenario, ["listed"], checks=200, log=events.append)
    mean = sum(event.cost or 0 for event in events) / 200
    assert replayed(scenario, events)["listed"] == pytest.approx(mean)


@pytest.mark.parametrize(
    ("job", "rows", "cost"),
    [
        ("check", "1,test volts,2,3\n2,test glow,no fault,replace bulb\n3,test glow,wire,fuse", 5),
        (
            "restore",
            "1,test volts,2,3\n2,replace bulb,done,\n3,replace fuse,done,4\n4,replace wire,done,",
            19.2,
        ),
    ],
)
def test_a_written_procedure_is_the_baseline_on_a_matrix(write, switchdiag, job, rows, cost):
    write("today.csv", f"step,action,if closed,if open\n{rows}\n")
    write("lamp.toml", f'model = "lamp.csv"\nprocedure = "today.csv"\n[simulation]\njob = "{job}"')
    assert switchdiag("plan", "lamp.toml", "--json").json["procedure"][
        "expected_cost"
    ] == pytest.approx(cost)
    assert (
        switchdiag("compare", "lamp.toml", "--json", "--checks", 60).json["baseline"] == "today.csv"
    )


def test_the_price_of_a_unit_can_be_swept(write, switchdiag):
    write("lamp.toml", 'model = "lamp.csv"\n[simulation]\njob = "restore"')
    # Swap the bulb, and then tell the other two apart.
    assert plan("lamp.toml").expected_cost == pytest.approx(2 + 0.4 * 1 + 0.3 * 30 + 0.1 * 20)
    options = "--vary", "bulb.part_cost=2,200", "--strategies", "auto", "--checks", 60, "--json"
    assert "13.4" in switchdiag("sweep", "lamp.toml", *options).out


@pytest.mark.parametrize(
    ("price", "strategy"), [({}, "auto"), ({"part_cost": 40}, "auto"), ({}, "auto:worst")]
)
def test_work_goes_on_until_all_faults_are_mended(write, price, strategy):
    rng = Random(3)
    rows = [[int(rng.random() < 0.3) for _ in range(7)] for _ in range(12)]
    lines = [
        f"f{at},u{at // 2},{rng.randint(1, 9)},{','.join(map(str, row))}"
        for at, row in enumerate(rows)
    ]
    matrix = write("m.csv", "\n".join(["fault,unit,prior,a,b,c,d,e,f,g", *lines]))
    found = plan(
        build_scenario(model=matrix, defaults=price, simulation={"job": "restore"}), strategy
    )

    def act(name, faults):
        if name.startswith("replace"):
            faults -= {at for at in faults if name == f"replace u{at // 2}"}
            return int(not faults)
        return max(rows[at]["abcdefg".index(name)] for at in faults)

    for faults in map(set, (*combinations(range(12), 2), *combinations(range(12), 3))):
        node = 0
        while isinstance(node, int):
            outcome = act(found.problem.names[found.diagram.tests[node]], faults)
            node = dict(found.diagram.branches(node))[outcome]
        assert (str(node), faults) == ("restored", set())
    for faults in map(set, rng.sample(list(combinations(range(12), 2)), 8)):
        session = Session(found, "suspect")
        while name := session.next_test:
            outcomes = found.problem.outcomes(found.problem.test_named(name))
            session.answer(outcomes[act(name, faults)])
        assert (str(session.verdict), faults) == ("restored", set())


def test_a_short_card_guesses_sooner(write):
    line = load(
        write(
            "line.toml",
            GUESSING.replace("6, site", "6, miss = 0.3, false_alarm = 0.1, site").replace(
                "700", "9000"
            ),
        )
    )
    short = plan(line, "field-merit", max_steps=12)
    assert len(short.diagram) <= 12 < len(short.unlimited.diagram)
    assert short.unlimited.expected_cost < short.expected_cost < plan(line, "listed").expected_cost


def test_a_long_chain_of_shelves_gets_a_plan_and_a_bound():
    names, rng = [f"s{at}" for at in range(60)], np.random.default_rng(0)
    switches = {
        name: {"q": rng.uniform(0.01, 0.2), "cost": 1 + at % 7, "needs": [f"shelf {at // 10}"]}
        for at, name in enumerate(names)
    }
    pairs = " ".join(f"(OR {a} {b})" for a, b in zip(names[::2], names[1::2], strict=True))
    setups = {f"shelf {at}": {"cost": 20} for at in range(6)}
    scenario = build_scenario(network=f"(AND {pairs})", switches=switches, setups=setups)
    found = plan(scenario, budget=Budget(effort=1))
    assert found.gap < 0.2 and found.expected_cost < plan(scenario, "berlekamp").expected_cost


def test_an_edit_to_a_procedure_saves_a_journey(write):
    rows = "1,port,2,open\n2,light,3,open\n3,a,closed,4\n4,b,closed,open"
    today = write("today.csv", f"step,action,if closed,if open\n{rows}\n")
    best = plan(write("line.toml", EXACT))
    assert review(today, best).edited.expected_cost == pytest.approx(best.expected_cost)


def test_a_matrix_card_uses_the_users_words_for_pass_and_fail(write, switchdiag):
    write(
        "lamp.toml", 'model = "lamp.csv"\n[tests]\nglow = { if_closed = "lit", if_open = "dark" }'
    )
    assert "Test glow: lit, go to" in switchdiag("plan", "lamp.toml").out


def test_a_spreadsheets_error_is_no_failure_rate(write):
    with pytest.raises(InputError, match=r"B2.*holds the error #DIV/0!"):
        load(write("m.csv", "fault,failure rate,t\na,#DIV/0!,1\nb,2,0"))
