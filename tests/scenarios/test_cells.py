"""Every character of a cell counts, or the cell is refused."""

import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import build_scenario


@pytest.fixture
def part(tmp_path):
    def read(header, cells):
        (path := tmp_path / "parts.csv").write_text(f"name;{header}\na;{cells}\n", encoding="utf-8")
        defaults = {"mtbf": 1000, "mttr": 1, "cost": 1}
        return build_scenario(network="a", switches=path, defaults=defaults).parts[0]

    return read


@pytest.mark.parametrize(
    ("heading", "cell", "mtbf"),
    [
        ("failure rate (per year)", "2%", 50 * 8760),
        ("failure rate (1/y)", "2 per cent", 50 * 8760),
        ("failure rate (per year)", "200 ppm", 5000 * 8760),
        ("failure rate (%/1000 h)", "2%", 50_000),
        ("failure rate (%/1000 h)", "2", 50_000),
        ("failure rate (% per year)", "5‰", 200 * 8760),
        ("failure rate (per year)", "2%/1000 h", 50_000),
        ("failure rate (10^-6/h)", "500 FIT", 2e6),
        ("AFR (%)", "2%", 50 * 8760),
        ("failure rate", "2 x 10^-6/h", 500_000),
        ("failure rate", "4 1/y", 2190),
        ("MTBF (y)", "2k", 2000 * 8760),
        ("MtbfYears", "2", 2 * 8760),
    ],
)
def test_a_cells_unit_joins_that_of_its_heading(part, heading, cell, mtbf):
    assert part(heading, cell).mtbf == pytest.approx(mtbf)


@pytest.mark.parametrize(
    ("cell", "minutes"),
    [
        ("2h10", 130),
        ("1h30", 90),
        ("1 h 05", 65),
        ("2H00", 120),
        ("1h 30m", 90),
        ("5min30", 5.5),
        ("1d2h10", 1570),
    ],
)
def test_digits_after_hours_are_minutes(part, cell, minutes):
    assert part("MTTR (min)", cell).mttr == pytest.approx(minutes / 60)


@pytest.mark.parametrize(
    ("cell", "cost"), [("12€10", 12.1), ("12 € 05", 12.05), ("12,-", 12), ("€ 2k", 2000)]
)
def test_prices_as_people_write_them(part, cell, cost):
    assert part("cost", cell).cost == pytest.approx(cost)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(("mttr", cell) for cell in ("2h100", "2h5", "2h75", "2d10", "2 h x 10", "2 h (10)")),
        *(("mttr", cell) for cell in ("4h-2h", "1 h 1 h", "min 5", "8 h/day", "5-", "5)", "5/10")),
        *(("cost", cell) for cell in ("12€100", "12€1", "5 in 100", "k5", "12 € 1000", "5%")),
        ("cost (k€)", "12 €"),
        ("cost (k€)", "12k"),
        ("failure rate", "0.5%"),
        ("FIT", "2%"),
        ("failure rate (per million hours)", "2 ppm"),
        ("q (%)", "1/1000"),
        ("q", "0.5%%"),
        ("mttr", "2.5h10"),
        ("mttr", "2 in"),
        ("p", "%5%"),
    ],
)
def test_a_cell_with_a_character_that_is_not_accounted_for_is_refused(part, heading, cell):
    with pytest.raises(InputError, match="cell B2"):
        part(heading, cell)


@pytest.mark.parametrize(
    ("header", "cells", "mtbf", "mttr"),
    [
        ("mtbf;unit", "2;years", 17_520, 1),
        ("cost;mtbf;UoM", "3;2;d", 48, 1),
        ("mtbf;unit;mttr;unit", "2;y;30;min", 17_520, 0.5),
        ("MTTR unit;mtbf;mttr", "min;2;30", 2, 0.5),
        ("mtbf;mttr;Time unit", "20;2;days", 480, 48),
        ("mtbf;;mttr", "2;weeks;3", 336, 3),
        ("failure rate;Units", "500;FIT", 2e6, 1),
        ("mtbf;unit", "2;Rack 4", 2, 1),
        ("mtbf;mtbf unit", "2;", 2, 1),
    ],
)
def test_a_column_may_give_the_unit_of_another(part, header, cells, mtbf, mttr):
    found = part(header, cells)
    assert (found.mtbf, found.mttr) == pytest.approx((mtbf, mttr))


@pytest.mark.parametrize(
    ("header", "cells", "words"),
    [
        ("mtbf;mttr;unit", "2;3;days", "'mtbf' or of 'mttr'"),
        ("mtbf (h);unit", "2;days", "cell C2"),
        ("mtbf;mtbf unit", "2;Jahre", "cell C2"),
        ("cost;price;currency", "2;3 €;JPY", "other costs"),
    ],
)
def test_a_column_of_units_that_is_unclear_is_refused(part, header, cells, words):
    with pytest.raises(InputError, match=words):
        part(header, cells)


@pytest.mark.parametrize(
    "heading", ["Vendor MTBF", "Availability 2023", "MTFB", "Labour cost", "Typical repair hours"]
)
def test_a_default_does_not_stand_in_beside_a_column_that_may_hold_the_figure(part, heading):
    with pytest.raises(InputError, match=f"{heading!r} may hold"):
        part(f"duration;{heading}", "1;0.5")


@pytest.mark.parametrize(
    "heading", ["Cost centre", "Weight (kg)", "Purchase price", "Lead time", "Failure code", "Rack"]
)
def test_a_harmless_column_is_left_out(part, heading):
    found = part(f"duration;{heading}", "1;4711")
    assert (found.mtbf, found.mttr, found.cost) == (1000, 1, 1)


def test_a_second_opinion_is_harmless_beside_the_figure_itself(part):
    assert part("mtbf;Vendor MTBF", "5;7").mtbf == 5
