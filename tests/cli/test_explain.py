import pytest
import sympy


def test_break_even_derives_the_failure_theorem(switchdiag):
    ran = switchdiag("explain", "break-even", "failure-theorem", "--vary", "C_s3")
    assert "stays optimal from 1 to 2." in ran.out
    assert "The first test changes from s2 to s1 at C_s3 = 2." in ran.out
    assert "Below 1, test s3 in place of s2 first." in ran.out
    assert "Above 2, test s1 in place of s2 first." in ran.out


def test_break_even_as_json(switchdiag):
    result = switchdiag("explain", "break-even", "failure-theorem", "--vary", "C_s3", "--json").json
    last = result["pieces"][-1]
    assert (last["low"], last["high"], last["first_test"]) == (2, None, "s1")
    assert sympy.sympify(last["expected_cost"]).subs("C_s3", 2.01) == pytest.approx(5.0025)


def test_break_even_says_where_its_proof_ends(switchdiag):
    ran = switchdiag("explain", "break-even", "banks", "--vary", "C_T3", "--searches", 0)
    assert "proven only from 1 to 1" in ran.out


def test_difference_names_the_tie(switchdiag):
    ran = switchdiag("explain", "difference", "failure-theorem", "listed", "optimal", "--keep=C_s3")
    assert "listed - optimal = 1/2 - C_s3/4" in ran.out
    assert "cost the same at C_s3 = 2\n" in ran.out


def test_difference_as_json(switchdiag):
    arguments = "berlekamp-counterexample", "berlekamp", "optimal", "--keep", "", "--json"
    result = switchdiag("explain", "difference", *arguments).json
    assert (result["formula"], result["difference"]) == ("59/25", 2.36)


def test_identities_need_no_figures(switchdiag):
    ran = switchdiag("explain", "identities", '(AND "[red]" (OR <b>x $x$))')
    assert ran.status == 0
    assert ran.out.count("holds for every switch") == 3
    assert 'P = p_"[red]"*(1 - q_"$x$"*q_"<b>x")' in ran.out


def test_curve_prints_formulas_and_draws_names_as_text(switchdiag, tmp_path):
    (tmp_path / "t.csv").write_text("name,p,cost\n$x$,0.5,2\n_y,0.2,1\n")
    arguments = "explain", "curve", "(AND $x$ _y)", "--switches", "t.csv", "--vary", "p_$x$"
    assert '0.1*p_"$x$"*(1 - p_"$x$")' in switchdiag(*arguments).out
    assert switchdiag(*arguments, "--plot", "f.svg").status == 0
    picture = (tmp_path / "f.svg").read_text()
    assert ">$x$<" in picture
    assert ">_y<" in picture


def test_enumeration_sets_its_counts_beside_the_memos(switchdiag):
    out = switchdiag("explain", "enumeration", "--trees").out
    assert "238,144" in out
    assert "7, 5, 5, 5, 8" in out
    assert "C_a + p_a*(C_b + q_b*(C_c + p_c*C_d))" in out


def test_consecutive_gives_loss_and_bound(switchdiag):
    out = switchdiag("explain", "consecutive", "failure-theorem").out
    assert "T_opt = 4.995" in out
    assert out.splitlines()[-1].split()[-4:] == ["4.995", "0", "0.496244", "holds"]


def test_hard_family_agrees_with_running_it(switchdiag):
    out = switchdiag("explain", "hard-family", 2, 5).out
    assert "K_A = 5.5 (11/2)" in out
    assert "splitting on the matrix gives 5.5 (11/2)" in out


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        ("break-even banks --vary C_T9", "'C_T9'"),
        ("difference banks merit listed --keep x", "'x'"),
        ("difference banks merit lsted", "'lsted'"),
        ("curve banks --vary p_T1 --factor f9", "'f9'"),
        ("curve banks --vary p_T1 --high 2", "from 0 to 2"),
        ("curve banks --vary p_T1 --low nan", "from nan"),
        ("curve banks --vary p_T1 --plot x.txt", "x.txt"),
        ("curve four-objects --vary C_T1", "give a network"),
        ("identities four-objects", "give a network"),
        ("consecutive four-objects", "series-parallel"),
        ("splitting banks", "D-matrices"),
        ("hard-family 5 4", "m < n"),
    ],
)
def test_bad_input_names_the_culprit(switchdiag, arguments, culprit):
    ran = switchdiag("explain", *arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert culprit in ran.err


def test_splitting_gives_the_papers_three_costs(switchdiag):
    out = switchdiag("explain", "splitting", "six-objects").out
    assert "K₀ = 2.6666667 (8/3)" in out
    assert "K* = 2.6666667 (8/3)" in out
    assert "K′ = 2.8333333 (17/6)" in out
    assert "here it is 1.06" in out


def test_theorem_two_is_not_claimed_for_unequal_priors(switchdiag):
    out = switchdiag("explain", "splitting", "four-objects").out
    assert "K₀ = 1.9 " in out
    assert "Theorem 2 needs" in out
