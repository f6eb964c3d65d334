import signal
import threading
from _thread import interrupt_main
from concurrent.futures import wait
from contextlib import contextmanager

import numpy as np
import pytest
from numba.core import event

from switchdiag import Budget, load
from switchdiag.networks import kernels
from switchdiag.networks.kernels import Kernel, kernel
from switchdiag.networks.stopping import time_limit
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.registry import solve


@kernel
def _share(record, at):
    if at < 0:
        raise ValueError("no such place")
    return np.full(2, record[at]["weight"] / 2)


def halves(record, at):
    return _share(record, at)


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("numba.core.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(Kernel, "abandoned_at", -np.inf)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    yield
    signal.signal(signal.SIGINT, before)


def test_a_callee_allocates_reads_records_and_raises_also_from_the_cache():
    record = np.array([(3.0,)], [("weight", float)])
    for fresh in kernel(halves), kernel(halves):
        assert fresh.compiled(record, 0).tolist() == [1.5, 1.5]
        with pytest.raises(ValueError, match="no such place"):
            fresh.compiled(record, -1)
    assert sum(fresh.dispatcher.stats.cache_hits.values()) == 1


def double(number):
    return 2 * number


def test_a_middling_job_loads_kept_code_but_waits_for_no_compiler(monkeypatch):
    monkeypatch.setattr(kernels, "PATIENCE", 1e3)
    first, later = kernel(double), kernel(double)
    assert (first.sized(1e6)(4), first.dispatcher.signatures) == (8, [])
    assert (first.sized(1e12)(4), len(first.dispatcher.signatures)) == (8, 1)
    assert (later.sized(1e6)(4), len(later.dispatcher.signatures)) == (8, 1)


def test_code_that_cannot_be_compiled_before_the_cutoff_runs_as_python(monkeypatch):
    monkeypatch.setattr(kernels, "COMPILING", 1e9)
    fresh = kernel(double)
    with time_limit(60):
        assert (fresh.sized(1e6)(4), fresh.dispatcher.signatures) == (8, [])
    assert (fresh.sized(1e6)(4), len(fresh.dispatcher.signatures)) == (8, 1)


@contextmanager
def stalled_compiler(on_stall=int):
    class Stall(event.Listener):
        def on_start(self, event):
            on_stall()
            released.wait()

        def on_end(self, event):
            pass

    released = threading.Event()
    with event.install_listener("numba:compile", Stall()):
        try:
            yield
        finally:
            released.set()
            wait([Kernel.abandoned])


def test_a_time_limit_does_not_wait_for_the_compiler():
    def solver(problem, meter):
        yield first
        kernel(double).compiled(1)

    problem = load("banks").problem
    first = solve(problem, "listed")
    with stalled_compiler():
        found = drive(solver, problem, Budget(time_limit=0).start(1))
        assert kernels.is_compiling()
    assert (found.policy, found.stopped_by) == (first.policy, "time limit")
    assert isinstance(Kernel.abandoned.exception(), SystemExit)


def test_a_compilation_that_was_broken_off_can_be_made_again():
    fresh = kernel(double)
    with stalled_compiler(on_stall=interrupt_main), pytest.raises(KeyboardInterrupt):
        fresh.compiled(1)
    assert fresh.compiled(4) == 8


def test_ctrl_c_just_before_a_proof_is_not_swallowed():
    def solver(problem, meter):
        proven = solve(problem, "optimal")
        signal.raise_signal(signal.SIGINT)
        yield proven

    found = drive(solver, load("banks").problem, Budget().start(1))
    assert (found.proven_optimal, found.stopped_by) == (True, "interrupt")
