"""Whether 95% intervals hold their truth as often as they should, by an exact binomial test."""

from math import comb

LEVEL = 0.005
"""The chance that honest 95% intervals fail this test, with fresh seeds."""

SEEDS = range(150)
"""Enough that intervals which hold only 85% of the time fail it nine times in ten."""


def chance_of_at_most(held, runs, coverage):
    return sum(comb(runs, k) * coverage**k * (1 - coverage) ** (runs - k) for k in range(held + 1))


def assert_95_percent_cover(measures, truth):
    runs = len(measures)
    held = sum(low <= truth <= high for low, high in (each.ci95 for each in measures))
    rejected = [k for k in range(runs) if chance_of_at_most(k, runs, 0.95) < LEVEL]
    assert chance_of_at_most(max(rejected), runs, 0.85) >= 0.9, "too few runs to tell"
    assert held > max(rejected), f"only {held} of {runs} intervals hold {truth}"
