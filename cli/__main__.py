"""Lets `python -m switchdiag.cli` run the program."""

from .main import run

run()
