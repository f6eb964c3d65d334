import pytest

NAMED = "--column", "name=Asset", "--column", "q=Out (%)", "--column", "ignore=Old cost"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "parts.csv").write_text("Asset,Out (%),cost,Old cost,Vendor\na,20,3,9,Acme\n")
    return "(AND a)", "--switches", "parts.csv"


def test_inspect_says_how_each_column_was_taken(switchdiag, table):
    ran = switchdiag("inspect", *table, *NAMED)
    line = "parts.csv: read 'Asset' as name, 'Out (%)' as q in %, cost; ignored 'Old cost'."
    assert line in ran.out
    assert "not used: 'Vendor'" in ran.err

    result = switchdiag("inspect", *table, *NAMED, "--json").json
    [use] = result["columns"]
    assert result["p_open"] == 0.2
    assert [column["key"] for column in use["taken"]] == ["name", "q", "cost"]
    assert (use["unused"], use["ignored"]) == (["Vendor"], ["Old cost"])


def test_a_column_needs_a_key_and_a_heading(switchdiag, table):
    ran = switchdiag("inspect", *table, "--column", "Asset")
    assert (ran.status, "KEY=HEADING" in ran.err) == (2, True)
