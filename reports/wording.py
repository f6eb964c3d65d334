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
    if 10 ** (digits - 1) <= abs(value) < 1e12:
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
