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


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
