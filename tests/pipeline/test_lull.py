"""Work that waits for a lull goes last, does go, and loses nothing to a stop."""

import asyncio
import threading
import time

from kbcheck.domain.runs import RunRequest
from kbcheck.flows.execute import Hooks, execute
from kbcheck.tasks import lull
from tests.support.installation import resume
from tests.support.world import BENEFITS


async def compute(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
    await asyncio.sleep(0)


def test_waiters_go_in_turn_after_the_other_work(monkeypatch):
    monkeypatch.setattr(lull, "_LONGEST_WAIT", 600)
    done = []

    async def work(name, steps, gate=None):
        if gate:
            await gate.wait()
        for _ in range(steps):
            await compute(0.005)
        done.append(name)

    async def main():
        gate = lull.Lull()
        await asyncio.gather(work("second", 5, gate), work("third", 1, gate), work("first", 20))

    asyncio.run(main())
    assert done == ["first", "second", "third"]


def test_a_loop_that_never_rests_starves_no_waiter(monkeypatch):
    monkeypatch.setattr(lull, "_LONGEST_WAIT", 0.05)

    async def main():
        waiter = asyncio.create_task(lull.Lull().wait())
        for _ in range(2000):
            await compute(0.005)
            if waiter.done():
                return waiter.exception()
        return "starved"

    assert asyncio.run(main()) is None


def test_a_stop_keeps_the_questions_that_waited_for_a_lull(w, monkeypatch):
    w.write("plan.md", BENEFITS)
    w.publish()
    cancel = threading.Event()

    async def stopped_while_waiting(self):
        if w.model.calls_of("generate"):
            cancel.set()
            await asyncio.sleep(60)

    with monkeypatch.context() as patch:
        patch.setattr(lull.Lull, "wait", stopped_while_waiting)
        assert asyncio.run(execute(w.settings, RunRequest(), Hooks(cancel=cancel))).status == "cancelled"
    paid = {call.prompt for call in w.model.calls_of("generate")}
    w.model.calls.clear()

    report = resume()
    assert (report.status, len(report.results) > 0) == ("completed", True)
    assert paid and not paid & {call.prompt for call in w.model.calls_of("generate")}
