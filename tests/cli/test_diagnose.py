import shlex
from pathlib import Path

import pytest

from oracles import odd_names

SERIES = """network = "(AND a b c)"
[switches]
a = { q = 4e-6, cost = 5 }
b = { q = 2e-6, cost = 1 }
c = { q = 1e-6, cost = 4 }
"""


def asked(ran):
    return [line.rpartition(": ")[0] for line in ran.out.splitlines() if line.endswith("?")]


def last_line(ran):
    return ran.out.splitlines()[-1]


@pytest.fixture
def series(switchdiag):
    Path("series.toml").write_text(SERIES)
    return lambda answers, *options: switchdiag("diagnose", "series.toml", *options, stdin=answers)


def test_the_last_line_is_the_verdict(series):
    ran = series("closed\nclosed\nclosed\n")
    assert (ran.status, asked(ran)) == (0, ["b", "a", "c"])
    assert last_line(ran) == "Verdict: the circuit is closed."
    assert "expected cost 10\n" in ran.out


def test_answers_as_people_type_or_save_them(series):
    assert last_line(series("\ufeffClosed\r\n  c \r\nOPEN")) == "Verdict: the circuit is open."


def test_a_mistyped_answer_asks_again(series):
    ran = series("clsoed\n\nundo\nz=open\nhelp\nopen\n")
    assert asked(ran) == ["b"] * 6
    for mend in "'clsoed' is not an outcome of b", "nothing to undo", "there is no test 'z'":
        assert mend in ran.out
    assert last_line(ran) == "Verdict: the circuit is open."


def test_undo_and_a_test_out_of_turn(series):
    assert asked(series("closed\nundo\nc=closed\nclosed\nclosed\n")) == ["b", "a", "b", "b", "a"]


def test_a_skip_goes_on_while_a_verdict_is_within_reach(series):
    assert last_line(series("skip\nclosed\nopen\n")) == "Verdict: the circuit is open."
    ran = series("skip\nclosed\nclosed\n")
    assert (ran.status, asked(ran)) == (0, ["b", "a", "c"])
    assert last_line(ran) == "No verdict is within reach without b."


def test_down_shows_the_odds_given_the_outage_and_ends_by_elimination(series):
    ran = series("closed\nclosed\n", "--down")
    assert "Suspects   a (57.1%), b (28.6%), c (14.3%)" in ran.out
    assert "expected cost 3.857" in ran.out
    assert last_line(ran) == "Verdict: the circuit is open because a is open."


def test_given_outcomes_may_settle_it_at_once(series):
    ran = series("", "--given", "c=open")
    assert (ran.status, asked(ran), last_line(ran)) == (0, [], "Verdict: the circuit is open.")


def test_answers_that_end_early_are_an_error_and_give_no_verdict(series):
    ran = series("closed\n")
    assert (ran.status, last_line(ran)) == (2, "No verdict: stopped before the end.")
    assert "the answers ended at a" in ran.err


def test_a_saved_plan_is_followed(switchdiag, series):
    switchdiag("plan", "series.toml", "--strategy", "listed", "--output", "plan.json")
    assert asked(switchdiag("diagnose", "plan.json", stdin="c\nc\nc\n")) == ["a", "b", "c"]


def test_odd_names_are_shown_as_they_are_and_a_session_resumes(switchdiag):
    Path("odd.toml").write_text(odd_names.scenario_text())
    command = "diagnose", "odd.toml", "--strategy", "listed"
    ran = switchdiag(*command, stdin="open\nclosed\nopen\nclosed\nquit\n")
    assert asked(ran) == odd_names.NAMES[:5]
    option = shlex.split(ran.out.splitlines()[-2].partition("add: ")[2])
    assert asked(switchdiag(*command, *option, stdin="o\nc\no\no\n")) == odd_names.NAMES[4:]


def test_a_matrix_whose_outcome_is_a_command(switchdiag):
    Path("m.csv").write_text("fault,tape,lamp\nworn,skip,on\ndirty,stall,off\nfine,play,on\n")
    assert last_line(switchdiag("diagnose", "m.csv", stdin="skip\n")) == "Verdict: worn."
    ran = switchdiag("diagnose", "m.csv", stdin="/skip\non\n")
    assert last_line(ran) == "No verdict is within reach without tape."
    assert "Odds now: worn (50%), fine (50%)." in ran.out


def test_a_restore_scenario_tests_and_replaces_until_the_circuit_closes(switchdiag):
    parts = {"a": (1e6, 5), "b": (2e6, 1), "c": (4e6, 4)}
    rows = (
        f"{name} = {{ mtbf = {mtbf}, mttr = 1, cost = {cost} }}"
        for name, (mtbf, cost) in parts.items()
    )
    head = 'network = "(AND a b c)"\nsimulation.job = "restore"\n[switches]\n'
    Path("restore.toml").write_text(head + "\n".join(rows))
    ran = switchdiag("diagnose", "restore.toml", stdin="closed\nclosed\nrestored\n")
    assert "expected cost 3.857" in ran.out
    assert asked(ran) == ["b", "c", "replace a"]
    assert last_line(ran) == "Verdict: the circuit is restored."
    ran = switchdiag("diagnose", "restore.toml", stdin="skip\nclosed\nclosed\nrestored\n")
    assert sorted(asked(ran)[1:]) == ["a", "c", "replace b"]
    ran = switchdiag("diagnose", "restore.toml", "--given", "B=bad,c=ok", stdin="OK\n")
    assert (ran.status, asked(ran)) == (0, ["replace b"])
    ran = switchdiag("diagnose", "restore.toml", "--given", "b=open,c=open")
    assert (ran.status, "nothing explains c=open" in ran.err) == (2, True)


def test_short_answers_serve_the_restore_job_too(switchdiag):
    command = "diagnose", "exchange-restore", "--strategy", "listed"
    ran = switchdiag(*command, stdin="c\no\nrestored\n")
    assert ran.status == 0
    assert "Try again" not in ran.out


def test_a_guessed_unit_is_not_said_to_hold_all_the_faults_that_fit(switchdiag):
    rows = ["fault,unit,prior,current", "cost,,,4", "false alarm,,,0.1"]
    rows += ["winding,motor,10,fail", "bearing,motor,15,fail", "blown,fuse,8,pass"]
    Path("pump.csv").write_text("\n".join(rows))
    Path("pump.toml").write_text('model = "pump.csv"\n[simulation]\nwrong_verdict_cost = 500')
    ran = switchdiag("diagnose", "pump.toml", stdin="curent=fail\nskip\n")
    assert "did you mean 'current'?\n" in ran.out
    assert ran.out.splitlines()[-3:] == [
        "The chance that this verdict is wrong: 24.2%.",  # 8 of 33
        "The verdict covers these faults: winding, bearing.",
        "Verdict: motor.",
    ]
