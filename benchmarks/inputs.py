"""Random input files of every kind, for the breadth benchmark."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openpyxl

from switchdiag.networks import Network
from switchdiag.networks.formula import Operator
from switchdiag.scenarios import random_network, scenario_text

SIZES = {"small": (6, 8), "usual": (30, 40), "ten times": (300, 400)}
"""The switches in a network, and the faults and tests in a D-matrix."""


def write_inputs(folder: Path, size: str, seed: int) -> Path:
    folder.mkdir()
    switches, faults = SIZES[size]
    rng = np.random.default_rng(seed)
    network = random_network("mixed", switches, seed)
    (folder / "network.toml").write_text(scenario_text(network))

    lives = rng.integers(500, 5000, switches).tolist()
    rows = zip(network.names, lives, network.costs.tolist(), strict=True)
    parts = [("name", "mtbf", "cost", "mttr", "duration"), *((*row, 24, 0.1) for row in rows)]
    _write_table(folder / "parts", parts)
    for name, suffix, job in (
        ("table", "csv", "check"),
        ("workbook", "xlsx", "check"),
        ("restore", "csv", "restore"),
    ):
        keys = f'network = "{network}"\nswitches = "parts.{suffix}"\n[simulation]\njob = "{job}"\n'
        (folder / f"{name}.toml").write_text(keys + "horizon = 8760\n")

    cells = (rng.random((faults, faults)) < 0.3).astype(int).tolist()
    header = ["fault", "prior", *(f"T{test}" for test in range(faults))]
    costs = ["cost", "", *rng.integers(1, 10, faults).tolist()]
    body = ([f"f{fault}", int(rng.integers(1, 100)), *row] for fault, row in enumerate(cells))
    _write_table(folder / "matrix", [header, costs, *body])
    _write_fault_trees(folder, network, rng)
    return folder


def _write_table(stem: Path, rows: Sequence[Sequence[object]]) -> None:
    with stem.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(stem.with_suffix(".xlsx"))


def _write_fault_trees(folder: Path, network: Network, rng: np.random.Generator) -> None:
    """The network's fault tree, with a few switches named a second time near their first."""
    names, top = network.names, len(network.formula.gates) - 1
    psa, galileo = [], [f'toplevel "g{top}";']
    for number, gate in enumerate(network.formula.gates):
        inputs = list(gate.inputs)
        if max(inputs) >= 0 and rng.random() < 0.3:
            inputs = list(dict.fromkeys([*inputs, (max(inputs) + 2) % len(names)]))
        kind = "or" if gate.operator is Operator.AND else "and"
        named = [("basic-event", names[n]) if n >= 0 else ("gate", f"g{~n}") for n in inputs]
        tags = "".join(f'<{tag} name="{name}"/>' for tag, name in named)
        psa.append(f'<define-gate name="g{number}"><{kind}>{tags}</{kind}></define-gate>')
        galileo.append(f'"g{number}" {kind} ' + " ".join(f'"{name}"' for _, name in named) + ";")
    for name, q in zip(names, network.q.tolist(), strict=True):
        psa.append(f'<define-basic-event name="{name}"><float value="{q}"/></define-basic-event>')
        galileo.append(f'"{name}" prob={q};')
    tree = "\n".join(psa)
    (folder / "tree.xml").write_text(
        f'<opsa-mef><define-fault-tree name="t">\n{tree}\n</define-fault-tree></opsa-mef>\n'
    )
    (folder / "tree.dft").write_text("\n".join(galileo) + "\n")
