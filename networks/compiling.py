"""Turns kernels into numba's dispatchers: callables that hold machine code for each signature.

On the tested versions of numba this uses the quicker pipeline of `numba_internals.py`. On any other
it uses the stock pipeline, through public names alone. The results are the same, but the stock
pipeline compiles more slowly, gives slower code, and cannot be broken off between its passes.

Importing this module imports numba, so `kernels.py` puts that off until code is needed.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numba
from numba.extending import typeof_impl

OLDEST_TESTED, NEWEST_TESTED = (0, 62), (0, 68)
"""The versions of numba whose private names `numba_internals.py` is known to fit."""

_PUBLIC_OPTIONS = "nogil", "error_model"
"""The options that the stock pipeline is given. A kernel's other options only make it faster."""


def is_tested_version() -> bool:
    version = tuple(int(number) for number in re.findall(r"\d+", numba.__version__)[:2])
    return OLDEST_TESTED <= version <= NEWEST_TESTED


@cache
def register(kernel_class: type) -> None:
    """Teach numba that a call to a kernel is a call to that kernel's `callee`."""
    typeof_impl.register(kernel_class)(lambda kernel, _: numba.typeof(kernel.callee))
    if is_tested_version():
        from . import numba_internals

        numba_internals.allow_inlining(kernel_class)


def entry(
    function: Callable[..., Any],
    options: Mapping[str, Any],
    load: Callable[..., Any],
    seems_cached: bool,
) -> Any:
    """The compiled `function` for Python to call, or `function` itself under NUMBA_DISABLE_JIT.

    Code is loaded or compiled when a call needs it, by `load(task, signature)`. That must run
    `task(signature, on_progress)` and return its result. The task calls `on_progress()` only if it
    has to compile, and ends if that raises. The stock pipeline cannot tell whether it will have to,
    and so goes by `seems_cached`.
    """
    if numba.njit(function) is function:
        return function
    if not is_tested_version():
        return StockEntry(function, options, load, seems_cached)
    from . import numba_internals

    return numba_internals.entry(function, options, load)


def callee(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """The compiled `function` for other kernels to call."""
    if not is_tested_version():
        return _stock_jit(function, options)
    from . import numba_internals

    return numba_internals.callee(function, options)


class StockEntry:
    """A function compiled by numba's stock pipeline.

    numba compiles in the thread that calls, where no time limit could end the wait. So before the
    first call, `load` has that call's signature compiled into the cache on disk, and the call then
    finds it there. Other signatures, which are rare, are compiled in the thread that calls.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        options: Mapping[str, Any],
        load: Callable[..., Any],
        seems_cached: bool,
    ) -> None:
        self._function = function
        self._options = options
        self._load = load
        self._seems_cached = seems_cached
        self.dispatcher: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.dispatcher is None:
            signature = tuple(numba.typeof(argument) for argument in args)
            self.dispatcher = self._load(self._prepared_dispatcher, signature)
        return self.dispatcher(*args, **kwargs)

    def _prepared_dispatcher(self, signature: Any, on_progress: Callable[[], None]) -> Any:
        """Fill the cache for `signature`, and return a dispatcher that accepts any signature."""
        if not self._seems_cached:
            on_progress()
        try:
            if len(signature) == self._function.__code__.co_argcount:
                _stock_jit(self._function, self._options, [signature], cache=True)
            return _stock_jit(self._function, self._options, cache=True)
        except Exception:
            # The cache is damaged or cannot be written. An error in the kernel recurs at the call.
            on_progress()
            return _stock_jit(self._function, self._options)


def _stock_jit(
    function: Callable[..., Any],
    options: Mapping[str, Any],
    signatures: list[Any] | None = None,
    cache: bool = False,
) -> Any:
    """With `signatures`, numba compiles those at once, and no others later."""
    public = {name: options[name] for name in _PUBLIC_OPTIONS}
    return numba.njit(signatures, cache=cache, **public)(function)
