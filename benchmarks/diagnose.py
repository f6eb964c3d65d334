"""How long `diagnose` takes to reply, against one full `plan` of the same network.

Run as `python -m benchmarks.diagnose [SWITCHES]`. Times are CPU seconds.
"""

import sys
from statistics import median
from time import process_time

import numpy as np

from switchdiag.networks import Network
from switchdiag.reports.session import advice_lines
from switchdiag.scenarios import random_network
from switchdiag.strategies import plan
from switchdiag.strategies.session import Session

ANSWERS = 30


def reply_times(network: Network, down: bool) -> list[float]:
    """To the first question, after a skip, and after each of the answers that follow."""
    rng = np.random.default_rng(0)
    times, started = [], process_time()
    session = Session(network, down=down)
    while session.next_test is not None and len(times) < ANSWERS + 2:
        advice_lines(session, advice := session.advice())
        times.append(process_time() - started)
        chances = [prospect.chance for prospect in advice.prospects]
        outcome = advice.prospects[rng.choice(len(chances), p=chances)].outcome
        started = process_time()
        session.answer(outcome) if session.moves else session.skip()
    return [*times, process_time() - started]


def rule_excess(network: Network) -> float:
    """What the rule for a large outage costs beyond the optimum, on a small one."""
    rule, best = (Session(network, name, down=True) for name in ("merit", "optimal"))
    costs = [s.advice().cost_to_go.mean if s.next_test else 1 for s in (rule, best)]
    return costs[0] / costs[1] - 1


def main(size: int) -> None:
    for down in False, True:
        reply_times(random_network("mixed", 2000, 0), down)  # loads the compiled code
    print("family    mode     first    skip  median   worst  full plan")
    for family in "mixed", "binary", "reliable", "ladder":
        network = random_network(family, size, 1)
        started = process_time()
        plan(network)
        baseline = process_time() - started
        for down in False, True:
            first, skip, *answers = reply_times(network, down)
            figures = first, skip, median(answers or [0]), max(answers or [0]), baseline
            print(f"{family:9} {'down' if down else 'check':6}", *(f"{t:7.3f}" for t in figures))
    for family in "mixed", "binary", "reliable":
        excess = [rule_excess(random_network(family, 10, seed)) for seed in range(100, 130)]
        print(
            f"{family}: the --down rule is {np.mean(excess):.1%} dearer, at worst {max(excess):.0%}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
