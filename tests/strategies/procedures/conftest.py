from functools import partial

import pytest

from switchdiag.strategies.procedures import procedure
from switchdiag.strategies.procedures.audit import audit


@pytest.fixture
def audit_with(monkeypatch):
    """Call it with an `AuditTuning`, which `Procedure.solve` then passes to its audit."""
    return lambda tuning: monkeypatch.setattr(procedure, "audit", partial(audit, tuning=tuning))
