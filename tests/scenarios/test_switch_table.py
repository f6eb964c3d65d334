import openpyxl
import pytest

from switchdiag.networks import InputError
from switchdiag.scenarios import load

NETWORK = '(AND "relé 1" (OR 線 c))'
CLEAN = "name,p,cost\nrelé 1,0.8,1500\n線,0.25,2.5\nc,1,0\n"


def figures(path):
    network = load(NETWORK, path).problem
    return network.names, network.p.tolist(), network.costs.tolist()


RIGHT = ("relé 1", "線", "c"), [0.8, 0.25, 1], [1500, 2.5, 0]

AS_SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "points for thousands": "name;p;cost\nrelé 1;0,8;1.500\n線;0,25;2,5\nc;1;0\n",
    "commas for thousands": CLEAN.replace("1500", '"1,500"'),
    "spaces and currency": "name;p;cost\nrelé 1;80 %;1\u00a0500,00 €\n線;25%;2,5 €\nc;100%;0\n",
    "quoted decimal commas": 'name,p,cost\nrelé 1,"0,8",1500\n線,"0,25","2,5"\nc,1,0\n',
    "full-width digits": CLEAN.replace("0.8", "０．８"),
    "rows of units and totals": CLEAN.replace("cost\n", "cost\n,-,$\n") + "Total,2.05,1502.5\n",
    "invisible padding": CLEAN.replace("\nc,", "\n\u200bc\0,"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a title": "Exchange 7; rack 2, spring survey\n\n" + CLEAN,
    "a separator hint": "sep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "header case, spaces and units": CLEAN.replace("name,p,cost", " Name , P , Test Cost (min)"),
    "spare columns": "rack,cost,name,p,\n1,1500,relé 1,0.8,\n1,2.5,線,0.25,old\n2,0,c,1\n",
    "q for some": "name,p,q,cost\nrelé 1,0.8,,1500\n線,,0.75,2.5\nc,,0,0\n",
    "name case and a split accent": CLEAN.replace("relé 1", "RELE\u0301  1").replace("\nc", "\nC"),
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_people_save_it_gives_the_clean_figures(tmp_path, text):
    path = tmp_path / "switches.csv"
    path.write_bytes(text.encode())
    assert figures(path) == RIGHT


def test_unicode_text_from_a_spreadsheet(tmp_path):
    path = tmp_path / "switches.txt"
    path.write_text(CLEAN.replace(",", "\t"), encoding="utf-16")
    assert figures(path) == RIGHT


def test_a_workbook_with_a_cover_sheet_a_title_and_numbers_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Parts")
    rows = [["Survey"], [], ["Name", "P", "Cost"], ["relé 1", 0.8, 1500], ["線", "25%", "2,5"]]
    for row in [*rows, ["c", 1, 0]]:
        sheet.append([None, *row])
    book.save(tmp_path / "switches.xlsx")
    assert figures(tmp_path / "switches.xlsx") == RIGHT

    book.copy_worksheet(sheet)
    book.save(tmp_path / "switches.xlsx")
    with pytest.raises(InputError, match="'Parts' and 'Parts Copy' each hold"):
        figures(tmp_path / "switches.xlsx")


def test_the_tables_order_is_the_listed_order(tmp_path):
    path = tmp_path / "switches.csv"
    path.write_text("name,p,cost,colour\nb,.5,1,red\nc,.5,1,red\na,.5,1,red\n")
    scenario = load("(AND a b c)", path)
    assert list(scenario.problem.listed) == [1, 2, 0]
    assert "'colour'" in scenario.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;p;cost\na;1;1,500\nb;1;2", "cell C2 .cost.: '1,500' could have decimals or thous"),
        ("name;p;cost\na;1;1.500\nb;1;2", "'1.500' could have decimals or thousands"),
        ("name,p,cost\na,0,9,1\nb,1,2", "row of 'a' has 4 cells and the header 3"),
        ("name,p,cost\na,high,1\nb,1,2", "switch a: row 2, cell B2 .p.: 'high' is not a number"),
        ("name,p,cost\na,nan,1\nb,1,2", "'nan' is not a number"),
        ("name,p,cost\na,80,1\nb,1,2", "switch a: row 2: p = 80 is not a probability"),
        ("name,p,cost\na,1,-1\nb,1,2", "switch a: row 2: cost = -1"),
        ("name,p,cost\na,1,\nb,1,2", "switch a: it has no cost"),
        ("name,p,cost\na,,1\nb,1,2", "switch a: it has no probability"),
        ("name,p,cost\na,1,1\na,1,2", "cell A3: the name is used twice"),
        ("name,p,cost\na,1,1\n,1,2", "cell A3: the name is missing"),
        ("name,p,cost\na,1,1", "no figures for b"),
        ("name,p,cost\na,1,1\nb,1,1\nz,1,1", "'z', which is not in the network"),
        ("name,p,P,cost\na,1,1,1", "cell C1: a second column gives the p"),
        ("a,1,1\nb,1,1", "no header row"),
        ("", "no header row"),
    ],
)
def test_a_bad_or_ambiguous_table_names_the_file_place_and_cause(tmp_path, text, message):
    path = tmp_path / "switches.csv"
    path.write_text(text)
    with pytest.raises(InputError, match=f"switches.csv: .*{message}"):
        load("(AND a b)", path)


def test_files_that_are_not_what_they_claim(tmp_path):
    (tmp_path / "old.csv").write_bytes(CLEAN.replace("線", "b").encode("cp1252"))
    with pytest.raises(InputError, match="line 2 is not UTF-8"):
        figures(tmp_path / "old.csv")
    (tmp_path / "text.xlsx").write_text("name,p,cost")
    with pytest.raises(InputError, match="not a workbook"):
        figures(tmp_path / "text.xlsx")


def test_a_switch_table_given_as_the_input_is_told_from_a_d_matrix(tmp_path):
    (tmp_path / "parts.csv").write_text("name,p,cost\na,0.5,1\n")
    with pytest.raises(InputError, match=r"parts\.csv: a switch table does not say how"):
        load(tmp_path / "parts.csv")


def test_an_example_is_named_as_it_was_typed(tmp_path):
    (tmp_path / "parts.csv").write_text("name,p,cost\na,0.5,1\n")
    with pytest.raises(InputError, match=r"^banks: the switch table has 'a'"):
        load("banks", tmp_path / "parts.csv")
