import pandas as pd
import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import build_scenario, load

PARTS = "Bauteil,Dauer (Jahre),Fix minutes,Aufwand,Cost\na,2,30,5,99\n"
NAMES = {"name": "bauteil", "mtbf (y)": "Dauer (Jahre)", "mttr": "Fix minutes", "cost": "Aufwand"}


def figures(scenario):
    return [(part.mtbf, part.mttr, part.cost) for part in scenario.parts]


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "parts.csv").write_text(PARTS)
    return tmp_path / "parts.csv"


def test_the_users_names_come_before_any_heading(parts):
    assert figures(load("(AND a)", parts, columns=NAMES)) == [(17_520, 0.5, 5)]
    framed = build_scenario(network="a", switches=pd.read_csv(parts), columns=NAMES)
    assert figures(framed) == [(17_520, 0.5, 5)]


def test_a_caller_has_the_last_word_over_a_scenario_file(parts):
    lines = "".join(f'"{key}" = "{heading}"\n' for key, heading in NAMES.items())
    path = parts.with_name("plant.toml")
    path.write_text(f'network = "a"\nswitches = "parts.csv"\n[columns]\n{lines}')
    assert figures(load(path)) == [(17_520, 0.5, 5)]
    assert figures(load(path, columns={"cost": "Cost"})) == [(17_520, 0.5, 99)]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"duration": "Zeit"}, "no column is headed 'Zeit'"),
        ({"durration": "Cost"}, "did you mean 'duration'"),
        ({"duration": "Aufwand"}, "named as cost and as duration"),
        ({"cost": ["Aufwand", "Cost"]}, "a second column gives the cost"),
        ({"mtbf (y)": [], "mtbf": "Dauer (Jahre)"}, "'Jahre' is not understood"),
    ],
)
def test_a_mistake_in_the_names_is_refused(parts, more, words):
    with pytest.raises(InputError, match=words):
        load("(AND a)", parts, columns=NAMES | more)


def test_a_matrix_may_have_its_columns_named_or_ignored(tmp_path):
    (path := tmp_path / "m.csv").write_text("Fehler,Anzahl,Rack,T1\nx,1,7,0\ny,3,8,1\n")
    scenario = load(path, columns={"fault": "Fehler", "prior": "Anzahl", "ignore": "Rack"})
    assert (scenario.problem.names, scenario.problem.priors.tolist()) == (("T1",), [0.25, 0.75])
    assert scenario.columns[0].lines() == (
        "m.csv: read 'Fehler' as fault, 'Anzahl' as prior, and as tests 'T1'; ignored 'Rack'.",
    )


def test_priors_in_per_cent_may_or_may_not_repeat_the_sign(tmp_path):
    (path := tmp_path / "m.csv").write_text("fault,prior (%),T1\nx,25%,0\ny,75,1\n")
    assert load(path).problem.priors.tolist() == [0.25, 0.75]


def test_faults_are_not_equally_likely_beside_a_column_that_may_hold_their_rates(tmp_path):
    (path := tmp_path / "m.csv").write_text("fault,T1,Vendor MTBF\nx,0,300\ny,1,100\n")
    with pytest.raises(InputError, match="cell C1: 'Vendor MTBF' could be the priors"):
        load(path)
    priors = load(path, columns={"mtbf": "Vendor MTBF"}).problem.priors
    assert priors.tolist() == pytest.approx([0.25, 0.75])
    assert load(path, columns={"test": "Vendor MTBF"}).problem.names == ("T1", "Vendor MTBF")


def test_a_column_of_yes_and_no_may_say_which_parts_raise_an_alarm(tmp_path):
    (path := tmp_path / "p.csv").write_text(
        "name,mtbf,mttr,cost,Alarmed\na,9,1,1,yes\nb,9,1,1,no\n"
    )
    parts = load("(AND a b)", path, columns={"on_failure": "Alarmed"}).parts
    assert [part.on_failure for part in parts] == ["alarm", "hidden"]
