"""A guided session in words."""

from collections import Counter
from collections.abc import Collection, Sequence
from shlex import quote
from textwrap import wrap

from ..networks.action import Action
from ..networks.errors import some_of
from ..networks.outcomes import outcome_side, reading
from ..networks.problem import Belief
from ..networks.units import Units
from ..strategies.session import Advice, Fact, Prospect, Session
from ..strategies.session.session import SEARCHES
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

_MOST_SUSPECTS, _MOST_OUTCOMES = 3, 8


def opening_lines(session: Session, title: str) -> list[str]:
    lines = [
        f"{title}: {session.problem.goal}.",
        "Answer each test with its outcome, or undo, skip, help, quit.",
    ]
    if given := [_pair(fact) for fact in session.news if not fact.deduced]:
        lines.append(f"Given: {some_of(given, 8)}.")
    return _safe([*lines, *deduction_lines(session)])


def advice_lines(session: Session, advice: Advice, columns: int | None = None) -> list[str]:
    """The next test, why it is next, the present odds and the cost to go, wrapped to `columns`."""
    odds, units = session.odds, session.problem.figure_units
    action = _action(session, advice)
    rows = [
        ("How", action.instructions),
        ("Odds now" if _are_verdicts(odds) else "Suspects", _odds(odds)),
    ]
    rows = [row for row in rows if row[1]]
    prospects = _in_order(action, advice)
    if len(prospects) > _MOST_OUTCOMES:
        prospects = sorted(prospects, key=lambda prospect: -prospect.chance)[:_MOST_OUTCOMES]
    rows += [(f"If {reading(action, way.outcome)}", _prospect(session, way)) for way in prospects]
    rows += [("Why", _reason(session, advice)), ("To go", _cost_to_go(advice, units))]
    width = max(len(label) for label, _ in rows)
    head = f"{session.moves + 1}. {instruction(action, advice.preparation)}"
    lines = [f"{head} (cost {cost_text(advice.cost, units)})"]
    for label, text in rows:
        parts = wrap(text, max(columns - width - 6, 20)) if columns else [text]
        lines += [f"   {'' if k else label:{width}}  {part}" for k, part in enumerate(parts)]
    return _safe(lines)


def question(session: Session, advice: Advice) -> str:
    action = _action(session, advice)
    words = [reading(action, way.outcome) for way in _in_order(action, advice)]
    return one_line(f"{advice.test}: {_joined(words, 'or')}?")


def _action(session: Session, advice: Advice) -> Action:
    return session.problem.action(session.problem.test_named(advice.test))


def _in_order(action: Action, advice: Advice) -> list[Prospect]:
    """A test's good news comes first."""
    if action.verb != "test":
        return advice.prospects
    return sorted(advice.prospects, key=lambda way: outcome_side(action, way.outcome) != 0)


def _joined(words: list[str], conjunction: str) -> str:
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
    """The last line is the verdict, or says why there is none."""
    lines = [f"Spent: {cost_text(session.spent, session.problem.figure_units)}."]
    if (verdict := session.verdict) is None:
        lines += [f"Odds now: {_odds(session.odds)}."] * bool(session.odds)
        if given := given_option(session):
            lines.append(f"To go on later, add: {given}")
        if session.verdict_within_reach:
            return _safe([*lines, "No verdict: stopped before the end."])
        return _safe([*lines, f"No verdict is within reach without {some_of(session.skipped)}."])
    if session.problem.conclusions:
        lines.append(f"The chance that this verdict is wrong: {percent(session.doubt)}.")
    sure = (name for name, chance in session.odds if chance == 1 and verdict.faults)
    if others := [name for name in sure if name not in verdict.faults]:
        lines.append(f"Also found open: {some_of(others, 12)}.")
    if not all(fault in verdict.label for fault in verdict.faults[:20]):
        lines.append(f"Faults that fit the outcomes: {some_of(verdict.faults, 20)}.")
    return _safe(
        [*lines, f"Verdict: {session.problem.conclusion(verdict).removeprefix('verdict: ')}."]
    )


def given_option(session: Session) -> str:
    """The option that starts a new session where this one stands, quoted for a shell."""
    pairs, made = list[str](), Counter[str]()
    for name, outcome, _ in (fact for fact in session.facts if not fact.deduced):
        made[name] += 1
        pairs.append(f"{name}#{made[name]}={outcome}" if made[name] > 1 else f"{name}={outcome}")
    cells = ('"' + p.replace('"', '""') + '"' if {",", '"'} & set(p) else p for p in pairs)
    return f"--given {quote(','.join(cells))}" if pairs else ""


def _pair(fact: Fact) -> str:
    return f"{fact.test}={fact.outcome}"


def _states(facts: Collection[Fact]) -> str:
    """Such as "a and b are open, and c is closed"."""
    clauses = []
    for outcome in dict.fromkeys(["open", "closed", *(fact.outcome for fact in facts)]):
        if names := [fact.test for fact in facts if fact.outcome == outcome]:
            subject = _joined(names, "and") if len(names) <= 20 else some_of(names, 20)
            clauses.append(f"{subject} {'is' if len(names) == 1 else 'are'} {outcome}")
    return ", and ".join(clauses)


def _odds(odds: Sequence[Belief], most: int = _MOST_SUSPECTS) -> str:
    if _are_verdicts(odds):
        closed, opened = (belief.chance for belief in odds)
        return f"circuit closed {percent(closed, opened)}, open {percent(opened, closed)}"
    named = ", ".join(f"{label} ({percent(chance)})" for label, chance in odds[:most])
    return named + (f", and {len(odds) - most:,} more" if len(odds) > most else "")


def _are_verdicts(odds: Sequence[Belief]) -> bool:
    return tuple(belief.label for belief in odds) == ("closed", "open")


def _prospect(session: Session, prospect: Prospect) -> str:
    odds, then = prospect.odds, "work goes on"
    if prospect.verdict is not None:
        then = session.problem.conclusion(prospect.verdict)
    elif _are_verdicts(odds):
        then = f"the circuit is {percent(odds[0].chance, odds[1].chance)} likely to be closed"
    elif odds:
        then = f"{counted(len(odds), 'suspect')} left"
        then += f", led by {odds[0].label} at {percent(odds[0].chance)}"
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
        low, high = (amount(max(end, advice.cost), 3) for end in to_go.ci95)
        text = (
            f"expected cost about {cost_text(to_go.mean, units, 3)} (sampled; 95%: {low} to {high})"
        )
    return text if advice.aim is None else f"{text}, and more if that attempt fails"


def _safe(lines: list[str]) -> list[str]:
    return [one_line(line) for line in lines]
