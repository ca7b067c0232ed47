"""The command line. Each command is a thin call of the public API."""

import os
import signal
import sys
from typing import Any

import click

import cognir
from cognir.cli import batches, clones, comparing, learning, ranking, running, units, workbench


class _Commands(click.Group):
    """Gives each fault one line and exit status 1, in place of a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        # Being told to stop unwinds like Ctrl-C, so that a half-written file is removed.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            message, status = "interrupted", 128 + signal.SIGINT
        except BrokenPipeError:
            message, status = "", 141
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message, status = f"error: {place}{error.strerror or error}", 1
        except MemoryError:
            message, status = "error: out of memory", 1
        except cognir.CognirError as error:
            message, status = f"error: {error}", 1
        _abandon_standard_output()
        if message:
            click.echo(f"cognir: {message}", err=True)
        raise SystemExit(status)


def _abandon_standard_output() -> None:
    """What could not be flushed would otherwise fail again, noisily, as Python exits."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(cognir.__version__, prog_name="cognir")
def main() -> None:
    """Read C and COBOL into one IR: inspect it, draw it, export it, run it, and find clones."""


for _module in (units, workbench, batches, clones, comparing, learning, ranking, running):
    for _command in _module.COMMANDS:
        # The list of commands would otherwise cut each one's first sentence short.
        _command.short_help = (_command.help or "").partition("\n\n")[0]
        main.add_command(_command)
