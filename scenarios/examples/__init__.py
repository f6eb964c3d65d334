"""The bundled examples. Each is a file here whose first line says what it is."""

from pathlib import Path

from ...networks.errors import InputError, suggestion


def example_paths() -> dict[str, Path]:
    """The file of each example, by the example's name."""
    files = sorted(Path(__file__).parent.iterdir(), key=lambda path: path.stem)
    return {path.stem: path for path in files if path.suffix in (".toml", ".csv")}


def procedure_paths() -> dict[str, Path]:
    """The written procedures of the examples, by their files' names."""
    return {path.name: path for path in (Path(__file__).parent / "procedures").glob("*.csv")}


def example_text(name: str) -> str:
    """The content of an example, or of one of their written procedures."""
    paths = example_paths() | procedure_paths()
    if name not in paths:
        raise InputError(f"there is no example {name!r}; {suggestion(name, paths)}")
    return paths[name].read_text(encoding="utf-8")


def example_summaries() -> dict[str, str]:
    """What each example is, from the comment in its first line."""
    return {name: example_text(name).partition("\n")[0].strip('#", ') for name in example_paths()}
