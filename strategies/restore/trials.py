"""The outcomes of an outage in sample worlds, for trying edits to a flowchart.

A mend changes its world. So the table holds the sample, and then every world that some mends can
leave of it with the circuit still open, found by a breadth-first search.
"""

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.kernels import kernel
from ...networks.luck import SEED_BYTES
from ...networks.network import CLOSED, OPEN
from ..charts.trial_kernels import CURED, MENDS, NO_ENDING, Trials
from ..charts.trials import WorldTable, as_keys, distinct, incidents, static_table, trials_of
from ..charts.tuning import EDITING
from ..core.flow import Flow
from ..jobs.outage.blame import DownJob
from ..jobs.outage.restoring import RestoreJob
from ..jobs.outage.switches import SwitchModel
from ..jobs.outage.worlds import CircuitArrays, act
from .tuning import DEFAULT_TUNING, RestoreRuleTuning


def restore_trials(job: RestoreJob, tuning: RestoreRuleTuning = DEFAULT_TUNING) -> Trials | None:
    """None if the work cannot always be finished, or the table would be too large."""
    if job.may_get_stuck or job.start.ending:
        return None
    model = job.model
    rng = np.random.default_rng(0)
    drawn = _unseeded_incidents(job, rng)
    never_replaced = ~model.allowed[model.numbering.replacements]
    probes = _probe_worlds(model, never_replaced, tuning.probes, drawn.shape[1], rng)
    rare = probes[: tuning.probes // 5]  # the minimal cuts
    for most in EDITING.most_worlds, EDITING.most_worlds // tuning.fewer_worlds_divisor:
        usual, weights = distinct(drawn, rng, most)
        if tables := _with_mended_worlds(model, np.vstack((usual, rare))):
            outcomes, onward = tables
            weights = np.append(weights, np.full(len(rare), EDITING.rare_weight))
            endings = np.full(len(outcomes), NO_ENDING, np.int32)
            table = WorldTable(weights, outcomes, onward, endings, probe(model, probes))
            return trials_of(job, table, job.tariff, model.barred)
    return None


def down_trials(
    job: DownJob, flow: Flow, tuning: RestoreRuleTuning = DEFAULT_TUNING
) -> Trials | None:
    """For a plan that has this flow. None where tests err."""
    model = job.model
    if not (model.is_exact and flow.is_whole and len(flow.diagram)):
        return None
    rng = np.random.default_rng(0)
    usual, weights = distinct(_unseeded_incidents(job, rng), rng)
    rare = _probe_worlds(model, ~model.mendable, tuning.probes, usual.shape[1], rng)
    table = static_table(job, flow.diagram, probe(model, usual), weights, probe(model, rare))
    return trials_of(job, table, job.tariff, model.barred)


def _unseeded_incidents(job: DownJob, rng: np.random.Generator) -> Worlds:
    """A trial has its own luck for errors, so worlds that differ only in their seeds are one."""
    drawn = incidents(job, rng)
    drawn[:, -SEED_BYTES:] = 0
    return drawn


def _probe_worlds(
    model: SwitchModel, always_closed: np.ndarray, count: int, width: int, rng: np.random.Generator
) -> Worlds:
    """Up to `count` outages of any chance: a fifth are minimal cuts, and most are unions of two.

    Each starts with every switch open, and closes them in a random order unless that would close
    the circuit. The last fifth stop early, and so are denser. Every unsure repair fails in them.
    """
    size = model.size
    fifth = count // 5
    rows = np.arange(count)
    closed = np.zeros((count, size), np.uint8)
    closed[:, always_closed] = CLOSED
    orders = rng.random((count, size)).argsort(axis=1)
    for turn, switches in enumerate(orders.T):
        going = rows[(rows < count - fifth) | (turn < size * (rows % 10) / 10)]
        before = closed[going, switches[going]]
        closed[going, switches[going]] = CLOSED
        is_closed = model.plain.is_closed(closed[going])
        closed[going[is_closed], switches[going[is_closed]]] = before[is_closed]
    closed[fifth:-fifth] &= closed[rng.integers(fifth, size=count - 2 * fifth)]
    worlds = np.zeros((count, width), np.uint8)
    worlds[:, :size] = closed
    return worlds[~model.plain.is_closed(closed)]


def _with_mended_worlds(model: SwitchModel, worlds: Worlds) -> tuple[Worlds, Ints] | None:
    """The `outcomes` and `onward` of `Trials`, for these worlds and all that mends leave."""
    numbers: dict[bytes, int] = {}
    for number, key in enumerate(as_keys(worlds).tolist()):
        numbers.setdefault(key, number)
    all_outcomes, all_onward = [], []
    count = len(worlds)
    while len(worlds):  # each turn takes the worlds that the last one found
        if count * len(model.actions) > EDITING.most_cells:
            return None
        outcomes = probe(model, worlds)
        rows, actions = np.nonzero(outcomes == MENDS)
        mended = worlds[rows]
        outcomes[rows, actions] = _acted(model, mended, actions)
        is_still_open = outcomes[rows, actions] == OPEN

        keys = as_keys(mended[is_still_open]).tolist()
        fresh = [key for key in dict.fromkeys(keys) if key not in numbers]
        numbers.update(zip(fresh, range(count, count + len(fresh)), strict=True))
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
    """What each action truly shows in each world, or MENDS if it changes that world."""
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
    return _act_each.sized(5 * len(worlds))(truthful, worlds, actions)


@kernel
def _act_each(circuit: CircuitArrays, worlds: Worlds, actions: Ints) -> Worlds:
    """The outcome of `actions[i]` in `worlds[i]`, for each i."""
    attempts = np.zeros(len(circuit.reads), np.int64)
    outcomes = np.empty(len(worlds), np.uint8)
    for at in range(len(worlds)):
        outcomes[at] = act(circuit, worlds[at], attempts, int(actions[at]))
    return outcomes
