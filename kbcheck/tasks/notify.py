"""Step 7: write the reports, and tell whoever should know."""

import asyncio
from contextlib import suppress
from pathlib import Path

from kbcheck.config.settings import Settings
from kbcheck.domain.results import Report
from kbcheck.domain.runs import Progress
from kbcheck.notifications.send import notify_run
from kbcheck.reports.write import FORMATS, write_reports
from kbcheck.tasks.tracked import step

_PAUSE_SECONDS = 0.3


async def rehearse(report: Report) -> None:
    """Load each format's libraries and templates while the run waits for replies, and not after its last one."""
    for file_format in FORMATS.values():
        await asyncio.sleep(_PAUSE_SECONDS)
        with suppress(Exception):  # The real report meets the same fault, and tells of it.
            file_format.render(report)


async def publish(settings: Settings, report: Report, folder: Path, progress: Progress) -> None:
    @step
    async def notify() -> int:
        """Returns how many notifications failed."""
        problems = await asyncio.to_thread(notify_run, settings, report)
        for problem in problems:
            progress.note(problem)
        return len(problems)

    try:
        write_reports(report, folder)
    finally:
        if report.results or report.articles or report.status != "completed":
            await notify()
