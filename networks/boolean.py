"""Converts a sympy Boolean expression to a formula, in which True is closed."""

from functools import reduce
from typing import Any

import sympy
from sympy.logic import boolalg

from .errors import InputError
from .formula import Formula, Gate, Operator
from .symbols import fold


def boolean_formula(expression: Any) -> Formula:
    """Each symbol is a switch, and the switches are in the order of their names."""
    if not isinstance(expression, boolalg.Boolean):
        raise InputError(
            f'this {type(expression).__name__} is no circuit; give text like "(AND a b)", '
            "or a sympy Boolean expression"
        )
    names = sorted(set(map(str, expression.free_symbols)))
    numbers = {name: at for at, name in enumerate(names)}
    gates: list[Gate] = []

    def gate(operator: Operator, *inputs: int) -> int:
        gates.append(Gate(operator, inputs))
        return ~(len(gates) - 1)

    def if_then_else(condition: int, then: int, otherwise: int) -> int:
        unless = gate(Operator.AND, gate(Operator.NOT, condition), otherwise)
        return gate(Operator.OR, gate(Operator.AND, condition, then), unless)

    def exclusive_or(one: int, other: int) -> int:
        return if_then_else(other, gate(Operator.NOT, one), one)

    def combine(part: Any, inputs: list[int]) -> int:
        match part:
            case sympy.Symbol():
                return numbers[str(part)]
            case boolalg.And() | boolalg.BooleanTrue():
                return gate(Operator.AND, *inputs)
            case boolalg.Or() | boolalg.BooleanFalse():
                return gate(Operator.OR, *inputs)
            case boolalg.Not():
                return gate(Operator.NOT, *inputs)
            case boolalg.Implies():
                return gate(Operator.OR, gate(Operator.NOT, inputs[0]), inputs[1])
            case boolalg.ITE():
                return if_then_else(*inputs)
            case boolalg.Xor():
                return reduce(exclusive_or, inputs)
            case boolalg.Equivalent():
                none = gate(Operator.NOT, gate(Operator.OR, *inputs))
                return gate(Operator.OR, gate(Operator.AND, *inputs), none)
        raise InputError(f"{part} is neither a switch nor a gate; use symbols with &, | and ~")

    root = fold(expression, combine)
    return Formula(tuple(names), tuple(gates), root)
