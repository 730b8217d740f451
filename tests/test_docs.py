"""The docs stay true: their examples run, the commands they mention exist, and their links lead somewhere."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import psutil
import pytest
from typer.main import get_command

from evolarium import cli
from evolarium.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    """`console` blocks are left out: they install things, or do not end by themselves."""
    return re.findall(r"^```(sh|python)\n(.*?)^```$", text_of(page), re.MULTILINE | re.DOTALL)


@pytest.fixture
def spare_workers(page):
    """On one core a command starts no workers, and prints the same. The README's commands have all cores."""
    process = psutil.Process()
    if page == PAGES[0] or not hasattr(process, "cpu_affinity"):
        yield
        return
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[-1:])
    yield
    process.cpu_affinity(cores)


@pytest.mark.usefixtures("spare_workers")
@pytest.mark.skipif(os.name != "posix", reason="The examples are written for a POSIX shell.")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_examples_run_from_an_empty_folder(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, command in (("sh", ["bash", "-euo", "pipefail"]), ("python", [sys.executable])):
        script = tmp_path / f"example.{language}"
        script.write_text("\n".join(code for kind, code in examples(page) if kind == language), "utf-8")
        done = subprocess.run(
            [*command, script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        printed += done.stdout
    for quoted in re.findall(r"^```output\n(.*?)^```$", text_of(page), re.MULTILINE | re.DOTALL):
        assert quoted in printed, printed


@each_page
def test_mentioned_commands_flags_targets_and_scripts_exist(page):
    for module in cli._COMMAND_MODULES:
        import_module(f"evolarium.cli.{module}")
    commands, text = get_command(app).commands, text_of(page)
    for line in re.findall(r"(?:`|^\$? ?)evolarium ([a-z][^`\n#]*)", text, re.MULTILINE):
        name, *words = shlex.split(line.rstrip("\\ "))
        flags = {flag for parameter in commands[name].params for flag in parameter.opts} | {"--help"}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags, line
    for target in re.findall(r"(?:`|^\$ )make ([a-z]+)", text, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
    for script in re.findall(r"\b(?:benchmarks|validation|scripts|examples|tests)/[\w/.]+\.\w+", text):
        assert (ROOT / script).exists()


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    assert [
        page for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in text_of(PAGES[0])
    ] == []


@pytest.mark.parametrize("page", sorted((ROOT / "docs" / "worlds").glob("*.md")), ids=lambda page: page.stem)
def test_parameter_tables_match_the_code(page):
    with_table = runpy.run_path(str(ROOT / "scripts" / "parameter_tables.py"))["with_table"]
    assert text_of(page) == with_table(page), "Run `make docs`."


def test_column_tables_match_the_code():
    script = runpy.run_path(str(ROOT / "scripts" / "column_tables.py"))
    assert text_of(script["PAGE"]) == script["text"](), "Run `make docs`."
