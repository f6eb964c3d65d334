from pathlib import Path

import pytest

QUICK = "--strategies", "merit,listed", "--checks", 3000


def test_a_sweep_says_and_draws_where_the_winner_changes(switchdiag):
    ran = switchdiag("sweep", "failure-theorem", "--vary", "s3.cost=1,6", *QUICK, "--plot", "s.svg")
    assert "changes from merit (s3.cost 1) to listed (s3.cost 6)" in ran.out
    assert "the winner changes" in Path("s.svg").read_text()


def test_a_grid_gives_json_a_map_and_a_checkpoint(switchdiag):
    vary = "--vary", "s3.cost=1,6", "--vary", "rates=1,2"
    files = "--plot", "map.svg", "--checkpoint", "points.json"
    data = switchdiag("sweep", "failure-theorem", *vary, *QUICK, *files, "--json").json
    assert [point["values"] for point in data["points"]] == [
        {"s3.cost": cost, "rates": rate} for cost in (1, 6) for rate in (1, 2)
    ]
    assert data["points"][0]["strategies"][1]["expected_cost"] == pytest.approx(4.75)
    assert "The winner at each point" in Path("map.svg").read_text()
    assert switchdiag("sweep", "failure-theorem", *vary, *QUICK, *files, "--json").json == data


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "crews"], "it has no values"),
        (["--vary", "crews=1", "--vary", "crews=2"], "given twice"),
        (
            ["--vary", "p=1", "--vary", "cost=1", "--vary", "crews=1", "--plot", "s.png"],
            "one or two",
        ),
        (["--vary", "crews=1", "--checkpoint", "no/such.json"], "folder does not exist"),
    ],
)
def test_bad_options_give_status_2(switchdiag, arguments, words):
    ran = switchdiag("sweep", "banks", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err
