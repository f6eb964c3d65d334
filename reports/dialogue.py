"""The conversation of `diagnose`: advice out, one line in, until the session is over."""

from collections.abc import Callable

from ..networks import InputError
from ..strategies.session import Session
from .session import (
    HELP,
    advice_lines,
    closing_lines,
    deduction_lines,
    narrowing_line,
    opening_lines,
    question,
)
from .wording import one_line, shortened

_COMMANDS = "skip", "undo", "help", "?", "quit"

_LONGEST_MESSAGE = 300
"""In characters. A message may quote what was typed, which can be of any length."""


def converse(
    session: Session,
    title: str = "Diagnosis",
    ask: Callable[[str], str] = input,
    say: Callable[[str], None] = print,
    columns: int | None = None,
) -> None:
    """Run `session` to its end, or until `quit`. The last line said is the verdict.

    `ask` puts a question and returns the answer, and `say` shows text, wrapped to `columns`.
    If `ask` raises, as at the end of the input, the closing lines are still said.
    """
    say("\n".join(opening_lines(session, title)))
    try:
        while session.next_test is not None:
            advice = session.advice()
            warning = [] if session.verdict_within_reach else [narrowing_line(session)]
            say("\n".join(["", *warning, *advice_lines(session, advice, columns)]))
            move = None
            while move is None:
                typed = ask(f"{question(session, advice)} ")
                move = _act_on(session, typed, say)
            if move == "quit":
                break
            if move == "answer":
                for line in deduction_lines(session):
                    say(line)
    finally:
        say("\n".join(["", *closing_lines(session)]))


def _act_on(session: Session, typed: str, say: Callable[[str], None]) -> str | None:
    """Carry out a typed line, and return the move: "answer", "skip", "undo" or "quit".

    After help or a mistake it returns None, and the same question stands.
    """
    typed = typed.strip().removeprefix("\ufeff")  # a piped file may start with a byte order mark
    problem = session.problem
    test = problem.test_named(session.next_test or "")
    is_outcome = problem.actions.outcome_words(test).has(typed)
    command = typed.casefold().removeprefix("/")
    move = command if command in _COMMANDS and not is_outcome else "answer"
    if move in ("help", "?"):
        say(HELP)
        return None
    try:
        if move == "skip":
            session.skip()
        elif move == "undo":
            session.undo()
        elif is_outcome:
            session.answer(typed, None)
        elif move == "answer":
            other_test, _, outcome = typed.rpartition("=")
            session.answer(outcome, other_test.strip() or None)
    except InputError as error:
        message = shortened(one_line(str(error)), _LONGEST_MESSAGE)
        sentence = message if message.endswith("?") else f"{message}."
        say(f"   Try again: {sentence}" if typed else "   Type an outcome, or help.")
        return None
    return move
