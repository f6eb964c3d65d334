import pytest

from switchdiag.networks import InputError

SPAN = "2024-04-15 06:00,2024-04-15 12:20"


@pytest.mark.parametrize(
    ("form", "cell", "minutes"),
    [
        ("mm:ss", "30:30", 30.5),
        ("min:sec", "120:00", 120),
        ("hh:mm", "30:30", 1830),
        ("h:mm", "1:30:00", 90),
        ("HH:MM:SS", "0:30:30", 30.5),
        ("dd:hh:mm", "1:02:03", 1563),
    ],
)
@pytest.mark.parametrize("heading", ["downtime", "downtime (d),work"])
def test_a_span_is_read_in_the_format_of_its_heading(rates, heading, form, cell, minutes):
    cells = f"9,{cell}" if "," in heading else cell
    found = rates(f"part,opened,{heading} ({form})\nfan,2024-04-15 06:00,{cells}")
    assert found["fan"].mttr == pytest.approx(minutes / 60)


@pytest.mark.parametrize(
    ("form", "cell"), [("mm:ss", "45:00:00"), ("hh:mm:ss", "45:00"), ("mm:ss", "4:75")]
)
def test_a_span_that_does_not_fit_its_format_is_refused(rates, form, cell):
    with pytest.raises(InputError, match=f"C2 .*no span of time in {form}"):
        rates(f"part,opened,downtime ({form})\nfan,2024-04-15 06:00,{cell}")


@pytest.mark.parametrize(
    ("heading", "cell"), [("Outage minutes", "120"), ("duration (h)", "2"), ("Downtime", "2:00")]
)
def test_a_stated_duration_wins_over_the_dates(rates, heading, cell):
    log = f"part,opened,closed,{heading}\nfan,{SPAN},{cell}"
    assert rates(log)["fan"].mttr == 2
    assert rates(log, columns={"closed": "closed"})["fan"].mttr == pytest.approx(6 + 1 / 3)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [("duration", "22800"), ("duration", "6.3"), ("duration (d)", "1"), ("downtime (min)", "0")],
)
def test_a_duration_that_says_no_more_leaves_the_dates(rates, heading, cell):
    found = rates(f"part,opened,closed,{heading}\nfan,{SPAN},{cell}")
    assert found["fan"].mttr == pytest.approx(6 + 1 / 3)


def test_a_duration_at_odds_with_the_dates_is_refused_until_it_is_named(rates):
    named = {"duration": "duration (h)"}
    with pytest.raises(InputError, match="no unit"):
        rates(f"part,opened,closed,duration\nfan,{SPAN},99")
    log = f"part,opened,closed,duration (h)\nfan,{SPAN},99"
    with pytest.raises(InputError, match=r"D2 .*longer than"):
        rates(log)
    assert rates(log, columns=named)["fan"].mttr == 99
    log = log.replace("99", "2\nfan,2024-05-15 06:00,2024-05-15 10:00,")
    with pytest.raises(InputError, match=r"D3 .*is empty"):
        rates(log)
    found = rates(log, columns=named)
    assert found["fan"].mttr == 3
    assert "Tickets with no duration last from their opening to their closing: 1." in found.notes


def test_work_lasts_no_longer_than_the_time_down(rates):
    header = "part,opened,closed,labour hours\n"
    found = rates(header + "fan,2024-04-15 06:00,2024-04-15 08:00,7")
    assert found["fan"].mttr == 2
    assert found.notes[0].endswith("longer than the time down are cut to it: 1 (rows: 2).")
    assert rates(header + "fan,2024-04-15,2024-04-15,7")["fan"].mttr == 7
    assert rates(header + "fan,2024-04-15 06:00,2024-04-15 06:00,7")["fan"].mttr == 7


@pytest.mark.parametrize(
    ("heading", "crew", "hours"),
    [("labour hours", "2", 2), ("labour hours", "Day shift", 4), ("repair time (h)", "2", 4)],
)
def test_labour_is_shared_among_the_technicians(rates, heading, crew, hours):
    log = f"part,opened,closed,{heading},technicians\nfan,{SPAN},4,{crew}"
    assert rates(log)["fan"].mttr == hours
