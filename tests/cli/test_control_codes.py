"""Control codes in users' text reach no terminal and no file, and the files still load."""

import json
import re
from pathlib import Path

import pytest

from switchdiag import Session, load, plan
from switchdiag.reports.event_log import read_event_log
from switchdiag.scenarios.experiment import replay

CODES = "\x1b[1m\x9b\x07\x7f\u202e"
RAW = re.compile("[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]")
PERSIAN = "می\u200cرود"


def quoted(text):
    return json.dumps(text + CODES)


def network(job):
    words = f"instructions = {quoted('look')}, if_closed = {quoted('lit')}"
    return f"""title = {quoted("plant")}
cost_unit = {quoted("coin")}
network = {json.dumps(f'(AND "a{CODES}" (OR "b{CODES}" {PERSIAN}))')}
[switches]
{quoted("a")} = {{ mtbf = 90, mttr = 5, cost = 1, {words} }}
{quoted("b")} = {{ mtbf = 70, mttr = 5, cost = 2 }}
"{PERSIAN}" = {{ mtbf = 50, mttr = 5, cost = 3 }}
[simulation]
job = "{job}"
replications = 2
"""


SOURCES = {
    "restore.toml": network("restore"),
    "check.toml": network("check"),
    "matrix.csv": "fault,t#\nf#,x#\ng#,y#\nh#,z#\n".replace("#", CODES),
}


@pytest.mark.parametrize("source", SOURCES)
def test_no_output_holds_a_control_code(switchdiag, source):
    Path(source).write_text(SOURCES[source])
    Path("out").mkdir()
    commands = [
        ["inspect"],
        ["plan", "--json"],
        ["diagnose"],
        *(["plan", "--output", f"out/card.{kind}"] for kind in ("csv", "json", "dot", "html")),
        ["compare", "--strategies", "listed", "--checks", 20, "--log", "out/log.csv"],
    ]
    for command, *options in commands:
        ran = switchdiag(command, source, *options, stdin="what\nquit\n")
        assert ran.status == 0, ran.err
        assert not RAW.search(ran.out + ran.err), command
    for path in Path("out").iterdir():
        assert not RAW.search(path.read_text()), path

    scenario = load(source)
    best = plan(scenario)
    assert not RAW.search(f"{scenario!r} {best} {Session(scenario)!r}")
    for card in "out/card.csv", "out/card.json":
        assert plan(scenario, card).expected_cost == pytest.approx(best.expected_cost)
    assert replay(scenario, read_event_log("out/log.csv"))["listed"] > 0


def test_an_error_quotes_a_name_without_its_control_codes(switchdiag):
    Path("bad.toml").write_text(SOURCES["check.toml"].replace("cost = 2", "cost = -2"))
    ran = switchdiag("plan", "bad.toml")
    assert (ran.status, RAW.search(ran.err)) == (2, None)
    assert "switch b\ufffd[1m" in ran.err


def test_json_keeps_a_name_whole_and_a_card_keeps_its_joiners(switchdiag):
    Path("check.toml").write_text(SOURCES["check.toml"])
    assert switchdiag("plan", "check.toml", "--json").json["first_test"] == f"a{CODES}"
    assert f"Test {PERSIAN}" in switchdiag("plan", "check.toml").out
