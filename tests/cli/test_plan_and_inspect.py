import re
from pathlib import Path

import pytest
import sympy

from switchdiag.scenarios import example_summaries

SCENARIO = """network = "(AND a (OR b c))"
[switches]
a = { p = 0.9, cost = 1 }
b = { q = 1e-12, cost = 2 }
c = { mtbf = 90, mttr = 10, cost = 3 }
"""


def test_plan_gives_the_fixed_keys(switchdiag):
    result = switchdiag("plan", "failure-theorem", "--json").json
    assert result["expected_cost"] == result["lower_bound"] == pytest.approx(4.995)
    fixed = {"strategy": "auto", "exact": True, "proven_optimal": True, "first_test": "s2"}
    assert fixed.items() <= result.items()
    assert 0 <= result["seconds"] < 600


def test_plan_saves_a_file_that_plan_shows_again(switchdiag):
    first = switchdiag("plan", "banks", "--strategy", "listed", "--output", "saved.json")
    assert "1. Test T1" in first.out
    assert switchdiag("plan", "saved.json").out == first.out
    assert switchdiag("plan", "saved.json", "--strategy", "optimal", "--json").json[
        "proven_optimal"
    ]


def test_plan_takes_a_strategy_from_the_users_file(switchdiag):
    rule = "def last(problem):\n    return lambda state: problem.useful_tests(state)[-1]\n"
    Path("strategies.py").write_text(rule)
    result = switchdiag("plan", "banks", "--strategy", "strategies.py:last", "--json").json
    assert result["first_test"] == "T5"


def test_inspect_reads_all_three_kinds_of_figure(switchdiag):
    Path("s.toml").write_text(SCENARIO)
    result = switchdiag("inspect", "s.toml", "--json").json
    assert result["p_closed"] == pytest.approx(0.9)
    assert [s["birnbaum"] for s in result["switches"]] == pytest.approx(
        [1, 0.09, 9e-13], abs=0, rel=1e-9
    )


def test_inspect_simplifies_after_given_outcomes(switchdiag):
    result = switchdiag("inspect", "banks", "--given", "T1=open, T4=Closed", "--json").json
    assert (result["p_closed"], [s["name"] for s in result["switches"]]) == (0.4, ["T3"])
    decided = switchdiag("inspect", "banks", "--given", "T4=open,T5=open", "--json").json
    assert (decided["p_open"], decided["switches"]) == (1, [])


def test_inspect_in_symbols_needs_no_figures(switchdiag):
    result = switchdiag("inspect", "(AND E (OR I lambda))", "--symbolic", "--json").json
    e, i, lam = sympy.symbols("p_E p_I p_lambda")
    assert sympy.expand(sympy.sympify(result["p_closed"]) - e * (i + lam - i * lam)) == 0


def test_an_undefined_factor_is_null_and_never_zero(switchdiag):
    Path("t.csv").write_text("name,p,cost\n[red]a,1,0\nb,0.5,1\n")
    arguments = "inspect", "(OR [red]a b)", "--switches", "t.csv"
    free, other = switchdiag(*arguments, "--json").json["switches"]
    assert (free["f5"], other["f2"], other["f5"]) == (None, None, 0)
    row = next(
        line for line in switchdiag(*arguments).out.splitlines() if line.startswith("[red]a")
    )
    assert "undefined" in row


@pytest.mark.parametrize("name", example_summaries())
def test_every_example_is_listed_and_can_be_saved_and_planned(switchdiag, name):
    assert name in switchdiag("examples").out
    text = switchdiag("examples", name).out
    path = Path("mine.toml" if "[switches]" in text else "mine.csv")
    path.write_text(text, encoding="utf-8")
    copy, original = (
        switchdiag("plan", x, "--strategy", "listed", "--json").json for x in (path, name)
    )
    assert copy["expected_cost"] == original["expected_cost"] > 0


@pytest.mark.parametrize(
    ("right", "wrong", "culprit"),
    [
        ("p = 0.9", "p = 1.5", "switch a: p = 1.5"),
        ("p = 0.9", "p = nan", "switch a: p = nan"),
        ("p = 0.9", 'p = "high"', "switch a: p: 'high' is not a number"),
        ("cost = 2", "cost = -2", "switch b: cost = -2"),
        ("cost = 2", "cost = inf", "switch b: cost = inf"),
        (", cost = 2", "", "switch b: it has no cost"),
        ("p = 0.9,", "", "switch a: it has no probability"),
        ("mttr = 10,", "", "switch c: it has mtbf but no mttr"),
        ("p = 0.9", "p = 0.9, q = 0.3", "switch a: it has both p and q"),
        ("cost = 3", "cots = 3", "switch c: unknown key 'cots'; did you mean 'cost'"),
        ("network", "netwrok", "unknown key 'netwrok'"),
        ("OR", "XOR", "network: line 1, column 9: 'XOR' is not an operator"),
        ("c))", "c)", "column 1: this '(' is never closed"),
        ("b c", "b c d", "no figures for d"),
        ("(OR b c)", "b", "'c', which is not in the network"),
        ("[switches]", "[switches", "not valid TOML"),
        ("[switches]", "format = 2\n[switches]", "format 2 is not known"),
        ("[switches]", "[simulation]\ncrew = 2\n[switches]", "unknown key 'crew'"),
    ],
)
def test_a_bad_scenario_gives_status_2_and_one_line_with_the_culprit(
    switchdiag, right, wrong, culprit
):
    Path("bad.toml").write_text(SCENARIO.replace(right, wrong))
    ran = switchdiag("plan", "bad.toml", "--output", "plan.json", "--json")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert ran.err.startswith("switchdiag: bad.toml: ")
    assert culprit in ran.err
    assert not Path("plan.json").exists()


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        (["plan", "absent.toml"], "absent.toml: cannot read it"),
        (["plan", "exchnage"], "did you mean 'exchange'"),
        (["plan", "(AND a b)"], "add --switches"),
        (["plan", "(AND a b)", "--switches", "absent.csv"], "absent.csv: cannot read it"),
        (["plan", "banks", "--output", "no/plan.json"], "its folder does not exist"),
        (["plan", "banks", "--given", "T4=open,T5=open"], "the verdict is open"),
        (["plan", "banks", "--mission-time", "5"], "fault trees only"),
        (["inspect", "banks", "--given", "T9=open"], "no test 'T9'"),
        (["inspect", "banks", "--given", "T1=ajar"], "'ajar' is not an outcome of T1"),
        (["inspect", "banks", "--given", "T1"], "has no outcome"),
        (["inspect", "banks", "--given", "T1=open,T1=closed"], "T1 has two outcomes"),
        (["plan", "banks", "--memory-limit", "nan"], "the memory limit is nan"),
        (["plan", "banks", "--memory-limit", "-2"], "the memory limit is -2;"),
        (["examples", "bnaks"], "did you mean 'banks'"),
    ],
)
def test_bad_arguments_give_status_2_and_name_the_culprit(switchdiag, arguments, culprit):
    ran = switchdiag(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert culprit in ran.err


def test_the_saving_over_todays_procedure_is_that_of_the_card_that_is_printed(
    switchdiag, monkeypatch
):
    monkeypatch.setattr("switchdiag.reports.paper.STEPS_A_PART", 1)
    monkeypatch.setattr("switchdiag.reports.paper.ONE_PAGE", 1)
    text = switchdiag("plan", "village-link", "--output", "card.txt").out.replace(",", "")
    card = float(re.search(r"Expected cost of auto: ([\d.]+)", text)[1])
    uncut = float(re.search(r"unlimited plan.*expected cost ([\d.]+)", text)[1])
    today, saving = map(float, re.search(r"costs ([\d.]+) EUR: auto saves ([\d.]+)", text).groups())
    assert card > uncut + 1
    assert saving == pytest.approx(today - card, abs=0.6)
