"""The `kbcheck` command: one line for each group of commands, and the one place where errors become exit codes."""

import atexit
import gc
import importlib
import sys

import typer

from kbcheck.domain.errors import KbcheckError

_GROUPS = (
    "demo", "setup", "extract", "run", "history", "questions", "grade", "facts", "conversations", "serve", "upkeep",
)  # fmt: skip
"""Modules of this package, each with a `commands = typer.Typer()`, in the order of `--help`."""

app = typer.Typer(
    help="Test a chatbot against the knowledge base it answers from.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _group in _GROUPS:
    app.add_typer(importlib.import_module(f"kbcheck.cli.{_group}").commands)


def _spare_imports_the_collector() -> None:
    """Imports make many objects and little garbage. Not scanning them, also at exit, saves a third of the start-up."""

    def at_first_collection(*_: object) -> None:
        gc.callbacks.remove(at_first_collection)
        gc.freeze()
        gc.set_threshold(50_000, 20, 20)

    gc.set_threshold(400_000)
    gc.callbacks.append(at_first_collection)
    atexit.register(gc.freeze)


def main() -> None:
    _spare_imports_the_collector()
    try:
        app(prog_name="kbcheck")
    except KbcheckError as error:
        from kbcheck.cli.common import say

        say(f"Error: {error}", style="red", stderr=True)
        sys.exit(error.exit_code)
