"""What `plan` says of today's procedure, the written one that crews follow now.

It gives the saving of the best plan, the actions on which the procedure loses most, and a few
edits that win most of that loss back.
"""

from ..networks.outcomes import reading
from ..networks.problem import Problem
from ..networks.verdict import Verdict
from ..strategies.editing.review import Edit, Review
from .card import instruction, stated_cost
from .wording import cost_text, one_line, percent


def review_json(review: Review) -> dict[str, object]:
    today = review.today
    return {
        "name": today.strategy,
        "expected_cost": today.expected_cost,
        "exact": today.exact,
        "best_cost": review.best.expected_cost,
        "saving": review.saving,
        "losses": [loss._asdict() for loss in review.losses],
        "edits": [
            {"changes": edit_sentences(today.problem, edit), "expected_cost": edit.cost}
            for edit in review.edits
        ],
    }


def review_lines(review: Review) -> list[str]:
    lines = [_saving_sentence(review), *_loss_lines(review), *_edit_lines(review)]
    return [one_line(line) for line in lines]


def _saving_sentence(review: Review) -> str:
    today = review.today
    share = percent(abs(review.saving) / (today.expected_cost or 1))
    difference = f"{cost_text(abs(review.saving), today.problem.actions.units)} ({share})"
    result = f"saves {difference}" if review.saving >= 0 else f"costs {difference} more"
    lead = f"Today's procedure, {today.strategy}, costs {stated_cost(today)}"
    return f"{lead}: {review.best.strategy} {result}."


def _loss_lines(review: Review) -> list[str]:
    if not review.losses:
        return []
    units = review.today.problem.actions.units
    lines = ["Where it loses most, as what an incident spends on each action:"]
    for action, today, best in review.losses:
        lines.append(
            f"  {action}: {cost_text(today, units, 3)}, against {cost_text(best, units, 3)}"
        )
    return lines


def _edit_lines(review: Review) -> list[str]:
    if not review.edits:
        return []
    problem = review.today.problem
    won_back = review.today.expected_cost - review.edited.expected_cost
    share = round(won_back / review.saving, 3)
    lines = [
        f"These edits, in turn, win back {percent(share) if share < 1 else 'all'} of the loss:"
    ]
    for edit in review.edits:
        lines += [f"  {sentence}" for sentence in edit_sentences(problem, edit)]
        lines.append(f"    It then costs {cost_text(edit.cost, problem.actions.units)}.")
    return lines


def edit_sentences(problem: Problem, edit: Edit) -> list[str]:
    """A sentence for each branch that an edit redirects, and for each step that it adds."""

    def onward(to: str | Verdict) -> str:
        return problem.wording.conclusion(to) if isinstance(to, Verdict) else f"go to {to}"

    sentences = []
    for after, to in edit.redirects:
        if after is None:
            sentences.append(f"First: {onward(to)}.")
        else:
            step, outcome = after
            sentences.append(f"After step {step}, if {outcome}: {onward(to)}.")
    for label, test, following in edit.new_steps:
        action = problem.actions[test]
        branches = (f"{reading(action, word)}, {onward(to)}" for word, to in following.items())
        sentences.append(f"New step {label}. {instruction(action)}: {'; '.join(branches)}.")
    return sentences
