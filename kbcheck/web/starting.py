"""Starting a test through its Prefect deployment, and the wait until it has become a run."""

from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Form, Response

from kbcheck.api import deployments, runs, watch
from kbcheck.domain.errors import InputError, Refused
from kbcheck.web.runs import run_named
from kbcheck.web.visit import Visit, Visiting, go

router = APIRouter()
_NOBODY = "dashboard"


@router.post("/runs")
def create_test(
    visit: Visiting,
    articles: Annotated[list[str], Form(default_factory=list)],
    bot: Annotated[str, Form()] = "",
    email: Annotated[str, Form()] = "",
    regenerate: Annotated[bool, Form()] = False,
) -> Response:
    most = visit.settings.limits.articles_per_run
    if not articles:
        raise InputError("Tick at least one article, then press “Create test cases”.")
    if len(articles) > most:
        raise InputError(f"You ticked {len(articles):,} articles, and one test takes at most {most:,}. Untick some.")
    if not visit.site.bots:
        raise InputError("No chatbot is set up yet. Whoever runs kbcheck sets bot.url in kbcheck.toml.")
    if visit.session:
        visit.session.email = _allowed_address(visit, email.strip())
    _require_quota(visit)
    return _start(visit, articles=articles, bot=visit.choose_bot(bot), regenerate=regenerate)


@router.post("/runs/{run_id}/again")
def run_again(visit: Visiting, run_id: str, how: Annotated[Literal["rerun", "resume"], Form()]) -> Response:
    run = run_named(visit, run_id)
    if run.status == "running":
        raise Refused("That test is still running. Wait for it to end, or cancel it.")
    # What can't be done is said at once, and not after a wait in the queue.
    if how == "resume":
        runs.to_resume(visit.settings, run.id)
    else:
        runs.to_repeat(visit.settings, run.id)
        _require_quota(visit)
    return _start(visit, **{how: run.id})


@router.get("/waiting/{flow_run_id}")
def wait(visit: Visiting, flow_run_id: UUID) -> Response:
    # In this order, a flow run that ends between the two looks isn't taken for one that never began.
    flow_run = deployments.flow_run(visit.settings, str(flow_run_id))
    if run := watch.run_of_flow(visit.settings, str(flow_run_id)):
        return go(f"/runs/{run.id}")
    if flow_run.run or flow_run.merged_into:
        return go(f"/runs/{flow_run.run}" if flow_run.run else f"/waiting/{flow_run.merged_into}")
    return visit.page("waiting.html", {"flow_run": flow_run, "running": watch.running_now(visit.settings)})


@router.post("/waiting/{flow_run_id}/cancel")
def stop_waiting(visit: Visiting, flow_run_id: UUID) -> Response:
    if run := watch.run_of_flow(visit.settings, str(flow_run_id)):
        if run.status == "running":
            runs.cancel(visit.settings, run.id)
        return go(f"/runs/{run.id}")
    deployments.cancel_flow_run(visit.settings, str(flow_run_id))
    visit.say("The test was cancelled before it began.")
    return go("/runs")


def _start(visit: Visit, **request: Any) -> Response:
    email = visit.session.email if visit.session else ""
    flow_run = deployments.start_test(visit.settings, started_by=email or _NOBODY, **request)
    if email:
        visit.say(f"The report will be sent to {email}.")
    return go(f"/waiting/{flow_run.id}")


def _require_quota(visit: Visit) -> None:
    limits = visit.settings.limits
    # A run in progress holds quota that it may yet give back.
    if not watch.questions_left(visit.settings) and not watch.running_now(visit.settings):
        raise Refused(
            f"Today's {limits.questions_per_day:,} questions are used up. "
            f"They start again at midnight, {limits.time_zone}."
        )


def _allowed_address(visit: Visit, email: str) -> str:
    patterns = visit.settings.notify.starters
    if not email or visit.settings.notify.allows(email):
        return email
    allowed = f"only to one plain address like {' or '.join(patterns)}" if patterns else "only once email is set up"
    raise InputError(f"Reports can be sent {allowed}. Change the address, or leave it empty.")
