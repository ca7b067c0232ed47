"""The docs lead only to what is there, and name every command."""

import doctest
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

import cognir
from cognir.cli import main
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "ml" / "default_model" / "CARD.md", *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_command_and_call_is_listed():
    commands, calls = ((ROOT / "docs" / n).read_text("utf-8") for n in ("commands.md", "api.md"))
    assert [name for name in main.commands if f"`{name}" not in commands] == []
    assert [name for name in dir(cognir) if name not in calls or not getattr(cognir, name)] == []


def test_the_readme_has_commands_that_work(tmp_path, monkeypatch):
    """Those that train are tested with the same ones in training.md."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    block = re.findall(r"```sh\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[1]
    lines = [words[1:] for line in block.splitlines() if (words := shlex.split(line, True))]
    statuses = [(line[0], CliRunner().invoke(main, line).exit_code) for line in lines]
    assert [(name, status) for name, status in statuses if status] == [("compare", 1)]


def test_the_readme_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    results = doctest.testfile("README.md", module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed
