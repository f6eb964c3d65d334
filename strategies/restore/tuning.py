"""The numbers that tune the rules, the fallback and the short flowcharts for an open circuit.

None of them can make a plan wrong or a bound invalid. `python -m benchmarks.restore` measures
`auto`, which is held against `suspect` and ends in the fallback. `python -m benchmarks.breadth`
times the commands. The restore search has its own record, in `search/tuning.py`.

- A *round* (`rounds.py`) visits *stops*, which are stages or parts of them, in a fixed order. It
  gives each a *treatment* of tests and mends, until the circuit closes. A *suspect* is a switch
  that may be open, and on which the circuit still depends.
- The rule `suspect` looks ahead from a few *candidates*: actions that might beat the round. It
  costs the best of them again in *pairs*, with a second action after the first.
- The *fallback* (`fallback.py`) is a fixed flowchart that restores the circuit from any state.
- A short flowchart (`short.py`) is made by edits, which are costed on *trials*: a table of sample
  outages. It is then *proven* never to loop for ever, and *patched* wherever it would.
- The *down* job (`down.py`) only tests an open circuit, to name the switches that open it.
"""

from typing import NamedTuple


class RoundTuning(NamedTuple):
    """The part that the kernels of `rounds.py` take. numba would not see a change to a global."""

    middle_share: float = 0.3
    """For a stop in the middle of a round, this share of the other faults lies further on."""
    max_polished_stops: int = 24
    """A round of more stops keeps its greedy order, and has fewer treatments to choose from."""
    polishing_passes: int = 3
    """The most passes of local search over the order of a round."""
    max_move: int = 3
    """The most places by which local search moves a stop, unless it goes to an end."""
    fitting_sweeps: int = 3
    """How often each switch of a stage has its chance refitted."""


class RestoreRuleTuning(NamedTuple):
    # Rounds

    rounds: RoundTuning = RoundTuning()
    max_stop_width: int = 7
    """The most suspects in one stop. Its table has 3 to that power of rows."""
    min_youden_index: float = 0.01
    """A test whose 1 − miss − false alarm is nearer to 0 is priced as if it had this much."""

    # The look-ahead of `suspect`

    choice_work: float = 40_000
    """Counted microseconds for one choice. They set the look-ahead's width on a large network."""
    steps_per_candidate: float = 16
    """The work that one unit of that width is taken to need, in steps from state to state."""
    min_width: int = 2
    max_width: int = 5
    """The width is the number of section tests and repairs that are weighed against the round."""
    max_rivals: int = 3
    """The most candidates that go on to be costed in pairs."""
    own_action_margin: float = 0.02
    """A switch's test or replacement is costed in pairs unless it loses by this share or more."""
    other_action_margin: float = 0.1
    """The same for a section test or a repair."""
    unsurprising_chance: float = 0.7
    """After an outcome of more chance than this, a pair's second action must be costed, and the
    round's own estimate may not stand in for it."""
    min_section_chance: float = 0.02
    """A section test is looked for only after an outcome of more chance than this."""
    min_pairing_chance: float = 1e-3
    """The second action of a pair is tried only after an outcome of more chance than this."""
    negligible_chance: float = 1e-12
    """The look-ahead ignores an outcome of no more chance than this."""

    # The fallback, and the flowcharts that end in it

    max_bisection_depth: int = 40
    """The most tests on one way down. It keeps the work linear where every split is lopsided."""
    max_own_steps: int = 5000
    """The most steps that a flowchart has beside the fallback."""
    few_steps: int = 300
    remote_chance: float = 1e-12
    """Once a flowchart has over `few_steps`, a state of less chance than this gets no step."""

    # Short flowcharts

    first_length_factor: int = 4
    """Editing starts from a flowchart that is this many times too long."""
    max_first_length: int = 600
    """The most steps of that flowchart, beside the fallback."""
    probes: int = 1500
    """The outages, made up whatever their chance, in which no edit may go round for ever."""
    probe_group_divisor: int = 5
    """One in this many probes is a minimal set of faults, and as many again have very many faults.
    The rest are unions of two minimal sets."""
    dense_probe_grades: int = 10
    """The probes with very many faults come in this many evenly spaced densities."""
    fewer_worlds_divisor: int = 8
    """If the table of trials is too large, it is made again with its worlds divided by this."""
    proof_effort: float = 1.5
    """The most effort for one try at proving that an edited flowchart always ends."""
    max_proofs: int = 150
    """The most such tries. Each that fails leads to one patch."""
    overrun_factor: float = 1.5
    overrun_effort: float = 1
    """An edited flowchart is of no use until it is proven. So the proofs may go on until this
    factor times the budget, plus this effort, has been spent."""

    # The down job

    max_tests_searched: int = 100
    """With more useful tests than this, the search gets nowhere, and `auto` is the rule."""
    max_unfolded_steps: int = 10_000
    """The most steps of a plan that is written out. Few states share a step, since each remembers
    the faults that it has found. So a plan that passes this size is usually far larger."""
    layout_work: float = 2e5
    """Counted microseconds to write out a plan of the search, for each unit of its effort."""
    min_layout_effort: float = 0.1
    max_layout_effort: float = 10
    """For that purpose, the effort is taken to lie between these two."""

    @property
    def probe_group_size(self) -> int:
        """How many probes are minimal sets of faults."""
        return self.probes // self.probe_group_divisor


DEFAULT_TUNING = RestoreRuleTuning()
