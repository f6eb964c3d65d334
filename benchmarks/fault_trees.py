"""Published fault trees: their values, P with all importances against relibmss, and `compare`.

python -m benchmarks.fault_trees FOLDER [values|peer|compare]

FOLDER holds the trees and an expected.tsv with the columns file, p_open and note. A note such as
"mission time 8760" gives the mission time. The peer and `compare` run on those under aralia/.
"""

import csv
import sys
import time
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measure import best_time, run_command, within
from switchdiag.networks import Figures, Formula, build_network
from switchdiag.scenarios import load
from switchdiag.scenarios.fault_tree import read_tree

PEER_SECONDS = 20
"""The most that the peer gets for one tree in one order of its variables."""


class PeerResult(NamedTuple):
    seconds: float
    importances: dict[str, float]


def check_values(folder: Path) -> bool:
    """Whether the chance of each top event agrees with the published one, to all its digits."""
    with (folder / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    right = 0
    for row in rows:
        note, published = row["note"], Decimal(row["p_open"])
        mission_time = float(note.split()[-1]) if note.startswith("mission time") else None
        network: Any = load(folder / row["file"], mission_time=mission_time).problem
        found = Decimal(network.odds.p_open)
        # A figure with all 17 digits holds its own program's rounding.
        if found.quantize(published) == published or abs(found / published - 1) < 1e-14:
            right += 1
        else:
            print(f"{row['file']}: {found:.17g}, not {published}")
    print(f"{right} of {len(rows)} values are right to their digits")
    return right == len(rows)


def against_peer(folder: Path) -> bool:
    """Whether the importances agree with relibmss's, and take at most half its time in all."""
    our_total = peer_total = 0.0
    agree = True
    print("tree          ours  relibmss   (CPU seconds, reading aside)")
    for path in sorted(folder.glob("aralia/*.xml")):
        tree = read_tree(path)
        q = np.array([tree.probability(name) for name in tree.formula.names], float)
        figures = Figures(1 - q, q, np.ones(len(q)))

        def ours(formula: Formula = tree.formula, figures: Figures = figures) -> dict[str, float]:
            network = build_network(formula, figures)
            return dict(zip(network.names, network.odds.birnbaum, strict=True))

        seconds = best_time(ours, repeats=1)
        theirs = _peer_in_time(tree.formula, q)
        if theirs:
            found = ours()
            for name, importance in theirs.importances.items():
                agree &= bool(np.isclose(found.get(name, 0), importance, rtol=1e-6, atol=1e-14))
        our_total += seconds
        peer_total += theirs.seconds if theirs else PEER_SECONDS
        peer = f"{theirs.seconds:9.3f}" if theirs else f"  over {PEER_SECONDS}"
        print(f"{path.stem:10} {seconds:7.3f} {peer}", flush=True)
    speed_up = peer_total / our_total
    print(f"total      {our_total:7.3f} {peer_total:9.3f}   {speed_up:.1f} times as fast")
    print("the importances agree" if agree else "THE IMPORTANCES DIFFER")
    return agree and peer_total >= 2 * our_total


def _peer_in_time(formula: Formula, q: Any) -> PeerResult | None:
    """The peer's result in its fastest order of variables. None if every order takes too long.

    All orders get a short turn first, so that a slow one is stopped at the time of a fast one.
    """
    from benchmarks.relibmss_peer import odds_by_relibmss, variable_orders

    p = dict(zip(formula.names, (1 - q).tolist(), strict=True))

    def timed(order: Sequence[str]) -> PeerResult:
        started = time.process_time()
        _, importances = odds_by_relibmss(formula, p, order)
        return PeerResult(time.process_time() - started, importances)

    best = None
    for turn in PEER_SECONDS / 20, PEER_SECONDS:
        for order in variable_orders(formula):
            seconds = best.seconds if best else turn
            result = within(seconds, partial(timed, order))
            if result and result.seconds < seconds:
                best = result
        if best:
            break
    return best


def run_commands(folder: Path) -> bool:
    """Whether `inspect` and `compare` each take under a minute and 4 GB on every tree."""
    print("tree         inspect         compare   (CPU seconds and MB, from start to end)")
    fits = True
    with TemporaryDirectory() as scratch:
        for path in sorted(folder.resolve().glob("aralia/*.xml")):
            runs = [
                run_command([job, path, "--json"], Path(scratch)) for job in ("inspect", "compare")
            ]
            cells = (f"{run.seconds:7.1f} {run.megabytes:5.0f}" for run in runs)
            print(f"{path.stem:10}", *cells, flush=True)
            fits &= all(run.seconds < 60 and run.megabytes < 4000 for run in runs)
    return fits


def main() -> None:
    jobs = {"values": check_values, "peer": against_peer, "compare": run_commands}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(jobs):
        sys.exit(__doc__)
    met = [jobs[name](Path(sys.argv[1])) for name in sys.argv[2:] or jobs]
    sys.exit(0 if all(met) else "a target was missed")


if __name__ == "__main__":
    main()
