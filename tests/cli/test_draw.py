from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("arguments", "mark"),
    [
        (["banks"], "Merit pΔP/C"),
        (["banks", "--kind", "tree"], ">AND<"),
        (["banks", "--kind", "p-cost"], "Cost spent"),
        (["banks", "--strategy", "listed"], "listed: expected cost"),
        (["banks", "--given", "T3=closed"], "2 switches"),
        (["exchange", "--kind", "diagram", "--strategy", "listed", "--most", "5"], "Shown: "),
        (["exchange-restore", "--strategy", "listed"], "still open"),
        (["four-objects"], "expected cost 1.9, proven optimal"),
    ],
)
def test_each_picture_is_drawn(switchdiag, arguments, mark):
    assert switchdiag("draw", *arguments, "--output", "out.svg").status == 0
    assert mark in Path("out.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        (["banks", "-o", "out.jpg"], "end it in .png, .svg or .pdf"),
        (["banks", "-o", "none/out.png"], "its folder does not exist"),
        (["four-objects", "--kind", "tree", "-o", "out.png"], "use --kind diagram"),
    ],
)
def test_bad_requests_leave_no_file(switchdiag, arguments, mend):
    ran = switchdiag("draw", *arguments)
    assert ran.status == 2
    assert mend in ran.err
    assert not list(Path().iterdir())
