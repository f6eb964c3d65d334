"""When work must stop: at a time limit, or at Ctrl-C.

The moment at which either comes is the cutoff. It holds for all that runs inside `time_limit` or
`deferred_interrupt`, however deep. Work ends in three stages:

1. At the cutoff, searches stop. They see that on their meters.
2. For `WINDING_UP` seconds more, they may write out what they have found.
3. After `GRACE` seconds, work that runs under `until_cutoff` is broken off where it stands.

What must still be done after that, such as costing the best plan, is given `overtime`.
"""

import ctypes
import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter, sleep
from typing import Literal

WINDING_UP, GRACE = 0.2, 0.3
"""Seconds after the cutoff: see the stages above."""

_WATCHDOG_PERIOD = 0.05

IMPATIENCE = 1.3
"""Seconds after Ctrl-C at which work that has no plan yet ends in a `KeyboardInterrupt`."""


class Overdue(BaseException):
    """Breaks off work that has run past its cutoff. No handler of ordinary errors catches it."""


@dataclass
class _Interrupt:
    """What is known of Ctrl-C. All nested limits share one of these."""

    pressed: float = inf
    """When it was first pressed."""
    has_plan: bool = False
    """Whether the work has a result to end with."""


@dataclass(frozen=True)
class _Limits:
    """Moments are on the clock of `perf_counter`."""

    ends: float = inf
    """When the time limit runs out."""
    not_before: float = -inf
    """Overtime puts the cutoff off until then, whatever brought it."""
    interrupt: _Interrupt = field(default_factory=_Interrupt)
    is_optional: bool = False
    """Whether the work runs under `until_cutoff`."""

    @property
    def cutoff(self) -> float:
        return max(min(self.ends, self.interrupt.pressed), self.not_before)


_NONE = _Limits()
_limits = ContextVar("limits", default=_NONE)


def seconds_left() -> float:
    """Until the cutoff: infinite if there is none, and negative once it has passed."""
    return _limits.get().cutoff - perf_counter()


def cutoff_cause(slack: float = 0) -> Literal["interrupt", "time limit"] | None:
    """What brought the cutoff, if it passed more than `slack` seconds ago."""
    if seconds_left() + slack > 0:
        return None
    return "interrupt" if is_interrupted() else "time limit"


def is_interrupted() -> bool:
    return _limits.get().interrupt.pressed < inf


def is_optional() -> bool:
    """Whether the present work runs under `until_cutoff`, so that its caller can do without it."""
    return _limits.get().is_optional


def note_plan() -> None:
    """There is now a plan to end with, so Ctrl-C waits for the work to wind up."""
    _limits.get().interrupt.has_plan = True


@contextmanager
def _within(limits: _Limits) -> Iterator[None]:
    token = _limits.set(limits)
    try:
        yield
    finally:
        _limits.reset(token)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Bring the cutoff forward to this many seconds from now, unless it is sooner already."""
    limits = _limits.get()
    ends = inf if seconds is None else perf_counter() + seconds
    with _within(replace(limits, ends=min(limits.ends, ends))):
        yield


@contextmanager
def time_share(fraction: float) -> Iterator[None]:
    """For one stage of some work: this fraction of the time that is left, if there is a limit."""
    with time_limit(max(seconds_left(), 0) * fraction):
        yield


@contextmanager
def overtime(seconds: float) -> Iterator[None]:
    """Allow this many seconds from now for winding up, even though the cutoff has passed."""
    with _within(replace(_limits.get(), not_before=perf_counter() + seconds - WINDING_UP)):
        yield


@contextmanager
def deferred_interrupt() -> Iterator[None]:
    """Let a first Ctrl-C bring the cutoff, so that work ends in good order. A second aborts it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupt = _Interrupt()

    def lose_patience() -> None:
        if not interrupt.has_plan:
            interrupt_main()

    def on_interrupt(number: int, frame: object) -> None:
        if interrupt.pressed < inf:
            raise KeyboardInterrupt
        interrupt.pressed = perf_counter()
        impatience.start()

    impatience = threading.Timer(IMPATIENCE, lose_patience)
    signal.signal(signal.SIGINT, on_interrupt)
    try:
        with _within(replace(_limits.get(), interrupt=interrupt)):
            yield
    finally:
        impatience.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)


def until_cutoff(work: Callable[[], object]) -> bool:
    """Run `work`, and break it off if it lasts too long past the cutoff. True if it finished.

    It may be left at any line, so it must hand over each result in a single assignment.
    """
    limits = _limits.get()
    if limits.is_optional:  # the outer work is watched already
        work()
        return True
    watchdog = _Watchdog(limits)
    finished = False
    token = _limits.set(replace(limits, is_optional=True))
    try:
        try:
            watchdog.start()
            work()
            finished = True
        finally:
            watchdog.call_off()
    except Overdue:
        watchdog.call_off()  # `Overdue` may have broken off the call above
    finally:
        _limits.reset(token)
    return finished


class _Watchdog(threading.Thread):
    """Raises `Overdue` in the thread that made it, between two lines of Python."""

    def __init__(self, limits: _Limits) -> None:
        super().__init__(daemon=True)
        self._limits = limits
        self._worker = threading.get_ident()
        self._lock = threading.Lock()
        self._is_off = False

    def run(self) -> None:
        pause = _WATCHDOG_PERIOD
        while not self._is_off:
            sleep(pause)
            with self._lock:
                is_due = perf_counter() > self._limits.cutoff + GRACE
                if is_due and not self._is_off and not self._is_importing():
                    worker = ctypes.c_ulong(self._worker)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(Overdue))
                    pause = GRACE  # and then again, as a finaliser may have swallowed it

    def call_off(self) -> None:
        self._is_off = True
        with self._lock:  # so that an `Overdue` that is being sent lands here, not in later work
            pass

    def _is_importing(self) -> bool:
        """Whether the worker is importing. A module left half imported may never work again."""
        frame = sys._current_frames().get(self._worker)
        while frame is not None and frame.f_code.co_name != "_find_and_load":
            frame = frame.f_back
        return frame is not None
