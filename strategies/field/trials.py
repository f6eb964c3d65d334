"""A table of what each action shows in sample worlds, for trying edits to a written procedure.

The editor judges a changed flowchart by following it through the same worlds as the old one, which
is far quicker than costing it exactly. `Trials` (`charts/trial_kernels.py`) holds those worlds and
the prices. The *usual* worlds are drawn by their chances, and weighted by how often each came up.
The *rare* ones have next to no weight, and are there so that no edit overlooks an unlikely fault.
"""

import numpy as np

from ...networks.arrays import Worlds
from ..charts.trial_kernels import Trials
from ..charts.trials import distinct, incidents, static_table, trials_of
from ..core.flow import Flow
from ..jobs.job import Job
from ..jobs.static_model import StaticModel
from .tuning import DEFAULT_TUNING


def field_trials(job: Job[StaticModel], flow: Flow) -> Trials | None:
    """The table for the plan whose `flow`, its steps in each state, is given.

    It is None if tests err or plans guess, since a world must fix each outcome and the right
    ending. Those endings are read off the plan, so it is None too if the flow is empty or
    incomplete.
    """
    model = job.model
    if job.conclusions or not (model.is_exact and flow.is_whole and len(flow.diagram)):
        return None
    rng = np.random.default_rng(0)
    usual, weights = distinct(_outcomes(model, incidents(job, rng)), rng)
    rare = _outcomes(model, model.rare_worlds(job.start, rng, DEFAULT_TUNING.rare_worlds))
    return trials_of(job, static_table(job, flow.diagram, usual, weights, rare), job.tariff)


def _outcomes(model: StaticModel, worlds: Worlds) -> Worlds:
    """A row for each world, with the outcome of each action at its first attempt."""
    no_repeats = np.zeros(len(worlds), np.int64)
    actions = range(len(model.actions))
    columns = [model.read(worlds, np.full(len(worlds), action), no_repeats) for action in actions]
    return np.column_stack(columns).astype(np.uint8)
