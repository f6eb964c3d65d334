"""A restore problem as the arrays of a `Plant`."""

from itertools import pairwise
from typing import Any

import numpy as np

from ....networks.arrays import Floats, Records
from ..problem import RestoreProblem
from .stages import Stage
from .tables import ACTION, MOST_MOVES, MOST_STAGES, MOVE, NONE, READ, STAGE, WORLD, Plant

MOST_FLAGS = 62
SURELY = 1 << MOST_FLAGS
"""A proof that no flag can stand in for."""


class TooLargeError(Exception):
    """The problem does not fit the search's tables."""


def plant_of(problem: RestoreProblem, stages: list[Stage], is_for_guesses: bool) -> Plant:
    if len(stages) > MOST_STAGES:
        raise TooLargeError
    return _Builder(problem, stages, is_for_guesses).plant()


class _Builder:
    def __init__(self, problem: RestoreProblem, stages: list[Stage], is_for_guesses: bool) -> None:
        self.is_for_guesses = is_for_guesses
        self.problem, self.stages, self.costs = problem, stages, problem.costs.tolist()
        self.ways = ways = problem.approaches(problem.origin.place)
        self.needs = [ways.needs[start:end].tolist() for start, end in pairwise(ways.need_starts)]
        self.is_allowed = [at not in problem.barred for at in range(len(problem.actions))]
        self.touches = self._touches()
        looks = [at + problem.size * (at in problem.barred) for at in range(problem.size)]
        self.usual_price = float(np.median(problem.costs[looks]))
        self.cuts = np.full(len(stages), np.inf)
        self.shares = [self._share(action) for action in range(len(problem.actions))]
        homes: dict[int, set[int]] = {}
        for needs, touched in zip(self.needs, self.touches, strict=True):
            for setup in needs:
                homes.setdefault(setup, set()).update(touched or [NONE])
        self.shared = [setup for setup, found in homes.items() if len(found) > 1 or NONE in found]
        if len(self.shared) > MOST_FLAGS:
            raise TooLargeError
        self.setups = np.zeros((len(stages) + 1, MOST_FLAGS))
        self.setups[-1, : len(self.shared)] = ways.setups[self.shared, 0]
        self.moves, self.worlds = list[dict[str, Any]](), list[Records]()
        self.parts: list[list[int]] = [[] for _ in problem.actions]
        self.table_size = 0

    def _touches(self) -> list[dict[int, int]]:
        """For each action, its switches in each stage as bits. 0 for the whole of a section."""
        inference, bits = self.problem.inference, dict[int, dict[int, int]]()
        touches: list[dict[int, int]] = [{} for _ in inference.touched]
        for number, stage in enumerate(self.stages):
            for place, switch in enumerate(stage.switches):
                bits.setdefault(switch, {})[number] = 1 << place
            for test, reading in stage.readings.items():
                is_whole = reading is stage.is_open or (reading == stage.is_open).all()
                touches[test][number] = 0 if is_whole else NONE
        for action, touched in enumerate(touches):
            for switch in inference.touched[action] if action not in inference.series else ():
                homes = [*bits.get(switch, {}).items()]
                for number, bit in homes[:1] if self.problem.is_test[action] else homes:
                    touched[number] = touched.get(number, 0) | bit
        return touches

    def _share(self, action: int) -> float:
        """The bound shares a price among an action's moves, and the cuts that it makes."""
        touched = self.touches[action]
        whole = {stage for stage, mask in touched.items() if not mask and len(touched) > 1}
        cuts = [cut for cut in whole ^ {stage + 1 for stage in whole} if 0 < cut < len(self.stages)]
        share = self.costs[action] / max(len(cuts) + len(touched) - len(whole), 1)
        if cuts and self.is_allowed[action]:
            self.cuts[cuts] = self.cuts[cuts].clip(max=share)
        return share

    def _shared_needs(self, action: int) -> int:
        return sum(1 << at for at, setup in enumerate(self.shared) if setup in self.needs[action])

    def plant(self) -> Plant:
        problem, sites = self.problem, self.ways.sites.tolist()
        journeys = self.ways.journeys[:, :, 0].copy()
        actions_at: list[list[int]] = [[] for _ in self.stages]
        for action in sorted(range(len(sites)), key=self.shares.__getitem__):
            for stage in self.touches[action]:
                actions_at[stage].append(action)
        stages, reaches = list[tuple[Any, ...]](), np.zeros((len(journeys), len(self.stages)))
        for number, actions in enumerate(actions_at):
            first, table = len(self.moves), self.table_size
            self._add_stage(number, actions)
            mends = [at for at in actions if self.is_allowed[at] and not problem.is_test[at]]
            if (places := {sites[at] for at in mends}) and NONE not in places:
                reaches[:, number] = journeys[:, [*places]].min(axis=1)
            needs = np.bitwise_and.reduce([*map(self._shared_needs, mends)] or [0])
            dear = sum(self.costs) + self.setups[number].sum()
            odd_tests = [at for at in actions if self.touches[at][number] == NONE]
            is_watched = any(len(self.touches[at]) > 1 for at in odd_tests)
            layout = first, len(self.moves), table, needs, self._witnesses(number, actions)
            stages.append((self.cuts[number], dear, *layout, bool(odd_tests), is_watched))
        ends = pairwise(np.cumsum([0, *map(len, self.parts)]).tolist())
        rows = [
            (
                self.costs[at], each.success, each.miss, each.false_alarm, self._shared_needs(at),
                sites[at], *next(ends), each.verb == "test", self.is_allowed[at],
            )
            for at, each in enumerate(problem.actions)
        ]  # fmt: skip
        moves = [tuple(move.get(field, 0) for field in MOVE.names or ()) for move in self.moves]
        return Plant(
            np.array(rows, ACTION),
            np.array([move for parts in self.parts for move in parts], np.int64),
            np.array(moves, MOVE),
            np.array(stages, STAGE),
            np.concatenate(self.worlds).astype(WORLD),
            self.setups,
            journeys,
            reaches,
            problem.alarm is not None,
        )

    def _witnesses(self, number: int, actions: list[int]) -> int:
        """The switches of a stage that some test reads and some unsure repair mends, as bits."""
        read = mended = 0
        for action in actions:
            if self.is_allowed[action] and self.problem.is_test[action]:
                read |= self.touches[action][number]
            elif self.is_allowed[action] and self.problem.actions[action].success < 1:
                mended |= self.touches[action][number]
        return read & mended

    def _add_stage(self, number: int, actions: list[int]) -> None:
        stage, first, problem = self.stages[number], len(self.moves), self.problem
        flags: dict[tuple[str, int], int] = {}

        def flag(kind: str, owner: int) -> int:
            if (bit := flags.setdefault((kind, owner), len(flags))) >= MOST_FLAGS:
                raise TooLargeError
            self.setups[number, bit] = self.ways.setups[owner, 0] if kind == "setup" else 0
            return 1 << bit

        def add(**fields: Any) -> int:
            at = len(self.moves)
            usual = {"success": 1, "table": NONE, "twin": at, "mend": NONE}
            self.moves.append(usual | fields | {"stage": number, "slot": 2 * (at - first)})
            return at

        own = self._add_table(stage.is_open)
        add(table=self.table_size - len(own), is_test=True, is_whole=True)
        add()
        shown = {
            switch: flag("shown", switch)
            for switch in stage.switches
            if problem.needs_proof[switch] and problem.actions[switch].false_alarm
        }
        for action in actions:
            said, mask = problem.actions[action], self.touches[action][number]
            is_alone = len(self.touches[action]) == 1
            if not mask and not is_alone:
                self.parts[action].append(first + READ)
                continue
            needs = sum(flag("setup", at) for at in self.needs[action] if at not in self.shared)
            move = {"action": action, "price": self.shares[action], "needs": needs}
            move["mask"] = max(mask, 0)
            is_unsure = said.success < 1 or (said.errs and is_alone)
            if said.verb == "test":
                move |= {"is_test": True, "is_whole": not mask}
                if mask <= 0:
                    size = len(self._add_table(stage.readings[action]))
                    move["table"] = self.table_size - size
                move |= {"twin": add(**move)} if is_unsure else {}
                move |= {"miss": said.miss, "false_alarm": said.false_alarm} if is_unsure else {}
                move["marks"] = shown.get(action, 0)
            else:
                touched = problem.inference.touched[action]
                move["clears"] = sum(shown.get(switch, 0) for switch in touched)
                move["marks"] = flag("tried", action) if is_unsure else 0
                move |= {"twin": add(**move | {"mask": 0})} if is_unsure else {}
                move["success"] = said.success
                move["price"], move["premium"] = self._mend_prices(action)
                move["proof"] = self._proof(action, shown) if said.needs_proof else 0
            self.parts[action].append(add(**move, is_usable=self.is_allowed[action]))
        moves = self.moves[first:]
        if len(moves) > MOST_MOVES:
            raise TooLargeError
        for switch in stage.switches:
            if self.touches[switch].keys() == {number}:
                self.moves[self.parts[switch][0]]["mend"] = self.parts[problem.size + switch][0]
        is_odd = any(self.touches[action][number] == NONE for action in actions)
        own["deciding"] = NONE if is_odd else _deciding(stage)
        own["cure"] = _cures(stage, moves)

    def _mend_prices(self, action: int) -> tuple[float, float]:
        """An even share would cheapen the cure. So closed stages are charged little for a mend
        that they share, and the open one pays the rest as a premium."""
        share, touched, size = self.shares[action], self.touches[action], self.problem.size
        if len(touched) < 2 or self.is_for_guesses:
            return self.costs[action], 0
        own = [self.costs[size + at] for stage in touched for at in self.stages[stage].switches]
        if share >= max(own) and not self.problem.alarm:
            return share, 0
        little = min(share, self.usual_price) if action >= 2 * size else 0
        premium = len(touched) * (share - little)
        return little + premium, premium

    def _proof(self, action: int, shown: dict[int, int]) -> int:
        return shown.get(action - self.problem.size, SURELY)

    def _add_table(self, is_open: Any) -> Records:
        self.worlds.append(table := np.zeros(len(is_open), WORLD))
        table["is_open"] = is_open
        self.table_size += len(table)
        return table


def _deciding(stage: Stage) -> Any:
    """For each set of switches, those that the stage depends on while all others are closed."""
    worlds, bits = np.arange(len(stage.is_open)), [1 << at for at in range(len(stage.switches))]
    deciding = sum((stage.is_open & ~stage.is_open[worlds & ~bit]) * bit for bit in bits)
    for bit in bits:
        deciding = deciding | np.take(deciding, worlds & ~bit)
    return deciding


def _cures(stage: Stage, moves: list[dict[str, Any]]) -> Floats:
    worlds, cures = np.arange(len(stage.is_open)), np.where(stage.is_open, np.inf, 0)
    for move in moves:
        if move.get("is_usable") and not move.get("is_test"):
            cures = np.minimum(cures, move["price"] + cures[worlds & ~move["mask"]])
    return cures
