from math import exp, log

import pytest

from oracles import circuits
from switchdiag.networks import InputError, LimitError
from switchdiag.scenarios import build_scenario, fault_tree, load, xml_elements

Q = {"a": 0.1, "b": 0.2, "c": 0.3}
EVENTS = "".join(
    f'<define-basic-event name="{name}"><float value="{q}"/></define-basic-event>'
    for name, q in Q.items()
)
A, B, C = (f'<basic-event name="{name}"/>' for name in Q)
TIME = "<system-mission-time/>"


def model(top, more="", events=EVENTS):
    return (
        f'<opsa-mef>\n<define-fault-tree name="T">\n<define-gate name="top">{top}</define-gate>\n'
        f"{more}</define-fault-tree>\n<model-data>{events}</model-data></opsa-mef>"
    )


def one_event(expression, more=""):
    return model(A, more, f'<define-basic-event name="a">{expression}</define-basic-event>')


def floats(*values):
    return "".join(f'<float value="{value}"/>' for value in values)


def law(tag, *arguments):
    return f"<{tag}>{floats(*arguments)}</{tag}>"


def proof_tested(available, time):
    return law("periodic-test", 7e-4, 6e-4, 4e-4, 120, 4740, 0.01, 20, available, 0.9, 0.01, time)


@pytest.fixture
def read(tmp_path):
    def reader(text, table=None, time=None):
        path = tmp_path / ("tree.xml" if text.startswith("<") else "tree.dft")
        path.write_text(text, encoding="utf-8")
        if table:
            (tmp_path / "table.csv").write_text(table)
        return load(path, table and tmp_path / "table.csv", time)

    return reader


@pytest.mark.parametrize(
    ("gate", "occurs"),
    [
        (f"<and>{A}{B}{C}</and>", lambda a, b, c: a and b and c),
        (f"<or>{A}<and>{B}{C}</and></or>", lambda a, b, c: a or (b and c)),
        (f'<atleast min="2">{A}{B}{C}</atleast>', lambda *failed: sum(failed) >= 2),
        (f"<and><not>{A}</not>{B}</and>", lambda a, b, c: not a and b),
        (f"<xor>{A}{B}{C}</xor>", lambda a, b, c: a ^ b ^ c),
        (f"<iff>{A}{B}</iff>", lambda a, b, c: a == b),
        (f"<iff>{A}{B}{C}</iff>", lambda a, b, c: (a == b) == c),
        (f"<nand>{A}{B}</nand>", lambda a, b, c: not (a and b)),
        (f"<nor>{A}{B}</nor>", lambda a, b, c: not (a or b)),
        (f"<imply>{A}{B}</imply>", lambda a, b, c: not a or b),
        (f'<cardinality min="1" max="2">{A}{B}{C}</cardinality>', lambda *f: 1 <= sum(f) <= 2),
        (f'<or>{A}<constant value="false"/></or>', lambda a, b, c: a),
    ],
)
def test_each_connective_has_its_meaning(read, gate, occurs):
    expected = sum(circuits.chance(w, Q) for w in circuits.worlds(list(Q)) if occurs(*w.values()))
    assert read(model(gate)).problem.odds.p_open == pytest.approx(expected)


@pytest.mark.parametrize(
    ("value", "q", "names"),
    [('<constant value="true"/>', 0.28, ("a", "b")), ("", 0.1, ("a",))],
)
def test_a_house_event_is_a_constant_and_is_never_tested(read, value, q, names):
    house = f'<define-house-event name="h">{value}</define-house-event>'
    network = read(model(f'<or>{A}<and><house-event name="h"/>{B}</and></or>', house)).problem
    assert network.odds.p_open == pytest.approx(q)
    assert network.names == names


@pytest.mark.parametrize("command", ["plan", "inspect", "compare"])
@pytest.mark.parametrize("beside", ["", A])
def test_a_tree_that_a_house_event_decides_gives_a_result(switchdiag, tmp_path, command, beside):
    house = '<define-house-event name="h"><constant value="true"/></define-house-event>'
    (tmp_path / "t.xml").write_text(model(f'<or>{beside}<event name="h"/></or>', house))
    result = switchdiag(command, "t.xml", "--json").json
    if command == "inspect":
        assert (result["p_closed"], result["p_open"]) == (0, 1)
    else:
        assert result.get("strategies", [result])[0]["expected_cost"] == 0


@pytest.mark.parametrize(
    ("expression", "q"),
    [
        (f"<exponential>{floats(0.002)}{TIME}</exponential>", 1 - exp(-0.2)),
        (f"<exponential>{floats(1e-22)}{TIME}</exponential>", 1e-20),
        (f"<GLM>{floats(0.1, 0.01, 0.03)}{TIME}</GLM>", 0.25 - 0.15 * exp(-4)),
        (f"<Weibull>{floats(160, 2, 20)}{TIME}</Weibull>", 1 - exp(-0.25)),
        (f"<lognormal-deviate>{floats(0.01, 3, 0.95)}</lognormal-deviate>", 0.01),
        (law("Weibull", 2, 100, 0, 8760), 1),
        (f"<exponential>{floats(0.001)}<mission-time/></exponential>", 1 - exp(-0.1)),
        (law("periodic-test", 1e-4, 720, 720, 1000), 1 - exp(-0.028)),
        (law("periodic-test", 1e-4, 720, 720, 1440), 1 - exp(-0.072)),
        (law("periodic-test", 1e-22, 1e3, 50, 10, 5), 5e-22),
        (f"<ite>{law('lt', 1, 2)}{floats(0.1, 0.2)}</ite>", 0.1),
        (f"<switch>{law('case', 0, 0.1)}{law('case', 1, 0.2)}{floats(0.3)}</switch>", 0.2),
        (f"<histogram>{floats(0)}{law('bin', 1, 0.1)}{law('bin', 4, 0.5)}</histogram>", 0.4),
        (f"<beta-deviate>{floats(1, 3)}</beta-deviate>", 0.25),
        (f'<div><parameter name="x"/>{floats(2, 4)}</div>', 0.125),
    ],
)
def test_expressions_give_their_probability(read, expression, q):
    parameter = '<define-parameter name="x"><int value="1"/></define-parameter>'
    network = read(one_event(expression, parameter), time=100).problem
    assert network.odds.p_open == pytest.approx(q, 1e-12, 0)


def test_a_histogram_that_could_hold_values_or_weights_is_refused_with_both_means(read):
    chance = f"<histogram>{floats(0)}{law('bin', 0.1, 0.5)}{law('bin', 0.4, 0.5)}</histogram>"
    with pytest.raises(InputError, match=r"0\.5 if each bin holds a value.* 0\.15 if each holds a"):
        read(one_event(chance))
    hours = f"<histogram>{floats(0)}{law('bin', 100, 0.5)}{law('bin', 400, 0.5)}</histogram>"
    with pytest.raises(InputError, match="but 150 if each holds a weight"):
        read(one_event(f"<exponential>{floats(0.001)}{hours}</exponential>"))


@pytest.mark.parametrize(
    ("expression", "q"),
    [
        (law("periodic-test", 7e-4, 4e-4, 4020, 4740, 8760), 0.817508),
        (law("periodic-test", 7e-4, 4e-4, 120, 4740, 8760), 0.645377),
        (proof_tested(1, 8760), 0.668316),
        (proof_tested(0, 4750), 1),
        (proof_tested(0, 4870), 0.996715),
        (proof_tested(0, 8710), 0.997478),
    ],
)
def test_periodic_tests_give_the_values_of_scram(read, expression, q):
    assert read(one_event(expression)).problem.odds.p_open == pytest.approx(q, abs=1e-6)


@pytest.mark.parametrize(
    ("attributes", "q"),
    [
        ("lambda=0.01 repair=0.03", (1 - exp(-4)) / 4),
        ("lambda=0.01 phases=2", 1 - 2 / exp(1)),
        ("lambda=1 phases=3 repair=0.5", 2 / 5),
        ("rate=0.005 shape=2", 1 - exp(-0.25)),
        ("scale=200 shape=2 dorm=0", 1 - exp(-0.25)),
        (f"mean={log(100)} stddev=2", 0.5),
    ],
)
def test_each_galileo_law_gives_its_probability(read, attributes, q):
    assert read(f"toplevel a; a {attributes};", time=100).problem.odds.p_open == pytest.approx(q)


@pytest.mark.parametrize(
    "text",
    [
        "toplevel a; a lambda=0.01 repair=0.5;",
        one_event(f"<GLM>{floats(0, 0.01, 0.5)}{TIME}</GLM>"),
    ],
)
def test_with_no_mission_time_a_repairable_event_keeps_its_mean_times(read, text):
    scenario = read(text)
    assert (scenario.parts[0].mtbf, scenario.parts[0].mttr) == (100, 2)
    assert scenario.problem.odds.p_open == pytest.approx(2 / 102)


@pytest.fixture
def split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.xml").write_text(model(f"<or>{A}{B}</or>", events=""))
    (tmp_path / "data.xml").write_text(f"<opsa-mef>\n<model-data>{EVENTS}</model-data></opsa-mef>")
    (tmp_path / "both.toml").write_text('model = ["tree.xml", "data.xml"]')
    return tmp_path


@pytest.mark.parametrize(
    "words",
    ["tree.xml data.xml", "data.xml tree.xml:top", "tree.xml --switches data.xml", "both.toml"],
)
def test_a_model_may_come_in_several_files(switchdiag, split, words):
    assert switchdiag("inspect", *words.split(), "--json").json["p_open"] == pytest.approx(0.28)


def test_a_fault_in_one_of_several_files_names_that_file(split):
    (split / "more.xml").write_text((split / "data.xml").read_text())
    with pytest.raises(InputError, match=r"line 2 of more\.xml: .* on line 2 of data\.xml too"):
        load(["tree.xml", "data.xml", split.joinpath("more.xml").relative_to(split)])


def test_a_time_with_a_unit_is_converted_to_the_unit_of_the_tree(read):
    rate = f'<define-parameter name="x" unit="years-1">{floats(0.5)}</define-parameter>'
    text = one_event(f'<exponential><parameter name="x"/>{TIME}</exponential>', rate)
    for time in 2, "2 y", "17520 h":
        assert read(text, time=time).problem.odds.p_closed == pytest.approx(exp(-1))
    assert read(text, "name,cost,mttr\na,1,4").parts[0].mtbf == 17520


def test_the_restore_job_takes_the_rates_of_a_tree_before_the_defaults(tmp_path):
    (tmp_path / "t.dft").write_text(
        "toplevel T; T or a b; a lambda=0.01 repair=0.5; b lambda=1e-3;"
    )
    keys = {"model": tmp_path / "t.dft", "mission_time": 9, "defaults": {"mttr": 7, "cost": 1}}
    parts = build_scenario(keys, simulation={"job": "restore"}).parts
    assert [(part.mtbf, part.mttr) for part in parts] == [(100, 2), (1000, 7)]
    assert build_scenario(keys).parts[1].q == pytest.approx(1 - exp(-0.009))


def test_spaces_around_an_attribute_do_not_count(read):
    assert read(model('<event name=" a" type=" basic-event "/>')).problem.odds.p_open == 0.1


def test_a_private_name_hides_a_public_one_inside_its_component_alone(read):
    component = (
        f'<define-component name="C" role="private"><define-gate name="g"><or>{A}{B}</or>'
        f'</define-gate><define-basic-event name="a">{floats(0.5)}</define-basic-event>'
        "</define-component>"
    )
    network = read(model(f'<and>{A}<gate name="C.g"/></and>', component)).problem
    assert network.names == ("a", "T.C.a", "b")
    assert network.odds.p_open == pytest.approx(0.1 * 0.6)


def test_a_tree_of_any_depth_is_read(read):
    depth = 5000
    assert read(model("<not>" * depth + A + "</not>" * depth)).problem.odds.p_open == 0.1


GALILEO = """// A pump station
toplevel "No flow";
"No flow" OR pumps power;  /* either will do */
pumps 2of3 p1 p2 p3;
p1 prob=0.1; p2 prob = 0.1 dorm=0.5; p3 prob=1e-1 cov=1;
power lambda=0.001;
spare prob=0.5;
"""


@pytest.mark.parametrize("vote", ["2of3", "vot2"])
def test_galileo_gives_its_probability_and_says_what_it_assumed(read, vote):
    scenario = read(GALILEO.replace("2of3", vote), time=10)
    assert scenario.problem.odds.p_closed == pytest.approx(0.972 * exp(-0.01))
    assert "spare" in scenario.notes[0]
    assert "every test costs 1" in scenario.notes[1]


def test_a_table_gives_costs_and_order_and_may_hold_unused_events(read):
    table = "name,cost,q\nPower,9,0.5\np3,3,\np2,2,\np1,1,\nspare,7,\n"
    network = read(GALILEO, table).problem
    assert network.costs[list(network.listed)].tolist() == [9, 3, 2, 1]
    assert network.odds.p_closed == pytest.approx(0.972 * 0.5)
    with pytest.raises(InputError, match=r"table\.csv: it has no cost for p1"):
        read(GALILEO, table.replace("p1,1,\n", ""))


LOOP = f'<define-gate name="g"><or>{A}<gate name="top"/></or></define-gate>'
BOMB = '<!DOCTYPE opsa-mef [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]>'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (model('<gate name="g"/>', LOOP), "cycle: top → g → top"),
        (
            one_event(
                x := '<parameter name="x"/>', f'<define-parameter name="x">{x}</define-parameter>'
            ),
            "cycle: x → x",
        ),
        (model(f"<pand>{A}{B}</pand>"), "line 3: <pand>: it is not supported"),
        (model(A, '<define-CCF-group name="g"/>'), "line 4: <define-CCF-group"),
        (one_event(f"<periodic-test>{floats(1)}</periodic-test>"), "it takes 4, 5 or 11"),
        (model('<gate name="tpo"/>'), "not defined; did you mean 'top'"),
        (model('<gate name="a"/>'), "has it as <define-basic-event>"),
        (model('<basic-event name="z"/>'), "'z' has no probability"),
        (model(A, f'<define-gate name="g">{B}</define-gate>'), "2 top events, top, g"),
        (model(A, EVENTS), "defined on line 4 too"),
        (model(f'<atleast min="3">{A}{B}</atleast>'), 'min="3" does not fit'),
        (one_event(floats(1.5)), "1.5 is not a probability"),
        (one_event(floats("nan")), "nan is not a probability"),
        (one_event(f"<div>{floats(1, 0)}</div>"), "<div>: it has no value"),
        (one_event(f"<exponential>{floats(1)}{TIME}</exponential>"), "--mission-time"),
        (
            one_event(x, f'<define-parameter name="x" unit="fit">{floats(1)}</define-parameter>'),
            "unit fit",
        ),
        (model(A, '<include file="other.xml"/>'), "name all the files together"),
        (BOMB + model(A), "entity 'x' is not supported"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml">]>' + model(A + "&x;"), "entity 'x'"),
        ('<!DOCTYPE a SYSTEM "other.dtd">' + model(A + "&x;"), "entity 'x'"),
        ("<opsa-mef><and></opsa-mef>", "not valid XML.*line 1"),
        ("<html/>", "not an Open-PSA model"),
        ("toplevel A; A or B; B and A A;", "cycle: A → B → A"),
        ("toplevel A;\nA wsp B B;", "line 2: A: the dynamic gate 'wsp'"),
        ("toplevel A; A prob=0.1; F fdep A A;", "dynamic gate 'fdep'"),
        ("toplevel A; A prob=0.1; F pdep=0.2 A A;", "dynamic gate 'pdep'"),
        ("toplevel A; A prob=0.1 repair=2;", "prob with repair is not a known law"),
        ("toplevel A; A lambda=1 cov=0.9;", "cov=0.9 is not supported; split the event"),
        ("toplevel A; A lambda=1 phases=1.5;", "it must be whole"),
        ("toplevel A; A rate=1 shape=0;", "the shape is 0"),
        (one_event(law("GLM", 0, 0.001, -0.005, 100)), "the repair rate is -0.005"),
        (one_event(law("GLM", 1.5, 0.001, 1, 100)), "the chance on demand is 1.5"),
        (one_event(law("exponential", -0.1, -1)), "the failure rate is -0.1"),
        (one_event(law("Weibull", 2, -1, 0, 1)), "the shape is -1"),
        (one_event(law("periodic-test", 0.1, 0, 1, 1)), "the time between tests is 0"),
        (one_event(law("beta-deviate", -1, -3)), "the first shape is -1"),
        (one_event(law("uniform-deviate", 0.3, 0.1)), "the width of the range"),
        ("toplevel A; A lambda=1;", "--mission-time"),
        ("toplevel A; A 2of3 B B; B prob=0.1;", "2of3 has 2 inputs"),
        ("toplevel A; A or pmup; pump prob=0.1;", "did you mean 'pump'"),
        ("toplevel A; A prob=2;", "prob=2 is not a probability"),
        ('toplevel A;\n\n"A prob=1;', 'line 3: this " is never closed'),
        ("A prob=0.1;", "no top event"),
        ("toplevel A; A or B B\nB prob=0.1;", "line 1: A: it runs into the next statement"),
        ('<!DOCTYPE a [<!ATTLIST float value CDATA "1">]>' + model(A), "a default for 'value'"),
    ],
)
def test_a_fault_in_the_file_is_named(read, text, words):
    with pytest.raises(InputError, match=rf"tree\.(xml|dft): .*{words}"):
        read(text)


def test_an_outside_document_type_is_not_opened(read, tmp_path):
    (tmp_path / "other.dtd").write_text('<!ATTLIST float value CDATA "0.5">')
    with pytest.raises(InputError, match="it has no value"):
        read(f'<!DOCTYPE opsa-mef SYSTEM "{tmp_path}/other.dtd">' + one_event("<float/>"))


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(xml_elements, "MOST_ELEMENTS", 5)
    with pytest.raises(LimitError, match="limit of 5 elements"):
        read(model(A))
    monkeypatch.setattr(fault_tree, "MAX_TREE_BYTES", 10)
    with pytest.raises(LimitError, match="over the limit"):
        read(GALILEO)


def test_the_bridge_example_is_a_bridge():
    network = load("bridge").problem
    tied = (1 - 0.15 * 0.2) * (1 - 0.1 * 0.3)
    apart = 1 - (1 - 0.85 * 0.9) * (1 - 0.8 * 0.7)
    assert network.odds.p_closed == pytest.approx(0.95 * tied + 0.05 * apart)


def test_any_gate_can_be_taken_as_the_top(tmp_path):
    (path := tmp_path / "two.xml").write_text(model(A, f'<define-gate name="g">{B}</define-gate>'))
    assert load(f"{path}:g").problem.odds.p_open == 0.2
    (path := tmp_path / "pumps.dft").write_text(GALILEO)
    assert load(f"{path}:pumps").problem.odds[0] == pytest.approx(0.972)
    with pytest.raises(InputError, match="did you mean 'pumps'"):
        load(f"{path}:pump")
