from datetime import date, datetime
from math import inf, log

import numpy as np
import openpyxl
import pandas as pd
import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import build_scenario, estimate

LOG = """part,opened,closed
fan,2023-01-13 06:00,2023-01-13 10:00
Fan ,2023-03-02 00:00,2023-03-02 08:00
card,2023-12-31 12:00,
"""


@pytest.fixture
def rates(tmp_path):
    def estimated(text=LOG, start="2023-01-01", end="2023-12-31", installed=10, dates=None):
        (tmp_path / "log.csv").write_text(text)
        return estimate(tmp_path / "log.csv", start, end, installed, dates)

    return estimated


@pytest.mark.parametrize("end", ["2023-12-31", "2024-01-01", date(2023, 12, 31), "31/12/2023"])
def test_the_mtbf_is_the_time_in_service_for_each_failure(rates, end):
    fan = rates(end=end)["fan"]
    assert (fan.failures, fan.mtbf, fan.mttr) == (2, (87_600 - 12) / 2, 6)
    # Garwood's bounds for a count of 2.
    assert fan.mtbf_ci95 == pytest.approx((87_588 / 7.22469, 87_588 / 0.242209), 1e-5)


def test_an_open_ticket_adds_time_under_repair_but_no_repair(rates):
    assert rates()["card"].mttr is None
    fan = rates(LOG.replace("card", "fan"))["fan"]
    assert (fan.failures, fan.still_open, fan.mttr) == (3, 1, (4 + 8 + 12) / 2)


def test_a_part_that_never_failed_has_a_lower_bound(rates):
    cable = rates(installed=pd.Series({"cable": 2, "card": 1, "fan": 10}))["cable"]
    assert cable.failures == 0
    assert cable.mtbf_ci95 == pytest.approx((17_520 / log(40), inf))


def test_a_ticket_from_before_the_period_is_downtime_but_no_failure(rates):
    fan = rates(start="2023-01-13 08:00", end="2023-03-03 08:00", installed=1)["fan"]
    assert (fan.failures, fan.mtbf, fan.mttr) == (1, 49 * 24 - 2 - 8, 8)


@pytest.mark.parametrize(
    "row",
    [
        "13/01/2023 06:00,13/01/2023 18:00",
        "1/13/23 6:00 AM,1/13/23 6:00 PM",
        "02.01.2023 06:00,02.01.2023 18:00",
        '13-Jan-23 06:00,"Jan 13, 2023 6:00 pm"',
        "2023/01/02 06:00,2023/01/02 18:00",
        "2023-01-13T07:00+01:00,2023-01-13T18:00:00Z",
        "44939.25,44939.75",
        "1673589600,1673632800",
    ],
)
def test_dates_are_read_as_spreadsheets_save_them(rates, row):
    assert rates(f"Part,Created,Resolved\nfan,{row}\n")["fan"].mttr == 12


def test_a_workbook_and_a_data_frame_give_what_the_text_does(rates, tmp_path):
    row = ["fan", datetime(2023, 1, 2, 6), datetime(2023, 1, 3)]
    book = openpyxl.Workbook()
    for cells in (header := ["part", "opened", "closed"]), row:
        book.active.append(cells)
    book.save(tmp_path / "log.xlsx")
    for source in tmp_path / "log.xlsx", pd.DataFrame([row], columns=header):
        assert estimate(source, "2023-01-01", "2023-12-31", 1)["fan"].mttr == 18


def test_times_may_be_numbers_with_a_unit(rates):
    fan = rates("part,opened (days),closed (days)\nfan,1.5,2\n", 0, 10, 1)["fan"]
    assert (fan.mtbf, fan.mttr) == (228, 12)


def test_dates_that_could_be_either_are_refused_until_their_order_is_given(rates):
    text = "part,opened,closed\nfan,01/02/2023,01/03/2023\n"
    with pytest.raises(InputError, match=r"2023-02-01 or 2023-01-02; .*--dates dmy or mdy"):
        rates(text)
    assert [rates(text, dates=order)["fan"].mttr for order in ("mdy", "dmy")] == [24, 28 * 24]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"text": LOG.replace("10:00", "05:00")}, "cell C2 .*before the ticket opened"),
        ({"text": LOG + "fan,March 2023,\n"}, "cell B5 .*not a date"),
        ({"text": "part,opened,closed\nfan,13/01/2023,01/14/2023\n"}, "not a date"),
        ({"text": LOG.replace("closed", "remark")}, "no column is headed 'closed'"),
        ({"installed": {"fan": 3}}, "card has tickets but is not among the installed"),
        ({"installed": 0}, "a number above 0"),
        ({"start": "2024-06-01"}, "give the earlier first"),
        ({"start": "2020-01-01", "end": "2020-12-31"}, "no ticket was opened in the period"),
        ({"start": 0, "end": 365}, "give --from and --to as dates"),
    ],
)
def test_a_fault_in_the_log_is_named(rates, changes, words):
    with pytest.raises(InputError, match=words):
        rates(**changes)


def test_a_scenario_reads_the_saved_table(switchdiag, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "n.csv").write_text("Part;Quantity\nfan;10\ncard;1\n-48V;2\n")
    words = "estimate log.csv --from 2023-01-01 --to 2023-12-31 --installed n.csv -o rates.csv"
    found = switchdiag(*words.split(), "--json").json["parts"]
    assert found[2]["mtbf_ci95"][1] is None
    keys = {"network": "(AND fan card -48V)", "defaults": {"cost": 1}}
    parts = build_scenario(keys, switches=tmp_path / "rates.csv").parts
    assert [part.mtbf for part in parts] == pytest.approx([part["mtbf"] for part in found])
    assert [part.mttr for part in parts] == [6, 12, 12]


def test_the_intervals_hold_the_truth(rates):
    rng, rows = np.random.default_rng(0), ["part,opened (h),closed (h)"]
    for part in range(300):
        time = 0
        while (time := time + rng.exponential(1000)) < 20_000:
            opened, time = time, time + rng.lognormal(log(50) - 0.5, 1)
            rows.append(f"{part},{opened:.2f},{f'{time:.2f}' if time < 20_000 else ''}")
    found = rates("\n".join(rows), 0, 20_000, 1)
    assert np.mean([part.mtbf_ci95[0] < 1000 < part.mtbf_ci95[1] for part in found]) > 0.92
    assert np.mean([part.mttr_ci95[0] < 50 < part.mttr_ci95[1] for part in found]) > 0.9
    assert found.mttr == pytest.approx(50, 0.06)
