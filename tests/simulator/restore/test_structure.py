from random import Random

from switchdiag.networks import parse_formula
from switchdiag.simulator.restore.structure import StructureFunction


def test_it_agrees_with_the_formula_in_any_order_of_questions():
    text = "(AND (ATLEAST 2 a b (NOT (NOT c))) (OR a (AND d e) (NOT (OR (NOT b) (NOT e)))))"
    structure = StructureFunction(parse_formula(text), "edcbaz")
    for faults in Random(0).sample(range(64), 64):
        e, d, c, b, a = (not faults >> at & 1 for at in range(5))
        assert structure[faults] == (not (a + b + c >= 2 and (a or (d and e) or (b and e))))
