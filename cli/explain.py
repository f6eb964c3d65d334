"""`switchdiag explain`: why a plan is what it is, in symbols."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import (
    DEFAULT_GIGABYTES,
    Column,
    Effort,
    Input,
    Json,
    MemoryLimit,
    MissionTime,
    Switches,
    TimeLimit,
    named_columns,
)
from .symbol_options import Keep, Latex, kept_figures

if TYPE_CHECKING:
    from ..networks import Problem

app = typer.Typer(
    rich_markup_mode=None,
    no_args_is_help=True,
    help="Show why: the worth of tests, break-even points, formulas, and the papers' theorems.",
)

Vary = Annotated[
    str, typer.Option(metavar="FIGURE", help="One cost or chance, such as C_s3, p_s1 or q_s1.")
]


@app.command()
def worth(
    source: Input,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    effort: Effort = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = DEFAULT_GIGABYTES,
    json: Json = False,
) -> None:
    """Show what each test is worth: the cost without it."""
    from .. import scenarios
    from ..reports.worth import worth_json, worth_text
    from .output import print_json, print_notes, search_budget, show

    scenario = scenarios.load(source, switches, mission_time, columns=named_columns(column))
    with search_budget(effort, time_limit, memory_limit) as budget:
        found = scenarios.worth(scenario, budget)
    print_notes(scenario.notes)
    if json:
        print_json({**worth_json(found), "notes": scenario.notes})
    else:
        show(worth_text(found))


@app.command("break-even")
def break_even(
    source: Input,
    vary: Vary,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    searches: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most searches each way from the present.")
    ] = 200,
    effort: Effort = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = DEFAULT_GIGABYTES,
    json: Json = False,
) -> None:
    """Find where one figure makes another plan the best."""
    from ..reports.what_if import break_even_json, break_even_text
    from ..strategies.insight.break_even import break_even
    from .output import print_json, search_budget, show

    problem = _problem(source, switches, column, mission_time)
    with search_budget(effort, time_limit, memory_limit) as budget:
        found = break_even(problem, vary, budget, searches)
    if json:
        print_json(break_even_json(found))
    else:
        show(break_even_text(found))


@app.command()
def difference(
    source: Input,
    first: Annotated[str, typer.Argument(metavar="STRATEGY")],
    second: Annotated[str, typer.Argument(metavar="OTHER")],
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    keep: Keep = None,
    latex: Latex = False,
    effort: Effort = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = DEFAULT_GIGABYTES,
    json: Json = False,
) -> None:
    """Write the gap between two strategies as a formula."""
    from ..networks.stopping import time_share
    from ..reports.what_if import difference_json, difference_text
    from ..strategies import plan
    from .output import print_json, search_budget, show

    problem = _problem(source, switches, column, mission_time)
    kept = kept_figures(keep)
    with search_budget(effort, time_limit, memory_limit) as budget:
        with time_share(0.5):  # the other half is for the second strategy
            one = plan(problem, first, budget).uninterrupted()
        other = plan(problem, second, budget).uninterrupted()
    if json:
        print_json(difference_json(one, other, kept))
    else:
        show(difference_text(one, other, kept, latex))


@app.command()
def curve(
    source: Input,
    vary: Vary,
    factor: Annotated[
        str, typer.Option(metavar="NAME", help="f1 to f5, smf, pmf, delta_p, delta_q or birnbaum.")
    ] = "f5",
    low: Annotated[float | None, typer.Option(metavar="X", help="Where the plot starts.")] = None,
    high: Annotated[float | None, typer.Option(metavar="X", help="Where the plot ends.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it as .png, .svg or .pdf.")
    ] = None,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
) -> None:
    """Write or plot a merit factor against one figure."""
    from ..reports.what_if import merit_curve_text
    from ..strategies.insight.merit_curve import merit_curve
    from .output import show

    problem = _problem(source, switches, column, mission_time, output=plot)
    found = merit_curve(problem, vary, factor, low, high)
    if plot is None:
        show(merit_curve_text(found))
        return
    from ..reports.drawings.merit_curve import plot_merit_curve
    from ..reports.drawings.style import save_figure

    save_figure(plot_merit_curve(found), plot)


@app.command()
def identities(source: Input, mission_time: MissionTime = None) -> None:
    """Derive Banks's Lemma I and Theorem I for a network. It needs no figures."""
    from ..reports.theorems import identities_text
    from ..strategies.insight.identities import verify_identities
    from .output import show

    found = verify_identities(_problem(source, mission_time=mission_time, shape_only=True))
    show(identities_text(found))
    raise typer.Exit(0 if found.hold else 1)


@app.command()
def enumeration(
    trees: Annotated[bool, typer.Option("--trees", help="List each candidate too.")] = False,
) -> None:
    """Count the trees that Banks's prunings leave."""
    from ..reports.theorems import enumeration_text
    from ..strategies.insight.enumeration import census, deep_networks
    from .output import show

    networks = [*deep_networks(4), *deep_networks(5)]  # the sizes that Banks's memo counts
    show(enumeration_text([census(network) for network in networks], trees))


@app.command()
def consecutive(
    source: Input,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    effort: Effort = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = DEFAULT_GIGABYTES,
) -> None:
    """Check Berlekamp's Theorem IV on each pair of switches."""
    from ..reports.theorems import consecutive_text
    from ..strategies.insight.consecutive import consecutive_losses
    from .output import search_budget, show

    problem = _problem(source, switches, column, mission_time)
    with search_budget(effort, time_limit, memory_limit) as budget:
        pairings = consecutive_losses(problem, budget)
    show(consecutive_text(pairings))


@app.command()
def splitting(
    source: Input,
    effort: Effort = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = DEFAULT_GIGABYTES,
) -> None:
    """Set splitting beside the optimum and its bounds."""
    from ..reports.theorems import splitting_text
    from ..strategies.insight.splitting_gap import splitting_gap
    from .output import search_budget, show

    problem = _problem(source)
    with search_budget(effort, time_limit, memory_limit) as budget:
        gap = splitting_gap(problem, budget)
    show(splitting_text(gap))


@app.command("hard-family")
def hard_family(
    m: Annotated[int, typer.Argument(metavar="M", min=1)],
    n: Annotated[int, typer.Argument(metavar="N", min=2, max=1000)],
) -> None:
    """Work out K_A and K_B for Garey and Graham's P(M, N)."""
    from ..reports.theorems import hard_family_text

    print(hard_family_text(m, n))


def _problem(
    source: list[str],
    switches: Path | None = None,
    column: list[str] | None = None,
    mission_time: str | None = None,
    output: Path | None = None,
    shape_only: bool = False,
) -> "Problem":
    """Load the input's plain problem, which leaves out field work, and print the notes on it.

    `output` is a file that the command will write. With `shape_only`, figures may be missing.
    """
    from ..scenarios import load
    from ..scenarios.files import check_outputs
    from .output import print_notes

    scenario = load(
        source, switches, mission_time, columns=named_columns(column), shape_only=shape_only
    )
    check_outputs([output], scenario.sources)
    print_notes(scenario.notes + scenario.plain_notes)
    if scenario.settings.job == "restore":
        print_notes(["This explains the check job (is the circuit closed?), not the restore job."])
    return scenario.problem
