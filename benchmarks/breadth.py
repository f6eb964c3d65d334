"""Every command and its library call, on small, usual and ten-times inputs.

    python -m benchmarks.breadth [--cold] [--seed S] [WORD ...]

Words pick the jobs whose names hold them. The baseline is Python importing typer and numpy alone.
"""

import argparse
import shlex
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import SIZES, write_inputs
from benchmarks.measure import run_command, run_python

LIBRARY_RUN = """
import time, pathlib
from switchdiag.networks import merit_factors
from switchdiag.scenarios import *
from switchdiag.strategies import plan
{imports}
scenario = load({source!r})
problem = scenario.problem
for _ in range(2):
    started = time.process_time()
    {call}
pathlib.Path("seconds").write_text(str(time.process_time() - started))
"""


class Job(NamedTuple):
    name: str
    command: str
    """Its first word with a dot is the input."""
    call: str
    imports: str = ""


def jobs() -> list[Job]:
    readers = "network.toml", "table.toml", "workbook.toml", "tree.xml", "tree.dft"
    readers += "matrix.csv", "matrix.xlsx"
    rules = "auto", "rollout", "berlekamp", "depth-first", "merit", "resistor", "cheapest", "listed"
    planned = [("network.toml", rule) for rule in (*rules, "test-at-a-time")]
    planned += [("matrix.csv", rule) for rule in ("auto", "rollout", "splitting")]
    planned += [("tree.xml", rule) for rule in ("auto", "rollout", "merit", "listed")]
    inspecting = "from switchdiag.reports.inspection import *"
    drawing = "from switchdiag.reports.drawings import *"
    pictures = {
        "circuit": "draw_circuit(problem)",
        "tree": "draw_problem_tree(problem)",
        "diagram": "draw_decision_diagram(plan(problem, 'depth-first'))",
        "p-cost": "draw_p_against_cost(plan(problem, 'depth-first'))",
    }
    return [
        *(
            Job(
                f"inspect {f}",
                f"inspect {f} --json",
                f"inspection_json(load({f!r}).problem)",
                inspecting,
            )
            for f in readers
        ),
        Job(
            "inspect --symbolic",
            "inspect network.toml --symbolic",
            "inspection_text(problem, symbols=Symbols())",
            inspecting,
        ),
        *(
            Job(f"plan {f} {rule}", f"plan {f} --strategy {rule}", f"plan(problem, {rule!r})")
            for f, rule in planned
        ),
        *(
            Job(
                f"plan network.toml {rule} --effort 2",
                f"plan network.toml --strategy {rule} --effort 2",
                f"plan(problem, {rule!r}, Budget(effort=2))",
                "from switchdiag.strategies import Budget",
            )
            for rule in ("optimal", "exhaustive")
        ),
        *(
            Job(
                f"export .{kind}",
                f"plan network.toml --strategy depth-first --output out.{kind}",
                f"export_plan(plan(problem, 'depth-first'), 'out.{kind}')",
                "from switchdiag.reports.export import export_plan",
            )
            for kind in ("json", "txt", "html", "dot")
        ),
        *(
            Job(
                f"draw {kind}",
                f"draw network.toml --kind {kind} --output out.png"
                + (" --strategy depth-first" if "plan(" in call else ""),
                f"save_figure({call}, 'out.png')",
                drawing,
            )
            for kind, call in pictures.items()
        ),
        *(
            Job(f"compare {f}", f"compare {f}", "compare(scenario)")
            for f in ("network.toml", "table.toml", "restore.toml", "matrix.csv", "tree.xml")
        ),
        Job(
            "compare --report",
            "compare table.toml --strategies berlekamp,listed --report out.html",
            "write_report(scenario, compare(scenario, ['berlekamp', 'listed']), 'out.html')",
            "from switchdiag.reports.page.report import write_report",
        ),
        Job(
            "sweep",
            "sweep table.toml --vary rates=0.5,1,2 --strategies berlekamp,listed",
            "sweep(scenario, {'rates': [0.5, 1, 2]}, ['berlekamp', 'listed'])",
        ),
        Job(
            "diagnose",
            "diagnose network.toml",
            "session = Session(problem)\n    while session.next_test: session.answer('closed')",
            "from switchdiag.strategies.session import Session",
        ),
        Job(
            "explain identities",
            "explain identities network.toml",
            "verify_identities(problem)",
            "from switchdiag.strategies.insight.identities import verify_identities",
        ),
    ]


def measure(job: Job, folder: Path, cold: bool) -> str:
    """Seconds of the command, its peak memory, and seconds of the library call."""
    words, answers = shlex.split(job.command), "closed\n" * 10_000
    source = next(word for word in words if "." in word)
    try:
        with tempfile.TemporaryDirectory() as cache:
            first = run_command(words, folder, answers, NUMBA_CACHE_DIR=cache) if cold else None
        run_python(["-c", LIBRARY_RUN.format(source=source, **job._asdict())], folder)
        warm = run_command(words, folder, answers)
    except RuntimeError as error:
        if "LimitError" not in str(error) and "switchdiag: " not in str(error):
            raise
        return "refused"
    call = float((folder / "seconds").read_text())
    cell = f"{warm.seconds:.1f} s, {warm.megabytes:.0f} MB; {call:.2g} s"
    return cell + (f"; cold {first.seconds:.1f} s" if first else "")


def start_up(folder: Path) -> None:
    program = ["-m", "switchdiag.cli"]
    starts = {
        "import typer": ["-c", "import typer"],
        "import typer, numpy": ["-c", "import typer, numpy"],
        "switchdiag --help": [*program, "--help"],
        "switchdiag plan banks": [*program, "plan", "banks"],
    }
    for label, arguments in starts.items():
        print(f"{label}: {min(run_python(arguments, folder) for _ in range(5)).seconds:.2f} s")
    with tempfile.TemporaryDirectory() as cache:
        job = ["compare", "exchange", "--plot", "cost.png"]
        first, later = (run_command(job, folder, NUMBA_CACHE_DIR=cache) for _ in range(2))
    print(f"switchdiag {' '.join(job)}: {later.seconds:.1f} s; cold {first.seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cold", action="store_true", help="also run with nothing compiled")
    parser.add_argument("--seed", type=int, default=7001)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folders = [write_inputs(Path(name, size), size, options.seed) for size in SIZES]
        start_up(folders[0])
        print(f"\n| Job | {' | '.join(SIZES)} |\n|---|---|---|---|")
        for job in jobs():
            if all(word in job.name for word in options.words):
                cells = (measure(job, folder, options.cold) for folder in folders)
                print(f"| `{job.name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
