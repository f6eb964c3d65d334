"""Build the wheel, compare it with the source, and run it beside a user's own strategies.py."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = "cli", "networks", "reports", "scenarios", "simulator", "strategies"
TOP_MODULES = "__init__.py", "display.py"
OWN_STRATEGY = "def last(problem):\n    return lambda state: problem.useful_tests(state)[-1]\n"


def build(scratch: Path) -> Path:
    """From a copy, so that nothing left by an earlier build can fill a gap."""
    source = scratch / "source"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in "pyproject.toml", "README.md", "LICENSE", *TOP_MODULES:
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, source], check=True)
    return next(scratch.glob("*.whl"))


def check_contents(wheel: Path) -> None:
    expected = {
        f"switchdiag/{path.relative_to(ROOT).as_posix()}"
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    } | {f"switchdiag/{name}" for name in TOP_MODULES}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    if packed != expected:
        sys.exit(
            f"The wheel lacks {sorted(expected - packed)} and adds {sorted(packed - expected)}"
        )


def check_main_job(wheel: Path, scratch: Path) -> None:
    installed, work = scratch / "installed", scratch / "work"
    zipfile.ZipFile(wheel).extractall(installed)
    work.mkdir()
    (work / "strategies.py").write_text(OWN_STRATEGY)
    program = (
        "from switchdiag.cli import main; "
        f"assert main.__file__.startswith({str(installed)!r}), main.__file__; main.run()"
    )
    job = "compare", "banks", "--strategies", "auto,strategies.py:last", "--report", "report.html"
    environment = os.environ | {"PYTHONPATH": str(installed)}
    command = [sys.executable, "-c", program, *job]
    subprocess.run(command, cwd=work, env=environment, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        built = build(Path(folder))
        check_contents(built)
        check_main_job(built, Path(folder))
    print("The wheel holds the whole source, and runs the main job.")
