import datetime
import zipfile

import pytest
from openpyxl import Workbook

from switchdiag.networks import InputError
from switchdiag.scenarios import build_scenario, load


def saved(path, rows, merged=(), formats=()):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, shown in formats:
        book.active[cell].number_format = shown
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


def saved_open(path, rows):
    """An .ods file. A cell is its text, or its attributes and its text."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    cells = [
        [c if isinstance(c, tuple) else ('office:value-type="string"', c) for c in r] for r in rows
    ]
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>"
    body = "".join(
        f"<table:table-row>{''.join(cell.format(*c) for c in row)}</table:table-row>"
        for row in cells
    )
    with zipfile.ZipFile(path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path / "book.ods"


def test_a_merged_cell_holds_for_its_whole_range(tmp_path):
    rows = [
        ["Pump survey"],
        ["fault", "unit", "Tests", None],
        [None, None, "A", "B"],
        ["x", "motor", 1, 0],
        ["y", None, 1, 1],
        ["Wet parts"],
        ["z", "pump", 0, 0],
    ]
    merged = "A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5", "A6:D6"
    matrix = load(saved(tmp_path, rows, merged)).problem
    assert (matrix.units, matrix.names) == (("motor", "motor", "pump"), ("A", "B"))


def test_a_switch_table_with_merged_headings_figures_and_banners(tmp_path):
    rows = [
        ["Name", "MTBF", "MTTR", "Cost"],
        [None, "y", "min", None],
        ["Power"],
        ["a", 1, 30, 2],
        ["b", 2, None, 3],
    ]
    book = saved(tmp_path, rows, ["A1:A2", "D1:D2", "A3:D3", "C4:C5"])
    assert [(p.mtbf, p.mttr) for p in load("(AND a b)", book).parts] == [(8760, 0.5), (17520, 0.5)]


def test_an_error_cell_is_refused_by_its_address(tmp_path):
    with pytest.raises(InputError, match=r"cell C3 .*#N/A"):
        load(saved(tmp_path, [["fault", "A", "B"], ["x", "x", None], ["y", None, "#N/A"]]))
    with pytest.raises(InputError, match=r"cell D2 .*#DIV/0!"):
        load("a", saved(tmp_path, [["name", "p", "cost", "duration"], ["a", 1, 1, "#DIV/0!"]]))


def test_cells_shown_as_percentages_or_times_are_read_as_shown(tmp_path):
    rows = [["name", "q (%)", "cost", "Test time (min)"], ["a", 0.005, 1, datetime.time(0, 30)]]
    rows += [["b", 0.5, 1, datetime.timedelta(minutes=30)], ["c", 0.5, 1, 30]]
    rows = [[], *([None, *row] for row in rows)]
    book = saved(tmp_path, rows, formats=[("C3", "0.0%"), ("C4", '0.0"%"')])
    assert {(part.q, part.duration) for part in load("(AND a b c)", book).parts} == {(0.005, 0.5)}


def test_an_open_document_has_merges_percentages_and_errors_too(tmp_path):
    share = 'office:value-type="percentage" office:value="0.005" table:number-rows-spanned="2"'
    rows = [["name", "q (%)", "cost"], ["a", (share, "0.5%"), "1"], ["b", "", "1"]]
    assert load("(AND a b)", saved_open(tmp_path, rows)).problem.q.tolist() == [0.005, 0.005]
    rows[2][2] = (
        'office:value-type="string" office:string-value="" calcext:value-type="error"',
        "#N/A",
    )
    with pytest.raises(InputError, match=r"cell C3 .*#N/A"):
        load("(AND a b)", saved_open(tmp_path, rows))


def test_a_formula_with_no_stored_value_is_refused_and_gets_no_default(tmp_path):
    book = saved(tmp_path, [["name", "cost", "mtbf"], ["a", 1, "=2*500"]])
    with pytest.raises(InputError, match=r"cell C2 .*formula with no stored value"):
        build_scenario(network="a", switches=book, defaults={"mtbf": 5, "mttr": 1})
