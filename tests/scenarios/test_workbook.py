import datetime
import re
import zipfile

import pytest
import xlwt
from openpyxl import Workbook

from switchdiag.networks import InputError
from switchdiag.scenarios import build_scenario, load, plan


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


def saved_open(path, rows, styles=""):
    """An .ods file. A cell is its text, or its attributes and its text or None."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext", "style", "number")
    )
    cells = [
        [c if isinstance(c, tuple) else ('office:value-type="string"', c) for c in r] for r in rows
    ]
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>"
    body = "".join(
        f"<table:table-row>{''.join(cell.format(*c) for c in row)}</table:table-row>"
        for row in cells
    )
    body = body.replace("<text:p>None</text:p>", "")
    with zipfile.ZipFile(path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}>"
            f"<office:automatic-styles>{styles}</office:automatic-styles>"
            "<office:body><office:spreadsheet>"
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


def saved_old(path, rows, formats=()):
    """An .xls file. Formats are given as for `saved`."""
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            code = dict(formats).get(f"{'ABCDEF'[across]}{down + 1}", "General")
            value = xlwt.Formula(cell[1:]) if str(cell).startswith("=") else cell
            sheet.write(down, across, value, xlwt.easyxf(num_format_str=code))
    book.save(str(path / "book.xls"))
    return path / "book.xls"


def one_part(book):
    defaults = {"mtbf": 1000, "mttr": 1, "cost": 1}
    return build_scenario(network="a", switches=book, defaults=defaults).parts[0]


@pytest.mark.parametrize("save", [saved, saved_old])
@pytest.mark.parametrize(
    ("key", "stored", "code", "meant"),
    [
        ("mtbf", 10, '0 "years"', 87_600),
        ("mtbf", 2.5, "General\\ \\d", 60),
        ("mtbf", 1, '[=1]0" day";0" weeks"', 24),
        ("mtbf", 2, '[=1]0" day";0" weeks"', 336),
        ("mtbf", 12_345, '#,##0.0,"kh"', 12_345),
        ("mttr", 30.4, '[Blue]0" min"_)', 30.4 / 60),
        ("mttr", "30", '@" min"', 0.5),
        ("mttr", 1.5, "[h]:mm", 36),
        ("mttr", 1.5, "# ?/?", 1.5),
        ("q", 0.5, '0.0"%"', 0.005),
        ("q", 0.005, "0.00%", 0.005),
        ("q", 20, '0 "ppm"', 2e-5),
        ("q", 2e-5, "0.00E+00", 2e-5),
        ("cost", 1.234, "[$€-407] #,##0.00", 1.234),
        ("cost", 0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', 0),
        ("cost", 12, '0 "k€"', 12_000),
        ("cost", 12_000, '0,"k€"', 12_000),
    ],
)
def test_a_number_format_is_part_of_its_cell(tmp_path, save, key, stored, code, meant):
    book = save(tmp_path, [["name", key], ["a", stored]], formats=[("B2", code)])
    assert getattr(one_part(book), key) == pytest.approx(meant)


@pytest.mark.parametrize("save", [saved, saved_old])
@pytest.mark.parametrize("code", ["#,##0,", '0"h"00', '0"000"', '0 "furlongs"', "0%", '0 "€"'])
def test_a_number_format_that_cannot_be_accounted_for_is_refused(tmp_path, save, code):
    book = save(tmp_path, [["name", "mtbf"], ["a", 2000]], formats=[("B2", code)])
    with pytest.raises(InputError, match="cell B2"):
        one_part(book)


def test_currencies_that_only_formats_show_are_not_added_up(tmp_path):
    rows = [["name", "p", "cost"], ["a", 0.5, 5], ["b", 0.5, 500]]
    book = saved(tmp_path, rows, formats=[("C2", "0 [$€-407]"), ("C3", "[$¥-411]0")])
    with pytest.raises(InputError, match=r"cell C3 .*other costs in EUR"):
        load("(AND a b)", book)


def test_an_open_document_has_number_formats_and_formulas_too(tmp_path):
    styles = (
        '<number:number-style style:name="N1"><number:number/><number:text> years</number:text>'
        '</number:number-style><style:style style:name="base" style:data-style-name="N1"/>'
        '<style:style style:name="ce1" style:parent-style-name="base"/>'
    )
    years = 'table:style-name="ce1" office:value-type="float" office:value="10"', "10 years"
    assert one_part(saved_open(tmp_path, [["name", "mtbf"], ["a", years]], styles)).mtbf == 87_600
    formula = 'table:formula="of:=2*5"', None
    with pytest.raises(InputError, match=r"cell B2 .*no stored value"):
        one_part(saved_open(tmp_path, [["name", "mtbf"], ["a", formula]]))


@pytest.mark.parametrize("save", [saved, saved_old])
@pytest.mark.parametrize(
    ("key", "rows", "cell"),
    [
        ("switches", [["name", "cost"], ["a", 1], ["=A2", "=B2"]], "A3"),
        ("switches", [["name", "cost", "=A1"], ["a", 1, 5]], "C1"),
        ("tests", [["name", "checks", "cost", "miss"], ["t", "a", 1, "=1/4"]], "D2"),
        ("model", [["fault", "A", "B"], ["x", 1, "=B2"], ["y", 0, 1]], "C2"),
        ("model", [["fault", "prior", "A"], ["x", "=1", 0], ["y", 1, 1]], "B2"),
        ("edges", [["from", "to", "km"], ["a", "b", "=1"]], "C2"),
        ("edges", [["from", "to"], ["a", "b"], ["=B2", "=A2"]], "A3"),
    ],
)
def test_every_reader_refuses_a_formula_with_no_value(tmp_path, save, key, rows, cell):
    usual = {"defaults": {"p": 0.5, "cost": 1}}
    others = {"model": {}, "edges": {"terminals": ["a", "b"], **usual}}
    keys = others.get(key, {"network": "a", **usual})
    with pytest.raises(InputError, match=f"cell {cell} .*formula with no stored value"):
        build_scenario({key: save(tmp_path, rows), **keys})


def test_a_procedure_with_a_formula_for_its_next_step_is_refused(tmp_path):
    book = saved(tmp_path, [["step", "action", "if closed", "if open"], [1, "T1", "=A2+1", "open"]])
    with pytest.raises(InputError, match=r"cell C2 .*no stored value"):
        plan("banks", book)


def with_stored_value(book, value, is_calculated):
    with zipfile.ZipFile(book) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(book, "w") as archive:
        for name, text in members.items():
            text = re.sub("</f><v ?/>|</f><v></v>", f"</f><v>{value}</v>", text)
            archive.writestr(
                name, text.replace('fullCalcOnLoad="1"', "") if is_calculated else text
            )
    return book


def test_a_stored_zero_counts_only_in_a_workbook_that_has_been_calculated(tmp_path):
    rows = [["name", "cost"], ["a", "=3-3"]]
    assert one_part(with_stored_value(saved(tmp_path, rows), 0, True)).cost == 0
    with pytest.raises(InputError, match="no stored value"):
        one_part(with_stored_value(saved(tmp_path, rows), 0, False))


def test_a_formula_in_a_column_that_is_not_read_is_harmless(tmp_path):
    assert one_part(saved(tmp_path, [["name", "cost", "Total"], ["a", 3, "=B2*2"]])).cost == 3


def test_each_table_may_be_a_sheet_of_one_workbook(tmp_path):
    book = Workbook()
    sheets = {
        "Spare parts": [["name", "p", "cost"], ["a", 0.5, 1], ["b", 0.5, 2]],
        "Tests": [["name", "checks", "cost"], ["both", "(AND a b)", 9]],
        "Today": [["step", "action", "if closed", "if open"], [1, "both", "closed", "open"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "plant.xlsx")
    scenario = build_scenario(
        network="(AND a b)", switches=f"{path}:spare parts", tests=f"{path}:Tests"
    )
    assert scenario.sources == (path,)
    assert plan(scenario, f"{path}:Today").expected_cost == 9
    with pytest.raises(InputError, match="no sheet 'Test'; did you mean 'Tests'"):
        load("(AND a b)", f"{path}:Test")
