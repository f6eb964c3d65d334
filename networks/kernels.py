"""Hot loops that numba compiles, but only once a job is large enough to repay the wait.

    @kernel
    def total(values: Floats) -> float: ...

    total(values)                       # plain Python, so also on fractions and symbols
    total.compiled(values)              # machine code
    total.sized(len(values))(values)    # whichever is sooner for that many loop steps

Kernels call each other by name in both modes. Importing one does not import numba.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, overload

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

STEPS_TO_IMPORT, STEPS_TO_LOAD = 250_000, 50_000
"""Loop steps, of about a microsecond, that are worth importing numba, and one more kernel."""

log = logging.getLogger("switchdiag.compiler")


class Kernel(Generic[Arguments, Result]):
    """One function, run either as it is or compiled."""

    loading_seconds: ClassVar[float] = 0

    def __init__(self, function: Callable[Arguments, Result], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        # numba looks for these two names when it inlines a callee.
        self.py_func = function
        self.targetoptions = {"nogil": True, "error_model": "numpy", **options}
        self._steps = 0.0
        self._loaded = False

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.py_func(*args, **kwargs)

    def sized(self, steps: float) -> Callable[Arguments, Result]:
        """The way to run a job of about `steps` loop steps. Many small jobs add up."""
        self._steps += steps
        worth = STEPS_TO_LOAD if Kernel.loading_seconds else STEPS_TO_IMPORT
        return self.compiled if self._loaded or self._steps >= worth else self.py_func

    def compiled(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not self._loaded:
            self._load(args)
        return self.dispatcher(*args, **kwargs)

    @cached_property
    def dispatcher(self) -> Any:
        dispatcher = self._jit()
        with suppress(RuntimeError):  # no folder can be written: compile on every run
            dispatcher.enable_caching()
        return dispatcher

    @cached_property
    def _callee(self) -> Any:
        return self._jit(no_cpython_wrapper=True)  # much quicker to compile

    @property
    def _numba_type_(self) -> Any:
        """What lets a compiled kernel call this one."""
        return self._callee._numba_type_

    def _jit(self, **options: Any) -> Any:
        import numba

        options |= self.targetoptions | {"no_cfunc_wrapper": True}
        return numba.njit(**options)(self.py_func)

    def _load(self, args: tuple[object, ...]) -> None:
        started = time.perf_counter()
        from numba import typeof
        from numba.core import event

        class Announcer(event.Listener):
            def on_start(self, event: object) -> None:
                log.info("Compiling for this machine. This happens once; later runs start at once.")

            def on_end(self, event: object) -> None:
                pass

        # On a full disk the code is compiled, but cannot be kept.
        with event.install_listener("numba:compile", Announcer()), suppress(OSError):
            self.dispatcher.compile(tuple(map(typeof, args)))
        self._loaded = True
        Kernel.loading_seconds += time.perf_counter() - started


@overload
def kernel(function: Callable[Arguments, Result], /) -> Kernel[Arguments, Result]: ...
@overload
def kernel(
    **options: Any,
) -> Callable[[Callable[Arguments, Result]], Kernel[Arguments, Result]]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Mark a hot loop. `options` are numba's, such as `inline="always"`."""
    return Kernel(function, options) if function else lambda later: Kernel(later, options)


def clock() -> float:
    """Seconds on a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - Kernel.loading_seconds
