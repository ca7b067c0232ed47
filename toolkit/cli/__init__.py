"""The command line. Each command is a thin call of the public API."""

import errno
import os
import signal
import sys
from typing import Any, NoReturn

import click

import cognir
from cognir.cli import batches, clones, comparing, learning, ranking, running, units, workbench
from cognir.cli.console import tell
from cognir.metamodel.diagnostics import own_fault, printable

_SECTIONS = {
    "To inspect": [
        *(batches.check, units.ir, workbench.symbols, workbench.draw, workbench.explore),
        *(running.run, workbench.metamodel),
    ],
    "To find clones": [
        *(clones.clones, comparing.compare, clones.index, clones.search),
        *(ranking.rank, ranking.evaluate),
    ],
    "To learn from code": [
        *(units.sbt, batches.export, learning.split, learning.train, learning.results)
    ],
}


class _Stopped(BaseException):
    """Being told to stop unwinds like Ctrl-C, so that a half-written file is removed."""


def _stop(*_: object) -> NoReturn:
    raise _Stopped


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _SECTIONS.items():
            rows = [(f"{c.name:9}", (c.help or "").partition("\n\n")[0]) for c in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        """Gives each fault one line and its exit status, in place of a traceback."""
        signal.signal(signal.SIGTERM, _stop)
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except click.UsageError as error:
            help_for = (error.ctx or ctx).command_path
            message, status = f"error: {error.format_message()} See `{help_for} --help`.", 2
        except KeyboardInterrupt:
            message, status = "interrupted", 128 + signal.SIGINT
        except _Stopped:
            message, status = "stopped", 128 + signal.SIGTERM
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message, status = f"error: {place}{error.strerror or error}", 1
            if _is_closed_pipe(error):
                message, status = "", 141
        except MemoryError:
            message, status = "error: out of memory", 1
        except cognir.CognirError as error:
            message, status = f"error: {error}", 1
        except click.exceptions.Exit:
            raise
        except Exception as error:
            message, status = f"error: {own_fault(error)}", 1
        _abandon_standard_output()
        if message:
            tell(f"cognir: {printable(message)}")
        raise SystemExit(status)


def _is_closed_pipe(error: OSError) -> bool:
    is_windows_way = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_way


def _abandon_standard_output() -> None:
    """What could not be flushed would otherwise fail again, noisily, as Python exits."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


@click.group(
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`cognir COMMAND --help` has examples.",
)
@click.version_option(cognir.__version__, prog_name="cognir")
def main() -> None:
    """Read C and COBOL into one IR: inspect it, draw it, export it, run it, and find clones."""
