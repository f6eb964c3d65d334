import random

import pytest

from switchdiag.networks import InputError

HOURS = {"start": 0, "end": 100}
HEADER = "part", "opened (h)", "closed (h)"


def spells(spans):
    """The count and the total length of the runs of hours that some span covers, hour by hour."""
    # A span that starts just as another ends is a new failure, so look at the whole hours between.
    down = {hour + 0.5 for opened, closed in spans for hour in range(opened, closed)}
    starts = {opened for opened, _ in spans if not any(a < opened < b for a, b in spans)}
    return len(starts), len(down)


def random_spans(rng):
    return [(at := rng.randrange(60), at + rng.randint(1, 15)) for _ in range(rng.randint(1, 8))]


def test_overlapping_tickets_for_the_one_part_are_one_failure(fan):
    rng = random.Random(0)
    for _ in range(40):
        spans = random_spans(rng)
        count, down = spells(spans)
        found = fan(*spans, header=HEADER, **HOURS)
        assert (found.failures, found.mtbf) == (count, (100 - down) / count)
        assert found.mttr == down / count


@pytest.mark.parametrize("heading", ["Site", "serial number", "cmdb_ci"])
def test_among_several_parts_only_tickets_for_one_asset_are_joined(fan, heading):
    rng = random.Random(heading)
    for _ in range(10):
        by_asset = {asset: random_spans(rng) for asset in "ABC"}
        counts, downs = zip(*map(spells, by_asset.values()), strict=True)
        rows = [(*span, asset) for asset, spans in by_asset.items() for span in spans]
        found = fan(*rows, header=(*HEADER, heading), installed=3, **HOURS)
        assert (found.failures, found.mtbf) == (sum(counts), (300 - sum(downs)) / sum(counts))


def test_with_no_asset_no_more_are_down_than_are_installed(rates):
    log = [HEADER, ("fan", 10, 20), ("fan", 11, 20), ("fan", 12, 20)]
    assert [rates(log, count, **HOURS)["fan"].failures for count in (1, 2, 3, 9)] == [1, 2, 3, 3]
    assert "as one failure: 2 (rows: 3, 4)" in rates(log, 1, **HOURS).notes[0]
    assert "as several are installed: 2" in rates(log, 9, **HOURS).notes[0]


def test_a_ticket_that_is_listed_twice_counts_once(fan):
    rows = (10, 20, "T1", 2), (10, 20, "T1", 2), (10, 20, "T2", 4)
    found = fan(*rows, header=(*HEADER, "number", "work (h)"), installed=9, **HOURS)
    assert (found.failures, found.mttr) == (2, 3)


def test_the_work_of_a_failure_is_that_of_all_its_tickets(fan):
    assert fan((10, 20, 2), (11, 20, 1), header=(*HEADER, "work (h)"), **HOURS).mttr == 3


def test_a_ticket_that_was_never_closed_does_not_swallow_the_rest(fan):
    found = fan((10, ""), (11, 20), (50, 52), header=HEADER, **HOURS)
    assert (found.failures, found.still_open, found.mttr) == (2, 0, 6)


@pytest.mark.parametrize("installed", [1, 5])
@pytest.mark.parametrize("opened", [-500, 100, 600])
def test_a_forgotten_ticket_is_a_failure_but_no_repair(rates, installed, opened):
    log = [
        (*HEADER, "site"),
        ("fan", opened, "", "A"),
        ("fan", 400, 402, "A"),
        ("fan", 500, 504, "A"),
    ]
    found = rates(log, installed, start=0, end=1000)
    fan, count = found["fan"], 2 + (opened > 0)
    assert (fan.failures, fan.still_open, fan.mttr, found.mttr) == (count, count - 2, 3, 3)
    assert fan.mtbf == (1000 * installed - 6) / count
    assert found.notes[-1].endswith("left out of the MTTR and the time down: 1 (rows: 2).")


def test_an_open_ticket_is_judged_by_the_repairs_of_its_own_part(rates):
    log = [HEADER, ("fan", 1, 3), ("fan", 50, ""), ("mast", 1, 21), ("mast", 50, "")]
    assert [part.mttr for part in rates(log, **HOURS)] == [2, 20 + 50]


def test_a_forgotten_second_ticket_does_not_prolong_a_failure(fan):
    found = fan((10, 12), (11, ""), (80, 84), header=HEADER, **HOURS)
    assert (found.failures, found.still_open, found.mttr) == (2, 0, 3)


def test_more_assets_down_than_are_installed_is_refused(fan):
    with pytest.raises(InputError, match=r"rows 2 and 3 .*more than the 1 installed"):
        fan((10, 20, "A"), (11, 20, "B"), header=(*HEADER, "site"), **HOURS)
