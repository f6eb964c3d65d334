import random
from fractions import Fraction
from math import comb

import pytest
import sympy

from oracles import circuits
from switchdiag.networks import LimitError, merit_factors, parse, parse_formula
from switchdiag.networks.polish import quoted
from switchdiag.reports.formulas import (
    cost_formula_json,
    cost_formula_text,
    symbolic_json,
    symbolic_text,
)
from switchdiag.reports.notation import Latex, Notation
from switchdiag.scenarios import load, random_network
from switchdiag.strategies import plan


def value(text, figures):
    return sympy.sympify(text).xreplace({sympy.Symbol(k): v for k, v in figures.items()})


def by_symbol(p, costs):
    named = {f"p_{name}": x for name, x in p.items()} | {
        f"C_{name}": x for name, x in costs.items()
    }
    return {name: sympy.Rational(x) for name, x in named.items()}


def memo_factors(circuit, p, cost, name):
    """The memo's definitions, from the truth table."""
    closed = circuits.p_closed(circuit, p)
    opened, pi, qi = 1 - closed, p[name], 1 - p[name]
    dp = circuits.p_closed(circuit, p | {name: 1}) - closed
    dq = closed - circuits.p_closed(circuit, p | {name: 0})
    has_odds = cost and closed and opened
    return {
        "birnbaum": circuits.birnbaum(circuit, p, name),
        "delta_p": dp,
        "delta_q": dq,
        "f1": (pi * dp + qi * dq) / cost if cost else None,
        "f2": (pi * dp / closed + qi * dq / opened) / cost if has_odds else None,
        "f3": (pi * closed * dp + qi * opened * dq) / cost if cost else None,
        "f4": (pi * dp / opened + qi * dq / closed) / cost if has_odds else None,
        "f5": pi * dp / cost if cost else None,
        "smf": qi / cost if cost else None,
        "pmf": pi / cost if cost else None,
    }


def check_against_truth_table(circuit, p, costs, keep):
    result = symbolic_json(parse(circuits.polish(circuit), p=p, costs=costs), keep)
    figures = by_symbol(p, costs)
    kept = figures if keep is None else {name: figures[name] for name in keep}
    assert value(result["p_closed"], kept) == circuits.p_closed(circuit, p)
    assert value(result["p_open"], kept) == 1 - circuits.p_closed(circuit, p)
    assert {switch["name"] for switch in result["switches"]} == set(p)
    for switch in result["switches"]:
        name = switch.pop("name")
        found = {key: text and value(text, kept) for key, text in switch.items()}
        assert found == memo_factors(circuit, p, costs[name], name)


@pytest.mark.parametrize("seed", range(12))
def test_formulas_equal_the_truth_table_with_all_or_some_symbols(seed):
    rng = random.Random(seed)
    circuit, p, costs = circuits.random_case(rng, 1 + seed % 6)
    some = rng.sample(sorted(by_symbol(p, costs)), len(p))
    check_against_truth_table(circuit, p, costs, None if seed < 6 else some)


@pytest.mark.parametrize("seed", range(20))
def test_filled_in_factors_are_exact_and_undefined_only_at_a_zero_divisor(seed):
    check_against_truth_table(*circuits.random_case(random.Random(seed), 4, extremes=True), ())


@pytest.mark.parametrize("family", ["mixed", "ladder"])
def test_a_hundred_switches_stay_nested_and_sympify_reads_them(family):
    network = random_network(family, 100, 1)
    result = symbolic_json(network)
    assert len(result["p_closed"]) < 2000
    figures = {f"p_{name}": p for name, p in zip(network.names, network.p, strict=True)}
    last = result["switches"][-1]
    f2 = value(last["f2"], figures | {f"C_{last['name']}": network.costs[-1]})
    assert float(f2) == pytest.approx(merit_factors(network).f2[-1], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "name", ["line card", "a-b", "a.b", "1", "E", "it's", 'a"b', "a\\", "$x$", "=1+1", "é", "ﬁ"]
)
def test_any_name_survives_sympify(name):
    result = symbolic_json(parse(f"(OR {quoted(name)} z)", p=0.5, costs=1))
    p, cost = sympy.Symbol(f"p_{name}"), sympy.Symbol(f"C_{name}")
    assert sympy.sympify(result["switches"][0]["pmf"]) == p / cost


def test_sympify_reads_a_cost_formula():
    found = plan(parse('(OR "line card" z)', p=0.5, costs=1), "listed")
    figures = {"p_line card": 0.25, "C_line card": 2, "C_z": 4}
    assert value(cost_formula_json(found), figures) == pytest.approx(5)


def test_names_stay_text():
    network = parse('(AND a-b "$x_1$%\\end")', p=0.5, costs=1)
    assert symbolic_text(network).startswith('P = p_"$x_1$%\\\\end"*p_"a-b"\n')
    assert r"p_{\text{\$x\_1\$\%\textbackslash{}end}}" in symbolic_text(network, latex=True)


def test_text_gives_decimals_and_says_undefined():
    text = symbolic_text(parse("(AND a b)", p=0.5, costs=[0, 3]), keep=())
    assert "P = 1/4 = 0.25\n" in text
    assert "F5  = undefined" in text
    assert "PMF = 1/6 ≈ 0.166667" in text


def test_the_cost_formula_is_the_memos():
    assert cost_formula_text(plan(load("banks").problem, "cheapest")) == (
        "C_T3 + p_T3*(C_T4 + q_T4*C_T5) + q_T3*(C_T1 + p_T1*(C_T2 + p_T2*(C_T4 + q_T4*C_T5)))"
    )


@pytest.mark.parametrize(
    "text",
    ["-x", "1/x", "-1/x**2", "-3/4", "0", "-x - y", "x/(y*z) - 1/(x + y)", "(x - y)**2/(3*z)"],
)
def test_sympify_reads_back_what_is_written(text):
    formula = sympy.sympify(text)
    assert sympy.sympify(Notation()(formula)) == formula


def test_latex_writes_fractions_and_brackets():
    written = Latex()(sympy.sympify("p_a*(1 - p_b)/(2*C_a)"))
    assert written == (r"\frac{p_{\text{a}} \, \left(1 - p_{\text{b}}\right)}{2 \, C_{\text{a}}}")


@pytest.mark.parametrize("size", [200, 20_000])
def test_a_deep_ladder_is_refused(size):
    with pytest.raises(LimitError, match="past reading"):
        symbolic_json(random_network("ladder", size, 0))


def test_a_deep_ladder_has_a_formula_in_few_symbols():
    found = plan(random_network("ladder", 400, 0), "listed")
    with pytest.raises(LimitError, match="keep fewer figures"):
        cost_formula_text(found)
    cost = value(cost_formula_text(found, {"C_s3"}), {"C_s3": found.problem.costs[3]})
    assert float(cost) == pytest.approx(found.expected_cost)


def test_a_formula_too_long_to_read_is_refused():
    beads = " ".join(f"(OR a{bead} b{bead})" for bead in range(40))
    with pytest.raises(LimitError, match="characters long"):
        cost_formula_text(plan(parse(f"(AND {beads})", p=0.5, costs=1), "listed"))


def test_a_number_too_long_to_print_is_refused():
    network = parse(f"(OR {' '.join(f's{i}' for i in range(20))})", q=Fraction(1e-300), costs=1)
    with pytest.raises(LimitError, match="digits"):
        symbolic_json(network, keep=())


BRIDGE = "OR", ("AND", "a", "b"), ("AND", "c", "d"), ("AND", "a", "e", "d"), ("AND", "c", "e", "b")
GENERAL = [
    BRIDGE,
    ("ATLEAST", 2, "a", "b", "c", "d"),
    ("OR", ("AND", "a", ("NOT", "b")), ("AND", "b", ("NOT", "a"))),
    ("AND", BRIDGE, ("ATLEAST", 2, "f", "g", ("OR", "h", "i"))),
]


@pytest.mark.parametrize("circuit", GENERAL)
@pytest.mark.parametrize("keep", [None, (), ("p_a", "C_b")])
def test_general_networks_equal_the_truth_table(circuit, keep):
    names = parse_formula(circuits.polish(circuit)).names
    p = {name: Fraction(number + 1, 11) for number, name in enumerate(names)}
    check_against_truth_table(circuit, p, dict.fromkeys(names, Fraction(3)), keep)


def test_a_bridges_importance_is_cancelled():
    text = symbolic_text(parse(circuits.polish(BRIDGE), p=0.5, costs=1))
    birnbaum = sympy.sympify(text.split("\ne\n  H   = ")[1].splitlines()[0])
    assert birnbaum.expand() == sympy.sympify("p_a*q_b*q_c*p_d + q_a*p_b*p_c*q_d")


def test_a_large_vote_is_refused_in_symbols_but_not_in_one():
    network = parse(f"(ATLEAST 15 {' '.join(f's{i}' for i in range(30))})", p=0.5, costs=1)
    with pytest.raises(LimitError, match="keep fewer figures"):
        symbolic_json(network)
    closed = value(symbolic_json(network, {"p_s0"})["p_closed"], {"p_s0": 1})
    assert closed == Fraction(sum(comb(29, k) for k in range(14, 30)), 2**29)


def test_a_chance_below_the_range_of_floats_keeps_its_decimals():
    text = symbolic_text(parse("(OR a b)", q=3e-200, costs=1), keep=())
    assert text.splitlines()[1].endswith(" = 9.00000e-400")
