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


def converse(
    session: Session,
    title: str = "Diagnosis",
    ask: Callable[[str], str] = input,
    say: Callable[[str], None] = print,
    columns: int | None = None,
) -> None:
    """Run `session` to its end, or until `quit`. The last line said is the verdict.

    If `ask` raises, as at the end of the input, the closing lines are still said.
    """
    say("\n".join(opening_lines(session, title)))
    try:
        while session.next_test is not None:
            advice = session.advice()
            warning = [] if session.verdict_within_reach else [narrowing_line(session)]
            say("\n".join(["", *warning, *advice_lines(session, advice, columns)]))
            while not (move := _tried(session, ask(f"{question(session, advice)} "), say)):
                pass
            if move == "quit":
                break
            for line in deduction_lines(session) if move == "answer" else ():
                say(line)
    finally:
        say("\n".join(["", *closing_lines(session)]))


def _tried(session: Session, typed: str, say: Callable[[str], None]) -> str | None:
    """Act on a line, and name the move. None if the same question stands."""
    typed = typed.strip().removeprefix("\ufeff")
    problem = session.problem
    is_outcome = problem.outcome_words(problem.test_named(session.next_test or "")).has(typed)
    command = typed.casefold().removeprefix("/")
    move = command if command in _COMMANDS and not is_outcome else "answer"
    try:
        if move in ("help", "?"):
            say(HELP)
            return None
        if move == "skip":
            session.skip()
        elif move == "undo":
            session.undo()
        elif move == "answer":
            name, _, word = ("", "", typed) if is_outcome else typed.rpartition("=")
            session.answer(word, name.strip() or None)
    except InputError as error:
        message = shortened(one_line(str(error)), 300)
        say(f"   Try again: {message}." if typed else "   Type an outcome, or help.")
        return None
    return move
