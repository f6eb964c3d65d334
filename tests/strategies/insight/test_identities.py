import pytest
import sympy

from switchdiag.networks import parse
from switchdiag.networks.merit import merits_from
from switchdiag.networks.symbolic_odds import symbolic_odds
from switchdiag.scenarios import random_network
from switchdiag.strategies.insight import identities
from switchdiag.strategies.insight.identities import verify_identities

NETWORK = parse("(AND a (OR b c))", p=0.5, costs=1)
A, B, C = sympy.symbols("p_a p_b p_c")


@pytest.mark.parametrize("family", ["mixed", "binary", "ladder"])
@pytest.mark.parametrize("size", [1, 2, 7, 40])
def test_the_identities_hold_on_every_network(family, size):
    found = verify_identities(random_network(family, size, 0))
    assert found.hold
    assert len(found.switches) == size


def test_the_ratios_are_the_memos():
    ratios = verify_identities(NETWORK).ratios
    assert {k: str(v) for k, v in ratios.items()} == {
        "F1": "2",
        "F2": "1/(P*Q)",
        "F3": "1",
        "F4": "1/(P*Q)",
    }


def test_a_switch_counted_twice_breaks_lemma_one():
    closed = A * (1 - (1 - A * B) * (1 - C))
    slopes = [closed.diff(p) for p in (A, B, C)]
    wrong = symbolic_odds(NETWORK)._replace(p_closed=closed, p_open=1 - closed, birnbaum=slopes)
    found = verify_identities(NETWORK, wrong)
    assert found.switches["a"] == (False, False, False)
    assert not found.hold


def test_a_wrong_importance_is_caught():
    odds = symbolic_odds(NETWORK)
    found = verify_identities(
        NETWORK, odds._replace(birnbaum=[odds.birnbaum[0], A * C, A * (1 - B)])
    )
    assert [all(checks) for checks in found.switches.values()] == [True, False, True]


def test_a_factor_that_ranks_otherwise_breaks_theorem_one(monkeypatch):
    def without_weights(*figures):
        merits = merits_from(*figures)
        return merits._replace(f1=(merits.delta_p + merits.delta_q) / figures[2])

    monkeypatch.setattr(identities, "merits_from", without_weights)
    assert not verify_identities(NETWORK).equivalent


@pytest.mark.parametrize(
    "expression",
    [
        "(OR (AND a b) (AND c d) (AND a e d) (AND c e b))",
        "(ATLEAST 3 a b c d e f g h i)",
        "(AND (NOT a) (OR b (AND a c)) d)",
        "(OR a (NOT a))",
    ],
)
def test_the_identities_hold_with_bridges_votes_and_inverters(expression):
    assert verify_identities(parse(expression, p=0.5, costs=1)).hold
