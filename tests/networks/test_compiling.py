import os
import subprocess
import sys

import pytest

from switchdiag.networks import compiling

PROGRAM = """
import sys

import numpy as np

from switchdiag.networks.kernels import kernel


@kernel(allocates=False, forceinline=True)
def half(values, at):
    return values[at] / 2


@kernel(inline="always")
def halves(values, at):
    if at < 0:
        raise ValueError("no such place")
    return np.full(2, half(values, at))


@kernel
def total(values, at):
    return halves(values, at).sum() + half(values, 0)


assert "numba" not in sys.modules
import numba

numba.__version__ = "0.99.0"
assert total.compiled(np.array([2.0, 6.0]), 1) == 7
assert total.sized(1) == total.compiled
assert total.compiled(np.array([2, 6]), 1) == 7
try:
    total.compiled(np.array([2.0]), -1)
except ValueError as error:
    print(error)
assert "switchdiag.networks.numba_internals" not in sys.modules
print(sum(total.dispatcher.dispatcher.stats.cache_hits.values()), "from the cache")
"""


@pytest.mark.parametrize(
    ("version", "is_tested"),
    [("0.61.2", False), ("0.62.0", True), ("0.68.1", True), ("0.69.0rc1", False), ("1.0", False)],
)
def test_private_names_are_used_only_on_tested_versions(monkeypatch, version, is_tested):
    monkeypatch.setattr("numba.__version__", version)
    assert compiling.is_tested_version() == is_tested


def test_an_untested_numba_runs_kernels_with_an_empty_a_full_and_a_damaged_cache(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    cache = tmp_path / "cache"

    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        done = subprocess.run(
            [sys.executable, program], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    assert run() == ["no such place", "1 from the cache"]  # the first signature, compiled ahead
    assert run() == ["no such place", "2 from the cache"]
    for index in cache.rglob("*.nbi"):
        index.write_bytes(b"damaged")
    assert run() == ["no such place", "0 from the cache"]
