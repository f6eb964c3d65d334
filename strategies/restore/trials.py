"""The outcomes of an outage in sample worlds, for trying edits to a flowchart.

*Trials* (`charts/trial_kernels.py`) are tables of what each action shows in each of a fixed sample
of worlds, on which a changed flowchart can be costed quickly. This file builds them for the restore
job, and for the *down* job, which only tests an open circuit. `kind.py` and `short.py` call it.

A world is a row of bytes: OPEN (0) or CLOSED (1) for each switch, 1 for each unsure repair that
will work, and a seed for the errors of tests. The *usual* worlds are drawn by their chances. The
*probes* are outages that are made up whatever their chance, so that no edit forgets the unlikely
ones. A *minimal cut* is a set of open switches that opens the circuit, and has none to spare.

A mend changes its world. So the restore job's table holds the sample, and then every world that
some mends can leave of it with the circuit still open, found by a breadth-first search.
"""

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.kernels import kernel
from ...networks.luck import SEED_BYTES
from ...networks.network import CLOSED, OPEN
from ..charts.trial_kernels import CURED, MENDS, NO_ENDING, Trials
from ..charts.trials import WorldTable, as_keys, distinct, incidents, static_table, trials_of
from ..charts.tuning import DEFAULT_EDITING_TUNING
from ..core.flow import Flow
from ..jobs.outage.blame import DownJob
from ..jobs.outage.restoring import RestoreJob
from ..jobs.outage.switches import SwitchModel
from ..jobs.outage.worlds import CircuitArrays, act
from .tuning import DEFAULT_TUNING, RestoreRuleTuning

_STEPS_PER_ACTION = 5
"""Rough loop steps, from which the kernel tells whether it is worth compiling."""


def restore_trials(job: RestoreJob, tuning: RestoreRuleTuning = DEFAULT_TUNING) -> Trials | None:
    """The trials of a restore job.

    Returns None if the work is over already or cannot always be finished, or if the table would be
    too large even with fewer worlds.
    """
    if job.may_get_stuck or job.start.ending:
        return None
    model = job.model
    rng = np.random.default_rng(0)
    drawn = _unseeded_incidents(job, rng)
    never_replaced = ~model.allowed[model.numbering.replacements]
    probes = _probe_worlds(model, never_replaced, drawn.shape[1], rng, tuning)
    # The probes that are minimal cuts also join the sample, with a tiny weight each.
    rare = probes[: tuning.probe_group_size]
    most_worlds = DEFAULT_EDITING_TUNING.most_worlds
    for most in most_worlds, most_worlds // tuning.fewer_worlds_divisor:
        usual, weights = distinct(drawn, rng, most)
        tables = _with_mended_worlds(model, np.vstack((usual, rare)))
        if tables is not None:
            outcomes, onward = tables
            weights = np.append(weights, np.full(len(rare), DEFAULT_EDITING_TUNING.rare_weight))
            # No verdict ends the work in any world: only a cure does.
            endings = np.full(len(outcomes), NO_ENDING, np.int32)
            table = WorldTable(weights, outcomes, onward, endings, probe(model, probes))
            return trials_of(job, table, job.tariff, model.barred)
    return None


def down_trials(
    job: DownJob, flow: Flow, tuning: RestoreRuleTuning = DEFAULT_TUNING
) -> Trials | None:
    """The trials for editing a plan of the down job. `flow` holds its flowchart and its states.

    The plan gives the right verdict in each world. Returns None if tests can err, if the flow is
    incomplete, or if the plan has no steps.
    """
    model = job.model
    if not (model.is_exact and flow.is_whole and len(flow.diagram)):
        return None
    rng = np.random.default_rng(0)
    usual, weights = distinct(_unseeded_incidents(job, rng), rng)
    rare = _probe_worlds(model, ~model.mendable, usual.shape[1], rng, tuning)
    table = static_table(job, flow.diagram, probe(model, usual), weights, probe(model, rare))
    return trials_of(job, table, job.tariff, model.barred)


def _unseeded_incidents(job: DownJob, rng: np.random.Generator) -> Worlds:
    """A large sample of worlds, with their seeds set to 0.

    Trials decide for themselves when a test errs, so worlds that differ only in their seeds should
    count as one.
    """
    drawn = incidents(job, rng)
    drawn[:, -SEED_BYTES:] = 0
    return drawn


def _probe_worlds(
    model: SwitchModel,
    always_closed: np.ndarray,
    width: int,
    rng: np.random.Generator,
    tuning: RestoreRuleTuning,
) -> Worlds:
    """Up to `tuning.probes` outages, as rows of `width` bytes in which every unsure repair fails.

    Each starts with every switch open but those `always_closed`, and closes them in a random order
    unless that would close the circuit. That leaves a minimal cut. The first group of rows stay so.
    The last group stop early, and so have more faults. Each row between those groups is united with
    a random row of the first.
    """
    size = model.size
    count = tuning.probes
    group = tuning.probe_group_size
    rows = np.arange(count)
    goes_to_end = rows < count - group
    grades = tuning.dense_probe_grades
    early_stops = size * (rows % grades) / grades  # the turn at which each of the others stops
    closed = np.zeros((count, size), np.uint8)
    closed[:, always_closed] = CLOSED
    orders = rng.random((count, size)).argsort(axis=1)
    for turn, switches in enumerate(orders.T):
        going = rows[goes_to_end | (turn < early_stops)]
        before = closed[going, switches[going]]
        closed[going, switches[going]] = CLOSED
        is_closed = model.plain.is_closed(closed[going])
        # Where that has closed the circuit, put the switch back as it was.
        closed[going[is_closed], switches[going[is_closed]]] = before[is_closed]
    partners = rng.integers(group, size=count - 2 * group)
    closed[group:-group] &= closed[partners]  # a switch is open if it is open in either
    worlds = np.zeros((count, width), np.uint8)
    worlds[:, :size] = closed
    return worlds[~model.plain.is_closed(closed)]


def _with_mended_worlds(model: SwitchModel, worlds: Worlds) -> tuple[Worlds, Ints] | None:
    """Two tables, by world and action, for these `worlds` and then for all that mends leave.

    The first table is the action's true outcome. The second is the number of the world that the
    action leaves, or CURED if it closes the circuit. Returns None if they would be too large.
    """
    numbers: dict[bytes, int] = {}  # the row of each world in the tables, by the world's bytes
    for number, key in enumerate(as_keys(worlds).tolist()):
        numbers.setdefault(key, number)
    all_outcomes = []
    all_onward = []
    count = len(worlds)  # of all the worlds that have been found
    while len(worlds):  # each turn takes the worlds that the last one found
        if count * len(model.actions) > DEFAULT_EDITING_TUNING.most_cells:
            return None
        outcomes = probe(model, worlds)
        # Make each mend that changes a world, on a copy. Its outcome is the state of the circuit.
        rows, actions = np.nonzero(outcomes == MENDS)
        mended = worlds[rows]
        outcomes[rows, actions] = _acted(model, mended, actions)
        is_still_open = outcomes[rows, actions] == OPEN

        keys = as_keys(mended[is_still_open]).tolist()
        fresh = [key for key in dict.fromkeys(keys) if key not in numbers]
        numbers.update(zip(fresh, range(count, count + len(fresh)), strict=True))
        # Any other action leaves its world as it is.
        own_numbers = np.arange(count - len(worlds), count, dtype=np.int32)
        onward = np.repeat(own_numbers[:, None], len(model.actions), axis=1)
        onward[rows, actions] = CURED
        onward[rows[is_still_open], actions[is_still_open]] = [numbers[key] for key in keys]

        all_outcomes.append(outcomes)
        all_onward.append(onward)
        worlds = np.frombuffer(b"".join(fresh), np.uint8).reshape(-1, worlds.shape[1])
        count += len(worlds)
    return np.vstack(all_outcomes), np.vstack(all_onward)


def probe(model: SwitchModel, worlds: Worlds) -> Worlds:
    """`[world, action]` is what the action truly shows, or MENDS if it changes that world."""
    probed = np.empty((len(worlds), len(model.actions)), np.uint8)
    for action, switches in enumerate(model.inference.switches_of):
        after = worlds.copy()
        outcomes = _acted(model, after, np.full(len(worlds), action))
        is_changed = (after[:, switches] != worlds[:, switches]).any(axis=1)
        probed[:, action] = np.where(is_changed, MENDS, outcomes)
    return probed


def _acted(model: SwitchModel, worlds: Worlds, actions: Ints) -> Worlds:
    """The true outcome of one action in each world. A mend changes its row of `worlds`."""
    truthful = model.arrays._replace(errors=np.zeros_like(model.arrays.errors))
    return _act_each.sized(_STEPS_PER_ACTION * len(worlds))(truthful, worlds, actions)


@kernel
def _act_each(circuit: CircuitArrays, worlds: Worlds, actions: Ints) -> Worlds:
    """The outcome of `actions[i]` in `worlds[i]`, for each i."""
    attempts = np.zeros(len(circuit.reads), np.int64)  # `act` needs these only to draw errors
    outcomes = np.empty(len(worlds), np.uint8)
    for at in range(len(worlds)):
        outcomes[at] = act(circuit, worlds[at], attempts, int(actions[at]))
    return outcomes
