"""Each reader as a function of bytes, with inputs to start from. Only InputError may come out."""

import json
from contextlib import suppress

from switchdiag.networks import InputError, format_formula, parse
from switchdiag.scenarios import load
from switchdiag.scenarios.switch_table import read_switch_table

SEEDS = {
    "polish": b'(AND (or a "b c") ; why\n (ATLEAST 2 a d (NOT e) (OR (AND a f) (AND d f))))',
    "open-psa": b"""<?xml version="1.0"?><!DOCTYPE opsa-mef><opsa-mef><define-fault-tree name="T">
<define-gate name="t"><label>x</label><atleast min="2"><gate name="C.g"/><event name="a"/>
<xor><basic-event name="a"/><house-event name="h"/></xor></atleast></define-gate>
<define-component name="C" role="private"><define-gate name="g"><and><not><event name="a"/></not>
<basic-event name="b"/></and></define-gate></define-component></define-fault-tree><model-data>
<define-house-event name="h"><constant value="true"/></define-house-event>
<define-parameter name="r" unit="hours-1"><mul><int value="2"/><float value="1e-3"/></mul>
</define-parameter><define-basic-event name="a"><float value="0.1"/></define-basic-event>
<define-basic-event name="b"><exponential><parameter name="r"/><system-mission-time/>
</exponential></define-basic-event></model-data></opsa-mef>""",
    "galileo": b"""toplevel "T"; // why\n"T" or g h a;\ng 2of3 a b c; h and b c; /* x */
a prob=0.1; b lambda=1e-3 dorm=0; c lambda=2 cov=1 repl=1;""",
    "switch-table": b'Title\n\nName;p;q;Cost (EUR);mtbf;mttr\na;80%;;1.234,5\n"b c";;1e-9;2\n',
    "d-matrix": b"fault,prior,T1,T2,unit\ncost,,1,2,\na,0.1,1,0,u\nb,20%,0,low,u\nc,0.3,0,?,v\n",
    "scenario": b"""title = "t"\nterminals = ["i", "o"]
edges = [["i", 1, "a"], ["i", 2, "b"], [1, 2, "a"], [1, "o", "c"], [2, "o", "b"]]
[switches]\na = { p = 0.9, cost = 1 }\nb = { q = 1e-9, cost = 0 }
c = { mtbf = 9, mttr = 1, cost = 2 }\n[simulation]\njob = "check"\nhorizon = 10\ncrews = 1\n""",
}
SUFFIXES = {"open-psa": ".xml", "galileo": ".dft", "scenario": ".toml"}

WORDS = """
( ) AND OR NOT ATLEAST toplevel vot2 pand fdep prob= lambda= nan inf -1 1e999 <or> </or> <iff>
</iff> <cardinality <div> </div> <pow> </pow> <GLM> </GLM> <Weibull> </Weibull> <pi/> <!ENTITY
encoding= type= max= network switches mission_time replications duration
""".split()  # noqa: SIM905


def read(reader, data, folder):
    """Whether `data` gives a result, which must then hold together."""
    path = folder / f"input{SUFFIXES.get(reader, '.csv')}"
    with suppress(InputError):
        if reader == "polish":
            problem = parse(data.decode(errors="replace"), p=0.25, costs=1)
            again = parse(format_formula(problem.formula), p=0.25, costs=1)
            assert abs(again.odds.p_closed - problem.odds.p_closed) < 1e-9
            return True
        path.write_bytes(data)
        if reader == "switch-table":
            read_switch_table(path)
            return True
        if reader == "scenario" and (b"/" in data or b"\\" in data):
            return False  # a scenario may name other files; keep them inside the folder
        problem = load(path, mission_time=10 if reader in ("open-psa", "galileo") else None).problem
        json.dumps(problem.cost_floor(), allow_nan=False)
        if reader != "d-matrix":
            assert abs(problem.odds.p_closed + problem.odds.p_open - 1) < 1e-9
        return True
    return False
