import json
import signal
import sys
from io import StringIO
from typing import NamedTuple

import pytest

from switchdiag.cli.main import run

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def switchdiag(monkeypatch, capsys, tmp_path):
    """Run the program in an empty folder: `switchdiag("plan", "banks", "--json").json`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os._exit", sys.exit)  # by which the program leaves a compilation behind

    def call(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["switchdiag", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", StringIO(stdin))
        with pytest.raises(SystemExit) as ended:
            run()
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture
def unhurried(monkeypatch):
    """Time to score a plan after its time limit, however busy the machine is."""
    monkeypatch.setattr("switchdiag.networks.stopping.GRACE", 60)
    monkeypatch.setattr("switchdiag.strategies.effort.budget.WINDING_UP", 60)
    for module in "planning", "search.rivalry", "editing.short":
        monkeypatch.setattr(f"switchdiag.strategies.{module}.OVERTIME", 60)
