"""What all the commands do alike."""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from cognir import __version__
from cognir.cli import main
from support import COMMAND


@pytest.mark.parametrize("name", main.commands)
def test_help_has_examples_that_the_command_takes(name):
    shown = CliRunner().invoke(main, [name, "--help"]).stdout
    examples = shown.partition("Examples:\n")[2].partition("\n\n")[0].splitlines()
    assert examples
    command = main.commands[name]
    for example in examples:
        called, *arguments = shlex.split(example.partition("cognir ")[2])
        assert called == name
        command.make_parser(click.Context(command)).parse_args(arguments)
    assert "x>=" not in shown
    assert f"  {name}  " in CliRunner().invoke(main, "--help").stdout


def test_an_option_takes_one_kind_of_value_everywhere():
    kinds = defaultdict(set)
    for command in main.commands.values():
        for option in command.params:
            for flag in option.opts:
                kinds[flag].add(
                    (isinstance(option.type, click.Path) or option.type.name, option.nargs)
                )
    assert [flag for flag, found in kinds.items() if len(found) > 1] == []


def test_the_version(cognir):
    assert cognir("--version").stdout == f"cognir, version {__version__}\n"


@pytest.mark.parametrize(("typed", "offered"), [("cl", "clones"), ("draw a.c --view c", "cfg")])
def test_the_shell_completes_commands_and_choices(typed, offered):
    words = {"COMP_WORDS": f"cognir {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = words | {"_COGNIR_COMPLETE": "bash_complete"}
    done = CliRunner().invoke(main, env=environment, prog_name="cognir")
    assert f"plain,{offered}" in done.stdout.split()


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("ir pay.cbl -o out.XMI", "<?xml"),
        ("ir pay.cbl -o out.json --format tree", "Module"),
        ("check pay.cbl -o out.jsonl", '{"path"'),
        ("clones . --evidence structure -o out.csv", "group,kind"),
    ],
)
def test_the_ending_chooses_the_format_unless_that_is_given(cognir, line, start):
    cognir(line)
    assert next(Path().glob("out.*")).read_text().startswith(start)


@pytest.mark.parametrize("command", ["sbt", "check", "symbols --format csv", "ir"])
def test_a_dash_is_a_program_on_standard_input(cognir, command):
    piped = cognir(f"{command} - --language c", Path("gcd.c").read_text())
    assert piped.stdout.replace("<stdin>", "gcd.c") == cognir(f"{command} gcd.c").stdout


@pytest.mark.parametrize("format", ["json", "xmi"])
def test_a_dash_is_a_stored_ir(cognir, format):
    stored = cognir(f"ir pay.cbl --format {format}").stdout
    assert cognir("sbt -", stored).stdout == cognir("sbt pay.cbl").stdout


def test_a_dash_is_a_corpus(cognir):
    ranked = cognir("rank - --top 1 --evidence structure", cognir("export . --code").stdout)
    answers = {row["index"]: row["answers"] for row in map(json.loads, ranked.stdout.splitlines())}
    assert (len(answers), answers["divisor.cbl"]) == (6, ["gcd.c"])


def test_a_piped_program_includes_only_from_the_folders_given(cognir):
    Path("own.h").write_text("int own;\n")
    code = '#include "own.h"\nint main() { return own; }\n'
    assert "own.h" in cognir("check - --language c", code).stderr
    assert cognir("check - --language c -I .", code).stderr == ""
    assert "--language" in cognir("check -", code, status=1).stderr


def at_a_terminal(line, **variables):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    shown = b""
    with subprocess.Popen(COMMAND + line.split(), stderr=theirs, env=environment | variables):
        os.close(theirs)
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode()


def test_colour_and_progress_are_only_for_a_terminal(cognir):
    Path("bad.c").write_text("int main( {")
    shown, plain = at_a_terminal("check ."), at_a_terminal("check .", NO_COLOR="1")
    assert "\x1b[31m" in shown and "programs/s" in shown
    assert "\x1b" not in plain and "bad.c:1:11: error: " in plain
    assert len(cognir("check .", status=1).stderr.splitlines()) == 3


def test_output_is_utf8_whatever_the_locale(cognir):
    Path("gcd.c").rename("größe 日本.c")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "größe 日本.c" in cognir("symbols . --symbol a", env=environment).stdout


def test_heavy_libraries_load_only_when_used():
    script = (
        "import sys, cognir, cognir.cli; cognir.sbt(cognir.parse('pay.cbl'));"
        "print({'numpy', 'scipy', 'networkx', 'pyecore', 'pygraphviz', 'pycparser', 'tqdm'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
