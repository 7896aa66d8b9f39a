"""`questions generate`, `export` and `import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbcheck.cli.common import Articles, Kinds, Regenerate, say, with_settings
from kbcheck.domain.text import plural

if TYPE_CHECKING:
    from kbcheck.config.settings import Settings

commands = typer.Typer()
group = typer.Typer(help="Review the questions in a spreadsheet.", no_args_is_help=True)
commands.add_typer(group, name="questions")


@group.command()
@with_settings()
def generate(settings: "Settings", paths: Articles = None, regenerate: Regenerate = False, kinds: Kinds = None) -> None:
    """Write questions without asking a bot, to review them first."""
    from kbcheck.api.execute import Hooks
    from kbcheck.api.runs import write_questions
    from kbcheck.cli.progress import Bars
    from kbcheck.reports.wording import places_covered, retired

    with Bars() as bars:
        report = write_questions(settings, paths or (), Hooks(bars), regenerate=regenerate, kinds=kinds)
    for note in report.articles:
        covered = f"{note.importance or 'no'} importance, {places_covered(note)}"
        say("\n  ".join([f"{note.article_id}: {note.error or covered}", *note.warnings, *note.remarks]))
    for question in report.retired:
        say(f"Retired: {retired(question)}")
    for line in report.notes:
        say(line)
    for line in report.left_out:
        say(f"Left out: {line}")
    if report.status != "completed":
        say("Some questions are not written yet. Run this command again.", style="red")
        raise typer.Exit(3)
    say("Review them with `kbcheck questions export`.")


@group.command()
@with_settings()
def export(
    settings: "Settings", file: Annotated[Path, typer.Argument(help="An .xlsx or .csv file.")] = Path("questions.xlsx")
) -> None:
    """Write the active questions to a sheet."""
    from kbcheck.api.review import export_questions

    count = export_questions(settings, file)
    say(f"Wrote {plural(count, 'question')} to {file}.")
    say(f"Edit, approve, reject or add, then run: kbcheck questions import {file}")


@group.command("import")
@with_settings()
def import_(settings: "Settings", file: Annotated[Path, typer.Argument(help="The reviewed sheet.")]) -> None:
    """Save the changes in a reviewed sheet."""
    from kbcheck.api.review import import_questions

    done = import_questions(settings, file)
    for note in done.notes:
        say(note)
    kinds = ("edited", "approved", "rejected", "added", "unchanged")
    say(", ".join(f"{getattr(done, kind)} {kind}" for kind in kinds) + ".")
