"""Where independent tasks run: in this process, in local processes, or on a Dask cluster.

A *task* is here a function of no arguments that can be pickled. `comparing.py` makes one of each
batch of replications, and `sweeping.py` of each point of a sweep. A task's result depends on the
task alone, so every executor gives the same results, and a task whose worker dies can be run again.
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
"""The least work, in microseconds, for which local processes are started. Any less would be
finished here before new processes had loaded their libraries."""

_WATCH_SECONDS = 0.2
"""The time between a worker's checks that its parent is still alive."""


class Executor(Protocol):
    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        """Yield each task's index in `tasks` with its result, in the order in which they finish."""
        ...


class Serial:
    """This process, one task after another."""

    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        return ((number, task()) for number, task in enumerate(tasks))


@dataclass(frozen=True)
class Processes:
    """Up to `workers` local processes.

    When a process dies, its pool fails every task that the pool holds. So each process has a pool
    of its own, and a death loses only one task.
    """

    workers: int

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise InputError(f"workers = {self.workers}; give 1 or more")

    def run(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result]]:
        # `waiting` holds (task number, attempt), and `running` holds (task number, attempt, pool).
        # A pool whose task ends goes to `idle` to be used again, unless its process has died.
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
    """Local processes if `work` microseconds repay starting them, or else this process."""
    if work < WORTH_SHARING:
        return Serial()
    from loky import cpu_count

    # Each worker gets at least half of `WORTH_SHARING`, so that much work is enough for two.
    workers = min(cpu_count(), int(2 * work / WORTH_SHARING))
    return Processes(workers) if workers > 1 else Serial()


def _new_pool() -> Any:
    """A pool of one process, which starts when it is given its first task."""
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor

    # Starting the resource tracker unblocks SIGINT. So it must not start along with the worker,
    # inside `_interrupts_held`.
    if os.name == "posix":
        resource_tracker.ensure_running()
    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),))


def _serve(parent: int) -> None:
    """Set up a new worker, whose parent has the process id `parent`.

    The worker ignores Ctrl-C, since the parent handles that by ending its workers. A parent that is
    killed cannot do so, and therefore a thread ends the worker once its parent has gone.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:  # an orphan is given another parent
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Block Ctrl-C for a while, and deliver it afterwards.

    A worker that starts meanwhile inherits the block, so it is safe until `_serve` has run.
    """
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
