"""The `switchdiag` program: its commands, and how it ends."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from . import compare, diagnose, draw, estimate, examples, explain, inspect, plan, sweep

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    compare.compare,
    plan.plan,
    inspect.inspect,
    diagnose.diagnose,
    sweep.sweep,
    draw.draw,
    estimate.estimate,
    examples.examples,
):
    app.command()(command)
app.add_typer(explain.app, name="explain")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("switchdiag", version("switchdiag"))
        raise typer.Exit


@app.callback()
def switchdiag(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the cheapest way to diagnose a switch network, and simulate what it really costs.

    Start with: switchdiag compare exchange
    """


class _SayOnce(logging.Handler):
    """Prints each distinct message once, on standard error."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self.said:
            self.said.add(message)
            print(message, file=sys.stderr)


def run() -> None:
    """Run the program. Bad input ends it with one message and status 2."""
    gc.set_threshold(200_000)  # imports and the compiler make millions of objects, and keep most
    _set_up_output()
    _unwind_on_signals()
    try:
        app(prog_name="switchdiag")
    except SystemExit as ending:
        _leave_compiler_behind(ending)
        raise
    except (ValueError, OSError, MemoryError) as error:
        from ..networks.errors import InputError

        if isinstance(error, ValueError) and not isinstance(error, InputError):
            raise
        print(f"switchdiag: {str(error) or 'out of memory'}", file=sys.stderr)
        if isinstance(error, OSError):
            sys.stdout = None  # or Python would try once more to write what is left
        sys.exit(2)


def _set_up_output() -> None:
    log = logging.getLogger("switchdiag")
    log.setLevel(logging.INFO)
    log.handlers = [_SayOnce()]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Line by line, so that a full disk or a closed pipe fails here and not at exit.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)


def _unwind_on_signals() -> None:
    """Let a request to terminate unwind the stack, so that workers stop and drafts are removed."""

    def leave(number: int, frame: object) -> None:
        sys.exit(128 + number)  # the status that a shell gives for a signal

    for name in "SIGTERM", "SIGHUP":
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, leave)


def _leave_compiler_behind(ending: SystemExit) -> None:
    """End the process at once if a kernel is still being compiled, rather than wait for it."""
    # It is looked up, not imported: a command that never loaded it has nothing being compiled.
    kernels = sys.modules.get(f"{__name__.partition('.')[0]}.networks.kernels")
    if kernels and kernels.is_compiling():
        sys.stdout.flush()
        os._exit(ending.code if isinstance(ending.code, int) else 1)
