import random

import pytest

from oracles.circuits import polish, random_case
from switchdiag.networks import InputError, format_formula, parse, parse_formula


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("(and a (Or b c))", "(AND a (OR b c))"),
        ("; a title\n(AND a  # the first (of two\n\tb)\r\n", "(AND a b)"),
        ("(AND a, b)", "(AND a b)"),
        (
            """(OR "line card" 'relé 2' "6"" bus" a')""",
            """(OR "line card" "relé 2" "6"" bus" a')""",
        ),
        ("(atleast 2 a (not b) 線)", "(ATLEAST 2 a (NOT b) 線)"),
        ("(AND AND or)", "(AND AND or)"),
        ("alone", "alone"),
    ],
)
def test_an_expression_is_read_as_typed_and_printed_in_one_form(text, printed):
    assert format_formula(parse_formula(text)) == printed
    assert parse_formula(printed) == parse_formula(text)


def test_printing_undoes_parsing():
    rng = random.Random(1)
    for _ in range(50):
        text = polish(random_case(rng, rng.randint(1, 30))[0])
        assert format_formula(parse_formula(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(AND a\n  (OR b c", "line 2, column 3: this '\\(' is never closed"),
        ("(AND a b))", "line 1, column 10: this '\\)' closes nothing"),
        ("(AND a (ADN b c))", "line 1, column 9: 'ADN' is not an operator; did you mean 'AND'"),
        ("(AND a b) c", "column 11: 'c' stands after the end"),
        ("(AND a (OR))", "column 8: this OR is empty"),
        ("(NOT a b)", "NOT takes one input, not 2"),
        ("(ATLEAST a b)", "column 10: ATLEAST needs a whole number"),
        ("(ATLEAST 3 a b)", "ATLEAST 3 has only 2 inputs"),
        ('(AND "a b)', 'column 6: this " is never closed'),
        ('(AND "" b)', "this name is empty"),
        (" ; nothing", "the expression is empty"),
        ("(", "column 2: '' is not an operator"),
    ],
)
def test_errors_point_at_the_line_and_column(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text)


def test_a_very_deep_ladder_is_read_printed_and_solved():
    depth = 30_000
    gates = "".join(f"({'OR' if level % 2 else 'AND'} s{level} " for level in range(depth))
    text = f"{gates}last{')' * depth}"
    ladder = parse(text, p=0.5, costs=1)
    assert (str(ladder), ladder.depth) == (text, depth)
    assert ladder.odds.p_closed == pytest.approx(1 / 3)  # P = (1 + P) / 4
