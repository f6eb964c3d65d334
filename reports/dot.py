"""A plan in Graphviz's DOT language."""

from ..networks import Verdict
from ..networks.outcomes import outcome_side, reading
from ..strategies import Plan
from .card import card_note, cost_claim
from .wording import cost_text, one_line, percent


def plan_dot(plan: Plan) -> str:
    """A box for each step, numbered as on the test card, and an oval for each verdict."""
    steps = plan.steps()
    title = _quoted(f"{plan.strategy}: {cost_claim(plan)}", card_note(plan, len(steps)))
    lines = [
        f'graph [label={title}, labelloc=t, fontname="Helvetica"]',
        'node [shape=box, style=rounded, fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=10]',
    ]
    ends: dict[Verdict | None, str] = {}  # each oval's node; None stands for steps left out
    for step in steps:
        label = _quoted(
            f"{step.number}. {step.test}",
            *step.preparation,
            f"cost {cost_text(step.cost, plan.problem.actions.units)}",
        )
        lines.append(f"step{step.number} [label={label}]")
        for outcome, chance, to in step.branches:
            head = f"step{to}" if isinstance(to, int) else ends.setdefault(to, f"end{len(ends)}")
            is_bad_news = outcome_side(step.action, outcome) == 1
            dashes = ", style=dashed" if is_bad_news else ""
            label = _quoted(reading(step.action, outcome), percent(chance))
            lines.append(f"step{step.number} -> {head} [label={label}{dashes}]")
    for verdict, node in ends.items():
        label = _quoted("…" if verdict is None else verdict.label)
        lines.append(f'{node} [label={label}, shape=oval, style=filled, fillcolor="#e1e6ea"]')
    return "digraph plan {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _quoted(*lines: str) -> str:
    """A label of some lines, escaped: Graphviz reads backslash codes and HTML entities in it."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(one_line(line).translate(escapes) for line in lines if line) + '"'
