import csv

import pytest

from switchdiag.scenarios import estimate


@pytest.fixture
def rates(tmp_path):
    """Estimate from a log for 2024, given as its text or as its rows of cells."""

    def estimated(log, installed=1, start="2024-01-01", end="2024-12-31", **options):
        path = tmp_path / "log.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            if isinstance(log, str):
                file.write(log)
            else:
                csv.writer(file).writerows(log)
        return estimate(path, start, end, installed, **options)

    return estimated


@pytest.fixture
def fan(rates):
    """The rates of a fan, from the opening and the closing of each of its tickets."""

    def estimated(*spans, header=("part", "opened", "closed"), **options):
        return rates([header, *(("fan", *span) for span in spans)], **options)["fan"]

    return estimated
