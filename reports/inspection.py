"""The answer of `inspect`, for any problem, in figures or in symbols.

It has up to two parts. The structure is the bare network or D-matrix, with its merit factors or its
coverage. The ratings are those of the job's actions, where the job puts things right.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from rich.console import Group, RenderableType

from ..networks import InputError, Problem, Verdict
from ..networks.exact import figure_names
from ..networks.matrix import DMatrix
from ..networks.network import network_of
from ..networks.wording import Rating
from ..simulator.scenario import Scenario
from ..strategies.posing import posed
from .matrix_inspection import matrix_json, matrix_text
from .network_inspection import decided_json, network_json, network_text
from .ratings import best_rated, rating_formulas_text, ratings_json, ratings_text


class Symbols(NamedTuple):
    """A request for formulas in place of figures."""

    keep: Collection[str] | None = None
    """The figures to leave as symbols, such as "C_s3". All of them, if None."""
    latex: bool = False


class _Inspection(NamedTuple):
    """What there is to show."""

    structure: Problem | Verdict | None
    """What is left of it after the given outcomes, or their verdict. None if it is not shown."""
    symbols: Symbols | None
    """How to show it. The kept figures no longer include those that only the job has."""
    ratings: list[Rating]


def inspection_json(
    subject: Scenario | Problem,
    given: Mapping[str, str] | None = None,
    symbols: Symbols | None = None,
) -> dict[str, object]:
    """The figures of a network or a D-matrix; and under `actions`, the ratings of a job's."""
    structure, symbols, ratings = _inspect(subject, given or {}, symbols, with_q=False)
    if symbols is None:
        actions = ratings_json(best_rated(ratings))
    else:
        from .notation import Notation

        actions = ratings_json(ratings, Notation())
    data = {} if structure is None else _figures_json(structure, symbols)
    if actions:
        data["actions"] = actions
    return data


def inspection_text(
    subject: Scenario | Problem,
    given: Mapping[str, str] | None = None,
    symbols: Symbols | None = None,
    most: int | None = None,
) -> RenderableType:
    """The same for a terminal, with at most `most` rows in a table of figures."""
    structure, symbols, ratings = _inspect(subject, given or {}, symbols, with_q=True)
    figures = "" if structure is None else _figures_text(structure, symbols, most)
    if not ratings:
        return figures
    if symbols is not None:
        return f"{figures}\n\n{rating_formulas_text(ratings, symbols.latex)}".lstrip()
    table = ratings_text(ratings, _bare_problem(subject).actions.units, most)
    return Group(table) if structure is None else Group(figures, "", table)


def _bare_problem(subject: Scenario | Problem) -> Problem:
    return subject.problem if isinstance(subject, Scenario) else subject


def _inspect(
    subject: Scenario | Problem, given: Mapping[str, str], symbols: Symbols | None, with_q: bool
) -> _Inspection:
    """Work out both parts after the `given` outcomes. With `with_q`, formulas write 1 - p as q."""
    problem = _bare_problem(subject)
    is_check = isinstance(subject, Scenario) and subject.settings.job == "check"
    job = problem if is_check else posed(subject)
    # An outcome of a replacement or of a section test means nothing to the bare structure.
    own_tests = {name.casefold() for name in problem.names}
    knows_given = all(name.casefold() in own_tests for name in given)
    has_own_structure = job is not problem and knows_given

    ratings = list[Rating]()
    if symbols is None:
        try:
            state = job.guidance.state_given(given)
        except InputError:
            # Outcomes that rule out an outage leave no job, but still a structure to show.
            if not has_own_structure:
                raise
        else:
            ratings = job.wording.ratings(state)
            verdict = None if knows_given else job.verdict(state)
            if verdict is not None:
                return _Inspection(verdict, None, [])
    elif not given:
        ratings = job.wording.rating_formulas(symbols.keep, with_q)
        if ratings and symbols.keep:
            own_figures = () if job is problem else figure_names(problem)
            symbols = symbols._replace(keep=_less_job_figures(symbols.keep, ratings, own_figures))

    if ratings and not has_own_structure:
        return _Inspection(None, symbols, ratings)
    return _Inspection(_structure_after(problem, given, symbols), symbols, ratings)


def _less_job_figures(
    keep: Collection[str], ratings: list[Rating], own_figures: Collection[str]
) -> list[str]:
    """`keep` without the figures that only the ratings have, which the structure would refuse.

    A name that neither knows stays, so that it is refused.
    """
    in_ratings = set[str]()
    for rating in ratings:
        in_ratings.update(symbol.name for symbol in (rating.cure + rating.price).free_symbols)
    return [name for name in keep if name in own_figures or name not in in_ratings]


def _structure_after(
    problem: Problem, given: Mapping[str, str], symbols: Symbols | None
) -> Problem | Verdict:
    """What is left of a network or a D-matrix after some outcomes, or a network's verdict."""
    state = problem.guidance.state_given(given)
    if network_of(problem) is not None:
        verdict = problem.verdict(state)
        if verdict is not None:
            return verdict
    elif symbols is not None:
        raise InputError("only a network has merit factors in symbols; try plan --formula")
    if not given:
        return problem
    return problem.remainder(state).described((), problem.actions.units)


def _figures_json(structure: Problem | Verdict, symbols: Symbols | None) -> dict[str, object]:
    if isinstance(structure, Verdict):
        return decided_json(structure, symbolic=symbols is not None)
    network = network_of(structure)
    if network is None:
        return matrix_json(_matrix(structure))
    if symbols is None:
        return network_json(network)
    from .formulas import symbolic_json

    return symbolic_json(network, symbols.keep)


def _figures_text(
    structure: Problem | Verdict, symbols: Symbols | None, most: int | None
) -> RenderableType:
    if isinstance(structure, Verdict):
        return f"The circuit is {structure}, whatever any further test would show."
    network = network_of(structure)
    if network is None:
        return matrix_text(_matrix(structure))
    if symbols is None:
        return network_text(network, most)
    from .formulas import symbolic_text

    return symbolic_text(network, symbols.keep, symbols.latex)


def _matrix(problem: Problem) -> DMatrix:
    if not isinstance(problem, DMatrix):
        raise InputError(f"{problem.kind} has no figures to inspect; try plan")
    return problem
