import re

import openpyxl
import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import build_scenario, load

PLAIN = "name,cost,MTBF,MTTR\na,1,10,4\n"
CHAIN = 'node [ id 0 label "A" ] node [ id 1 label "C" ] edge [ source 0 target 1 ]'


@pytest.fixture
def part(tmp_path):
    def part(text, columns=None, **defaults):
        (path := tmp_path / "t.csv").write_text(text, encoding="utf-8")
        said = {"network": "a", "defaults": defaults, "columns": columns or {}}
        return build_scenario(said, switches=path).parts[0]

    return part


@pytest.fixture
def links(tmp_path):
    def links(text, **keys):
        path = tmp_path / ("l.gml" if text.startswith("graph") else "l.csv")
        path.write_text(text, encoding="utf-8")
        said = {"terminals": ["A", "C"], "defaults": {"p": 0.9, "cost": 1}}
        return build_scenario(said | keys, edges=path)

    return links


@pytest.mark.parametrize(
    ("heading", "keys"),
    [
        ("probFail", ["q"]),
        ("Measured unavailability", ["q"]),
        ("Measured availability", ["p"]),
        ("Probability", ["p", "q"]),
        ("Vendor FIT", ["fit"]),
        ("Field AFR", ["afr"]),
        ("Observed failures per year", ["failure_rate"]),
        ("Years between failures", ["mtbf"]),
        ("MTBUR", ["mtbf"]),
        ("FIT/km", []),
    ],
)
def test_a_refusal_advises_only_keys_that_the_heading_can_mean(part, heading, keys):
    with pytest.raises(InputError) as refusal:
        part(f"name,cost,{heading}\na,1,0.5\n", p=0.9)
    assert re.findall(r'--column "(\w+)=', str(refusal.value)) == [*keys, "ignore"]


@pytest.mark.parametrize(
    ("key", "heading", "hours"),
    [
        ("mtbf", "Years between failures", 17_520),
        ("mtbf", "days_to_failure", 48),
        ("mtbf", "Thousand hours between failures", 2000),
        ("mtbf", "Years between failures (x1000)", 17_520_000),
        ("mtbf (y)", "Life (years)", 17_520),
        ("mtbf (1000 h)", "Life (thousands)", 2000),
        ("mtbf (h)", "Day shift life", 2),
        ("failure_rate", "Annual outages", 4380),
        ("failure_rate", "Faults per year seen", 4380),
    ],
)
def test_a_named_heading_gives_its_unit_wherever_it_stands(part, key, heading, hours):
    found = part(f"name,cost,mttr,{heading}\na,1,1,2\n", {key: heading})
    assert found.mtbf == pytest.approx(hours)


@pytest.mark.parametrize(
    ("key", "heading", "words"),
    [
        ("mtbf (h)", "MTBF (years)", "keep one unit"),
        ("mtbf (h)", "Years between failures", "keep one unit"),
        ("mtbf (h)", "Vendor FIT", "keep one unit"),
        ("mtbf", "FIT of vendor", "does not fit"),
        ("mtbf", "Days or hours of life", "not clear"),
        ("fit", "FIT/km", r"\[per_km\]"),
    ],
)
def test_a_name_that_the_heading_contradicts_is_refused(part, key, heading, words):
    with pytest.raises(InputError, match=words):
        part(f"name,cost,mttr,{heading}\na,1,1,2\n", {key: heading})


def test_a_row_of_units_may_stand_above_the_headings(part, tmp_path):
    text = ",,years,min\n" + PLAIN
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "t.xlsx")
    for found in part(text), load("a", tmp_path / "t.xlsx").parts[0]:
        assert (found.mtbf, found.mttr) == pytest.approx((87_600, 4 / 60))


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("All MTBF figures in years\n" + PLAIN, "MTBF"),
        ("Repair times (min)\n" + PLAIN.replace("MTBF", "MTBF (h)"), "MTTR"),
        ("Costs in thousands\n" + PLAIN, "cost"),
        ("All sums in k€\n" + PLAIN, "cost"),
        (PLAIN + "Note: MTBF in 1000 h\n", "MTBF"),
        ("name,cost,MTBF,MTBF basis,MTTR\na,1,10,years,4\n", "MTBF"),
        ("name,cost,MTBF,MTTR,Remark\na,1,10,4,MTTR is in days\n", "MTTR"),
        ("Figures in %\nname,cost,q\na,1,0.5\n", "q"),
    ],
)
def test_a_unit_outside_the_headings_is_not_skipped(part, text, heading):
    with pytest.raises(InputError, match=f"'{heading}' has no unit"):
        part(text)


def test_links_and_matrices_heed_their_remarks_too(links, tmp_path):
    with pytest.raises(InputError, match="row 3 says 'miles'"):
        links("from,to,length\nA,C,5\nAll lengths in miles\n")
    (path := tmp_path / "m.csv").write_text("MTTR in days\nfault,prior,mttr,T\nx,1,2,0\ny,1,3,1\n")
    with pytest.raises(InputError, match="row 1 says 'days'"):
        load(path)


@pytest.mark.parametrize(
    "title",
    [
        "Parts list, year 2024",
        "Second floor",
        "Thousand Oaks exchange, day shift",
        "From 25 years of records, 90% confidence",
        "All times in hours, prices in EUR",
        "Racks in a row (A)",
    ],
)
def test_an_ordinary_title_passes(part, title):
    assert part(f"{title}\n{PLAIN}").mtbf == 10


def test_a_remark_on_one_column_leaves_the_others_alone(part):
    found = part("MTBF in years\n" + PLAIN, {"mtbf (y)": "MTBF"})
    assert (found.mtbf, found.mttr) == (87_600, 4)


def test_min_beside_max_is_not_minutes(part):
    text = "name,cost,MTBF,MTTR min,MTTR max\na,1,1000,2,8\n"
    with pytest.raises(InputError, match="may be a minimum"):
        part(text)
    assert part(text, {"mttr (h)": "MTTR max"}).mttr == 8
    assert part(text, {"mttr (h)": "MTTR min"}).mttr == 2


def test_fractions_under_a_per_cent_sign_are_refused(part):
    with pytest.raises(InputError, match="may be fractions"):
        part("name,cost,Availability %\na,1,0.999\n")
    assert part("name,cost,Availability %\na,1,0.5%\n").p == 0.005
    assert part("name,cost,Unavailability %\na,1,0.5\n").q == 0.005


@pytest.mark.parametrize(
    ("header", "cells", "figures"),
    [
        ("cost,MTBF,MTTR (hh:mm)", "1,9,1:30", (1, 9, 1.5)),
        ("cost,MTBF,MTTR (mm:ss)", "1,9,1:30", (1, 9, 0.025)),
        ("Cost (£000),MTBF ('000 hours),MTTR", "1.5,9,1", (1500, 9000, 1)),
        ("cost,FPMH,MTTR", "1,10,1", (1, 100_000, 1)),
        ("cost,MTBF @25C (y),MTTR", "1,2,1", (1, 17_520, 1)),
    ],
)
def test_headings_of_data_sheets(part, header, cells, figures):
    found = part(f"name,{header}\na,{cells}\n")
    assert (found.cost, found.mtbf, found.mttr) == pytest.approx(figures)


def test_links_listed_from_both_ends_are_not_parallel_pairs(links):
    with pytest.raises(InputError, match="both directions"):
        links("from,to\nA,B\nB,A\nB,C\nC,B\n")
    assert len(links("from,to\nA,B\nA,B\nB,C\nB,C\n").parts) == 4
    assert len(links("from,to,name\nA,B,x\nB,A,x\nB,C,y\nC,B,y\n").parts) == 2


@pytest.mark.parametrize(
    ("heading", "one_way", "two_way"),
    [
        ("direction", "one-way", "both"),
        ("Direction", "A->C", "north"),
        ("oneway", "yes", "no"),
        ("Bidirectional?", "FALSE", "TRUE"),
        ("type", "unidirectional", "fibre"),
    ],
)
def test_a_one_way_link_is_refused(links, heading, one_way, two_way):
    with pytest.raises(InputError, match="makes the link directed"):
        links(f"from,to,{heading}\nA,C,{one_way}\n")
    assert len(links(f"from,to,{heading}\nA,C,{two_way}\n").parts) == 1
    assert len(links(f"from,to,{heading}\nA,C,{one_way}\n", columns={"ignore": heading}).parts) == 1


def test_no_default_stands_in_beside_a_figure_of_the_whole_graph(links):
    text = f"graph [ availability 0.999 {CHAIN} ]"
    with pytest.raises(InputError, match="'availability' may hold its p"):
        links(text)
    assert links(text, columns={"p": "availability"}).parts[0].p == 0.999
    assert links(text, columns={"ignore": "availability"}).parts[0].p == 0.9


def test_an_attribute_that_the_links_have_too_is_not_called_unused(links):
    text = f"graph [ availability 0.9 {CHAIN.replace('target 1', 'target 1 availability 0.5')} ]"
    scenario = links(text)
    assert scenario.parts[0].p == 0.5
    assert not any(use.unused for use in scenario.columns)
