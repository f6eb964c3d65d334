"""A plan in a file, in the format that the file's suffix names."""

from pathlib import Path

from ..networks import InputError
from ..scenarios import save_plan
from ..scenarios.files import write_text
from ..strategies import Plan
from .card import card_lines, cost_claim, length_remark
from .card_table import write_card_table
from .dot import plan_dot
from .paper import for_paper
from .wording import one_line

PLAN_SUFFIXES = ".json", ".csv", ".txt", ".html", ".dot", ".png", ".svg", ".pdf"


def check_plan_path(path: Path | str) -> None:
    """Refuse a file name that `export_plan` would refuse. Call it before long work."""
    if Path(path).suffix.casefold() not in PLAN_SUFFIXES:
        raise InputError(
            f"{path}: cannot tell the format; end it in .json or .csv (to load again), .txt or "
            ".html (a test card), .dot, or .png, .svg or .pdf (the decision diagram)"
        )


def export_plan(
    plan: Plan, path: Path | str, title: str | None = None, *, whole: bool = False
) -> Plan:
    """Write `plan` in the format that the suffix names, and return what was written.

    `title` heads a card or a picture. Every format but JSON gets the plan as `for_paper` cuts it,
    unless `whole` is set.
    """
    check_plan_path(path)
    suffix = Path(path).suffix.casefold()
    if not whole and suffix != ".json":
        plan = for_paper(plan)
    match suffix:
        case ".json":
            save_plan(plan, path)
        case ".csv":
            write_card_table(plan, path)
        case ".dot":
            write_text(path, plan_dot(plan))
        case ".txt":
            write_text(path, _card_text(plan, title or "Test card"))
        case ".html":
            from .page.card import write_card

            write_card(plan, path, title or "Test card")
        case _:
            from .drawings import draw_decision_diagram, save_figure

            save_figure(draw_decision_diagram(plan, title=title or "Decision diagram"), path)
    return plan


def _card_text(plan: Plan, title: str) -> str:
    head = title, f"{plan.strategy}: {cost_claim(plan)}", length_remark(plan)
    head_lines = [one_line(line) for line in head if line]
    return "\n".join([*head_lines, "", *card_lines(plan), ""])
