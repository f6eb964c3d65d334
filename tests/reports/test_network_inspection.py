import pytest
import sympy
from rich.console import Console

from switchdiag.networks import parse
from switchdiag.reports.inspection import Symbols, inspection_json, inspection_text
from switchdiag.scenarios import load


def printed(problem, width):
    console = Console(width=width, color_system=None, markup=False)
    with console.capture() as capture:
        console.print(inspection_text(problem))
    return capture.get()


@pytest.mark.parametrize("example", ["banks", "exchange"])
def test_a_narrow_terminal_breaks_no_number(example):
    problem = load(example).problem
    assert set(printed(problem, 80).split()) == set(printed(problem, 1000).split())


def test_long_names_do_not_flood_the_heading():
    names = " ".join(f'"part {n} of a rack with a long name"' for n in range(100))
    assert len(printed(parse(f"(AND {names})", p=0.5, costs=1), 9000).splitlines()[0]) <= 480


@pytest.mark.parametrize("keep", [None, (), ("p_a",)])
def test_symbols_and_figures_list_the_same_switches_even_those_that_never_matter(keep):
    network = parse('(OR a (AND a "b 1") c)', p=[0.5, 0.75, 0.25], costs=[1, 2, 4])
    figures = inspection_json(network)["switches"]
    formulas = inspection_json(network, symbols=Symbols(keep))["switches"]
    assert [switch["name"] for switch in formulas] == ["a", "c", "b 1"]
    values = {sympy.Symbol(f"p_{switch['name']}"): switch["p"] for switch in figures}
    values |= {sympy.Symbol(f"C_{switch['name']}"): switch["cost"] for switch in figures}
    for numeric, symbolic in zip(figures, formulas, strict=True):
        for key in symbolic.keys() - {"name"}:
            assert float(sympy.sympify(symbolic[key]).subs(values)) == pytest.approx(numeric[key])
