"""A scenario whose names mean something to HTML, mathtext, rich, DOT or a spreadsheet."""

import json

NAMES = ["<b>x", "$x$", "[red]", "=1+1", "a&amp;b", "{{7*7}}", "\\N", "_low"]
TITLE = "<i>$t$ & [bold]</title>"


def scenario_text():
    edges = [[f"n{at // 2}", f"n{at // 2 + 1}", name] for at, name in enumerate(NAMES)]
    return "\n".join(
        [
            f"title = {json.dumps(TITLE)}",
            'terminals = ["n0", "n4"]',
            f"edges = {json.dumps(edges)}",
            "[switches]",
            *(f"{json.dumps(n)} = {{ p = 0.6, cost = {8 - at} }}" for at, n in enumerate(NAMES)),
        ]
    )
