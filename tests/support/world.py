"""A whole small installation in the test's folder: articles, a scripted model, and a bot on loopback.

with world() as w:
    w.write("leave.md", "# Leave\\n\\nEmployees get 25 days of vacation a year.")
    w.publish()                       # the bot indexes the articles as they are now
    report = w.run()                  # in this process; or `kbcheck("run")`, which reads kbcheck.toml
"""

import json
import os
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from kbcheck.api import runs
from kbcheck.bots.base import TRIAL_QUESTION
from kbcheck.config.load import load_settings
from kbcheck.domain.runs import RunRequest
from kbcheck.domain.text import sentences, terms
from kbcheck.extractors.isolated import Reader
from tests.support.cli import READS_HERE, read_here
from tests.support.endpoint import model_endpoint
from tests.support.http import serve

BENEFITS = """# Health plan

## Costs

The copay for an MRI scan is $300. A visit to the emergency room costs $150.

## Claims

Submit a claim within 90 days of the treatment. Write to the benefits team with anything else.
"""
LEAVE = """# Time off

Employees get 25 days of vacation. Parental leave lasts 16 weeks for each child.
"""


class World:
    def __init__(self, model):
        self.model = model
        self.folder = Path("kb").resolve()
        self.folder.mkdir(exist_ok=True)
        self.index = []
        self.replies = {}
        """By a word of the question: a reply's text, an HTTP response, or a list of them that is used up in turn."""
        self.bot = None

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def publish(self):
        self.index = [
            (path.relative_to(self.folder).as_posix(), sentence)
            for path in sorted(self.folder.rglob("*.md"))
            for line in path.read_text(encoding="utf-8").splitlines()
            for sentence in sentences(line)
            if not line.startswith("#")
        ]

    def answer(self, request):
        """The indexed sentence that is most like the question."""
        question = request.json["question"]
        for word, reply in self.replies.items():
            if word.lower() in question.lower() and reply != []:
                reply = reply.pop(0) if isinstance(reply, list) else reply
                return {"answer": reply} if isinstance(reply, str) else reply
        asked = set(terms(question))
        alike = [(len(asked & (own := set(terms(s)))) / len(asked | own), name, s) for name, s in self.index]
        score, name, sentence = max(alike, default=(0, "", ""))
        return {"answer": sentence, "sources": [name]} if score > 0.1 else {"answer": "I don't know."}

    @property
    def asked(self):
        """The questions that the bot got, without the trial one that starts each run."""
        questions = [request.json["question"] for request in self.bot.requests]
        return [question for question in questions if question != TRIAL_QUESTION]

    def configure(self, extra=""):
        """Write kbcheck.toml. `extra` holds dotted keys, such as `limits.questions_per_day = 5`."""
        values = {f"model.{key}": value for key, value in self.model.settings.items()}
        values |= {"articles.path": "kb", "bot.url": self.bot.url, "bot.backoff_seconds": 0.01}
        lines = [f"{key} = {json.dumps(value)}" for key, value in values.items() if f"{key} =" not in extra]
        Path("kbcheck.toml").write_text("\n".join([*lines, extra]), encoding="utf-8")

    @property
    def settings(self):
        return load_settings()

    def run(self, **request):
        """One run, after which `model.calls` and `asked` hold that run's alone."""
        self.model.calls.clear()
        self.bot.requests.clear()
        return runs.start(self.settings, RunRequest(**request))


def about(report, word):
    """The one result whose question holds `word`."""
    (result,) = [result for result in report.results if word.lower() in result.question.lower()]
    return result


@contextmanager
def world(*, articles=True):
    with model_endpoint() as model, patch.object(Reader, "read", read_here):
        os.environ[READS_HERE] = "1"
        made = World(model)
        with serve(made.answer) as made.bot:
            made.configure()
            if articles:
                made.write("benefits.md", BENEFITS)
                made.write("hr/leave.md", LEAVE)
                made.publish()
            yield made
