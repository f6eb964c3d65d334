"""Every example in the docs runs. A page's blocks run in order, in one empty folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
SHELL_SYNTAX = re.compile(r"[|<>$&*]")


def run_shell(script, switchdiag):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["switchdiag"] and not SHELL_SYNTAX.search(line):
            ran = switchdiag(*words[1:])  # in this process, which saves starting one
            assert ran.status == 0, f"{line}\n{ran.err}"
        elif words:
            path = f'PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
            subprocess.run(["bash", "-eo", "pipefail", "-c", f"{path}; {line}"], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, switchdiag):
    namespace = {"__name__": "example"}
    for language, title, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        elif language == "sh":
            run_shell(body, switchdiag)
        elif language == "python":
            exec(compile(body, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
