"""Timing that the benchmarks share. Times are CPU seconds, which other work distorts least."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


def best_time(job: Callable[[], object], repeats: int = 5) -> float:
    """The quickest of a few runs, after one that loads whatever the job needs."""
    job()
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


class Usage(NamedTuple):
    seconds: float
    wall_seconds: float
    megabytes: float


def run_python(arguments: Sequence[object], folder: Path, stdin: str = "", **env: str) -> Usage:
    """What a new Python process uses, from start to end."""
    environment = {**os.environ, **env}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    (folder / "stdin").write_text(stdin)
    started = time.perf_counter()
    with (folder / "stdin").open() as given, (folder / "stderr").open("w") as errors:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=given,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed: {(folder / 'stderr').read_text()[-500:]}")
    wall = time.perf_counter() - started
    return Usage(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def run_command(arguments: Sequence[object], folder: Path, stdin: str = "", **env: str) -> Usage:
    return run_python(["-m", "switchdiag.cli", *arguments], folder, stdin, **env)
