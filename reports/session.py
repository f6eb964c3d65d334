"""The lines of a guided diagnosis: its opening, the advice before each test, and its close.

`dialogue.py` holds the conversation in which they are said.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from shlex import quote
from textwrap import wrap

from ..networks.action import Action
from ..networks.errors import some_of
from ..networks.outcomes import outcome_side, reading
from ..networks.units import Units
from ..networks.verdict import Verdict
from ..networks.wording import Belief
from ..strategies.session import Advice, Fact, Prospect, Session
from ..strategies.session.replanner import SEARCHES
from .card import instruction
from .wording import amount, cost_text, counted, describe_strategy, one_line, percent

HELP = """\
  OUTCOME       what the test showed, in the words of the question; c and o will do
                for closed and open, and so will ok, good or pass, and bad or fail
  NAME=OUTCOME  the outcome of another test that you made instead
  skip          this test cannot be made now: plan around it
  undo          take back the last answer or skip
  quit          stop, and print how to go on later
  Put / before a command if a test has an outcome of that name."""

# The most that are named in one place; the rest are only counted, or left out.
_MOST_SUSPECTS = 3
_MOST_OUTCOMES = 8
_MOST_GIVEN = 8
_MOST_ALSO_OPEN = 12
_MOST_NAMES = 20

_NARROWEST_TEXT = 20
"""In characters. Advice is wrapped no tighter, however narrow the terminal."""


def opening_lines(session: Session, title: str) -> list[str]:
    lines = [
        f"{title}: {session.problem.wording.purpose}.",
        "Answer each test with its outcome, or undo, skip, help, quit.",
    ]
    if given := [_pair(fact) for fact in session.news if not fact.deduced]:
        lines.append(f"Given: {some_of(given, _MOST_GIVEN)}.")
    return _safe([*lines, *deduction_lines(session)])


def advice_lines(session: Session, advice: Advice, columns: int | None = None) -> list[str]:
    """The next test, why it is next, the present odds and the cost to go, wrapped to `columns`."""
    order = instruction(_action(session, advice), advice.preparation)
    cost = cost_text(advice.cost, session.problem.actions.units)
    lines = [f"{session.moves + 1}. {order} (cost {cost})"]

    rows = _advice_rows(session, advice)
    label_width = max(len(label) for label, _ in rows)
    margin = label_width + 6  # the label, five spaces around it, and the terminal's last column
    for label, text in rows:
        pieces = wrap(text, max(columns - margin, _NARROWEST_TEXT)) if columns else [text]
        for piece in pieces:
            lines.append(f"   {label:{label_width}}  {piece}")
            label = ""  # only a row's first line has its label
    return _safe(lines)


def _advice_rows(session: Session, advice: Advice) -> list[tuple[str, str]]:
    """The label and the text of each row under the next test."""
    action = _action(session, advice)
    odds = session.odds
    rows = []
    if action.instructions:
        rows.append(("How", action.instructions))
    if odds:
        rows.append(("Odds now" if _are_verdicts(odds) else "Suspects", _odds(odds)))
    prospects = _in_order(action, advice)
    if len(prospects) > _MOST_OUTCOMES:
        prospects = sorted(prospects, key=lambda prospect: -prospect.chance)[:_MOST_OUTCOMES]
    for prospect in prospects:
        rows.append((f"If {reading(action, prospect.outcome)}", _prospect(session, prospect)))
    rows.append(("Why", _reason(session, advice)))
    rows.append(("To go", _cost_to_go(advice, session.problem.actions.units)))
    return rows


def question(session: Session, advice: Advice) -> str:
    """Such as "marker: closed or open?"."""
    action = _action(session, advice)
    words = [reading(action, prospect.outcome) for prospect in _in_order(action, advice)]
    return one_line(f"{advice.test}: {_joined(words, 'or')}?")


def _action(session: Session, advice: Advice) -> Action:
    return session.problem.actions[session.problem.test_named(advice.test)]


def _in_order(action: Action, advice: Advice) -> list[Prospect]:
    """The outcomes that the advised action may have. A test's good news comes first."""
    if action.verb != "test":
        return advice.prospects
    return sorted(
        advice.prospects, key=lambda prospect: outcome_side(action, prospect.outcome) != 0
    )


def _joined(words: list[str], conjunction: str) -> str:
    """Such as "a, b or c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def deduction_lines(session: Session) -> list[str]:
    """What the last answer proved of switches that were not tested."""
    facts = [fact for fact in session.news if fact.deduced]
    return _safe([f"By elimination, with no test: {_states(facts)}."] if facts else [])


def narrowing_line(session: Session) -> str:
    return one_line(
        f"No verdict is within reach without {some_of(session.skipped)}. "
        "The other tests can still narrow it down."
    )


def closing_lines(session: Session) -> list[str]:
    """What was spent and found. The last line is the verdict, or says why there is none."""
    spent = f"Spent: {cost_text(session.spent, session.problem.actions.units)}."
    verdict = session.verdict
    ending = _unfinished_lines(session) if verdict is None else _verdict_lines(session, verdict)
    return _safe([spent, *ending])


def _unfinished_lines(session: Session) -> list[str]:
    lines = []
    if session.odds:
        lines.append(f"Odds now: {_odds(session.odds)}.")
    if given := given_option(session):
        lines.append(f"To go on later, add: {given}")
    if session.verdict_within_reach:
        lines.append("No verdict: stopped before the end.")
    else:
        lines.append(f"No verdict is within reach without {some_of(session.skipped)}.")
    return lines


def _verdict_lines(session: Session, verdict: Verdict) -> list[str]:
    lines = []
    if session.problem.conclusions:
        lines.append(f"The chance that this verdict is wrong: {percent(session.doubt)}.")
    surely_open = [name for name, chance in session.odds if chance == 1]
    others = [name for name in surely_open if name not in verdict.faults]
    if verdict.faults and others:
        lines.append(f"Also found open: {some_of(others, _MOST_ALSO_OPEN)}.")
    label_names_faults = all(fault in verdict.label for fault in verdict.faults[:_MOST_NAMES])
    if not label_names_faults:
        lines.append(f"The verdict covers these faults: {some_of(verdict.faults, _MOST_NAMES)}.")
    conclusion = session.problem.wording.conclusion(verdict).removeprefix("verdict: ")
    return [*lines, f"Verdict: {conclusion}."]


def given_option(session: Session) -> str:
    """The option that starts a new session where this one stands, quoted for a shell.

    The second reading of a test is written NAME#2, and so on.
    """
    cells = []
    readings = Counter[str]()
    for fact in session.facts:
        if fact.deduced:
            continue
        readings[fact.test] += 1
        name = fact.test if readings[fact.test] == 1 else f"{fact.test}#{readings[fact.test]}"
        cells.append(_csv_cell(f"{name}={fact.outcome}"))
    return f"--given {quote(','.join(cells))}" if cells else ""


def _csv_cell(text: str) -> str:
    """`--given` is read as a line of CSV, so text with a comma or a quote goes in quotes."""
    if "," in text or '"' in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _pair(fact: Fact) -> str:
    return f"{fact.test}={fact.outcome}"


def _states(facts: Collection[Fact]) -> str:
    """Such as "a and b are open, and c is closed"."""
    clauses = []
    for outcome in dict.fromkeys(["open", "closed", *(fact.outcome for fact in facts)]):
        if names := [fact.test for fact in facts if fact.outcome == outcome]:
            is_few = len(names) <= _MOST_NAMES
            subject = _joined(names, "and") if is_few else some_of(names, _MOST_NAMES)
            clauses.append(f"{subject} {'is' if len(names) == 1 else 'are'} {outcome}")
    return ", and ".join(clauses)


def _odds(odds: Sequence[Belief]) -> str:
    """The chances of the circuit's two states, or of the leading suspects."""
    if _are_verdicts(odds):
        closed, opened = (belief.chance for belief in odds)
        return f"circuit closed {percent(closed, opened)}, open {percent(opened, closed)}"
    named = ", ".join(f"{label} ({percent(chance)})" for label, chance in odds[:_MOST_SUSPECTS])
    unnamed = len(odds) - _MOST_SUSPECTS
    return f"{named}, and {unnamed:,} more" if unnamed > 0 else named


def _are_verdicts(odds: Sequence[Belief]) -> bool:
    return tuple(belief.label for belief in odds) == ("closed", "open")


def _prospect(session: Session, prospect: Prospect) -> str:
    """The chance of an outcome, and what would be known after it."""
    odds = prospect.odds
    if prospect.verdict is not None:
        then = session.problem.wording.conclusion(prospect.verdict)
    elif _are_verdicts(odds):
        then = f"the circuit is {percent(odds[0].chance, odds[1].chance)} likely to be closed"
    elif odds:
        then = f"{counted(len(odds), 'suspect')} left"
        then += f", led by {odds[0].label} at {percent(odds[0].chance)}"
    else:
        then = "work goes on"
    return f"({percent(prospect.chance)}) {then}"


def _reason(session: Session, advice: Advice) -> str:
    if advice.proven_optimal:
        reason = "it starts the cheapest plan from here (proven)"
    elif advice.strategy in SEARCHES:
        reason = "it starts the best plan that a quick search finds"
    else:
        description = describe_strategy(advice.strategy) or "your own strategy chooses it"
        reason = f"{advice.strategy}: {description}"
    if advice.aim is not None:
        return f"{reason}, to show that the circuit is {advice.aim}"
    return reason


def _cost_to_go(advice: Advice, units: Units) -> str:
    if (to_go := advice.cost_to_go) is None:
        return "expected cost not worked out: too many tests are left"
    text = f"expected cost {cost_text(to_go.mean, units)}"
    if to_go.ci95 is not None:
        # What is left costs at least the next test, whatever the sample says.
        low, high = (amount(max(end, advice.cost), 3) for end in to_go.ci95)
        text = (
            f"expected cost about {cost_text(to_go.mean, units, 3)} (sampled; 95%: {low} to {high})"
        )
    return text if advice.aim is None else f"{text}, and more if that attempt fails"


def _safe(lines: list[str]) -> list[str]:
    """The lines with users' names kept from breaking them, or from sending control codes."""
    return [one_line(line) for line in lines]
