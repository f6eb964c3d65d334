import pandas
import pytest

from switchdiag.networks import InputError
from switchdiag.networks.units import Units
from switchdiag.scenarios import build_scenario, load
from switchdiag.scenarios.measures import read_figure


@pytest.fixture
def table(tmp_path):
    def table(text, network="a"):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return load(network, tmp_path / "t.csv")

    return table


TEN_YEARS = {
    "MTBF": "87600",
    "MTBF (years)": "10",
    "MTBF [yrs]": "10",
    "MTBF, a": "10",
    "MTBF in years": "10",
    "MTBF / y": "10",
    "mtbf_years": "10",
    "MTBF years": "10",
    "MTBF - months": "120",
    '"MTBF\n(days)"': "3650",
    "MTBF (kh)": "87,6",
    "MTBF (1000 h)": "87,6",
    "MTBF (10^3 hrs)": "87,6",
    "MTBF (million hours)": "0,0876",
    "MTTF (h)": "10 y",
    "Mean time between failures (MTBF) [Years]": "10",
    "FIT": "11415,525114",
    "FIT rate": "11415,525114",
    "FIT (failures per 10^9 h)": "11415,525114",
    "Failure rate (FIT)": "11415,525114",
    "Failure rate [FIT]": "11415,525114",
    "λ (FITs)": "11415,525114",
    "Failure rate": "1,1415525114E-05",
    "Failure rate (1/h)": "1,1415525114e-5",
    "Failure rate λ [h⁻¹]": "1,1415525114e-5",
    "Failure rate (h-1)": "1,1415525114×10^-5",
    "λ per million hours": "11,415525114",
    "λ (10⁻⁶/h)": "11,415525114",
    "Lambda (x10-6/hr)": "11,415525114",
    "Lambda (1E-6/h)": "11,415525114",
    "Failure rate (FPMH)": "11,415525114",
    "Failure rate (f/Mh)": "11,415525114",
    "Failures/10^6 h": "11,415525114",
    "Failures per 1,000,000 hours": "11,415525114",
    "Failure rate (%/1000h)": "1,1415525114",
    "Failures per year": "0,1",
    "Failure rate /yr": "0,1",
    "Fault rate": "0,1/year",
    "AFR (%)": "10",
    "AFR": "10%",
}


@pytest.mark.parametrize("heading", TEN_YEARS)
def test_every_way_to_write_a_life_of_ten_years(table, heading):
    (part,) = table(f"Part;{heading};MTTR, min;Cost\na;{TEN_YEARS[heading]};30;1").parts
    assert (part.mtbf, part.mttr) == pytest.approx((87600, 0.5))


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("q (%)", "0.5"),
        ("q (%)", "0.5%"),
        ("q [-]", "0.005"),
        ("Unavailability %", "0.5"),
        ("% unavailability", "0.5"),
        ("Unavailability (ppm)", "5000"),
        ("P (fail)", "0.005"),
        ("p (closed)", "0.995"),
        ("p (0-1)", "0.995"),
        ("Availability, per cent", "99.5"),
    ],
)
def test_every_way_to_write_a_chance(table, heading, cell):
    assert table(f"name;{heading};cost\na;{cell};1").problem.q[0] == pytest.approx(0.005)


@pytest.mark.parametrize(
    "text",
    [
        "Name,MTBF (y),MTTR (h),Cost (EUR),Test time (min),Spare price (€)\na,2,1.5,6,15,1200",
        "Name,MTBF,MTTR,Cost,Duration,Part cost\n,years,h,EUR,min,k€\na,2,1.5,6,15,1.2",
        "Name,MTBF,MTTR,Cost,Duration,Part cost\nUnits,[y],[h],[€],(s),\na,2,1.5,6,900,1200",
        "Name,λ,MTTR,Cost,Duration,Part cost\n-,1/y,h,€,min,€\na,0.5,1.5,6,15,1200",
        "Name,MTBF,MTTR,Cost,Duration,Part cost\na,2 y,1 h 30 min,€6,0:15:00,1 200 euros",
        "Item,MTBF (y),FIT,Availability,MTTR,Cost €,Time,Price\na,2,57000,0.9999,1.5,6,0.25,1200",
    ],
)
def test_units_stand_in_headings_in_a_row_or_in_cells(table, text):
    scenario = table(text)
    (a,) = scenario.parts
    assert (a.mtbf, a.mttr, a.cost, a.duration, a.part_cost) == (17520, 1.5, 6, 0.25, 1200)
    assert scenario.units == scenario.problem.actions.units == Units("EUR", "h")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,MTBF (cycles),mttr,cost\na,1,1,1", "cell B1 .*'cycles' is not understood"),
        ("name,MTBF,mttr (m),cost\na,1,1,1", "'m' is not understood"),
        ("name,MTBF,mttr,cost\n,fortnights,h,\na,1,1,1", "'fortnights' is not understood"),
        ("name,MTBF,mttr,cost\na,1 moon,1,1", "cell B2 .*'moon' is not understood"),
        ("name,MTBF (EUR),mttr,cost\na,1,1,1", "'EUR' does not fit the mtbf"),
        ("name,λ (per 10E6 h),mttr,cost\na,1,1,1", "is not understood"),
        ("name,Failure rate,mttr,cost\na,20,1,1", "20 failures an hour is not likely"),
        ("name,MTBF (y),mttr,cost\n,h,h,\na,1,1,1", "the row of units says h"),
        ("name,MTBF (y),FIT,mttr,cost\na,1,1000,1,1", "fit gives an mtbf of 1e.06, not 8760"),
        ("name,p,cost (EUR),price (USD)\na,1,1,1", "in USD, and other costs in EUR"),
        ("name,p,cost,price\na,1,5 min,£3", "in £, and other costs in min"),
        ("name,p,cost,mttr\na,1,5,1:30", "is not understood"),
        ("name,p,cost,site\na,1,5,#REF!", "cell D2 .*holds the error #REF!"),
        ("name,p,cost,mttr\na,1,5,5-10 min", "'5-10 min' is not a number"),
        ("Gadget,p,cost\na,1,1", "in row 1, no column names each switch"),
        ("name,colour,size\na,1,1", "in row 1, no column gives figures"),
    ],
)
def test_a_unit_or_heading_in_doubt_is_refused(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_a_table_without_costs_is_told_so(table):
    with pytest.raises(InputError, match="no switch has a cost, the cost of its test"):
        table("Part,FIT,MTTR,Test time (min),Spare price\na,1,1,1,1\nb,1,1,1,1", "(AND a b)")


def test_a_like_heading_is_not_ours(table):
    scenario = table("P/N,Name,Part,p,Cost,Cost centre,Failures\n7,a,X1,0.5,2,4711,3")
    assert scenario.parts[0].cost == 2
    assert "'P/N', 'Part', 'Cost centre', 'Failures'" in scenario.notes[0]


def one_switch(simulation=None, figures=None, **keys):
    switches = {"a": {"mtbf": "1 y", "mttr": "2 h", "cost": 30} | (figures or {})}
    return build_scenario(network="a", switches=switches, simulation=simulation, **keys)


def test_a_cost_is_a_time_only_if_its_unit_is_one():
    assert one_switch().durations.tolist() == one_switch(cost_unit="EUR").durations.tolist() == [0]
    assert one_switch(cost_unit="minutes").durations.tolist() == [0.5]
    assert one_switch(cost_unit="min", figures={"duration": 2}).durations.tolist() == [2]
    assert one_switch(cost_unit="min", figures={"cost": "2 h"}).problem.costs.tolist() == [120]


@pytest.mark.parametrize("setting", [{"downtime_cost": 150}, {"deadline": "4 h"}])
def test_where_time_counts_a_missing_duration_names_both_mends(setting):
    with pytest.raises(InputError, match=r"no duration for a;.*duration = .*cost_unit = "):
        one_switch(setting)
    assert not one_switch(setting, cost_unit="min").untimed
    assert not one_switch(setting, figures={"testable": False}).untimed
    with pytest.raises(InputError, match="no duration for the set-up lid"):
        one_switch(setting, {"duration": 1}, setups={"lid": {"cost": 5}})


def test_another_time_unit_scales_the_year_the_shifts_and_the_price_of_time():
    said = {"downtime_cost": "150 EUR/h", "horizon": "2 weeks", "travel": 20}
    scenario = one_switch(said | {"working_hours": [8, 17]}, {"duration": 5}, time_unit="min")
    settings = scenario.settings
    assert (settings.downtime_cost, settings.horizon, settings.travel) == (2.5, 20160, 20)
    assert (settings.year, settings.check_interval, scenario.parts[0].mttr) == (525600, 1440, 120)
    assert settings.next_working_time(18 * 60) == 32 * 60
    assert scenario.units == Units("EUR", "min")


def test_a_year_of_365_says_that_times_are_in_days():
    assert one_switch({"year": 365}).parts[0].mtbf == 365
    assert one_switch({"year": 2000}).parts[0].mtbf == 8760


def test_any_label_may_be_the_unit_of_cost():
    scenario = one_switch({"downtime_cost": "2 points/min"}, {"duration": 1}, cost_unit="points")
    assert (scenario.units.cost, scenario.settings.downtime_cost) == ("points", 120)
    assert one_switch(cost_unit="k€", figures={"cost": "500 EUR"}).parts[0].cost == 0.5


def test_one_figure_is_read_in_the_units_of_a_scenario():
    assert read_figure("inspect_every", "3 months", Units(time="d")) == 91.25
    assert read_figure("cost", "1.5h", Units("min")) == 90


def test_a_mission_time_may_have_a_unit(tmp_path):
    (tmp_path / "t.dft").write_text('toplevel "T";\n"T" or "a";\n"a" lambda=1e-4;\n')
    assert load(tmp_path / "t.dft", None, "1 y").problem.q[0] == pytest.approx(0.583555, abs=1e-6)


def test_a_data_frame_is_a_table():
    frame = pandas.DataFrame(
        {"FIT": [1000, None], "q": [None, 0.25], "MTTR (min)": 30, "cost": [1.125, 2]}, ["b", "a"]
    )
    for given in frame, frame.reset_index(names="part"):
        a, b = build_scenario(network="(AND a b)", switches=given).parts
        assert (a.q, a.mtbf, b.mtbf, b.mttr, b.cost) == (0.25, None, pytest.approx(1e6), 0.5, 1.125)
