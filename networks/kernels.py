"""Hot loops that numba compiles, but only once a job is large enough to repay the wait.

    @kernel
    def total(values: Floats) -> float: ...

    total(values)                       # plain Python, so also on fractions and symbols
    total.compiled(values)              # machine code
    total.sized(len(values))(values)    # whichever is sooner for that many loop steps

Kernels call each other by name in both modes. Importing one does not import numba. One that
Python calls returns no named tuple, as numba can crash if Ctrl-C comes while it builds one.
"""

import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property, partial, update_wrapper
from math import inf
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, overload

from .stopping import WINDING_UP, Overdue, cutoff_cause, is_optional, seconds_left

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

STEPS_TO_IMPORT, STEPS_TO_LOAD = 250_000, 50_000
"""Loop steps, of about a microsecond, that are worth importing numba, and one more kernel."""

PATIENCE = 1e-4
"""Seconds that a kernel runs as Python before it is first compiled, for each byte of its code and
its callees'. That is about a third of what compiling takes."""

COMPILING = 4
"""How long compiling is expected to take, as a multiple of that."""

FIRST_LOADING, LOADING = 0.7, 0.05
"""Seconds to load kept code: with importing numba, and after that."""

log = logging.getLogger("switchdiag.compiler")

_NO_TIME = (
    "There was no time to compile the code that this kind of job needs, so less was searched. "
    "One run without a limit compiles it, and it is then kept."
)


class Kernel(Generic[Arguments, Result]):
    """One function, run either as it is or compiled."""

    loading_seconds: ClassVar[float] = 0
    abandoned: ClassVar["Future[Any] | None"] = None
    """The last compilation that was broken off. It ends once its present pass has."""
    abandoned_at: ClassVar[float] = -inf

    def __init__(self, function: Callable[Arguments, Result], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        # numba looks for these two names when it inlines a callee.
        self.py_func = function
        self.targetoptions = {"nogil": True, "error_model": "numpy", **options}
        self._steps = self._python_seconds = 0.0
        self._loaded = False
        self._may_give_up = False
        """Whether the present job is run as Python if the cutoff comes before its code."""

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.py_func(*args, **kwargs)

    def sized(self, steps: float) -> Callable[Arguments, Result]:
        """The way to run a job of about `steps` loop steps. Many small jobs add up."""
        self._steps += steps
        worth = STEPS_TO_LOAD if Kernel.loading_seconds else STEPS_TO_IMPORT
        if self._loaded or self._steps < worth:
            return self.compiled if self._loaded else self.py_func
        return partial(self._patiently, steps * 1e-6)  # type: ignore[return-value]

    def _patiently(self, seconds: float, *args: Any, **kwargs: Any) -> Result:
        """Run a job of about so many seconds in Python, unless its code is worth the wait."""
        wait = LOADING if Kernel.loading_seconds else FIRST_LOADING
        wait += 0 if self._is_kept else COMPILING * self._patience
        is_worth = self._is_kept or self._python_seconds + seconds / 2 >= self._patience
        # Work that must be finished has no gain from Python once that has taken as long.
        may_do_without = is_optional() or self._python_seconds + seconds < wait
        # Kept code serves all later work too, so it is loaded even if that takes this stage's time.
        needed = min(wait, 2 * WINDING_UP) if self._is_kept else wait
        is_too_late = may_do_without and needed > seconds_left() + WINDING_UP
        if is_worth and is_too_late and not self._is_kept:
            log.info(_NO_TIME)
        if self._loaded or (is_worth and not is_too_late):
            self._may_give_up = may_do_without
            try:
                return self.compiled(*args, **kwargs)
            except TimeoutError:
                log.info(_NO_TIME)
            finally:
                self._may_give_up = False
        started = time.thread_time()
        result = self.py_func(*args, **kwargs)
        self._python_seconds += time.thread_time() - started
        return result

    @cached_property
    def _patience(self) -> float:
        family: list[Kernel[..., Any]] = [self]
        for member in family:
            function: Any = member.py_func
            named = map(function.__globals__.get, function.__code__.co_names)
            family += (each for each in named if isinstance(each, Kernel) and each not in family)
        return PATIENCE * sum(len(member.py_func.__code__.co_code) for member in family)

    @cached_property
    def _is_kept(self) -> bool:
        """Whether numba seems to have its code on disk. To ask numba would mean importing it."""
        source = Path(self.py_func.__code__.co_filename)
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or source.parent)
        indexes = folder.glob(f"*/{source.stem}.{self.py_func.__name__}-*.nbi")
        return any(indexes) or (folder == source.parent and not os.access(folder, os.W_OK))

    def compiled(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return self.dispatcher(*args, **kwargs)
        except SystemError as error:  # what numba makes of a signal as a kernel returns
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            raise error if isinstance(cause, Exception) else cause from None

    @cached_property
    def dispatcher(self) -> Any:
        dispatcher = self._aside(self._jit)
        if dispatcher is self.py_func:  # numba's compiler is turned off, by NUMBA_DISABLE_JIT
            self._loaded = True
            return dispatcher
        with suppress(RuntimeError):  # no folder can be written: compile on every run
            dispatcher.enable_caching()
        dispatcher.compile = partial(self._aside, self._load, dispatcher.compile)
        return dispatcher

    @cached_property
    def _callee(self) -> Any:
        from numba import types

        def widened(kind: Any) -> Any:
            is_signed = isinstance(kind, types.Integer) and vars(kind)["signed"]
            return types.int64 if is_signed else types.unliteral(kind)

        callee = self._jit(no_cpython_wrapper=True)  # much quicker to compile
        # numba would compile it again for each constant that is passed, and each width of integer.
        template = callee.get_call_template
        callee.get_call_template = lambda args, named: template([*map(widened, args)], named)
        return callee

    @property
    def _numba_type_(self) -> Any:
        """What lets a compiled kernel call this one."""
        return self._callee._numba_type_

    def _jit(self, **options: Any) -> Any:
        import numba

        from .compiling import Pipeline

        options |= self.targetoptions | {"no_cfunc_wrapper": True, "pipeline_class": Pipeline}
        return numba.njit(**options)(self.py_func)

    def _load(self, compile_for: Callable[[Any], Any], types: Any) -> Any:
        from numba.core import errors

        from .compiling import before_each_pass

        def look_up() -> None:
            if Kernel.abandoned_at > started:
                raise SystemExit  # which numba does not take for an error in the kernel
            log.info("Compiling code that this kind of job needs. It is kept for later runs.")

        started = time.perf_counter()
        with before_each_pass(look_up):
            try:
                code = compile_for(types)
            except errors.NumbaError:
                raise
            except Exception:  # a damaged cache can raise anything, and a full disk cannot keep it
                with suppress(OSError):
                    self.dispatcher._cache.flush()
                    compile_for(types)
                self.dispatcher._cache.disable()
                code = compile_for(types)
        self._loaded = True
        return code

    def _aside(self, task: Callable[..., Any], *args: Any) -> Any:
        """Load or compile in a thread, as LLVM would delay Ctrl-C, or swallow it."""
        started, pending = time.perf_counter(), Future[Any]()

        def load() -> None:
            try:
                pending.set_result(task(*args))
            except BaseException as error:
                pending.set_exception(error)

        try:
            Thread(target=load).start()
            while not wait([pending], 0.05).done:  # an endless wait could not be broken off
                if self._may_give_up and cutoff_cause(WINDING_UP):
                    raise TimeoutError
            return pending.result()
        except (KeyboardInterrupt, SystemExit, TimeoutError, Overdue):
            Kernel.abandoned, Kernel.abandoned_at = pending, time.perf_counter()
            raise
        finally:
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


def is_compiling() -> bool:
    """Whether a compilation that was broken off still runs, for which Python would wait at exit."""
    return Kernel.abandoned is not None and not Kernel.abandoned.done()


def clock() -> float:
    """Seconds on a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - Kernel.loading_seconds
