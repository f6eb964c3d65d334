"""Self-contained HTML pages: the report of a comparison, and the test card of a plan."""

from .card import write_card

__all__ = ["write_card"]
