import html
import json
import os
import re
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from hashlib import sha256

import pytest

from oracles import odd_names
from oracles.fuse_box import FuseBox
from oracles.plants import plant
from switchdiag import build_scenario
from switchdiag.networks import parse
from switchdiag.reports.export import export_plan
from switchdiag.reports.headline import headline
from switchdiag.reports.notebook import html_of
from switchdiag.reports.page.answer import answer as answer_of
from switchdiag.reports.page.recommendation import Recommendation
from switchdiag.reports.page.report import write_report
from switchdiag.reports.paper import for_paper
from switchdiag.scenarios import Scenario, load, random_network
from switchdiag.scenarios.experiment import compare
from switchdiag.strategies import plan
from switchdiag.strategies.insight.break_even import break_even
from switchdiag.strategies.insight.identities import verify_identities
from switchdiag.strategies.search.lineup import usual_strategies

SECTIONS = ["answer", "assumed", "subject", "plan", "worth", "comparison", "over-time", "spread"]
SECTIONS += "merit", "reproduce"

MEASURE = """<body><iframe width=1200></iframe><iframe width=360></iframe><pre></pre><script>
const frames = [...document.querySelectorAll("iframe")];
for (const frame of frames) frame.srcdoc = PAGE;
onload = () => document.querySelector("pre").textContent = JSON.stringify(frames.map(frame => {
  const page = frame.contentDocument, root = page.documentElement;
  return {
    overflow: root.scrollWidth - root.clientWidth,
    pictures: [...page.images].map(image => image.naturalWidth),
    fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
    injected: page.querySelectorAll("b, i, script").length,
    title: page.title,
    names: [...page.querySelectorAll("#merit tbody th")].map(cell => cell.innerText),
  };
}));
</script>"""


def report(folder, scenario, strategies, **options):
    comparison = compare(scenario, strategies, **options)
    write_report(scenario, comparison, folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8"), comparison


def answer(comparison):
    return answer_of(comparison, Recommendation(comparison.best.plan, comparison), None)


def words(page):
    return html.unescape(re.sub("<[^>]*>", " ", page))


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "odd.toml").write_text(odd_names.scenario_text())
    page, _ = report(folder, load(folder / "odd.toml"), ["merit", "listed"], checks=3000, seed=41)
    return folder, page


def chromium(folder, *arguments):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={folder / 'profile'}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def test_the_page_has_its_sections_in_order_and_what_reproduces_it(odd):
    folder, page = odd
    assert re.findall(r' id="([a-z-]+)"', page) == SECTIONS
    assert "<dt>Seed</dt><dd>41</dd>" in page
    assert sha256((folder / "odd.toml").read_bytes()).hexdigest() in page
    assert odd_names.scenario_text() in html.unescape(page)
    assert str(folder) not in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_it_offline_wide_and_narrow_with_names_as_text(odd):
    folder, page = odd
    harness = MEASURE.replace("PAGE", json.dumps(page).replace("<", "\\u003c"))
    (folder / "measure.html").write_text(harness)
    dom = chromium(folder, "--dump-dom", (folder / "measure.html").as_uri())
    wide, narrow = json.loads(html.unescape(re.search(r"</iframe><pre>(.*?)</pre>", dom)[1]))
    for seen in wide, narrow:
        assert (seen["overflow"], seen["fetched"], seen["injected"]) == (0, 0, 0)
        assert len(seen["pictures"]) == 5
        assert all(seen["pictures"])
        assert seen["title"] == odd_names.TITLE
        assert sorted(seen["names"]) == sorted(odd_names.NAMES)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_it_prints_on_a_few_pages(odd):
    folder, _ = odd
    chromium(folder, f"--print-to-pdf={folder / 'out.pdf'}", (folder / "report.html").as_uri())
    assert 2 <= len(re.findall(rb"/Type /Page\b", (folder / "out.pdf").read_bytes())) <= 6


def test_the_answer_states_the_saving_and_the_proof():
    comparison = compare(load("banks"), ["optimal", "listed"], checks=300)
    best, listed = (comparison[name].expected_cost for name in ("optimal", "listed"))
    lead, figures, origin = answer(comparison)
    saving = f"{listed - best:.4g} a check, or {100 * (1 - best / listed):.3g}%"
    assert (
        lead == f"Adopt the procedure of 5 steps below: it saves {saving}, over the listed order."
    )
    assert "exact" in figures
    assert "proven" in origin


def test_no_saving_is_claimed_where_there_is_none():
    scenario = load("banks")
    assert "saves" not in answer(compare(scenario, ["merit", "cheapest"], checks=300))[0]
    same = compare(scenario, [lambda problem: plan(problem, "listed").policy, "listed"], checks=300)
    assert answer(same)[0].startswith("Keep the listed order")


def test_the_order_of_a_file_is_never_called_todays(odd):
    assert "today" not in words(odd[1]).casefold()


def test_a_matrix_has_its_table_in_place_of_a_circuit(tmp_path):
    page, _ = report(tmp_path, load("line-card"), ["splitting", "listed"], checks=600)
    assert re.findall(r' id="([a-z-]+)"', page) == SECTIONS
    assert "bits per min" in page
    assert all(html.escape(fault) in page for fault in load("line-card").problem.faults)


@pytest.mark.parametrize(
    ("example", "heading"), [("failure-theorem", "expected"), ("line-card", "expected (min)")]
)
def test_the_expected_column_is_explained_with_or_without_a_unit(example, heading, tmp_path):
    page, _ = report(tmp_path, load(example), ["listed"], checks=30)
    assert f">{heading}</th>" in page
    assert "“expected” is the mean that theory gives" in page


def test_the_best_row_is_marked_though_its_name_is_tidied_for_the_page(tmp_path):
    page, _ = report(tmp_path, load("banks"), {"my\nrule": "optimal"}, checks=30)
    assert '<tr class="marked"><th scope="row" class="name"><bdi>my' in page


def card_rows(page):
    return re.findall(r'<tr id="step.*?</tr>', page, re.S)


@pytest.mark.parametrize("strategies", [None, ["listed", "cheapest"]])
def test_the_report_recommends_the_very_card_that_plan_prints(strategies, tmp_path, monkeypatch):
    monkeypatch.setattr("switchdiag.reports.paper.ONE_PAGE", 0)
    monkeypatch.setattr("switchdiag.reports.paper.STEPS_A_PART", 1)
    scenario = load("village-link")
    export_plan(for_paper(plan(scenario), scenario), tmp_path / "card.html", whole=True)
    card = card_rows((tmp_path / "card.html").read_text(encoding="utf-8"))
    page, _ = report(tmp_path, scenario, strategies, checks=600)
    assert card_rows(page) == card
    assert f"Adopt the procedure of {len(card)} steps below" in words(page)


def test_auto_is_compared_at_any_size():
    problem = build_scenario(plant(30, 0)).posed()
    assert {"auto", "half-split"} <= set(usual_strategies(problem))


def test_a_large_network_is_summarised(tmp_path):
    scenario = Scenario("large", random_network("mixed", 2000, 1))
    page, _ = report(tmp_path, scenario, ["depth-first", "listed"], checks=300)
    assert "These are the 15 switches of most merit, of 2,000." in page
    assert page.count("<tr") < 70
    assert len(page) < 500_000


def test_notes_on_the_input_are_passed_on(tmp_path):
    scenario = replace(load("banks"), notes=("Every test costs 1.",))
    page, _ = report(tmp_path, scenario, ["listed"], checks=1)
    assert page.count("<dd>Every test costs 1.") == 1


def test_notebooks_show_networks_matrices_plans_and_comparisons(odd):
    scenario = load(odd[0] / "odd.toml")
    comparison = compare(scenario, ["merit", "listed"], checks=300)
    for subject in scenario.problem, comparison.best.plan, comparison:
        assert "data:image/svg+xml" in html_of(subject)
        assert "<b>" not in html_of(subject)
        assert subject._repr_html_() == html_of(subject)
    assert "<table>" in load("four-objects").problem._repr_html_()


def test_a_notebook_shows_scenarios_and_explanations_as_the_commands_do():
    network = parse('(AND "<b>x" (OR "[red]" s3))', p=0.5, costs=[4, 1, 1.99])
    scenario = Scenario("Class", network)
    assert repr(scenario) == f"<Scenario 'Class': {network!r}>"
    assert ">0.0625<" in scenario._repr_html_()  # the merit of [red]
    assert "from [red] to &lt;b&gt;x at C_s3 = 2.\n" in break_even(network, "C_s3")._repr_html_()
    assert "&lt;b&gt;x" in verify_identities(network)._repr_html_()


def test_a_restore_report_can_be_approved_and_agrees_with_the_terminal(tmp_path):
    page, run = report(tmp_path, load("village-link"), ["suspect"], checks=600)
    best, text = run["suspect"], words(page)
    assert re.findall(r' id="([a-z-]+)"', page) == SECTIONS
    assert f"it saves {best.saving.value:,.0f} EUR a year" in text
    assert "95% interval is {:,.0f} to {:,.0f} EUR".format(*best.saving.ci95) in text
    assert f"Adopt the procedure of {page.count('<tr id=')} steps below" in text
    assert " ".join(headline(run)) in text
    assert f"Mean time to restore  {best.upkeep.restoration_time.value:.3g} h" in text
    assert "Restored within 4 h" in text
    assert "Downtime costs 200 EUR an hour" in text
    assert "worth a year (EUR)" in text
    circuit = b64decode(re.search('base64,([^"]*)', page)[1]).decode()
    assert "Share of outages" in circuit
    assert f">{100 * best.upkeep.outage_shares['line_card']:.3g}%<" in circuit


def test_a_long_plan_is_recommended_as_a_card_with_its_own_saving(tmp_path):
    page, run = report(tmp_path, load("exchange"), ["auto", "listed"], checks=300)
    card = for_paper(run["auto"].plan)
    assert page.count("<tr id=") == len(card.diagram) < len(run["auto"].plan.diagram)
    saving = run["listed"].expected_cost - card.expected_cost
    assert f"saves {saving * 3 * 365 / 60:.3g} h a year" in words(page)


def test_a_problem_of_ones_own_gets_a_report(tmp_path):
    page, _ = report(tmp_path, Scenario("fuses", FuseBox()), ["auto", "listed"], checks=300)
    assert "take the lid off" in page


@pytest.mark.parametrize(("duration", "is_warned"), [(30, True), (0.1, False)])
def test_a_saving_that_costs_availability_says_so(tmp_path, duration, is_warned):
    (tmp_path / "slow.toml").write_text(f"""network = "(AND dear slow)"
        switches.dear = {{ mtbf = 200, mttr = 1, cost = 9, duration = 0.1, part_cost = 50 }}
        switches.slow = {{ mtbf = 200, mttr = 1, cost = 1, duration = {duration}, part_cost = 50 }}
        simulation = {{ job = "restore", horizon = 4000 }}""")
    lead, *rest = answer(compare(load(tmp_path / "slow.toml"), ["cheapest", "listed"]))
    assert lead.startswith("Adopt the procedure")
    assert any(line.startswith("But the circuit works") for line in rest) == is_warned
