from itertools import product
from math import pi, prod

import networkx as nx
import pandas as pd
import pytest

from switchdiag.networks import InputError
from switchdiag.networks.graphs import from_circuit
from switchdiag.reports.drawings import draw_circuit
from switchdiag.scenarios import build_scenario, load, load_plan, save_plan
from switchdiag.strategies import plan

LINKS = [("A", "B"), ("A", "B"), ("A", "C"), ("B", "C"), ("B", "D"), ("C", "D")]
CSV = "from,to,km\n" + "".join(f"{a},{b},{10 * n}\n" for n, (a, b) in enumerate(LINKS))
GML = (
    'Creator "by hand"\ngraph [ # no flag announces the parallel links\n'
    + "".join(f'node [ id {ord(s)} label "{s} " Latitude 0 Longitude {ord(s)} ]\n' for s in "ABCD")
    + "".join(f'edge [ source {ord(a)} target {ord(b)} label "10 Gb/s" ]\n' for a, b in LINKS)
    + "]"
)
GRAPHML = "\n".join(nx.generate_graphml(nx.MultiGraph(LINKS)))


def joined(chances, sites=None):
    """P from A to D, over every state of the links and of the sites that fail."""
    sites, total = sites or {}, 0
    for ups in product((1, 0), repeat=len(LINKS) + len(sites)):
        down = {site for site, up in zip(sites, ups[len(LINKS) :], strict=True) if not up}
        reached = {"A"} - down
        for link, up in list(zip(LINKS, ups, strict=False)) * 3:
            reached |= set(link) - down if up and reached & set(link) else set()
        each = zip([*chances, *sites.values()], ups, strict=True)
        total += prod(p if up else 1 - p for p, up in each) * ("D" in reached)
    return total


@pytest.fixture
def read(tmp_path):
    def reader(text, **keys):
        suffix = "graphml" if text[0] == "<" else "gml" if "graph [" in text else "csv"
        (path := tmp_path / f"links.{suffix}").write_text(text, encoding="utf-8")
        usual = {"terminals": ["A", "D"], "defaults": {"p": 0.9, "cost": 1}}
        return build_scenario(usual | keys, edges=path)

    return reader


@pytest.mark.parametrize("text", [CSV, GML, GRAPHML])
def test_each_format_gives_the_same_network(read, text):
    scenario = read(text)
    assert set(scenario.problem.names) == {"A-B", "A-B~2", "A-C", "B-C", "B-D", "C-D"}
    assert scenario.problem.odds.p_closed == pytest.approx(joined([0.9] * 6))
    assert scenario.sources[0].stem == "links"


def test_a_site_fails_if_it_has_figures(read):
    one = read(GML, switches={"b": {"p": 0.5}, "C-D": {"p": 0.2}}).problem
    assert one.odds.p_closed == pytest.approx(joined([0.9] * 5 + [0.2], {"B": 0.5}))
    every = read(GML.replace('"B "', '"B" q 5e-1'), nodes={"p": 0.8}).problem
    sites = dict.fromkeys("ACD", 0.8) | {"B": 0.5}
    assert every.odds.p_closed == pytest.approx(joined([0.9] * 6, sites))


def parts_of(scenario):
    return dict(zip(scenario.problem.names, scenario.parts, strict=True))


def test_rates_and_costs_grow_with_length(read):
    keys = {"defaults": {"fit": 1000, "mttr": 8, "cost": 5}, "per_km": {"fit": 100, "cost": 2}}
    parts = parts_of(read(CSV, **keys, switches={"B-D": {"mtbf": 7}}))
    assert [parts[name].mtbf for name in ("A-B", "B-C", "B-D")] == pytest.approx([1e6, 25e4, 7])
    assert parts["B-D"].cost == 85
    assert parts_of(read(CSV.replace("km", "Length (m)"), **keys))["B-D"].cost == 5.08
    assert parts_of(read(GML, **keys))["A-B"].cost == pytest.approx(5 + 2 * 6371 * pi / 180)


def test_a_table_may_name_sites_and_links_and_give_figures(read):
    text = (
        "Source;Target;from_name;to_name;Link;MTBF (y);MTTR (h)\n1;2;A;X;duct;1,5;4\n2;3;X;D;;;\n"
    )
    parts = parts_of(read(text, terminals=[1, "d"]))
    assert (parts["duct"].mtbf, parts["X-D"].p) == (13_140, 0.9)


def test_sites_with_one_label_stay_apart(read):
    text = GML.replace('"B "', '"Troms&#248;"').replace('"C "', '"Tromsø"')
    assert read(text).problem.odds.p_closed == pytest.approx(joined([0.9] * 6))
    with pytest.raises(InputError, match="write one of 'Tromsø #66', 'Tromsø #67'"):
        read(text, terminals=["A", "Tromsø"])


@pytest.mark.parametrize(
    ("text", "keys", "words"),
    [
        (CSV.replace("to,", "until,"), {}, "no column is headed 'to'"),
        (CSV.replace("B,C,", "B,,"), {}, "cell B5"),
        (CSV.replace("30", "-30"), {}, "cell C5 .*no length"),
        (CSV.replace("30", ""), {"per_km": {"fit": 1}}, "link B-C: .*needs its length"),
        (CSV, {"terminals": ["A", "Z"]}, "terminal 'Z'"),
        (GML[:-1], {}, "line 2: this \\[ is never closed"),
        (GML.replace("target 68", "target 9"), {}, "line 11: no node has the id 9"),
        (GML.replace("graph [", "graph [ directed 1"), {}, "directed"),
        (GRAPHML.replace("undirected", "directed"), {}, "directed"),
    ],
)
def test_a_fault_in_the_file_is_named(read, text, keys, words):
    with pytest.raises(InputError, match=words):
        read(text, **keys)


def test_a_graph_from_a_data_frame_has_blanks_and_nodes_that_fail():
    frame = pd.DataFrame(LINKS, columns=["source", "target"]).assign(switch=["x", *[None] * 5])
    graph = nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.MultiGraph)
    graph.nodes["B"]["p"] = 0.5
    network = from_circuit(graph, ("A", "D"), p=0.9, costs=1)
    assert network.odds.p_closed == pytest.approx(joined([0.9] * 6, {"B": 0.5}))
    ring = from_circuit(nx.cycle_graph(4), (0, 2), p=pd.Series([0.5] * 4), costs=1)
    assert ring.odds.p_closed == 0.4375
    by_edge = {link[::-1]: 0.7 for link in LINKS} | {"C": 0.6}
    network = from_circuit(graph, ("A", "D"), p=by_edge, costs=1)
    assert network.odds.p_closed == pytest.approx(joined([0.7] * 6, {"B": 0.5, "C": 0.6}))


def test_a_mesh_is_drawn_with_the_names_of_its_sites(read):
    ax = draw_circuit(read(CSV + "D,D,1\nE,F,1\n").problem)
    places = {text.get_text(): text.get_position() for text in ax.texts}
    assert len({places[site] for site in "ABCDEF"}) == 6
    assert places["A"][0] < places["D"][0]


def test_a_saved_plan_keeps_the_graph_and_its_sites_that_fail(read, tmp_path):
    made = plan(read(CSV, switches={"B": {"p": 0.5}}).problem)
    save_plan(made, tmp_path / "plan.json")
    network = load_plan(tmp_path / "plan.json").problem
    assert network.odds.p_closed == pytest.approx(joined([0.9] * 6, {"B": 0.5}))
    assert network.in_brief(80) == "A to D, through a mesh of 4 sites and 6 links"


def test_a_table_of_links_given_alone_is_asked_for_its_terminals(tmp_path):
    (tmp_path / "links.csv").write_text(CSV)
    with pytest.raises(InputError, match="with its terminals"):
        load(tmp_path / "links.csv")


def triangle(form, **columns):
    """The links A-D, A-B and B-D, with three values under each name."""
    links = [
        (a, b, {name: values[at] for name, values in columns.items()})
        for at, (a, b) in enumerate(["AD", "AB", "BD"])
    ]
    if form == "csv":
        rows = [["from", "to", *columns], *([a, b, *said.values()] for a, b, said in links)]
        return "\n".join(",".join(map(str, row)) for row in rows)
    return "\n".join(getattr(nx, f"generate_{form}")(nx.Graph(links)))


FORMS = pytest.mark.parametrize("form", ["csv", "gml", "graphml"])


@FORMS
@pytest.mark.parametrize(
    ("columns", "key", "meant"),
    [
        ({"availability": [0.9, 0.99, 0.999]}, "p", 0.99),
        ({"Unavailability": ["1%", "2%", "3%"]}, "q", 0.02),
        ({"MtbfYears": [1, 2, 3], "RepairTime": [4, 4, 4]}, "mtbf", 17_520),
        ({"mttf": [1, 2, 3], "repair_time_min": [9, 30, 9]}, "mttr", 0.5),
        ({"testable": ["yes", "no", "yes"]}, "testable", False),
    ],
)
def test_all_formats_share_one_vocabulary(read, form, columns, key, meant):
    assert getattr(parts_of(read(triangle(form, **columns)))["A-B"], key) == meant


@FORMS
@pytest.mark.parametrize(
    "columns",
    [
        {"LengthKm": [9, 0.5, 9]},
        {"lengthm": [9, 500, 9]},
        {"route_km": [9, 0.5, 9]},
        {"FibreLength": ["9 km", "500 m", "9 km"]},
        {"length": [9, 500, 9], "unit": ["km", "m", "m"]},
        {"LengthUnit": ["km", "m", "mi"], "Distance": [9, 500, 9]},
        {"km": [9, 0.5, 9], "miles": [5.6, 0.3, 5.6], "wavelength": [1550] * 3},
    ],
)
def test_a_length_is_found_with_its_unit(read, form, columns):
    assert parts_of(read(triangle(form, **columns), per_km={"cost": 2}))["A-B"].cost == 2


@FORMS
@pytest.mark.parametrize("heading", ["equipment", "device", "Component", "label", "unit"])
def test_a_column_that_describes_links_does_not_make_them_one_switch(read, form, heading):
    problem = read(triangle(form, **{heading: ["OTN"] * 3})).problem
    assert problem.odds.p_open == pytest.approx(0.019)


@FORMS
def test_links_are_one_switch_only_where_that_is_said(read, form):
    assert len(read(triangle(form, switch=["x", "duct", "duct"])).problem.names) == 2
    text = triangle(form, link=["x", "duct", "duct"])
    with pytest.raises(InputError, match="'duct' stands in several rows"):
        read(text)
    assert len(read(text, columns={"name": "link"}).problem.names) == 2
    assert len(read(text, columns={"ignore": "link"}).problem.names) == 3


@FORMS
def test_a_default_does_not_stand_in_beside_an_attribute_that_may_hold_the_figure(read, form):
    text = triangle(form, measured_avail=[0.5] * 3, ospf_cost=[10] * 3, weight=[7] * 3)
    with pytest.raises(InputError, match="'measured_avail' may hold its p"):
        read(text)
    assert read(text, columns={"p": "measured_avail"}).problem.odds.p_open == 0.375
    ignored = read(text, columns={"ignore": "measured_avail"})
    assert ignored.problem.odds.p_open == pytest.approx(0.019)


def test_a_great_circle_does_not_stand_in_beside_an_attribute_that_may_hold_the_length(read):
    text = GML.replace('label "10 Gb/s"', "weight 300")
    with pytest.raises(InputError, match="'weight' may hold its length"):
        read(text, per_km={"cost": 1})
    assert read(text, per_km={"cost": 1}, columns={"length": "weight"}).parts[0].cost == 301


def test_a_site_is_not_taken_as_perfect_beside_an_attribute_that_may_hold_its_chance(read):
    with pytest.raises(InputError, match=r"site B: 'stats\.avail' may hold"):
        read(GML.replace('"B "', '"B" stats [ avail 0.5 ]'))


def test_a_site_typed_in_two_ways_is_one(read):
    edges = [["A", "New York"], ["new  york", "D"], ["A", "D"]]
    listed = build_scenario(edges=edges, terminals=["A", "D"], defaults={"p": 0.9, "cost": 1})
    for scenario in listed, read("\n".join(map(",".join, [["from", "to"], *edges]))):
        assert scenario.problem.odds.p_open == pytest.approx(0.019)


@pytest.mark.parametrize(
    "text",
    [
        GML.replace('label "B "', 'ID 67 label "B "').replace('"C "', '"C " Id 66'),
        GML.replace('label "10 Gb/s"', 'Source "survey" id "e1"'),
        GML.replace("Latitude 0", "Latitude NaN"),
        GML.replace("by hand", "yFiles").replace("graph [", "graph [ directed 1"),
        GRAPHML.replace("undirected", "directed").replace("<edge ", '<edge directed="false" '),
        GRAPHML.replace('"undirected"', '"directed"').replace(
            "<graph ", '<key id="g" for="edge" yfiles.type="edgegraphics"/><graph '
        ),
    ],
    ids=["ID", "Source", "NaN", "yEd GML", "undirected edges", "yEd GraphML"],
)
def test_graph_files_as_other_programs_write_them(read, text):
    assert read(text).problem.odds.p_closed == pytest.approx(joined([0.9] * 6))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_gml_is_in_its_own_encoding_or_in_unicode(tmp_path, encoding):
    (path := tmp_path / "links.gml").write_text(GML.replace('"B "', '"Köln"'), encoding=encoding)
    scenario = build_scenario(edges=path, terminals=["A", "D"], defaults={"p": 0.9, "cost": 1})
    assert "Köln-D" in scenario.problem.names
