import random
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from oracles import odd_names
from oracles.circuits import chance, is_closed, polish, random_case, worlds
from switchdiag.networks import InputError, parse
from switchdiag.reports.card import card_lines, cost_claim
from switchdiag.reports.dot import plan_dot
from switchdiag.reports.export import export_plan
from switchdiag.reports.plan_summary import plan_text
from switchdiag.scenarios import load, load_plan, random_network
from switchdiag.strategies import plan


def test_the_card_of_a_small_plan():
    network = parse("(AND a (OR b c))", p=0.5, costs=1)
    assert card_lines(plan(network, "listed")) == [
        "1. Test a: closed, go to 2; open, the circuit is open",
        "2. Test b: closed, the circuit is closed; open, go to 3",
        "3. Test c: closed, the circuit is closed; open, the circuit is open",
    ]


@pytest.mark.parametrize("seed", range(8))
def test_a_reader_of_the_card_finds_the_truth_at_the_stated_cost(seed):
    circuit, p, costs = random_case(random.Random(seed), 7)
    found = plan(parse(polish(circuit), p=p, costs=costs), "merit")
    pattern = r" *(\d+)\. Test (\w+): closed, (.*); open, (.*)"
    card = {
        f"go to {n}": row for n, *row in (re.match(pattern, x).groups() for x in card_lines(found))
    }
    spent, reach = 0, dict.fromkeys(card, 0)
    for world in worlds(list(p)):
        action = "go to 1"
        while action in card:
            reach[action] += chance(world, p)
            name, if_closed, if_open = card[action]
            spent += costs[name] * chance(world, p)
            action = if_closed if world[name] else if_open
        assert action == f"the circuit is {'closed' if is_closed(circuit, world) else 'open'}"
    assert spent == pytest.approx(found.expected_cost)
    assert [step.reach for step in found.steps()] == pytest.approx(list(reach.values()))


def test_an_excerpt_keeps_the_numbers_of_the_whole_card_and_says_that_it_is_one():
    found = plan(load("exchange").problem, "cheapest")
    *excerpt, note = card_lines(found, 12)
    assert {line.strip() for line in excerpt} < {line.strip() for line in card_lines(found)}
    assert note.startswith(f"Shown: 12 of its {len(found.diagram)} steps")


def test_a_plan_with_no_diagram_gives_its_opening():
    network = random_network("mixed", 300, 1)
    found = plan(network, "cheapest")
    steps = {step.number: step for step in found.steps(10)}
    assert found.diagram is None
    assert len(steps) == 10
    states = {1: network.start}
    for number, step in steps.items():
        test = found.policy(states[number])
        assert network.names[test] == step.test
        for word, _, to in step.branches:
            states[to] = network.after(
                states[number], test, network.actions.outcome_named(test, word)
            )
    assert all(steps[step.number] == step for step in found.steps(10, deepest=1))
    *lines, note = card_lines(found, 10)
    assert "too large" in note
    assert "diagnose" not in "".join(lines)


@pytest.fixture(scope="module")
def huge_plan():
    """What `auto` gives where no diagram fits."""
    found = plan(random_network("mixed", 300, 1), "depth-first")
    return replace(found, strategy="auto", diagram=None, expected_cost=5.0, ci95=(4.9999, 5.0001))


@pytest.mark.parametrize("suffix", [".txt", ".html"])
def test_the_default_card_reaches_a_verdict_on_every_path(huge_plan, tmp_path, suffix):
    export_plan(huge_plan, path := tmp_path / f"card{suffix}")
    card = path.read_text(encoding="utf-8")
    assert "auto: expected cost" in card
    assert "than the unlimited plan" in card
    assert len(re.findall("go to|the circuit is", card)) == 2 * 300
    assert "--max-steps" in plan_text(huge_plan, 3).splitlines()[-1]


def test_a_strategy_that_the_user_named_is_never_swapped(huge_plan, tmp_path):
    export_plan(replace(huge_plan, strategy="merit"), tmp_path / "card.txt")
    assert "unlimited" not in (tmp_path / "card.txt").read_text(encoding="utf-8")


def test_a_tight_interval_has_the_digits_that_tell_its_ends_apart(huge_plan):
    assert cost_claim(huge_plan) == "expected cost 5 (sampled; 95% interval 4.9999 to 5.0001)"


def test_a_bound_of_nothing_is_not_quoted(huge_plan):
    assert "no lower bound is known" in plan_text(replace(huge_plan, lower_bound=0.0), 3)


def test_a_circuit_that_needs_no_test_says_so():
    found = plan(parse("(OR a (NOT a))", p=0.5, costs=1), "listed")
    assert card_lines(found) == ["No test is needed; the circuit is closed."]


@pytest.fixture
def odd_plan(tmp_path):
    (tmp_path / "odd.toml").write_text(odd_names.scenario_text())
    return plan(load(tmp_path / "odd.toml").problem, "listed")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_odd_names_as_they_are(odd_plan):
    svg = subprocess.check_output(["dot", "-Tsvg"], input=plan_dot(odd_plan).encode())
    texts = [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert {text.split(" ")[1] for text in texts if re.match(r"\d+\. ", text)} == {*odd_names.NAMES}


@pytest.mark.parametrize(
    ("suffix", "mark"),
    [
        (".txt", b"Test <b>x: closed"),
        (".dot", b"digraph plan"),
        (".html", b"&lt;b&gt;x"),
        (".PNG", b"\x89PNG"),
        (".svg", b">$x$</text>"),
        (".pdf", b"%PDF"),
    ],
)
def test_each_export_has_its_format_and_is_the_same_every_time(odd_plan, tmp_path, suffix, mark):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    export_plan(odd_plan, first)
    export_plan(odd_plan, second)
    assert mark in first.read_bytes()
    assert first.read_bytes() == second.read_bytes()


def test_an_exported_plan_loads_again(odd_plan, tmp_path):
    export_plan(odd_plan, tmp_path / "plan.json")
    assert card_lines(load_plan(tmp_path / "plan.json")) == card_lines(odd_plan)


def test_an_unknown_suffix_is_refused(odd_plan, tmp_path):
    with pytest.raises(InputError, match=r"plan\.docx: cannot tell the format; end it in \.json"):
        export_plan(odd_plan, tmp_path / "plan.docx")
    assert not (tmp_path / "plan.docx").exists()


def test_an_interval_is_shown_to_the_digit_at_which_its_ends_differ_or_else_left_out():
    found = plan(load("banks").problem, "listed").changed(expected_cost=100.0)
    wide = cost_claim(found.changed(ci95=(99.9996, 100.0004)))
    assert wide.endswith("(sampled; 95% interval 99.9996 to 100)")
    assert cost_claim(found.changed(ci95=(100 - 1e-9, 100 + 1e-9))) == "expected cost 100"
