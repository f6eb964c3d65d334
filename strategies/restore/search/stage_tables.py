"""Builds the `StageTables` of a restore problem: the arrays whose layout is in `tables.py`.

`inputs.py` calls this file. Its first three functions are the only ones through which the search
reads the problem's figures. With n switches, action i tests switch i and action n + i replaces it.

- A *world* of a stage is one state of its switches, as an integer with a bit set for each switch
  that is open. A *truth table* has a record for each world.
- A *move* is what one action does to one stage. Its *twin* is the same test with no errors, or the
  same repair when it fails.
- A stage's *flags* are bits that record what has been done to it: which of its own set-ups are
  made, which unsure repairs were tried, and which erring tests have read open. A set-up that does
  not belong to just one stage is *shared*, and has a bit in a mask of its own.
- A replacement *needs proof* if it is allowed only once its switch is surely open or has read open.
- A *hub* (`stages.py`) is a switch that lies in several stages.
- A *cut* is a place between two stages where a section test can tell the two sides apart.

The lower bound adds up costs that it finds for each stage and each cut alone. So an action's price
is divided among its moves and its cuts, in such a way that no world is charged more than the whole
price. docs/restore-search.md has the proof, under "The bound".
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ....networks.action import Action
from ....networks.arrays import Bools, Floats, Ints, Records
from ....networks.network import OPEN
from ...jobs.outage.numbering import Numbering
from ...jobs.outage.restoring import RestoreJob
from ...knowledge import Inference
from .stages import Stage
from .tables import (
    ACTION,
    ALL_BITS,
    MAX_STAGE_FLAGS,
    MAX_STAGE_MOVES,
    MAX_STAGES,
    MOVE,
    NONE,
    READ_MOVE,
    STAGE,
    WORLD,
    StageTables,
    TooLargeError,
)

_WHOLE_STAGE, _PART_OF_STAGE = 0, ALL_BITS
"""In place of the bits of some switches, for what a section test reads of a stage."""

_NEVER_RAISED = 1 << MAX_STAGE_FLAGS
"""The proof flag of a replacement that must wait until its switch is surely open."""

_ROUNDING_MARGIN = 1e-12
"""Taken off a lower bound on a chance, so that rounding cannot make it too high."""


class ProblemData(NamedTuple):
    """What the search needs to know of a problem. Every price includes the price of time."""

    inference: Inference
    """The logic of the circuit and of the section tests, and the switches of each action."""
    actions: Sequence[Action]
    numbering: Numbering
    costs: Floats
    """Each action's own price."""
    is_test: list[bool]
    is_allowed: list[bool]
    sites: list[int]
    """The site of each action, or NONE for anywhere."""
    journeys: Floats
    """`[start, end]` is the price of the cheapest route between two sites."""
    start_site: int
    """Where the crew stood before the `history`, with nothing set up."""
    setups_needed: list[list[int]]
    """For each action, all the set-ups that it needs, directly or through other set-ups."""
    setup_prices: Floats
    p: Floats
    q: Floats
    """Each switch's chances of being closed and open, before the outage is taken into account."""
    alarm_rates: Floats | None
    """Each switch's rate of failure, if the outage began with an alarm."""
    recovers: Bools
    """Whether each switch comes back by itself."""
    history: Ints
    """A row of an action and its outcome, for each step that has already been taken."""

    @property
    def has_alarm(self) -> bool:
        return self.alarm_rates is not None


def read_problem(problem: RestoreJob) -> ProblemData:
    model = problem.model
    tariff = problem.tariff.arrays(problem.origin.place)
    price_column = 0  # the other column has durations
    need_ranges = pairwise(tariff.need_starts)
    odds = model.alarm or model.plain
    history = [problem.actions.numbered(name, outcome) for name, outcome in problem.history]
    return ProblemData(
        inference=model.inference,
        actions=model.actions,
        numbering=model.numbering,
        costs=problem.costs,
        is_test=model.is_test.tolist(),
        is_allowed=model.allowed.tolist(),
        sites=tariff.sites.tolist(),
        journeys=tariff.journeys[:, :, price_column].copy(),
        start_site=tariff.site,
        setups_needed=[tariff.needs[start:end].tolist() for start, end in need_ranges],
        setup_prices=tariff.setups[:, price_column],
        p=odds.p,
        q=odds.q,
        alarm_rates=model.alarm.rates if model.alarm else None,
        recovers=np.array([name in model.recovers for name in model.plain.names]),
        history=np.array(history, np.int64).reshape(-1, 2),
    )


def is_searchable(problem: RestoreJob) -> bool:
    """Whether every fault can be mended, and the history alone leads to the problem's start."""
    return not problem.may_get_stuck and problem.replayed(problem.history) == problem.start


def chance_stages_closed(problem: RestoreJob, switches: list[int]) -> float:
    """A lower bound on the chance that the stages of these switches are all closed at the start.

    It is the union bound, 1 − Σ P(the stage is open). After a history it is just 0.
    """
    if not switches:
        return 1.0
    if problem.history:
        return 0.0
    stages = np.setdiff1d(problem.model.inference.stage_of[switches], [NONE])
    p_open = problem.model.prior.marginals(problem.origin.known).stages[stages, OPEN]
    return 1 - float(p_open.sum()) - _ROUNDING_MARGIN


def build_tables(data: ProblemData, stages: list[Stage], shares_mend_prices: bool) -> StageTables:
    """The tables for these stages. Raises TooLargeError if they exceed a limit of `tables.py`.

    Without `shares_mend_prices`, each stage is charged the whole price of a mend of several stages.
    That guides a search for a plan better, but it gives no lower bound.
    """
    if len(stages) > MAX_STAGES:
        raise TooLargeError
    return _TableBuilder(data, stages, shares_mend_prices).build()


class _StageFlags:
    """Hands out the flags of one stage, each as a mask of one bit, at its first mention.

    `setup_prices` is the stage's row of the table, in which `made` writes each price by its bit.
    """

    def __init__(self, setup_prices: Floats) -> None:
        self._setup_prices = setup_prices
        self._bits: dict[tuple[str, int], int] = {}
        self.read_open: dict[int, int] = {}
        """For each switch that has such a flag, the flag that its erring test has read open."""

    def add_read_open(self, switch: int) -> None:
        self.read_open[switch] = 1 << self._bit("read open", switch)

    def tried(self, repair: int) -> int:
        return 1 << self._bit("tried", repair)

    def made(self, setup: int, price: float) -> int:
        bit = self._bit("made", setup)
        self._setup_prices[bit] = price
        return 1 << bit

    def _bit(self, kind: str, subject: int) -> int:
        bit = self._bits.setdefault((kind, subject), len(self._bits))
        if bit >= MAX_STAGE_FLAGS:
            raise TooLargeError
        return bit


class _TableBuilder:
    """Builds one `StageTables`.

    `touches` is the result of `_touched_stages`. `shares` and `cut_prices` are those of
    `_share_prices`.
    """

    def __init__(self, data: ProblemData, stages: list[Stage], shares_mend_prices: bool) -> None:
        self.data = data
        self.stages = stages
        self.shares_mend_prices = shares_mend_prices
        self.costs: list[float] = data.costs.tolist()
        self.touches = _touched_stages(data, stages)
        self.median_test_price = _median_test_price(data)
        self.shares, self.cut_prices = _share_prices(data, self.touches, len(stages))
        self.shared_setups = _shared_setups(data, self.touches)

        # The tables, which grow a stage at a time. A move is a dict of the fields of a MOVE.
        self.setup_prices = np.zeros((len(stages) + 1, MAX_STAGE_FLAGS))
        self.setup_prices[-1, : len(self.shared_setups)] = data.setup_prices[self.shared_setups]
        self.moves: list[dict[str, Any]] = []
        self.moves_of_action: list[list[int]] = [[] for _ in data.actions]
        self.truth_tables: list[Records] = []
        self.world_count = 0
        self.stage_records = np.zeros(len(stages), STAGE)

    def build(self) -> StageTables:
        # Cheap moves come first, so that `cure_costs.py` can pass over more of the dear ones.
        actions_by_stage: list[list[int]] = [[] for _ in self.stages]
        for action in sorted(range(len(self.costs)), key=self.shares.__getitem__):
            for stage_id in self.touches[action]:
                actions_by_stage[stage_id].append(action)
        # From each site, the cheapest journey to a mend of each stage. It is 0 if some mend can be
        # made from anywhere.
        journeys_to_mend = np.zeros((len(self.data.journeys), len(self.stages)))
        for stage_id, actions in enumerate(actions_by_stage):
            self._add_moves(stage_id, actions)
            self._describe_stage(stage_id, actions)
            sites = {self.data.sites[mend] for mend in self._allowed_mends(actions)}
            if sites and NONE not in sites:
                journeys_to_mend[:, stage_id] = self.data.journeys[:, list(sites)].min(axis=1)

        return StageTables(
            actions=self._action_records(),
            parts=np.array([move for moves in self.moves_of_action for move in moves], np.int64),
            moves=np.array([_move_row(move) for move in self.moves], MOVE),
            stages=self.stage_records,
            worlds=np.concatenate(self.truth_tables).astype(WORLD),
            setup_prices=self.setup_prices,
            journeys=self.data.journeys,
            journeys_to_mend=journeys_to_mend,
            has_alarm=self.data.has_alarm,
        )

    def _action_records(self) -> Records:
        data = self.data
        part_starts = np.cumsum([0, *map(len, self.moves_of_action)])
        records = np.zeros(len(data.actions), ACTION)
        records["cost"] = data.costs
        records["success"] = [action.success for action in data.actions]
        records["miss"] = [action.miss for action in data.actions]
        records["false_alarm"] = [action.false_alarm for action in data.actions]
        records["shared_setups"] = list(map(self._shared_setup_bits, range(len(records))))
        records["site"] = data.sites
        records["first_part"] = part_starts[:-1]
        records["end_part"] = part_starts[1:]
        records["is_test"] = data.is_test
        records["is_allowed"] = data.is_allowed
        return records

    def _shared_setup_bits(self, action: int) -> int:
        """The mask of the shared set-ups that an action needs."""
        needed = self.data.setups_needed[action]
        return sum(1 << bit for bit, setup in enumerate(self.shared_setups) if setup in needed)

    def _allowed_mends(self, actions: list[int]) -> list[int]:
        data = self.data
        return [
            action for action in actions if data.is_allowed[action] and not data.is_test[action]
        ]

    def _describe_stage(self, stage_id: int, actions: list[int]) -> None:
        """Complete a stage's record, once its moves have been added."""
        record = self.stage_records[stage_id]
        record["cut_price"] = self.cut_prices[stage_id]
        record["price_ceiling"] = sum(self.costs) + self.setup_prices[stage_id].sum()
        setups = [self._shared_setup_bits(mend) for mend in self._allowed_mends(actions)]
        record["shared_setups"] = np.bitwise_and.reduce(setups) if setups else 0
        record["witnesses"] = self._witnesses(stage_id, actions)
        partial_tests = [test for test in actions if self.touches[test][stage_id] == _PART_OF_STAGE]
        record["is_read_in_part"] = bool(partial_tests)
        record["is_read_with_others"] = any(len(self.touches[test]) > 1 for test in partial_tests)

    def _witnesses(self, stage_id: int, actions: list[int]) -> int:
        """The bits of a stage's switches that some test reads and some unsure repair mends."""
        read = 0
        mended = 0
        for action in actions:
            if not self.data.is_allowed[action]:
                continue
            if self.data.is_test[action]:
                read |= self.touches[action][stage_id]
            elif self.data.actions[action].success < 1:
                mended |= self.touches[action][stage_id]
        return read & mended

    def _add_moves(self, stage_id: int, actions: list[int]) -> None:
        """Add a stage's truth tables, and the moves of the `actions` that touch it."""
        data = self.data
        stage = self.stages[stage_id]
        record = self.stage_records[stage_id]
        first_move = len(self.moves)
        record["first_move"] = first_move
        table = self._add_truth_table(stage.is_open)
        record["table"] = table
        worlds = self.truth_tables[-1]

        flags = _StageFlags(self.setup_prices[stage_id])
        for switch in stage.switches:
            needs_proof = data.actions[data.numbering.replacement_of(switch)].needs_proof
            if needs_proof and data.actions[switch].false_alarm:
                flags.add_read_open(switch)

        # Every stage begins with two moves that no plan can choose. READ_MOVE reads the whole
        # stage, and serves each test that reads it whole beside others. KEEP_MOVE changes nothing.
        self._add_move(stage_id, table=table, is_test=True, reads_whole_stage=True)  # READ_MOVE
        self._add_move(stage_id)  # KEEP_MOVE
        for action in actions:
            touched = self.touches[action]
            if touched[stage_id] == _WHOLE_STAGE and len(touched) > 1:
                move_id = first_move + READ_MOVE
            elif data.is_test[action]:
                move_id = self._add_test(stage_id, action, flags)
            else:
                move_id = self._add_mend(stage_id, action, flags)
            self.moves_of_action[action].append(move_id)
        record["end_move"] = len(self.moves)
        if len(self.moves) - first_move > MAX_STAGE_MOVES:
            raise TooLargeError

        # Point the test of each switch to the move that replaces that switch.
        for switch in stage.switches:
            if self.touches[switch].keys() == {stage_id}:  # a hub is tested in its first stage only
                test_move = self.moves[self.moves_of_action[switch][0]]
                replacement = data.numbering.replacement_of(switch)
                test_move["replacement"] = self.moves_of_action[replacement][0]
        # A switch that the stage does not depend on may still change the reading of a part.
        is_read_in_part = any(self.touches[test][stage_id] == _PART_OF_STAGE for test in actions)
        worlds["relevant"] = ALL_BITS if is_read_in_part else _relevant_switches(stage)
        worlds["cure_cost"] = _seen_cure_costs(stage, self.moves[first_move:])

    def _add_test(self, stage_id: int, test: int, flags: _StageFlags) -> int:
        """Add a test's move, after its error-free twin if it needs one. Returns its number."""
        action = self.data.actions[test]
        touched = self.touches[test][stage_id]
        fields = self._common_fields(test, flags)
        fields["is_test"] = True
        if touched in (_WHOLE_STAGE, _PART_OF_STAGE):
            fields["table"] = self._add_truth_table(self.stages[stage_id].readings[test])
            fields["reads_whole_stage"] = touched == _WHOLE_STAGE
        else:
            fields["switches"] = touched
        # A test of several stages errs as a whole, which `beliefs.apply_action` allows for.
        if action.errs and len(self.touches[test]) == 1:
            fields["twin"] = self._add_move(stage_id, **fields)
            fields["miss"] = action.miss
            fields["false_alarm"] = action.false_alarm
        fields["raises_flags"] = flags.read_open.get(test, 0)
        return self._add_move(stage_id, **fields, is_allowed=self.data.is_allowed[test])

    def _add_mend(self, stage_id: int, mend: int, flags: _StageFlags) -> int:
        """Add a mend's move, after its failing twin if it needs one. Returns its number."""
        data = self.data
        action = data.actions[mend]
        fields = self._common_fields(mend, flags)
        mended = data.inference.switches_of[mend]
        fields["clears_flags"] = sum(flags.read_open.get(switch, 0) for switch in mended)
        if action.success < 1:
            fields["raises_flags"] = flags.tried(mend)
            fields["twin"] = self._add_move(stage_id, **fields)  # which closes no switches
        fields["switches"] = self.touches[mend][stage_id]
        fields["success"] = action.success
        fields["price"], fields["premium"] = self._mend_charge(mend)
        if action.needs_proof:
            replaced_switch = data.numbering.switch_of(mend)
            fields["proof_flags"] = flags.read_open.get(replaced_switch, _NEVER_RAISED)
        return self._add_move(stage_id, **fields, is_allowed=data.is_allowed[mend])

    def _common_fields(self, action: int, flags: _StageFlags) -> dict[str, Any]:
        """The fields that tests and mends set alike: the action, its share and its own set-ups."""
        setup_flags = 0
        for setup in self.data.setups_needed[action]:
            if setup not in self.shared_setups:
                setup_flags += flags.made(setup, self.data.setup_prices[setup])
        return {"action": action, "price": self.shares[action], "setup_flags": setup_flags}

    def _mend_charge(self, mend: int) -> tuple[float, float]:
        """What the bound charges each stage for a mend, and how much of that is a *premium*.

        An even share of a mend of k stages could make each cure seem far too cheap. So a closed
        stage is charged only a small part s of the price c, and an open one also pays the premium
        c − k × s. The bound counts the premium for only one stage in any world, so the charges come
        to at most k × s + (c − k × s) = c. The even share serves, with no premium, if there is no
        alarm and it undercuts no replacement.
        """
        data = self.data
        touched = self.touches[mend]
        if len(touched) < 2 or not self.shares_mend_prices:
            return self.costs[mend], 0
        share = self.shares[mend]
        switches = [switch for stage_id in touched for switch in self.stages[stage_id].switches]
        replacements = map(data.numbering.replacement_of, switches)
        dearest_replacement = max(self.costs[replacement] for replacement in replacements)
        if share >= dearest_replacement and not data.has_alarm:
            return share, 0
        # The only replacement that touches several stages is that of a hub.
        replaces_hub = not data.numbering.is_other(mend)
        small_part = 0 if replaces_hub else min(share, self.median_test_price)
        premium = len(touched) * (share - small_part)
        return small_part + premium, premium

    def _add_move(self, stage_id: int, **fields: Any) -> int:
        """Append a move and return its number. A field that has no default here is 0."""
        move_id = len(self.moves)
        # A stage belief remembers two outcomes for each move of its stage, in the moves' order.
        link_offset = 2 * (move_id - int(self.stage_records["first_move"][stage_id]))
        defaults = {"success": 1, "table": NONE, "twin": move_id, "replacement": NONE}
        self.moves.append(defaults | fields | {"stage": stage_id, "link_offset": link_offset})
        return move_id

    def _add_truth_table(self, is_open: Bools) -> int:
        """Append a table of WORLDs, and return where it begins."""
        table = np.zeros(len(is_open), WORLD)
        table["is_open"] = is_open
        self.truth_tables.append(table)
        start = self.world_count
        self.world_count += len(table)
        return start


def _move_row(move: dict[str, Any]) -> tuple[Any, ...]:
    """The fields of a move in the order of a MOVE, with 0 for each that it lacks."""
    return tuple(move.get(name, 0) for name in MOVE.names or ())


def _touched_stages(data: ProblemData, stages: list[Stage]) -> list[dict[int, int]]:
    """For each action, the stages that it touches, each with the bits of its switches there.

    A section test has _WHOLE_STAGE or _PART_OF_STAGE in place of bits. A hub is mended in all its
    stages, but tested only in the first.
    """
    inference = data.inference
    touches: list[dict[int, int]] = [{} for _ in data.actions]
    places: dict[int, list[tuple[int, int]]] = {}  # each switch's stages, with its bit in each
    for stage_id, stage in enumerate(stages):
        for position, switch in enumerate(stage.switches):
            places.setdefault(switch, []).append((stage_id, 1 << position))
        for test, reading in stage.readings.items():
            is_whole = reading is stage.is_open or (reading == stage.is_open).all()
            touches[test][stage_id] = _WHOLE_STAGE if is_whole else _PART_OF_STAGE
    for action, touched in enumerate(touches):
        if action in inference.series:  # a section test, which the loop above has dealt with
            continue
        for switch in inference.switches_of[action]:
            found = places.get(switch, [])
            if data.is_test[action]:
                found = found[:1]
            for stage_id, bit in found:
                touched[stage_id] = touched.get(stage_id, 0) | bit
    return touches


def _median_test_price(data: ProblemData) -> float:
    """The median price of checking one switch: by its test, or if it has none by replacing it."""
    checks = [
        switch if data.is_allowed[switch] else data.numbering.replacement_of(switch)
        for switch in range(data.numbering.size)
    ]
    return float(np.median(data.costs[checks]))


def _share_prices(
    data: ProblemData, touches: list[dict[int, int]], stage_count: int
) -> tuple[list[float], Floats]:
    """Divide each action's price evenly among the cuts that it makes and its other moves.

    A test of several stages makes a cut at each end of a run of stages that it reads whole, except
    at the ends of the line. Cut k lies just before stage k. Returns each action's share, and for
    each cut the least share of the tests that make it, or inf.
    """
    shares: list[float] = []
    cut_prices = np.full(stage_count, np.inf)
    for action, cost in enumerate(data.costs.tolist()):
        touched = touches[action]
        read_whole: set[int] = set()
        if len(touched) > 1:
            read_whole = {stage for stage, bits in touched.items() if bits == _WHOLE_STAGE}
        # Cut k ends a run if just one of the stages k − 1 and k is read whole.
        run_ends = read_whole ^ {stage + 1 for stage in read_whole}
        cuts = [cut for cut in run_ends if 0 < cut < stage_count]
        other_moves = len(touched) - len(read_whole)
        share = cost / max(len(cuts) + other_moves, 1)
        shares.append(share)
        if cuts and data.is_allowed[action]:
            cut_prices[cuts] = cut_prices[cuts].clip(max=share)
    return shares, cut_prices


def _shared_setups(data: ProblemData, touches: list[dict[int, int]]) -> list[int]:
    """The set-ups that do not belong to just one stage. Each one's bit is its place in the list."""
    stages_of: dict[int, set[int]] = {}
    for needed, touched in zip(data.setups_needed, touches, strict=True):
        for setup in needed:
            # An action that touches no stage counts as touching NONE.
            stages_of.setdefault(setup, set()).update(touched or [NONE])
    shared = [setup for setup, stages in stages_of.items() if len(stages) > 1 or NONE in stages]
    if len(shared) > MAX_STAGE_FLAGS:
        raise TooLargeError
    return shared


def _relevant_switches(stage: Stage) -> Ints:
    """For each world, the bits of the switches in the minimal cut sets that lie within it."""
    worlds = np.arange(len(stage.is_open))
    bits = [1 << position for position in range(len(stage.switches))]
    # A switch is critical in a world if closing it alone closes the stage.
    relevant = np.zeros_like(worlds)
    for bit in bits:
        is_critical = stage.is_open & ~stage.is_open[worlds & ~bit]
        relevant[is_critical] |= bit
    # It is relevant in a world if it is critical in some subset of that world.
    for bit in bits:
        relevant |= relevant[worlds & ~bit]
    return relevant


def _seen_cure_costs(stage: Stage, moves: list[dict[str, Any]]) -> Floats:
    """For each world, the least price of mends that close the stage, if none of them fails.

    It is inf if no mends do. As in the knapsack problem, each mend in turn is either added to the
    best cure or left out. The mend turns a world into `world &  switches`.
    """
    worlds = np.arange(len(stage.is_open))
    costs = np.where(stage.is_open, np.inf, 0)
    for move in moves:
        if move.get("is_allowed") and not move.get("is_test"):
            costs = np.minimum(costs, move["price"] + costs[worlds & ~move["switches"]])
    return costs
