"""Where independent tasks run: in this process, in local processes, or on a Dask cluster.

A task's result depends on the task alone, so every executor gives the same results.
"""

import logging
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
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
        from loky import ProcessPoolExecutor

        waiting = deque((number, 1) for number in range(len(tasks)))
        running: dict[Future[Result], tuple[int, int, Any]] = {}
        idle: list[Any] = []
        try:
            while waiting or running:
                while waiting and len(running) < self.workers:
                    number, attempt = waiting.popleft()
                    pool = (
                        idle.pop()
                        if idle
                        else ProcessPoolExecutor(1, initializer=_ignore_interrupts)
                    )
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
        except ImportError:
            raise InputError("a cluster needs Dask; pip install 'switchdiag[cluster]'") from None
        try:
            client = Client(self.address, timeout="10s", set_as_default=False)
        except (OSError, ValueError) as error:
            cause = f"no Dask scheduler answers at {self.address} ({error})"
            raise InputError(f"{cause}; check the address") from None
        with client:
            if not client.nthreads():
                logging.getLogger("switchdiag").info("Waiting for workers to join the cluster.")
            futures: dict[Any, int] = {
                client.submit(task, pure=False): number for number, task in enumerate(tasks)
            }
            try:
                for future in as_completed(futures, loop=client.loop):
                    finished: Any = future
                    yield futures[finished], finished.result()
            except KilledWorker:
                raise _killed() from None


def executor_for(work: float) -> Executor:
    """Local processes if they pay for this many counted microseconds of work."""
    if work < WORTH_SHARING:
        return Serial()
    from loky import cpu_count

    workers = min(cpu_count(), int(2 * work / WORTH_SHARING))
    return Processes(workers) if workers > 1 else Serial()


def _ignore_interrupts() -> None:
    """Leave Ctrl-C to the parent, which ends its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _killed() -> LimitError:
    return LimitError("a task's worker died on every attempt; it may need more memory")
