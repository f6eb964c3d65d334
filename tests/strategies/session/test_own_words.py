"""The words that are shown for a test's outcomes are the words that are meant."""

import csv
import json
import shlex
from pathlib import Path

import pytest

from switchdiag import InputError, Session, compare, load, plan
from switchdiag.scenarios import build_scenario
from switchdiag.scenarios.experiment import replay

WORDS = [
    ("open", "closed"),
    ("Open", "shut"),
    ("flowing", "closed"),
    ("fail", "pass"),
    ("down", "up"),
    ("quit", "skip"),
    ("lit", "dark"),
]


def write_pipeline(good, bad, job="restore"):
    """The valve is tested first. If it passes, the pump is to blame."""
    Path("pipe.toml").write_text(
        f"""network = "(AND valve pump)"
[switches]
valve = {{ q = 0.1, cost = 1, part_cost = 70, if_closed = "{good}", if_open = "{bad}" }}
pump = {{ q = 0.1, cost = 30, part_cost = 50, swap = false }}
[simulation]
job = "{job}"
"""
    )


@pytest.mark.parametrize(("good", "bad"), WORDS)
def test_diagnose_takes_the_words_of_its_own_question(switchdiag, good, bad):
    write_pipeline(good, bad)
    passed = switchdiag("diagnose", "pipe.toml", stdin=f"{good}\n/quit\n").out
    failed = switchdiag("diagnose", "pipe.toml", stdin=f"{bad.upper()}\n/quit\n").out
    assert f"valve: {good} or {bad}?" in passed
    assert "2. Replace pump" in passed
    assert "2. Replace valve" in failed

    option = shlex.split(passed.partition("To go on later, add: ")[2].splitlines()[0])
    for given in option, ["--given", f"valve={good}"]:
        resumed = switchdiag("diagnose", "pipe.toml", *given, stdin="quit\n").out
        assert "1. Replace pump" in resumed
        assert "1. Replace pump" in switchdiag("plan", "pipe.toml", *given).out


@pytest.mark.parametrize("job", ["restore", "check"])
@pytest.mark.parametrize(("good", "bad"), WORDS[:4])
def test_cards_saved_plans_and_logs_are_read_back_as_written(switchdiag, good, bad, job):
    write_pipeline(good, bad, job)
    best = plan("pipe.toml")
    for name in "card.csv", "plan.json":
        assert switchdiag("plan", "pipe.toml", "--output", name).status == 0
        assert plan("pipe.toml", name).expected_cost == pytest.approx(best.expected_cost)
    assert plan("pipe.toml", best).expected_cost == pytest.approx(best.expected_cost)
    events = []
    run = compare("pipe.toml", "listed", checks=60, log=events.append)
    assert replay(load("pipe.toml"), events)["listed"] == pytest.approx(run.best.mean_cost.value)


def test_a_card_and_a_written_procedure_use_a_valves_words(switchdiag):
    write_pipeline("open", "closed")
    Path("today.csv").write_text(
        "step,action,if open,if closed\n"
        "1,test valve,2,3\n2,replace pump,,done\n3,replace valve,2,done\n"
    )
    valve_open, pump_open = 0.1 / 0.19, 0.1 / 0.19
    cost = plan("pipe.toml", "today.csv").expected_cost
    assert cost == pytest.approx(1 + 70 * valve_open + 50 * pump_open)

    switchdiag("plan", "pipe.toml", "--output", "card.csv")
    rows = list(csv.DictReader(Path("card.csv").read_text("utf-8-sig").splitlines()))
    assert rows[int(rows[0]["if open"]) - 1]["action"] == "Replace pump"


def test_the_verdict_on_a_valve_says_what_was_seen(switchdiag):
    write_pipeline("open", "shut")
    ran = switchdiag("diagnose", "pipe.toml", "--down", stdin="shut\n")
    assert ran.out.endswith("(in your words: valve shut).\n")


def test_a_saved_plan_keeps_the_names_of_the_model(switchdiag):
    """So it stays right when the user's words change."""
    write_pipeline("open", "closed")
    switchdiag("plan", "pipe.toml", "--output", "plan.json")
    steps = json.loads(Path("plan.json").read_text())["steps"]
    assert steps[steps[0]["next"]["closed"] - 1]["replace"] == "pump"
    cost = plan("pipe.toml").expected_cost
    write_pipeline("lit", "dark")
    assert plan("pipe.toml", "plan.json").expected_cost == pytest.approx(cost)


@pytest.mark.parametrize(("good", "bad"), WORDS)
def test_the_library_takes_back_the_outcomes_that_it_gives(switchdiag, good, bad):
    write_pipeline(good, bad)
    scenario = load("pipe.toml")
    steps = plan(scenario).steps()
    for branch in steps[0].branches:
        session = Session(scenario, given={"valve": branch.outcome})
        assert session.next_test == steps[branch.to - 1].test
    for prospect in Session(scenario).advice().prospects:
        session = Session(scenario)
        session.answer(prospect.outcome)
        assert session.odds == prospect.odds
        assert session.facts[0].outcome == prospect.outcome


@pytest.mark.parametrize(
    ("good", "bad", "typed", "meant"),
    [
        ("open", "closed", "o", "closed"),
        ("open", "closed", "ok", "closed"),
        ("open", "shut", "closed", None),
        ("open", "shut", "c", None),
        ("down", "raised", "up", None),
        ("down", "up", "open", "open"),
        ("warm", "cold", "c", None),
        ("lit", "dark", "c", "closed"),
    ],
)
def test_a_usual_word_is_taken_only_where_it_has_one_meaning(good, bad, typed, meant):
    switch = {"p": 0.5, "cost": 1, "if_closed": good, "if_open": bad}
    session = Session(build_scenario(network="a", switches={"a": switch}))
    if meant is None:
        with pytest.raises(InputError, match=f"write {bad} or {good}"):
            session.answer(typed)
    else:
        session.answer(typed)
        assert str(session.verdict) == meant


@pytest.mark.parametrize("cells", [("pass", "fail"), ("0", "1"), ("no", "yes")])
def test_a_matrix_test_takes_its_own_words(tmp_path, cells):
    (tmp_path / "m.csv").write_text("fault,lamp\nquiet,{}\nnoisy,{}\n".format(*cells))
    for good, bad in ("dark", "lit"), cells[::-1]:
        words = {"lamp": {"cost": 1, "if_closed": good, "if_open": bad}}
        scenario = build_scenario(model=tmp_path / "m.csv", tests=words)
        assert str(Session(scenario, given={"lamp": good}).verdict) == "quiet"
        assert str(Session(scenario, given={"lamp": bad}).verdict) == "noisy"


@pytest.mark.parametrize(
    "words",
    [
        {"if_closed": "lamp on", "if_open": " Lamp  ON"},
        {"if_closed": "open"},
        {"if_open": "Closed"},
    ],
)
def test_one_word_for_both_outcomes_is_refused(words):
    plain = {"p": 0.5, "cost": 1}
    with pytest.raises(InputError, match="two outcomes of a are both called"):
        build_scenario(network="a", switches={"a": plain | words})
    with pytest.raises(InputError, match="two outcomes of loop are both called"):
        section = {"checks": "a", "cost": 1} | words
        build_scenario(network="a", switches={"a": plain}, tests={"loop": section})
