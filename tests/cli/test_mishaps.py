"""The real program, in a process of its own, when its surroundings fail."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from switchdiag.scenarios import random_network, scenario_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")

PROGRAM = [sys.executable, "-m", "switchdiag.cli"]
USUAL = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}


@pytest.mark.parametrize("command", ["plan banks", "inspect banks", "inspect banks --json"])
def test_a_full_disk_or_a_closed_pipe_ends_without_a_traceback(command):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as closed:
        on_full, on_closed = (
            subprocess.run([*PROGRAM, *command.split()], env=USUAL, **PIPES | {"stdout": target})
            for target in (full, closed)
        )
    assert on_full.stderr == "switchdiag: [Errno 28] No space left on device\n"
    assert (on_full.returncode, on_closed.returncode, on_closed.stderr) == (2, 1, "")


def test_output_is_utf_8_in_any_locale():
    environment = USUAL | {"PYTHONIOENCODING": "ascii"}
    assert "ΔP" in subprocess.run([*PROGRAM, "inspect", "banks"], env=environment, **PIPES).stdout


def test_help_and_a_small_plan_import_nothing_heavy():
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments]
        lines = subprocess.run(command, check=True, **PIPES).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    heavy = {"matplotlib", "networkx", "numba", "scipy", "sympy"}
    assert imported("--help") & {"typer", "numpy", *heavy} == {"typer"}
    assert imported("plan", "banks") & {"numpy", *heavy} == {"numpy"}


SEARCH = """
import json, signal, sys
from switchdiag.scenarios import load
from switchdiag.strategies import Budget, plan

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"

def tell(progress):
    if progress.fraction > 0.0005:
        print("searching", file=sys.stderr, flush=True)

found = plan(load(sys.argv[1]).problem, "exhaustive", Budget(effort=1000, on_progress=tell))
print(json.dumps([found.stopped_by, found.lower_bound, found.expected_cost]))
"""


def test_ctrl_c_in_a_compiled_search_leaves_a_plan_and_a_bound(tmp_path):
    path = tmp_path / "hard.toml"
    path.write_text(scenario_text(random_network("binary", 60, 0)))
    with subprocess.Popen([sys.executable, "-c", SEARCH, path], **PIPES) as process:
        assert process.stderr.readline() == "searching\n"
        process.send_signal(signal.SIGINT)
        stopped_by, bound, cost = json.loads(process.communicate()[0])
    assert stopped_by == "interrupt"
    assert 0 < bound < cost


KERNEL = """
import resource, sys
from switchdiag.networks.kernels import kernel

@kernel
def double(x):
    return 2 * x

if sys.argv[1:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(double.compiled(21))
"""


def start_kernel(folder: Path, *arguments, **environment):
    if not (script := folder / "job.py").exists():
        script.write_text(KERNEL)
    usual = {key: value for key, value in USUAL.items() if key != "NUMBA_CACHE_DIR"}
    return subprocess.Popen([sys.executable, script, *arguments], env=usual | environment, **PIPES)


def test_kernels_run_as_python_where_numbas_compiler_is_turned_off(tmp_path):
    with start_kernel(tmp_path, NUMBA_DISABLE_JIT="1") as process:
        assert process.communicate()[0] == "42\n"


def test_two_runs_at_once_share_a_cold_cache(tmp_path):
    both = [start_kernel(tmp_path), start_kernel(tmp_path)]
    assert [process.communicate() for process in both] == [("42\n", "")] * 2
    assert "data loaded" in start_kernel(tmp_path, NUMBA_DEBUG_CACHE="1").communicate()[0]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    assert start_kernel(tmp_path, "full disk").communicate() == ("42\n", "")
    (blocked := tmp_path / "read-only").mkdir()
    (blocked / "__pycache__").touch()  # a file in the folder's place stops even root
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    assert start_kernel(blocked, **nowhere).communicate() == ("42\n", "")


@pytest.mark.parametrize(
    "command",
    [
        "compare exchange --plot out.png",
        "sweep exchange --vary rates=1,2 --workers 1 --checkpoint out.json",
        "explain break-even exchange --vary C_line",
    ],
)
def test_ctrl_c_in_a_search_ends_the_larger_job_and_saves_nothing(switchdiag, monkeypatch, command):
    def press(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("switchdiag.strategies.effort.budget.Meter.spend", press)
    ran = switchdiag(*command.split())
    assert (ran.status, ran.out, list(Path().glob("out.*"))) == (130, "", [])


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again(tmp_path, suffix):
    start_kernel(tmp_path).communicate()
    [file] = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(b"")
    assert start_kernel(tmp_path).communicate() == ("42\n", "")
    assert file.stat().st_size


STALLING = """
import os, time

def rule(problem):
    print(os.getpid(), flush=True)
    time.sleep(100)
"""


def start(*arguments, **options):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    command = [*PROGRAM, *map(str, arguments)]
    return subprocess.Popen(command, preexec_fn=as_in_a_terminal, **PIPES, **options)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_parent(tmp_path, number):
    (tmp_path / "stall.py").write_text(STALLING)
    command = "sweep banks --vary rates=1 --strategies stall.py:rule --workers 2"
    with start(*command.split(), cwd=tmp_path) as process:
        assert int(process.stdout.readline()) != process.pid
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)  # a worker would hold the pipes open
    assert "Traceback" not in errors


def test_a_terminated_run_leaves_no_draft_of_its_log(tmp_path):
    with start("compare", "banks", "--checks", 10**9, "--log", tmp_path / "log.csv") as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.iterdir()):
            time.sleep(0.05)
        process.terminate()
        assert process.communicate() == ("", "")
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])
