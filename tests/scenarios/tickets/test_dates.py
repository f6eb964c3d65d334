import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import estimate

SPELLINGS = """2024-02-13T21:15:00.000|20240213T211500|20240213211500|2024-02-13 2115
2024/2/13 21:15|2024.02.13. 21:15|2024-02-13-21.15.00.000000|2024-Feb-13 21:15|'13/02/2024 21:15
13/02/2024 21.15|13.2.2024 klo 21.15|13.02.24, 21:15 Uhr|13. 2. 2024 21:15|13/02/2024 à 21h15
2/13/24 9:15 PM|02/13/2024 09:15:00 p.m.|2/13/2024 9:15\u202fPM|13/02/2024 9:15 p. m.
02-13-2024 21:15
13/Feb/24 9:15 PM|13-FEB-24 09.15.00.000000 PM|13FEB2024:21:15:00|Feb 13, 2024 at 9:15pm
Tuesday, February 13th, 2024 9:15 PM|Tue Feb 13 21:15:00 2024|Tue 13/02/2024 21:15|21:15 13/02/2024
9:15 PM on Tue, 13 Feb 2024|13/02/2024 (Tue) 21:15|13/02/2024 Tue 21:15|13/02/2024 - 21:15
Di., 13. Februar 2024 um 21:15|mardi 13 février 2024 21:15|13/févr./24 21:15|di 13 feb 2024 21:15
martes, 13 de febrero de 2024, 21:15|terça-feira, 13 de fevereiro de 2024 às 21:15
2024年2月13日(火) 21時15分|2024/2/13 下午9:15|2024. 2. 13. 오후 9:15|２０２４／０２／１３ ２１：１５
45335.88541666667|45335,88541666667"""


@pytest.mark.parametrize("opened", SPELLINGS.replace("\n", "|").split("|"))
def test_every_spelling_of_a_moment_gives_that_moment(fan, opened):
    assert fan((opened, "2024-02-13 23:45")).mttr == pytest.approx(2.5)


@pytest.mark.parametrize(
    ("pattern", "order"),
    [
        ("%d/%m/%Y %H:%M", "dmy"),
        ("%m/%d/%y %I:%M %p", "mdy"),
        ("%H:%M %d-%m-%Y", "dmy"),
        ("%a %m/%d/%Y %H.%M", "mdy"),
        ("%A %d %B %Y %H:%M:%S", "dmy"),
        ("%y/%m/%d %H:%M", "ymd"),
        ("%y-%m-%d %H:%M", "ymd"),
    ],
)
def test_a_random_log_is_read_rightly_or_is_called_ambiguous(fan, pattern, order):
    rng = random.Random(pattern)
    for _ in range(15):
        opened = datetime(2024, 1, 1) + timedelta(minutes=rng.randrange(500_000))
        minutes = rng.randrange(1, 9_000)
        span = [each.strftime(pattern) for each in (opened, opened + timedelta(minutes=minutes))]
        try:
            found = fan(span)
        except InputError as error:
            assert "could be" in str(error)
            found = fan(span, dates=order)
        assert found.mttr == pytest.approx(minutes / 60)


@pytest.mark.parametrize(
    "good", ["2024-02-13 09:15", "Tue 13/02/2024 9:15 AM", "13 Feb 2024 09.15"]
)
def test_no_stray_character_is_skipped(fan, good):
    for at in range(len(good) + 1):
        for stray in "q?":
            with pytest.raises(InputError, match="cell B2"):
                fan((good[:at] + stray + good[at:], ""))


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("Mon 13/02/2024 09:00", "2024-02-13 is a Tuesday"),
        ("about 13/02/2024 09:00", "'about' beside the date"),
        ("13/02/2024 09:00 approx", "not a date"),
        ("13/02/2024 09:00 TBC", "no known time zone"),
        ("13/02/2024 09:00 +15:00", "no known time zone"),
        ("13/02/2024 24:30", "no time of day"),
        ("13/02/2024 13:00 AM", "no time of day"),
        ("13/02/2024 09:60", "no time of day"),
        ("13/02/2024 9.5", "not a date"),
        ("13 Feb 09:15:00", "not a date"),
        ("30/02/2024 09:00", "not a date"),
        ("13 jui 2024", "no month"),
        ("1900-01-01 00:00", "stands for no date"),
        ("1970-01-01 00:00", "stands for no date"),
    ],
)
def test_a_cell_that_is_not_wholly_understood_is_refused_by_name(fan, cell, words):
    with pytest.raises(InputError, match=rf"log.csv: row 2, cell B2 \(opened\): .*{words}"):
        fan((cell, ""))


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("{}/02/2024 09:00", "2024-03-02 09:00"),
        ("{}/02/2024 09:00", "02.03.2024 09:00"),
        ("{}/02/2024 09:00", "02/03/24 09:00"),
        ("{}/02/2024 00:00", "02/03/2024"),
        ("{}/02/2024 09:00", "45353.375"),
        ("{}/02/2024 9:00 PM", "02/03/2024 9:00"),
        ("{}/02/2024 09:00 CET", "02/03/2024 09:00"),
        ("453{}.5", "02/03/2024 09:00"),
        ("453{}.5", "1709370000"),
    ],
)
def test_a_column_has_one_format(fan, usual, odd):
    with pytest.raises(InputError, match="cell B4"):
        fan(*[(cell, "") for cell in (usual.format(13), usual.format(14), odd)], installed=5)


def test_a_column_may_leave_out_the_time_of_midnight(rates):
    found = rates("part,opened,closed\nfan,4/15/2024,4/15/2024 2:00\nfan,5/15/2024 20:00,5/16/2024")
    assert found["fan"].mttr == 3
    assert found.notes == ("Dates with no time of day, among others with one, stand for 00:00: 2.",)


def test_seconds_and_leading_zeros_may_come_and_go(fan):
    spans = ("13/2/2024 9:00", "13/02/2024 10:00:00"), ("01/10/2024 23:00:00", "1/10/2024 24:00")
    assert fan(*spans).mttr == 1


@pytest.mark.parametrize("form", ["{} 09:00", "'{} 09:00", "09:00 {}", "{}, 9 am"])
def test_the_order_is_asked_for_wherever_the_date_stands(fan, form):
    span = form.format("03/02/2024"), form.format("03/04/2024")
    with pytest.raises(InputError, match=r"B2.* 2024-02-03 or 2024-03-02; .*--dates dmy or mdy"):
        fan(span)
    assert [fan(span, dates=order).mttr for order in ("dmy", "mdy")] == [60 * 24, 2 * 24]


def test_a_weekday_or_a_heading_settles_the_order(fan):
    assert fan(("Sat 02/03/2024", "Mon 02/05/2024")).mttr == 48
    header = "part", "opened (dd/mm/yyyy)", "closed"
    assert fan(("03/02/2024", "05/02/2024"), header=header).mttr == 48


def test_a_short_year_may_come_first(fan):
    span = "24/02/13 09:00", "24/02/14 09:00"
    with pytest.raises(InputError, match="--dates dmy or ymd"):
        fan(span)
    assert fan(span, dates="ymd").mttr == 24


@pytest.mark.parametrize(
    "zones",
    [
        ("GMT+1", "GMT+2"),
        ("UTC+01:00", "UTC+02:00"),
        ("+0100", "+02"),
        ("-03:30", "-0230"),
        ("CET", "CEST"),
        ("MEZ", "MESZ"),
        ("GMT", "BST"),
        ("CST", "CDT"),
        ("(EST)", "(EDT)"),
        ("Z", "+01:00[Europe/London]"),
        ("GMT+0100 (Central European Time)", "GMT+0200 (Central European Summer Time)"),
        ("Europe/Berlin", "Europe/Berlin"),
    ],
)
def test_a_repair_across_the_start_of_summer_time_is_an_hour_shorter(fan, zones):
    assert fan((f"2024-03-31 01:30 {zones[0]}", f"2024-03-31 03:30 {zones[1]}")).mttr == 1


def test_a_zone_may_be_in_a_heading_in_a_column_or_in_an_option(fan):
    span = "2024-03-31 01:30", "2024-03-31 03:30"
    assert fan(span, header=("part", "opened (UTC)", "closed (CET)")).mttr == 1
    assert fan(span, header=("part", "opened_at_utc", "closed (CET)")).mttr == 1
    assert fan((*span, "Europe/Oslo"), header=("part", "opened", "closed", "Time zone")).mttr == 1
    assert fan(span, timezone="Europe/Oslo").mttr == 1
    assert fan((span[0], "2024-03-31 01:30Z"), timezone="Europe/Oslo").mttr == 1


def test_a_zone_of_several_places_needs_a_hint_beside_another(fan):
    assert fan(("2024-06-03 10:00 IST", "2024-06-03 11:00 IST")).mttr == 1
    span = "2024-06-03 10:00 IST", "2024-06-03 11:00 UTC"
    with pytest.raises(InputError, match="IST names different zones"):
        fan(span)
    assert fan(span, timezone="Asia/Kolkata").mttr == 6.5
    assert fan(span, timezone="Europe/Dublin").mttr == 2


@pytest.mark.parametrize(
    ("span", "options", "words"),
    [
        (("2024-06-03 10:00", "2024-06-03 11:00Z"), {}, "B2 .*has no time zone"),
        (("2024-06-03 10:00", ""), {"start": "2024-01-01 00:00+01:00"}, "has no time zone"),
        (("2024-10-27 02:30", ""), {"timezone": "Europe/Oslo"}, "02:30 twice or never"),
        (("2024-06-03 10:00", ""), {"timezone": "Europe/Atlantis"}, "--timezone: .*no known zone"),
    ],
)
def test_a_zone_that_cannot_be_honoured_is_refused(fan, span, options, words):
    with pytest.raises(InputError, match=words):
        fan(span, **options)


def test_a_data_frame_keeps_its_zones():
    opened = datetime(2024, 10, 27, 1, tzinfo=ZoneInfo("Europe/Oslo"))
    closed = datetime(2024, 10, 27, 3, tzinfo=UTC)
    log = pd.DataFrame({"part": ["fan"], "opened": [opened], "closed": [closed]})
    assert estimate(log, "2024-01-01", "2024-12-31", 1)["fan"].mttr == 4


def test_the_period_is_on_the_clock_of_the_log(fan):
    first = "2024-01-01 00:30+09:00", "2024-01-01 01:30+09:00"
    after = "2025-01-01 00:00+09:00", "2025-01-01 03:00+09:00"
    found = fan(first, after)
    assert (found.failures, found.mttr, found.mtbf) == (1, 1, 366 * 24 - 1)


@pytest.mark.parametrize(
    ("start", "end", "days"),
    [
        ("01/02/2024", "29/02/2024", 29),
        ("Thu 1 Feb 2024", "2024-02-29 24:00", 29),
        ("20240201", "20240229", 29),
        ("2024-02-01", "2024-02-29 12.00", 28.5),
        ("2024-02-13 00:00", "2024-02-13", 1),
    ],
)
def test_the_period_is_written_as_any_date_is(rates, start, end, days):
    assert rates("part,opened,closed\nfan,2024-02-13 09:00,", 2, start, end).hours == 24 * days


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ("01/02/2024", "01/03/2024", "--from: 01/02/2024 could be"),
        ("24-01-01", "24-12-31", "--from: 24-01-01 could be"),
        ("2024-01-01", "Mon 2024-12-31", "--to: .*Tuesday"),
        ("2024-01-01", "2024-12-31 ish", "--to: 'ish'"),
        ("2024-01-01", "9999-12-31", "--to: .*no real date"),
    ],
)
def test_a_doubtful_period_is_refused(fan, start, end, words):
    with pytest.raises(InputError, match=words):
        fan(("2024-02-13 09:00", ""), start=start, end=end)


@pytest.mark.parametrize(
    "times",
    [
        ("2024-02-13 22:00", "2024-02-13 23:00", "2024-12-31 22:00", never)
        for never in (
            *("9999-12-31 00:00", "31.12.9999", "2999-12-31 23:59:59", "4712-12-31", "99991231"),
            *("2099-12-31 00:00", "2038-01-19 03:14:07", "2079-06-06 00:00", "2050-01-01 00:00"),
            *("0000-00-00 00:00:00", "00.00.0000", "0001-01-01T00:00:00", "1753-01-01", "0"),
            *("00/01/1900 00:00", "1899-12-30", "1970-01-01 01:00", "1969-12-31 19:00", "NULL"),
        )
    ]
    + [("45335.875", "45335.916666667", "45657.916666667", never) for never in ("0", "2958465")]
    + [("1707861600", "1707865200", "1735682400", never) for never in ("-1", "253402300799")]
    + [("13/02/24 22:00", "13/02/24 23:00", "31/12/24 22:00", "31/12/99 00:00")],
    ids=lambda times: times[-1],
)
def test_a_placeholder_for_no_date_means_still_open(fan, times):
    found = fan(times[:2], times[2:])
    assert (found.failures, found.still_open, found.mttr) == (2, 1, 3)


def test_a_slip_in_the_year_is_no_placeholder(fan):
    with pytest.raises(InputError, match=r"C2 .*years after the log ends"):
        fan(("2024-02-13 22:00", "2042-02-13 23:00"))
    with pytest.raises(InputError, match=r"C2 .*before the ticket opened"):
        fan(("2024-02-13 22:00", "2014-02-13 23:00"))


def test_numbers_are_not_taken_for_dates_in_a_period_of_numbers(fan):
    assert fan(("25000", "25004"), start=0, end=30_000).mttr == 4
