"""Where independent tasks run: in this process, in local processes, or on a Dask cluster.

A task's result depends on the task alone, so every executor gives the same results.
"""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ..networks.errors import InputError, LimitError

Result = TypeVar("Result")

ATTEMPTS = 3
"""How often a task is tried if its worker dies."""

WORTH_SHARING = 6e6
"""Counted microseconds. Less is done before new processes have loaded their libraries."""


class Executor(Protocol):
    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        """Each task's number and result, in the order in which they finish."""
        ...


class Serial:
    """This process, one task after another."""

    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        return ((number, task()) for number, task in enumerate(tasks))


@dataclass(frozen=True)
class Processes:
    """Local processes. Each has a pool of its own, so that its death costs only its task."""

    workers: int

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise InputError(f"workers = {self.workers}; give 1 or more")

    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        # A task is known by its number and its attempt, and while it runs also by its pool.
        waiting = deque((number, 1) for number in range(len(tasks)))
        running: dict[Future[Result], tuple[int, int, Any]] = {}
        idle: list[Any] = []
        try:
            while waiting or running:
                while waiting and len(running) < self.workers:
                    number, attempt = waiting.popleft()
                    pool = idle.pop() if idle else _new_pool()
                    with _interrupts_held():
                        running[pool.submit(tasks[number])] = number, attempt, pool
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    number, attempt, pool = running.pop(future)
                    if not isinstance(future.exception(), BrokenExecutor):
                        idle.append(pool)
                        yield number, future.result()
                    elif attempt < ATTEMPTS:
                        waiting.append((number, attempt + 1))
                    else:
                        raise _killed()
        finally:
            for pool in idle:
                pool.shutdown()
            for _, _, pool in running.values():
                pool.shutdown(kill_workers=True)


@dataclass(frozen=True)
class Cluster:
    """A Dask cluster whose workers have switchdiag. The scheduler reruns a lost worker's task."""

    address: str

    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        try:
            from distributed import Client, KilledWorker, as_completed
            from distributed.client import ClosedClientError
            from distributed.comm.core import CommClosedError
        except ImportError:
            raise InputError("a cluster needs Dask; pip install 'switchdiag[cluster]'") from None
        try:
            client = Client(self.address, timeout="10s", set_as_default=False)
        except (OSError, ValueError) as error:
            cause = f"no Dask scheduler answers at {self.address} ({error})"
            raise InputError(f"{cause}; check the address") from None
        # Dask logs a traceback for each thing that fails with a lost scheduler.
        with _unlogged("distributed", "distributed.client", "tornado", "asyncio"), client:
            try:
                if not client.nthreads():
                    logging.getLogger("switchdiag").info("Waiting for workers to join the cluster.")
                futures: dict[Any, int] = {
                    client.submit(task, pure=False): number for number, task in enumerate(tasks)
                }
                for future in as_completed(futures, loop=client.loop):
                    finished: Any = future
                    yield futures[finished], finished.result()
            except KilledWorker:
                raise _killed() from None
            except (CancelledError, CommClosedError, ClosedClientError):
                raise InputError(
                    f"the Dask scheduler at {self.address} was lost; start it and run this again"
                ) from None


def executor_for(work: float) -> Executor:
    """Local processes if they pay for this many counted microseconds of work."""
    if work < WORTH_SHARING:
        return Serial()
    from loky import cpu_count

    workers = min(cpu_count(), int(2 * work / WORTH_SHARING))
    return Processes(workers) if workers > 1 else Serial()


def _new_pool() -> Any:
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor

    if os.name == "posix":  # or it would start with the worker, and let Ctrl-C through to it
        resource_tracker.ensure_running()
    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),))


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, which ends its workers; and do not outlive one that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits this, so that Ctrl-C cannot break into its start."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _unlogged(*names: str) -> Iterator[None]:
    """Silence the loggers of these names for a while."""
    levels = {log: log.level for log in map(logging.getLogger, names)}
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


def _killed() -> LimitError:
    return LimitError("a task's worker died on every attempt; it may need more memory")
