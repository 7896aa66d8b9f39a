"""A deployment's flow run waits for its account instead of being refused."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from kbcheck.config.settings import Settings
from kbcheck.domain.errors import KbcheckError
from kbcheck.domain.text import digest
from kbcheck.flows.deployments_input import STOP_FILE
from kbcheck.store.admission import Busy, require_idle
from kbcheck.store.database import Database
from kbcheck.tasks.prefect_api import ASKING, EXIT_CODE, Json, deployment_name, flow_name
from kbcheck.tasks.watch import WATCH, Watch

T = TypeVar("T")
WAITING, SETTLING = "Waiting", "AwaitingReindex"
"""Names of the Running state, for a flow run that isn't admitted yet."""
_LOOK_SECONDS = 1.0
_PRECEDENCE_SECONDS = 30
"""How long a free account is left to those who came first. They may have died."""


def own_watch() -> Watch:
    watch = WATCH.get()
    assert watch is not None, "Only a deployment's flow waits its turn"
    return watch


async def in_turn(settings: Settings, work: Callable[[], Awaitable[T]]) -> T:
    """Do `work` once the account is free. Until then the flow run's state is 'Waiting', and says for what."""
    watch, shown, free_since = own_watch(), "", time.monotonic()
    with Database(settings.database_url) as database:
        while True:
            try:
                await asyncio.to_thread(require_idle, database, settings.account)
                if _is_stopping():
                    reason = "`kbcheck serve` is stopping."
                elif time.monotonic() - free_since < _PRECEDENCE_SECONDS and await asyncio.to_thread(_is_behind, watch):
                    reason = shown or "Another run was waiting first."
                else:
                    if shown:
                        await show(watch, "Running", shown := "")
                    return await work()
            except Busy as busy:
                reason, free_since = str(busy), time.monotonic()
            if reason != shown:
                await show(watch, WAITING, shown := reason)
            await asyncio.sleep(_LOOK_SECONDS)


async def show(watch: Watch, name: str, message: str) -> None:
    with suppress(KbcheckError):
        await asyncio.to_thread(
            watch.api.set_state, watch.flow_run_id, "RUNNING", name, watch.safe(message), patience=5
        )


def queue_again(watch: Watch, when: datetime, key: str) -> Json:
    """Schedule another flow run like this one. Those with the same `key` and parameters are one."""
    own = watch.api.call("GET", f"/flow_runs/{watch.flow_run_id}")
    body = {
        "name": f"{own['name'].removesuffix(', again')}, again",
        "parameters": own["parameters"],
        "state": {"type": "SCHEDULED", "state_details": {"scheduled_time": when.isoformat()}},
        "idempotency_key": digest(own["deployment_id"], key, json.dumps(own["parameters"], sort_keys=True)),
    }
    queued: Json = watch.api.call("POST", f"/deployments/{own['deployment_id']}/create_flow_run", body)
    return queued


def _is_stopping() -> bool:
    """Prefect's runner cancels its flow runs one by one. One that took the freed account would not be queued again."""
    return STOP_FILE in os.environ and Path(os.environ[STOP_FILE]).exists()


def _is_behind(watch: Watch) -> bool:
    """Whether a run that was due earlier still waits for the account, or is about to take it."""
    with suppress(KbcheckError):
        live = watch.api.flow_runs(
            flows={"name": {"any_": [flow_name(kind) for kind in ASKING]}},
            deployments={"name": {"any_": [deployment_name(watch.settings.account)]}},
            flow_runs={"state": {"type": {"any_": ["RUNNING"]}}},
        )
        line = [one["id"] for one in live if one["state_name"] != SETTLING and EXIT_CODE not in (one["labels"] or {})]
        return watch.flow_run_id in line[1:]
    return False
