"""What a sheet says of its cells beyond their values, which python-calamine leaves out."""

from dataclasses import dataclass, field
from typing import TypeAlias

NO_VALUE = "#FORMULA!"
"""Stands for a formula whose value is not stored in the file."""

Address: TypeAlias = tuple[int, int]
"""A row and a column, counted from 0."""


@dataclass
class Markup:
    """The formats, errors and merged ranges of one sheet."""

    formats: dict[Address, str] = field(default_factory=dict)
    """The codes of the number formats that add meaning."""
    texts: dict[Address, str] = field(default_factory=dict)
    """Text that takes the place of the value: an error, or `NO_VALUE`."""
    merged: list[tuple[Address, Address]] = field(default_factory=list)
    """The top left and the bottom right cell of each merged range."""
