"""Makes a sympy formula print as the command line prints it. In all else it stays a plain one."""

from typing import Any

import sympy

from ..display import presenter


def text_of(formula: Any) -> str:
    return presenter().formula_text(formula)


def latex_of(formula: Any) -> str:
    return presenter().formula_latex(formula)


class _Printed:
    """A mixin for the outermost sum or product of a formula.

    `func` is the plain class, so whatever sympy works out from the formula is plain again. The
    formula equals its plain twin, and hashes alike.
    """

    __slots__ = ()
    func: Any
    args: Any

    @classmethod
    def _from_args(cls, *arguments: Any, **options: Any) -> Any:
        return cls.func._from_args(*arguments, **options)

    def __eq__(self, other: object) -> bool:
        return self._from_args(self.args) == other

    def __hash__(self) -> int:
        return hash(self._from_args(self.args))

    def __reduce_ex__(self, protocol: object) -> Any:
        return printed, (self._from_args(self.args),)

    def __str__(self) -> str:
        return text_of(self)

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {latex_of(self)}$"


# sympy orders terms by the names of their classes, so these keep the names.
_CLASSES: dict[type, Any] = {
    plain: type(plain.__name__, (_Printed, plain), {"func": plain, "__slots__": ()})
    for plain in (sympy.Add, sympy.Mul)
}


def printed(formula: Any) -> Any:
    """`formula`, to be written in the order of Banks's memo, and in linear time."""
    if type(formula) not in _CLASSES:
        return formula
    shown = sympy.Expr.__new__(_CLASSES[type(formula)], *formula.args)
    shown.is_commutative = True
    return shown
