"""A crew that follows a flowchart as written, by brute force over worlds.

No code is shared with the product. A card is a list of steps. A step is the name of an action and,
for each outcome, the number of the next step, the words that end the work, or None for a blank.
Outcome 0 is open, still open or pass, and outcome 1 is closed, restored or fail.
"""

from collections import defaultdict
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from .circuits import is_closed
from .field_jobs import JOURNEYS, SETUPS
from .incidents import Incident, subsets


class Showing(NamedTuple):
    outcome: int
    chance: float
    is_true: bool
    world: object
    """None once the equipment works again."""


class Bench:
    """A subclass has `worlds`, each with its weight, and says what actions do and what is true."""

    def __init__(self, case, actions):
        self.case, self.actions = case, actions
        self.fine = case["simulation"].get("wrong_verdict_cost")
        self.restores = case["simulation"].get("job") == "restore"

    def read(self, name, chance_of_1, world, wrongly):
        """`wrongly` has the chance of a misreading for each truth."""
        found = []
        for truth, chance in enumerate((1 - chance_of_1, chance_of_1)):
            found.append(Showing(truth, chance * (1 - wrongly[truth]), True, world))
            found.append(Showing(1 - truth, chance * wrongly[truth], False, world))
        return [each for each in found if each.chance]

    def pay(self, place, name):
        action, (site, made) = self.actions[name], place
        goal = action.get("site", site)
        needs = {each for need in action.get("needs", ()) for each in SETUPS[need]} - made
        price = action["cost"] + JOURNEYS.get((site, goal), JOURNEYS.get((goal, site), 0))
        price += sum(self.case["setups"][need]["cost"] for need in needs)
        return price, (goal, made | needs)

    def cost(self, card):
        """The expected cost, or None if some world defeats the card."""
        total, answers = 0, defaultdict(set)
        for world, weight in self.worlds.items():
            cost = self.cost_in(card, world)
            if cost is None:
                return None
            total += weight * cost
            if not self.fine and not self.restores:
                answers[self.path(card, world)].add(world)
        if not all(self.is_shown(path[-1], alike) for path, alike in answers.items()):
            return None
        return total / sum(self.worlds.values())

    def path(self, card, world):
        """Where no test errs: each outcome, and then the words at the end."""
        step, seen = 0, []
        while isinstance(step, int):
            name, following = card[step]
            [showing] = self.showings(world, name)
            seen.append(showing.outcome)
            step = following[showing.outcome]
        return *seen, step

    def cost_in(self, card, world):
        """By the linear equations of the Markov chain of one incident."""
        nodes = [(0, world, ("home", frozenset()))]
        prices, moves, ends_well = [], [], set()
        for number, (step, now, place) in enumerate(nodes):
            name, following = card[step]
            price, place = self.pay(place, name)
            for outcome, chance, is_true, after in self.showings(now, name):
                to = following[outcome]
                if after is not None and isinstance(to, int):
                    if (to, after, place) not in nodes:
                        nodes.append((to, after, place))
                    moves.append((number, nodes.index((to, after, place)), chance, is_true))
                    continue
                if after is not None and (self.restores or (self.fine and to not in self.answers)):
                    return None
                if self.fine and to != self.answer(now):
                    price += chance * self.fine
                if is_true:
                    ends_well.add(number)
            prices.append(price)
        for _ in nodes:
            ends_well |= {one for one, other, _, is_true in moves if is_true and other in ends_well}
        if len(ends_well) < len(nodes):
            return None
        matrix = np.eye(len(nodes))
        for one, other, chance, _ in moves:
            matrix[one, other] -= chance
        return np.linalg.solve(matrix, prices)[0]

    def is_shown(self, words, alike):
        """Whether a card may end with these words, where all the worlds `alike` end."""
        answers = {self.answer(world) for world in alike}
        return len(answers) == 1 and words in (None, "done", *answers)


class Circuit(Bench):
    """The check job or the restore job. A world is the open switches and the repairs that fail."""

    answers = "open", "closed"

    def __init__(self, case, restores=False):
        incident = Incident(case)
        actions = {n: each for n, each in incident.actions.items() if restores or "checks" in each}
        super().__init__(case, actions)
        self.closed, self.names = incident.closed, incident.names
        q = {name: row["q"] for name, row in case["switches"].items()}
        self.worlds = {
            (faults, frozenset()): prod(q[at] if at in faults else 1 - q[at] for at in q)
            for faults in subsets(self.names)
        }
        if restores:
            self.worlds = incident.belief()

    def answer(self, world):
        return self.answers[self.closed(self.case["network"], world[0])]

    def showings(self, world, name):
        action, (faults, duds) = self.actions[name], world
        if "checks" in action:
            wrongly = action.get("miss", 0), action.get("false_alarm", 0)
            return self.read(name, int(self.closed(action["checks"], faults)), world, wrongly)
        left = faults if name in duds else faults - set(action["mends"])
        if self.closed(self.case["network"], left):
            return [Showing(1, 1, True, None)]
        return [Showing(0, 1, True, (left, duds))]


class Down(Circuit):
    """The circuit is open, and a card must end with a switch that is to blame. All have tests."""

    def __init__(self, case):
        super().__init__(case)
        self.worlds = {w: weight for w, weight in self.worlds.items() if self.answer(w) == "open"}
        self.answers = self.names

    def is_shown(self, words, alike):
        known = frozenset.intersection(*(faults for faults, _ in alike))
        is_cut = not is_closed(self.case["network"], {at: at not in known for at in self.names})
        return is_cut and (words in (None, "done") or words in known)


class Matrix(Bench):
    """A world is a row of the table, a side for its unknown cell, and whether the repair works."""

    def __init__(self, case, actions, text):
        super().__init__(case, actions)
        self.rows = [line.split(",") for line in text.splitlines()[1:]]
        self.answers = sorted({row[1] for row in self.rows})
        success = case["repairs"].get("reseat", {}).get("success", 0.5)
        self.worlds = {
            (row, side, works): int(self.rows[row][2]) * (success if works else 1 - success)
            for row, side, works in product(range(len(self.rows)), (0, 1), (0, 1))
        }

    def answer(self, world):
        return self.rows[world[0]][1]

    def showings(self, world, name):
        action, (row, side, works) = self.actions[name], world
        if "mends" in action:
            is_cure = self.answer(world) in action["mends"] and (works or "success" not in action)
            return [Showing(1, 1, True, None) if is_cure else Showing(0, 1, True, world)]
        cell = self.rows[row][3 + int(name[1:])]
        wrongly = action.get("false_alarm", 0), action.get("miss", 0)
        return self.read(name, side if cell == "?" else float(cell), world, wrongly)


def random_card(rng, bench):
    """One that finishes the job, with pointless and repeated steps, and then a few slips."""
    names = list(bench.actions)
    card = _restoring(rng, bench) if bench.restores else _telling(rng, bench)
    for _ in range(rng.choice([0, 1, 2])):  # a step put in on some way, which may lead anywhere
        _, following = rng.choice(card)
        way = rng.randrange(2)
        other = rng.choice([following[way], following[way], rng.randrange(len(card) + 1)])
        card.append((rng.choice(names), rng.sample([following[way], other], 2)))
        following[way] = len(card) - 1
    for _ in range(rng.choice([0, 0, 1, 2])):
        slips = [*[rng.randrange(len(card))] * 4, rng.choice(bench.answers), "done", None]
        rng.choice(card)[1][rng.randrange(2)] = rng.choice(slips)
    return card


def _restoring(rng, bench):
    card, tests = [], [name for name, each in bench.actions.items() if "mends" not in each]
    mends = [name for name in bench.actions if name not in tests]
    for name in rng.sample(mends, len(mends)):
        if tests and rng.random() < 0.4:
            past = len(card) + rng.choice([1, 1, 2])
            card.append((rng.choice(tests), rng.sample([len(card) + 1, past], 2)))
        card.append((name, [len(card) + 1, "done"]))
    last = rng.choice([0, 0, None])
    return [(name, [last if to == len(card) else to for to in ways]) for name, ways in card]


def _telling(rng, bench):
    """A tree that stops when its worlds agree, or one or two steps later."""
    card = []

    def grown(worlds, untried):
        is_shown = worlds and bench.is_shown("done", worlds)
        if card and (not worlds or not untried or (is_shown and rng.random() < 0.8)):
            right = [each for each in bench.answers if worlds and bench.is_shown(each, worlds)]
            return rng.choice(right or bench.answers)
        name, step = rng.choice(untried), len(card)
        card.append((name, []))
        for outcome in 0, 1:
            left = [w for w in worlds if bench.showings(w, name)[0].outcome == outcome]
            card[step][1].append(grown(left, [each for each in untried if each != name]))
        return step

    grown(list(bench.worlds), list(bench.actions))
    return card
