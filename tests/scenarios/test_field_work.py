import pytest

from switchdiag.networks import InputError
from switchdiag.networks.action import Action
from switchdiag.scenarios import build_scenario, load

PLANT = {
    "network": '(AND port "line card" cord)',
    "defaults": {"q": 0.01, "cost": 2, "mttr": "30 min"},
    "switches": {"cord": {"fit": 500, "testable": False, "needs": "Cover", "site": "Home"}},
    "tests": {"loop": {"checks": '(and PORT "Line  card")', "cost": 6, "duration": "6 min"}},
    "repairs": {"restart": {"mends": ["Port", "cord"], "cost": 1, "success": "30%"}},
    "setups": {"cover": {"cost": 15, "needs": ["off"]}, "off": {"duration": "3 min"}},
    "sites": {"base": "office", "routes": [{"between": ["Office", "home"], "duration": "1 d"}]},
}


def test_the_work_is_read_with_the_scenarios_own_spellings():
    scenario = build_scenario(PLANT)
    assert scenario.other_actions == (
        Action("loop", "test", 6, 0.1, checks='(AND port "line card")'),
        Action("restart", "repair", 1, mends=("port", "cord"), success=0.3),
    )
    assert "cord" not in [action.label for action in scenario.actions]
    chores = scenario.access.chores(
        scenario.access.start, scenario.problem.actions.described["replace cord"]
    )
    assert chores == [
        ("go to", "home", 0, 24),
        ("set up", "off", 0, 0.05),
        ("set up", "cover", 15, 0),
    ]


def test_a_switchs_own_chance_puts_aside_the_default_one():
    port, _, cord = build_scenario(PLANT).parts
    assert (port.q, port.mtbf, cord.q, cord.mtbf, cord.mttr) == (0.01, None, None, 2e6, 0.5)


def test_tests_and_repairs_may_be_tables(tmp_path):
    (tmp_path / "tests.csv").write_text(
        'Test;Section;Cost;Test time (min)\nloop;(AND port "line card");6;6\n'
    )
    (tmp_path / "repairs.csv").write_text("Repair;Mends;Cost;Success %\nrestart;port, cord;1;30\n")
    tables = build_scenario(PLANT, tests=tmp_path / "tests.csv", repairs=tmp_path / "repairs.csv")
    assert tables.other_actions == build_scenario(PLANT).other_actions
    assert tmp_path / "tests.csv" in tables.sources


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tests": {"t": {"checks": "(OR prot cord)", "cost": 1}}}, "'prot'; did you mean 'port'"),
        ({"tests": {"t": {"cost": 1}}}, "test t: it checks nothing"),
        ({"tests": {"t": {"checks": "port"}}}, "test t: it has no cost"),
        ({"tests": {"t": {"checks": "port", "cost": 1, "miss": 2}}}, "test t: miss = 2"),
        ({"tests": {"t": {"checks": "port", "mends": []}}}, "test t: unknown key 'mends'"),
        ({"tests": {"Port": {"checks": "port", "cost": 1}}}, "Port: a switch has that name too"),
        ({"tests": {"restart": {"checks": "port", "cost": 1}}}, "a test has that name too"),
        ({"repairs": {"r": {"mends": ["fuse"], "cost": 1}}}, "r: mends: there is no switch 'fuse'"),
        ({"setups": {"lid": {}}}, "cord needs 'Cover', and there is no such set-up"),
        ({"setups": {"cover": {"needs": ["cover"]}}}, "form a cycle"),
        ({"setups": {"cover": {"cost": -1}}}, "set-up cover: cost = -1"),
        ({"sites": {"base": "office"}}, "cord is at 'Home', and no route"),
        ({"defaults": {"mtr": 1}}, r"\[defaults\]: unknown key 'mtr'; did you mean 'mttr'"),
        ({"switches": {"port": {"on_failure": "beeps"}}}, "'hidden' or 'alarm' or 'recovers'"),
        ({"simulation": {"job": "restore", "penalty": 90}}, "penalty .* there is none; add one"),
        ({"switches": {"K1": {"1": {"p": 1}}}}, 'needs quotes, as "K1.1"'),
    ],
)
def test_work_that_cannot_be_done_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        build_scenario(PLANT | change)


def test_locations_do_no_harm_without_sites(tmp_path):
    (tmp_path / "t.csv").write_text('name,p,cost,Location\na,.5,1,"rack 4, left"\nb,.5,1,roof\n')
    assert {action.site for action in load("(AND a b)", tmp_path / "t.csv").actions} == {None}


def test_a_switch_that_never_matters_stays_only_if_a_section_reads_it():
    keys = {"network": "(OR a (AND a b))", "defaults": {"p": 0.5, "cost": 1}}
    mended = build_scenario(keys, repairs={"r": {"mends": ["a", "b"], "cost": 1}})
    assert (mended.problem.names, mended.other_actions[0].mends) == (("a",), ("a",))
    read = build_scenario(keys, tests={"t": {"checks": "(AND a b)", "cost": 1}})
    assert (read.problem.names, read.problem.odds.p_closed) == (("a", "b"), 0.5)


def test_the_procedure_stands_beside_its_scenario(tmp_path):
    (tmp_path / "s.toml").write_text('network="a"\nprocedure="today.csv"\ndefaults={p=1,cost=1}')
    assert load(tmp_path / "s.toml").procedure == tmp_path / "today.csv"
