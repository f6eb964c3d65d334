"""Names and numbers as every output writes them."""

from math import floor, isfinite, log10


def one_line(text: str) -> str:
    """`text` without line breaks or control codes, which would act on a terminal or break XML."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c == "\u200d" else " " if c.isspace() else "\ufffd" for c in text
    )


def shortened(text: str, most: int) -> str:
    """At most `most` characters. The middle goes, as long names often differ only at the end."""
    if len(text) <= most:
        return text
    tail = (most - 1) // 2
    return f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def amount(value: float | None, digits: int = 4) -> str:
    """A figure to `digits` significant digits, with whole numbers in full. Undefined is a dash."""
    if value is None or not isfinite(value):
        return "–"
    if 10 ** (digits - 1) - 0.05 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}".replace("e-0", "e-")


def percent(chance: float, complement: float | None = None) -> str:
    """A chance, never rounded to 0% or 100%. `complement` keeps the digits near 100%.

    Under one in a million it is written as a plain probability, such as 1e-12.
    """
    rest = 1 - chance if complement is None else complement
    if 0 < chance < 1e-6:
        return amount(chance, 2)
    if 0 < rest < 1e-8:
        return ">99.999999%"
    if 0 < rest < 0.01:
        return f"{100 * chance:.{-floor(log10(rest)) - 1}f}".rstrip("0") + "%"
    return f"{amount(100 * chance, 3)}%"


def counted(count: int, noun: str) -> str:
    """Such as "1 switch" or "1,200 switches"."""
    ending = "" if count == 1 else "es" if noun.endswith(("ch", "x")) else "s"
    return f"{count:,} {noun}{ending}"


_STRATEGIES = {
    "auto": "the cheapest plan where a search can prove it, or else the best that it finds",
    "optimal": "an exact search for the cheapest plan",
    "exhaustive": "an exact search with Banks's prunings alone",
    "rollout": "tries each test, finishes with a fast rule, and keeps the cheapest",
    "berlekamp": "Berlekamp's order (q/C in series, p/C in parallel), afresh after each test",
    "depth-first": "Berlekamp's order (q/C in series, p/C in parallel), fixed once",
    "test-at-a-time": "looks a few tests ahead on the merit factor pΔP/C",
    "merit": "the test that moves the odds most for its cost (pΔP/C)",
    "resistor": "Banks's electrical analogy: the most current, voltage or power for the cost",
    "splitting": "the test that gives the most information for its cost",
    "huffman": "Huffman's tree, which is the cheapest for a complete set of equal tests",
    "suspect": "the switch likeliest to be at fault for its cost, given the alarm",
    "learning": "as suspect, with failure rates that it learns from its own tests",
    "informed": "as suspect, with the true failure rates: a yardstick only",
    "cheapest": "the cheapest test that still matters",
    "listed": "today's order: the next test on the list that still matters",
}


def describe_strategy(name: str) -> str:
    """What a built-in strategy does, in a line. Empty for a user's own."""
    return _STRATEGIES.get(name.partition(":")[0].strip().casefold(), "")
