"""The outcomes of field work in sample worlds, for trying edits to a written procedure."""

import numpy as np

from ...networks.arrays import Worlds
from ..charts.trial_kernels import Trials
from ..charts.trials import distinct, incidents, static_table, trials_of
from ..core.flow import Flow
from ..jobs.job import Job
from ..jobs.static_model import StaticModel
from .tuning import FIELD


def field_trials(job: Job[StaticModel], flow: Flow) -> Trials | None:
    """For a plan that has this flow. None where tests err or plans guess."""
    model = job.model
    if job.conclusions or not (model.is_exact and flow.is_whole and len(flow.diagram)):
        return None
    rng = np.random.default_rng(0)
    usual, weights = distinct(_outcomes(model, incidents(job, rng)), rng)
    rare = _outcomes(model, model.rare_worlds(job.start, rng, FIELD.rare_worlds))
    return trials_of(job, static_table(job, flow.diagram, usual, weights, rare), job.tariff)


def _outcomes(model: StaticModel, worlds: Worlds) -> Worlds:
    """A row for each world, with the outcome of each action."""
    never = np.zeros(len(worlds), np.int64)
    actions = range(len(model.actions))
    columns = [model.read(worlds, np.full(len(worlds), action), never) for action in actions]
    return np.column_stack(columns).astype(np.uint8)
