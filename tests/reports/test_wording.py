import pytest

from switchdiag.reports.wording import amount, describe_strategy, one_line, percent, shortened
from switchdiag.strategies.registry import strategy_names


@pytest.mark.parametrize(
    ("chance", "complement", "text"),
    [
        (0, None, "0%"),
        (1, None, "100%"),
        (0.7314, None, "73.1%"),
        (0.9999, None, "99.99%"),
        (0.99999951, None, "99.999951%"),
        (1.0, 1e-20, ">99.999999%"),
        (0.00004, None, "0.004%"),
        (1e-12, None, "1e-12"),
    ],
)
def test_a_chance_is_never_rounded_to_a_certainty(chance, complement, text):
    assert percent(chance, complement) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [(4.995, "4.995"), (999.96, "1,000"), (123456.7, "123,457"), (2e-7, "2e-7"), (None, "–")],
)
def test_amounts(value, text):
    assert amount(value) == text


def test_control_codes_cannot_reach_a_terminal():
    assert one_line("a\x1b[2Jb\nc\u202ed") == "a\ufffd[2Jb c\ufffdd"


def test_a_shortened_name_keeps_its_end():
    assert shortened("standby_marker_number_17", 12) == "standb…er_17"


def test_every_built_in_strategy_is_described():
    assert [name for name in strategy_names() if not describe_strategy(name)] == []
