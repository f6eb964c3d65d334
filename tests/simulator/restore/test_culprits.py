from itertools import combinations

import pytest

from switchdiag.networks import parse_formula
from switchdiag.simulator.restore.culprits import Culprits
from switchdiag.simulator.restore.structure import StructureFunction, bits

NAMES = "abcde"
CIRCUITS = {
    "(AND a (OR b (AND c d)) e)": lambda a, b, c, d, e: a and (b or (c and d)) and e,
    "(OR e (ATLEAST 3 a b c d))": lambda a, b, c, d, e: e or a + b + c + d >= 3,
    "(OR (AND a b) (AND c d) (AND a e d) (AND c e b))": lambda a, b, c, d, e: (
        (a and (b or (e and d))) or (c and (d or (e and b)))
    ),
}


@pytest.mark.parametrize("recovering", [set(), {1}, {1, 2}, {4}])
@pytest.mark.parametrize("expression", CIRCUITS)
def test_the_culprits_are_the_parts_that_have_to_be_mended(expression, recovering):
    def works(faults):
        return CIRCUITS[expression](*(at not in faults for at in range(5)))

    culprits = Culprits(StructureFunction(parse_formula(expression), NAMES), bits(recovering))
    every = (set(some) for count in range(6) for some in combinations(range(5), count))
    for faults in (each for each in every if not works(each)):
        blamed, suspects = set(culprits[bits(faults)]), faults - recovering
        if not works(faults & recovering):
            suspects = faults = faults & recovering
        if critical := {at for at in suspects if works(faults - {at})}:
            assert blamed == critical
        else:
            assert blamed <= suspects and works(faults - blamed)
            assert not any(works(faults - blamed | {at}) for at in blamed)
