"""Turn a user's files into a `Scenario`, and run plans and experiments on it.

A file is read from the top of this list down, and imports run the same way:

- `experiment`, `planning`, `rates` and the generators are what a user calls.
- `loading` and `assembly` build a scenario from the keys of a `scenario_file`.
- One reader for each kind of model: `topology`, `fault_tree`, `matrix_file` and `tickets`.
- `entries`, `figure_columns` and `headings` read any table of named things with figures.
- `table` and `workbooks` give the cells of a file, and `measures` converts their units.

Four words recur. A key is our name for a property, such as `mtbf`. A heading is what a user writes
above a column. A figure is the value of a key. A mend is the part of an error message that tells
the user what to do.
"""

from ..simulator.scenario import Scenario
from .assembly import build_scenario
from .examples import example_summaries, example_text
from .experiment import compare, problem_of, replay, sweep
from .generators import random_network, scenario_text
from .loading import load
from .planning import plan, worth
from .rates import estimate
from .saved_plan import load_plan, save_plan

__all__ = [
    "Scenario",
    "build_scenario",
    "compare",
    "estimate",
    "example_summaries",
    "example_text",
    "load",
    "load_plan",
    "plan",
    "problem_of",
    "random_network",
    "replay",
    "save_plan",
    "scenario_text",
    "sweep",
    "worth",
]
