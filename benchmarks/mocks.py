"""A made-up knowledge base with a mock model and bot on loopback, and a timed `kbcheck` process to run on it."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.endpoint import model_endpoint
from tests.support.http import serve

ANSWER = "The fee is $40. You can pay it by card or by bank transfer, and you get a receipt by email."
KBCHECK = [sys.executable, "-m", "kbcheck"]


def names(count, seed=0):
    dice = random.Random(seed)
    return ["".join(dice.choice("bdgklmnprtvz") + dice.choice("aiou") for _ in range(4)) for _ in range(count)]


def questions(count):
    return [{"question": f"What is the fee for the {name} service?", "expected": "$40"} for name in names(count)]


@dataclass
class Timed:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


class Bench:
    def __init__(self, folder, model):
        self.folder, self.model = folder, model
        self.bot = None
        self.bot_delay = 0.0
        self.asked_at = []

    def answer(self, request):
        self.asked_at.append(time.monotonic())
        time.sleep(self.bot_delay)
        return {"answer": ANSWER}

    def write_articles(self, count, facts=10):
        (self.folder / "kb").mkdir(exist_ok=True)
        for number, title in enumerate(names(count, "titles")):
            lines = [f"The fee for the {name} service is $40." for name in names(facts, number)]
            (self.folder / "kb" / f"{title}.md").write_text("\n\n".join([f"# The {title} plan", *lines]))

    def configure(self, **more):
        """`more` has keys such as `model__concurrency`."""
        values = {f"model.{key}": value for key, value in self.model.settings.items()}
        values |= {"bot.url": self.bot.url, "limits.questions_per_day": 10**7, "articles.budgets.high": 10}
        values |= {key.replace("__", "."): value for key, value in more.items()}
        (self.folder / "kbcheck.toml").write_text("\n".join(f"{key} = {json.dumps(v)}" for key, v in values.items()))

    def time(self, command, env=None):
        """One whole process, which must succeed."""
        self.model.calls.clear()
        self.asked_at.clear()
        clean = {name: value for name, value in os.environ.items() if not name.startswith(("KBCHECK_", "OPENAI_"))}
        started = time.monotonic()
        process = subprocess.Popen(
            command, cwd=self.folder, env=clean | (env or {}), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} failed:\n{output[-3000:]}")
        return Timed(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)

    def kbcheck(self, *arguments, env=None):
        return self.time([*KBCHECK, *arguments], env)


@contextmanager
def bench(model_delay=0.0, bot_delay=0.0):
    with tempfile.TemporaryDirectory() as folder, model_endpoint(model_delay) as model:
        made = Bench(Path(folder), model)
        made.bot_delay = bot_delay
        with serve(made.answer) as made.bot:
            yield made
