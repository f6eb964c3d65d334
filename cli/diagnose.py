"""`switchdiag diagnose`: a guided diagnosis, with answers from a person or from a pipe."""

import sys
from contextlib import suppress
from io import TextIOWrapper
from shutil import get_terminal_size
from typing import Annotated

import typer

from .options import (
    Column,
    Down,
    Effort,
    Given,
    Input,
    MissionTime,
    Switches,
    known_outcomes,
    named_columns,
)

Strategy = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A strategy's name, or file.py:function.  [default: auto, or a saved plan's steps]",
    ),
]


def diagnose(
    source: Input,
    strategy: Strategy = None,
    given: Given = "",
    down: Down = False,
    effort: Effort = None,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
) -> None:
    """At the rack: be told what to test next, one test at a time.

    Answer each test with its outcome, or with undo, skip, help or quit. Answers may come from a
    pipe. The last line is the verdict.
    """
    from ..networks import InputError
    from ..reports.dialogue import converse
    from ..scenarios import load
    from ..scenarios.planning import open_strategy
    from ..strategies import Budget
    from ..strategies.session import QUICK, Session
    from .output import print_notes

    scenario = load(source, switches, mission_time, columns=named_columns(column))
    print_notes(scenario.notes)
    saved = None if strategy else scenario.saved_plan
    session = Session(
        saved or scenario,
        open_strategy(strategy or "auto"),
        given=known_outcomes(given),
        down=down,
        budget=QUICK if effort is None else Budget(effort),
    )
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # stray bytes are just a mistyped answer
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its arrow keys)
        with suppress(EOFError):
            converse(session, scenario.title, _ask_person, columns=get_terminal_size().columns)
        return
    try:
        converse(session, scenario.title, _ask_pipe)
    except EOFError:
        raise InputError(f"the answers ended at {session.next_test}; add a line for it") from None


def _ask_person(question: str) -> str:
    """Ask at a terminal. After Ctrl-C or Ctrl-D, the closing lines start on a line of their own."""
    try:
        return input(question)
    except (EOFError, KeyboardInterrupt):
        print()
        raise


def _ask_pipe(question: str) -> str:
    """The question is a whole line, so that a program at the other end can read it."""
    from ..reports.wording import one_line

    print(question.rstrip(), flush=True)
    answer = input()
    print(f"> {one_line(answer.strip())}")
    return answer
