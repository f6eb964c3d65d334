from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import estimate

SPAN = "2024-02-13 06:00,2024-02-13 12:00"


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "header",
    [
        "Start date,Start time,End date,End time",
        "Open date,Open time,Close date,Close time",
        "Date opened,Time opened,Date resolved,Time resolved",
        "opened,time,closed,time",
        "opened,,closed,",
        "Created on,Created at,Closed on,Closed at",
        "Startdatum,Startzeit,Enddatum,Endzeit",
        "StartDate,StartTime,EndDate,EndTime",
        "Malfunct. start,Start Malfn (T),Malfunct.end,MalfEnd (T)",
        "Failure date,Failure time,Repair date,Repair time",
    ],
)
def test_dates_and_times_may_be_in_two_columns(rates, header):
    assert rates(f"part,{header}\nfan,2024-02-03,22:00,2024-02-04,01:00")["fan"].mttr == 3


@pytest.mark.parametrize(
    "cells",
    [
        "2024-02-03,21:30,2024-02-03,24:00",
        "2024-02-03,9:30 PM,2024-02-04,12:00 AM",
        "03.02.2024,21.30,04.02.2024,0.00",
        "20240203,213000,20240203,240000",
        "2024-02-03,730,2024-02-03,1000",
        "2024-02-03 00:00:00,7h30,2024-02-03 00:00:00,10h",
        "45325,0.3125,45325,0.41666667",
        "2024-02-03,21:30 CET,2024-02-03,23:00 UTC",
    ],
)
def test_a_column_of_times_has_many_spellings(rates, cells):
    assert rates(f"part,start date,start time,end date,end time\nfan,{cells}")["fan"].mttr == 2.5


def test_a_workbook_may_split_dates_and_times(tmp_path):
    header = "part", "start date", "end date", "start time", "end time"
    first = "fan", date(2024, 2, 3), date(2024, 2, 3), time(21), timedelta(hours=24)
    second = "fan", date(2024, 3, 3), date(2024, 3, 3), time(0), time(3)
    path = workbook(tmp_path / "log.xlsx", header, first, second)
    assert estimate(path, "2024-01-01", "2024-12-31", 1)["fan"].mttr == 3


def test_one_date_may_serve_a_start_and_an_end(rates):
    log = "part,date,start,end\nfan,2024-02-03,09:00,12:00\n"
    assert rates(log)["fan"].mttr == 3
    with pytest.raises(InputError, match=r"D2 .*before the ticket opened"):
        rates(log.replace("12:00", "01:00"))


def test_an_end_in_the_morning_after_a_start_at_night_is_on_the_next_day(rates):
    log = "part,date,start,end\nfan,2024-03-30,22:00,04:00\n"
    assert rates(log)["fan"].mttr == 6
    assert rates(log, timezone="Europe/Berlin")["fan"].mttr == 5


def test_times_of_day_are_never_passed_over(rates):
    log = "part,opened,closed,Rang,Left\nfan,2024-02-03,2024-02-04,22:00,01:00\n"
    with pytest.raises(InputError, match='--column "opened_time=Rang"'):
        rates(log)
    assert rates(log, columns={"opened_time": "Rang", "closed_time": "Left"})["fan"].mttr == 3
    assert rates(log, columns={"ignore": ["Rang", "Left"]})["fan"].mttr == 24
    with pytest.raises(InputError, match=r"C3 .*has no time of day"):
        rates("part,open date,open time,closed\nfan,2024-02-03,22:00,\ncard,2024-02-03,,")


@pytest.mark.parametrize(
    ("heading", "cell", "key"),
    [
        ("Ticket resolved on", "2024-02-13 09:00", "closed"),
        ("Technician minutes", "180", "work"),
        ("Time on site", "3:00", "work"),
        ("Technician time", "2 h 60 min", "work"),
        ("Minutes down", "180", "duration"),
        ("Service downtime hours", "3", "duration"),
        ("Total outage mm:ss", "180:00", "duration"),
    ],
)
def test_a_column_that_may_hold_a_better_figure_is_named_or_ignored(rates, heading, cell, key):
    log = f"part,opened,closed,{heading}\nfan,{SPAN},{cell}"
    with pytest.raises(InputError, match=f'cell D1 .*--column "{key}={heading}"'):
        rates(log)
    assert rates(log, columns={key: heading})["fan"].mttr == 3
    assert rates(log, columns={"ignore": heading})["fan"].mttr == 6
    assert rates(log.replace(heading, f"Target {heading}"))["fan"].mttr == 6


@pytest.mark.parametrize("time", ["9.50", "0.30", "9.5", "9"])
def test_a_time_that_may_be_an_amount_is_refused(rates, time):
    with pytest.raises(InputError, match="cell C2"):
        rates(f"part,open date,open time,closed\nfan,2024-02-03,{time},")


def test_a_duration_stands_in_for_a_missing_or_coarse_closing(rates):
    assert rates("part,date,Downtime (min)\nfan,2024-02-03,90")["fan"].mttr == 1.5
    assert rates("part,opened,closed,duration\nfan,2024-02-03,2024-02-04,3:30")["fan"].mttr == 3.5
    assert rates("part,opened,closed,duration (h)\nfan,2024-02-03,,1")["fan"].still_open == 1


@pytest.mark.parametrize(
    "headings",
    [
        "closed_at,resolved_at",
        "Closed,Resolved",
        "Closed Date,Last Resolved Date",
        "Resolved,Service restored",
        "closed,Outage end",
        "closedate,ACTFINISH",
        "Geschlossen,Gelöst",
    ],
)
def test_closing_a_ticket_is_paperwork(rates, headings):
    log = f"part,opened,{headings}\nfan,2024-02-13 01:00,2024-02-18 12:00,2024-02-13 11:00"
    assert rates(log)["fan"].mttr == 10
    assert rates(log, columns={"closed": headings.split(",")[0]})["fan"].mttr == 131


def test_a_ticket_that_was_closed_but_never_resolved_is_not_open(rates):
    found = rates(
        "part,opened,resolved,closed\n"
        "fan,2024-02-13 01:00,2024-02-13 03:00,2024-02-18 12:00\n"
        "fan,2024-03-13 01:00,,2024-03-13 05:00\n"
    )
    assert (found["fan"].still_open, found["fan"].mttr) == (0, 3)
    assert "Tickets with no date under 'resolved' have that under 'closed': 1." in found.notes
    with pytest.raises(InputError, match=r"D2 .*is Closed, but has no date"):
        rates("part,opened,closed,state\nfan,2024-02-13 01:00,,Closed")


def test_a_heading_that_only_sounds_like_a_time_is_passed_over(rates):
    log = f"part,opened,closed,Resolved,Resolve time,To\nfan,{SPAN},yes,21600,desk 4"
    assert rates(log)["fan"].mttr == 6


@pytest.mark.parametrize(
    ("heading", "real", "unreal"),
    [
        ("resolution", "Replaced", "No fault found"),
        ("Resolution code", "Duplicate address removed", "Duplicate of INC-17"),
        ("close_code", "Solved (Permanently)", "Not Solved (Not Reproducible)"),
        ("Resolution", "Done", "Cannot Reproduce"),
        ("Status", "Closed", "Closed - Cancelled"),
        ("close notes", "No fault found at first, so replaced it", "NFF, no parts replaced"),
        ("close notes", "Cable moved, tested OK", "Tested OK"),
        ("WORKTYPE", "CM", "PM"),
        ("type", "Incident", "Planned maintenance"),
        ("Category", "Unplanned maintenance", "Scheduled"),
        ("Issue Type", "Bug", "Maintenance - Preventive"),
        ("Planned?", "no", "yes"),
        ("Befund", "Lüfter getauscht", "Kein Fehler feststellbar"),
        ("What the crew saw", "Burnt out", "No trouble found"),
        ("Crew's notes", "Burnt out", "Attended; no fault found on site"),
        ("NFF", "N", "Y"),
        ("Duplicate of", "", "INC17"),
    ],
)
def test_a_ticket_with_no_fault_is_no_failure(rates, heading, real, unreal):
    header = "part", "opened", "closed", heading
    first = "card", "2024-02-13 06:00", "2024-02-13 12:00", real
    second = "card", "2024-03-13 06:00", "2024-03-13 07:00", unreal
    found = rates([header, first, second], installed=10)
    assert (found["card"].mtbf, found["card"].mttr) == (10 * 366 * 24 - 6, 6)
    assert any("no failure are not counted" in note for note in found.notes)


def test_planned_work_under_an_unknown_heading_is_named_or_ignored(rates):
    log = f"part,opened,closed,Occasion,resolution\nfan,{SPAN},Planned maintenance,Replaced"
    with pytest.raises(InputError, match='--column "type=Occasion"'):
        rates(log)
    assert rates(log, columns={"type": "Occasion"})["fan"].failures == 0
    assert rates(log, columns={"ignore": "Occasion"})["fan"].failures == 1
    assert rates(f"part,opened,closed,Planned work\nfan,{SPAN},1")["fan"].failures == 1


def test_a_code_outweighs_a_remark(rates):
    log = (
        "part,opened,closed,close notes,close code\n"
        f"fan,{SPAN},could not reproduce at first,Replaced\n"
        f"card,{SPAN},fixed under INC17,Duplicate\n"
    )
    assert [(part.name, part.failures) for part in rates(log)] == [("card", 0), ("fan", 1)]


def test_an_unknown_resolution_is_shown_and_can_be_left_out(rates):
    log = f"part,opened,closed,resolution\nfan,{SPAN},Code 7\ncard,{SPAN},Replaced"
    assert any("--not-failure names them: 'Code 7' 1." in note for note in rates(log).notes)
    assert rates(log, not_failures=["code 7"])["fan"].failures == 0
    with pytest.raises(InputError, match="did you mean 'Code 7'"):
        rates(log, not_failures="Code7")


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("work minutes", "30"),
        ("Labor hours", "0.5"),
        ("Hours worked", "0.5"),
        ("ACTLABHRS", "0:30"),
        ("Hands-on time", "30 min"),
        ("Repair time (min)", "30"),
        ("time_worked", "1970-01-01 00:30:00"),
        ("Issue key,Time Spent", "OPS-1,1800"),
    ],
)
def test_the_mttr_is_the_hands_on_time_where_the_log_has_it(rates, heading, cell):
    fan = rates(f"part,opened,closed,{heading}\nfan,{SPAN},{cell}")["fan"]
    assert (fan.mttr, fan.mean_downtime, fan.mtbf) == pytest.approx((0.5, 6, 366 * 24 - 6))


def test_work_that_was_not_booked_is_left_out_and_said(rates):
    rows = [f"fan,{SPAN.replace('-02-', f'-0{n}-')},{work}" for n, work in enumerate("20 ", 1)]
    found = rates("\n".join(["part,opened,closed,work (h)", *rows]))
    assert (found["fan"].failures, found["fan"].mttr) == (3, 2)
    assert "Repairs with no work time are left out of the MTTR: 2." in found.notes


@pytest.mark.parametrize(
    "column",
    [
        ("Repair", "New belt"),
        ("Labour (EUR)", "80"),
        ("Repair date,Repair time", "2024-03-01,09:00"),
    ],
)
def test_a_heading_that_only_sounds_like_work_is_passed_over(rates, column):
    assert rates(f"part,opened,restored,{column[0]}\nfan,{SPAN},{column[1]}")["fan"].mttr == 6


def test_work_with_no_unit_is_refused_until_it_has_one(rates):
    log = f"part,opened,closed,Effort\nfan,{SPAN},30"
    with pytest.raises(InputError, match=r'no unit; .*--column "work \(min\)=Effort"'):
        rates(log)
    assert rates(log, columns={"work (min)": "Effort"})["fan"].mttr == 0.5
    assert rates(log, columns={"ignore": "Effort"})["fan"].mttr == 6


@pytest.mark.parametrize("heading", ["Component/s", "Components", "cmdb_ci", "CI+"])
def test_ticket_systems_have_their_own_headings_for_the_part(rates, heading):
    assert rates(f"Summary,{heading},Created,Resolved\nNoisy,fan,{SPAN}")["fan"].mttr == 6


def test_a_ticket_with_two_parts_is_refused(rates):
    with pytest.raises(InputError, match=r"B2 .*two parts"):
        rates(f"Component/s,Component/s,Created,Resolved\nfan,card,{SPAN}")


def test_a_blank_part_is_counted_and_said(rates):
    found = rates(f"part,opened,closed\n,{SPAN}\nfan,{SPAN}\nn/a,{SPAN}")
    assert [(part.name, part.failures) for part in found] == [("fan", 1)]
    assert found.notes[0].startswith("Tickets with a blank part are not counted: 2 (rows: 2, 4).")
    with pytest.raises(InputError, match="no ticket names its part"):
        rates(f"part,opened,closed\n,{SPAN}")


def test_a_formula_with_no_value_is_no_open_ticket(tmp_path):
    row = "fan", datetime(2024, 2, 3, 9), "=B2+0.25"
    path = workbook(tmp_path / "log.xlsx", ("part", "opened", "closed"), row)
    with pytest.raises(InputError, match=r"cell C2 .*formula with no stored value"):
        estimate(path, "2024-01-01", "2024-12-31", 1)


def test_users_name_their_columns_and_see_how_each_was_taken(switchdiag, tmp_path):
    (tmp_path / "log.csv").write_text("Kit,Went,Back,Crew\nfan,13/02/2024 06:00,13/02/2024 12:00,A")
    (tmp_path / "n.csv").write_text("Kit,Fleet\nfan,4")
    words = "estimate log.csv --from 2024-01-01 --to 2024-12-31 --installed n.csv"
    assert "--column part=HEADING" in switchdiag(*words.split()).err
    words += " --column part=Kit --column opened=Went --column closed=Back --column installed=Fleet"
    out = switchdiag(*words.split()).out
    assert "log.csv: read 'Kit' as part, 'Went' as opened (dd/mm/yyyy hh:mm), 'Back' as" in out
    assert "not used: 'Crew'" in out
    found = switchdiag(*words.split(), "--json").json
    assert (found["parts"][0]["installed"], found["parts"][0]["mttr"]) == (4, 6)
    taken = [(each["heading"], each["key"]) for each in found["columns"][0]["taken"]]
    assert taken == [("Kit", "part"), ("Went", "opened"), ("Back", "closed")]
    assert "did you mean 'Crew'" in switchdiag(*words.split(), "--column", "asset=Crw").err
