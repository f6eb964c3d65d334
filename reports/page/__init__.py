"""Self-contained HTML pages: the report of a comparison, and the test card of a plan."""

from .card import write_card
from .report import write_report

__all__ = ["write_card", "write_report"]
