"""Just-in-time compilation of hot loops, put off until a job is large enough to repay the wait.

A *kernel* is a function that can run either as plain Python or compiled by numba:

    @kernel
    def total(values: Floats) -> float: ...

    total(values)                       # plain Python, so also on fractions and symbols
    total.compiled(values)              # machine code
    total.sized(len(values))(values)    # whichever is sooner for that many loop steps

`sized` follows the ski-rental rule: it runs Python until the time so spent is a fair share of what
compiling would take, and then compiles. numba caches the code on disk for later runs.

Kernels call each other by name in both modes. Importing one does not import numba. A kernel that
Python calls must not return a named tuple, as numba can crash if Ctrl-C comes while it builds one.
"""

import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cached_property, partial, update_wrapper
from math import inf
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar, overload

from .stopping import WINDING_UP, Overdue, cutoff_cause, is_optional, seconds_left

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SECONDS_PER_STEP = 1e-6
"""About how long one loop step takes in Python."""

STEPS_TO_IMPORT = 250_000
"""The loop steps that are worth importing numba for."""

STEPS_TO_LOAD = 50_000
"""The loop steps that are worth loading one more kernel for, once numba is imported."""

PATIENCE = 1e-4
"""Seconds that a kernel runs as Python before it is first compiled, for each byte of its bytecode
and its callees'. That is about a third of what compiling takes."""

COMPILING = 4
"""How long compiling is expected to take, as a multiple of a kernel's patience."""

FIRST_LOADING, LOADING = 0.7, 0.05
"""Seconds to load cached code: with importing numba, and after that."""

_POLLING_SECONDS = 0.05

log = logging.getLogger("switchdiag.compiler")

_NO_TIME = (
    "There was no time to compile the code that this kind of job needs, so less was searched. "
    "One run without a limit compiles it, and it is then kept."
)


class Kernel(Generic[Arguments, Result]):
    """One function, run either as it is (`py_func`) or compiled."""

    loading_seconds: ClassVar[float] = 0
    """The time spent so far on loading and compiling all kernels. 0 until numba is imported."""
    abandoned: ClassVar["Future[Any] | None"] = None
    """The last compilation that was broken off. It ends once its present pass has."""
    abandoned_at: ClassVar[float] = -inf
    """When that happened, on the clock of `perf_counter`."""

    def __init__(self, function: Callable[Arguments, Result], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.options = {"nogil": True, "error_model": "numpy", **options}
        self._steps = 0.0
        """The loop steps of all jobs so far."""
        self._python_seconds = 0.0
        """How long the jobs that might have been compiled have taken as Python."""
        self._loaded = False
        """Whether there is machine code in memory."""
        self._may_give_up = False
        """Whether the present job is run as Python if the cutoff comes before its code."""

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.py_func(*args, **kwargs)

    def sized(self, steps: float) -> Callable[Arguments, Result]:
        """The way to run a job of about `steps` loop steps. Many small jobs add up."""
        self._steps += steps
        if self._loaded:
            return self.compiled
        if self._steps < (STEPS_TO_LOAD if Kernel.loading_seconds else STEPS_TO_IMPORT):
            return self.py_func
        return partial(self._patiently, steps * SECONDS_PER_STEP)  # type: ignore[return-value]

    def compiled(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        """Run the machine code, loading or compiling it first if need be."""
        try:
            return self.dispatcher(*args, **kwargs)
        except SystemError as error:
            # numba wraps a signal, such as Ctrl-C, that comes just as a kernel returns.
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            is_signal = not isinstance(cause, Exception)
            raise (cause if is_signal else error) from None

    # Python or machine code?

    def _patiently(self, seconds: float, *args: Any, **kwargs: Any) -> Result:
        """Run a job that takes about `seconds` in Python, compiled if that is worth the wait."""
        may_give_up = self._can_do_without_code(seconds)
        if self._should_wait_for_code(seconds, may_give_up):
            self._may_give_up = may_give_up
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

    def _should_wait_for_code(self, seconds: float, may_give_up: bool) -> bool:
        if self._loaded:
            return True
        if not self._is_worth_code(seconds):
            return False
        if may_give_up and self._would_miss_cutoff():
            if not self._is_cached:
                log.info(_NO_TIME)
            return False
        return True

    def _is_worth_code(self, seconds: float) -> bool:
        """Whether the code is cached, or patience would run out by the middle of this job."""
        return self._is_cached or self._python_seconds + seconds / 2 >= self._patience

    def _can_do_without_code(self, seconds: float) -> bool:
        """Whether Python is a fair fallback for this job when time is short.

        Optional work is simply broken off at the cutoff. Work that must be finished gains from
        Python only until Python has taken as long as the wait would.
        """
        return is_optional() or self._python_seconds + seconds < self._expected_wait()

    def _would_miss_cutoff(self) -> bool:
        """Whether the code would come too late for the present stage of the work."""
        needed = self._expected_wait()
        if self._is_cached:
            # Cached code serves all later work too, so it may use up this stage's time.
            needed = min(needed, 2 * WINDING_UP)
        return needed > seconds_left() + WINDING_UP

    def _expected_wait(self) -> float:
        """The seconds that it would take to have the machine code in memory."""
        loading = LOADING if Kernel.loading_seconds else FIRST_LOADING
        return loading if self._is_cached else loading + COMPILING * self._patience

    @cached_property
    def _patience(self) -> float:
        """The seconds to spend in Python before compiling this kernel and all that it calls."""
        reached: list[Kernel[..., Any]] = [self]
        for caller in reached:  # the list grows as callees are found
            function: Any = caller.py_func
            for name in function.__code__.co_names:
                value = function.__globals__.get(name)
                if isinstance(value, Kernel) and value not in reached:
                    reached.append(value)
        return PATIENCE * sum(len(each.py_func.__code__.co_code) for each in reached)

    @cached_property
    def _is_cached(self) -> bool:
        """Whether the code seems to be on disk. To ask numba would mean importing it.

        A wrong guess changes only how soon the kernel is compiled.
        """
        source = Path(self.py_func.__code__.co_filename)
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or source.parent)
        if any(folder.glob(f"*/{source.stem}.{self.py_func.__name__}-*.nbi")):
            return True
        # The cache of a read-only package is in the user's own folder, so hope for the best.
        return folder == source.parent and not os.access(folder, os.W_OK)

    # Getting the machine code

    @cached_property
    def dispatcher(self) -> Any:
        """The compiled function as Python calls it."""
        dispatcher = self._in_thread(self._new_dispatcher)
        if dispatcher is self.py_func:  # the compiler is turned off, by NUMBA_DISABLE_JIT
            self._loaded = True
        return dispatcher

    @cached_property
    def callee(self) -> Any:
        """The compiled function as other kernels call it."""
        from . import compiling

        return compiling.callee(self.py_func, self.options)

    def _new_dispatcher(self) -> Any:
        from . import compiling

        compiling.register(Kernel)
        return compiling.entry(self.py_func, self.options, self._load, self._is_cached)

    def _load(self, task: Callable[..., Any], signature: Any) -> Any:
        """Run the compiler's `task`, which loads or compiles the code for one signature."""
        started = time.perf_counter()

        def on_progress() -> None:
            if Kernel.abandoned_at > started:
                raise SystemExit  # which numba does not take for an error in the kernel
            log.info("Compiling code that this kind of job needs. It is kept for later runs.")

        def load() -> Any:
            code = task(signature, on_progress)
            self._loaded = True
            return code

        return self._in_thread(load)

    def _in_thread(self, task: Callable[[], Any]) -> Any:
        """Wait for `task` to run in another thread, as LLVM would delay Ctrl-C, or swallow it.

        Raises TimeoutError if the present job may give up and the cutoff has passed.
        """
        started = time.perf_counter()
        pending = Future[Any]()

        def run() -> None:
            try:
                pending.set_result(task())
            except BaseException as error:
                pending.set_exception(error)

        try:
            Thread(target=run).start()
            while not wait([pending], _POLLING_SECONDS).done:  # an endless wait is not broken off
                if self._may_give_up and cutoff_cause(WINDING_UP):
                    raise TimeoutError
            return pending.result()
        except (KeyboardInterrupt, SystemExit, TimeoutError, Overdue):
            Kernel.abandoned = pending
            Kernel.abandoned_at = time.perf_counter()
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
    """Mark a hot loop. The options are numba's, such as `inline="always"`, and one more.

    `allocates=False` promises that the kernel makes no array, list or dict. It then need not count
    references to its arguments, which saves much of the cost of a call.
    """
    if function is None:
        return partial(Kernel, options=options)
    return Kernel(function, options)


def is_compiling() -> bool:
    """Whether a compilation that was broken off still runs, for which Python would wait at exit."""
    return Kernel.abandoned is not None and not Kernel.abandoned.done()


def clock() -> float:
    """Seconds on a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - Kernel.loading_seconds
