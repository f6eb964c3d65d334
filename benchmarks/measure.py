"""Timing that the benchmarks share. Times are CPU seconds, which other work distorts least."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

MOST_SECONDS = os.environ.get("MOST_SECONDS", "300")
"""Of CPU time, after which a measured process is ended."""


def best_time(job: Callable[[], object], repeats: int = 5) -> float:
    """The quickest of a few runs, after one that loads whatever the job needs."""
    job()
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def within(seconds: float, job: Callable[[], Result]) -> Result | None:
    """The result of `job` in a child process, or None if it runs out of CPU time or of memory."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal ends the process
        result = job()
        signal.setitimer(signal.ITIMER_PROF, 0)
        sender.send(result)

    process = context.Process(target=run)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()
        # Lack of memory ends a job with SIGKILL from the system, or SIGABRT from its allocator.
        if process.exitcode not in (0, -signal.SIGPROF, -signal.SIGKILL, -signal.SIGABRT):
            raise RunError(f"a measured job ended with status {process.exitcode}")


class Usage(NamedTuple):
    seconds: float
    wall_seconds: float
    megabytes: float
    has_compiled: bool


class RunError(RuntimeError):
    """A process was refused, failed or ran out of time."""


# A process inherits its parent's peak memory, so a small one starts the one that is measured.
_LAUNCHER = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]),) * 2)
status = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status)
"""


def run_python(arguments: Sequence[object], folder: Path, stdin: str = "", **env: str) -> Usage:
    """What a new Python process uses, from start to end."""
    environment = {**os.environ, **env}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-c", _LAUNCHER, MOST_SECONDS, sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    ran = subprocess.run(
        command, cwd=folder, env=environment, input=stdin, capture_output=True, text=True
    )
    seconds, megabytes = map(float, ran.stdout.split())
    if ran.returncode:
        said = ran.stderr.strip().rpartition("\n")[2][:200]
        raise RunError(f"status {ran.returncode} after {seconds:.1f} s: {said}")
    return Usage(seconds, time.perf_counter() - started, megabytes, "Compiling" in ran.stderr)


def run_command(arguments: Sequence[object], folder: Path, stdin: str = "", **env: str) -> Usage:
    return run_python(["-m", "switchdiag.cli", *arguments], folder, stdin, **env)
