"""200 given questions, three criteria, a 200 ms model, an instant bot, 16 calls at a time: whole processes, timed.

    unshare --net sh -c 'ip link set lo up && python -m benchmarks.peers --promptfoo PROGRAM --ragas PYTHON'

Install the peers outside this project's environment: `npm install promptfoo` (Node 22), and `pip install ragas
"langchain-community<0.4.2"`. The network namespace keeps their telemetry on this machine.
"""

import argparse
import json
import shutil
import statistics
from bisect import bisect_left

from benchmarks.mocks import bench, questions

COUNT, CONCURRENCY, DELAY = 200, 16, 0.2
CRITERIA = {
    "accuracy": "What the answer says agrees with the expected answer",
    "completeness": "The answer covers most key points of the expected answer",
    "relevance": "The answer brings in nothing beside the question",
}
RAGAS = """
import json, sys, urllib.request
from langchain_openai import ChatOpenAI
from ragas import EvaluationDataset, RunConfig, evaluate
from ragas.llms import LangchainLLMWrapper
from ragas.metrics import AspectCritic

job = json.load(open("ragas.json"))
def ask(question):
    return json.load(urllib.request.urlopen(job["bot"], json.dumps({"question": question}).encode()))["answer"]
rows = [{"user_input": q["question"], "reference": q["expected"], "response": ask(q["question"])} for q in job["rows"]]
model = LangchainLLMWrapper(ChatOpenAI(model="stand-in", base_url=job["model"], api_key="none"))
metrics = [AspectCritic(name=name, definition=text, llm=model) for name, text in job["criteria"].items()]
result = evaluate(EvaluationDataset.from_list(rows), metrics, run_config=RunConfig(max_workers=job["concurrency"]))
result.to_pandas().to_json("ragas-results.json")
sys.exit(any(score != 1 for row in result.scores for score in row.values()))
"""


def kbcheck(b, rows):
    shutil.rmtree(b.folder / ".kbcheck", ignore_errors=True)
    (b.folder / "questions.json").write_text(json.dumps(rows))
    b.configure(model__concurrency=CONCURRENCY, bot__concurrency=CONCURRENCY)
    return b.kbcheck("run", "--questions", "questions.json", "--min-pass-rate", "100")


def promptfoo(b, rows, program):
    bot = {"url": b.bot.url, "method": "POST", "body": {"question": "{{prompt}}"}, "transformResponse": "json.answer"}
    judge = {"id": "openai:chat:stand-in", "config": {"apiBaseUrl": b.model.base_url, "apiKey": "none"}}
    rubrics = [{"type": "llm-rubric", "value": f"{text}: {{{{expected}}}}"} for text in CRITERIA.values()]
    config = {
        "prompts": ["{{question}}"],
        "providers": [{"id": "http", "config": bot}],
        "defaultTest": {"options": {"provider": judge}, "assert": rubrics},
        "tests": [{"vars": row} for row in rows],
    }
    (b.folder / "promptfoo.json").write_text(json.dumps(config))
    env = {f"PROMPTFOO_DISABLE_{part}": "1" for part in ("TELEMETRY", "UPDATE", "SHARING")}
    env["PROMPTFOO_CONFIG_DIR"] = str(b.folder / "promptfoo")
    flags = ["--no-cache", "--no-table", "-j", str(CONCURRENCY), "-o", "promptfoo-results.json"]
    return b.time([program, "eval", "-c", "promptfoo.json", *flags], env)


def ragas(b, rows, python):
    job = {"rows": rows, "bot": b.bot.url, "model": b.model.base_url, "criteria": CRITERIA, "concurrency": CONCURRENCY}
    (b.folder / "ragas.json").write_text(json.dumps(job))
    return b.time([python, "-c", RAGAS], {"RAGAS_DO_NOT_TRACK": "true"})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--promptfoo", help="The promptfoo program.")
    parser.add_argument("--ragas", help="The Python of an environment that has ragas.")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    tools = {"kbcheck": kbcheck}
    if arguments.promptfoo:
        tools["promptfoo"] = lambda b, rows: promptfoo(b, rows, arguments.promptfoo)
    if arguments.ragas:
        tools["ragas"] = lambda b, rows: ragas(b, rows, arguments.ragas)
    with bench(DELAY) as b:
        b.model.handlers["plain"] = lambda call: {"reason": "It agrees.", "pass": True, "score": 1, "verdict": 1}
        seconds, costs = {name: [] for name in tools}, {}
        # In turns, so that a slow minute of the machine falls on all of them.
        for _ in range(arguments.repeats):
            for name, tool in tools.items():
                seconds[name].append(tool(b, questions(COUNT)).seconds)
                calls, characters = len(b.model.calls), sum(len(call.prompt) for call in b.model.calls)
                starts = sorted(call.at for call in b.model.calls)
                at_once = max(bisect_left(starts, at + DELAY) - place for place, at in enumerate(starts))
                costs[name] = (
                    f"{calls / COUNT:.1f} calls and {characters / COUNT:,.0f} prompt characters an answer, "
                    f"up to {at_once} calls at a time"
                )
    for name, times in seconds.items():
        median = statistics.median(times)
        ratio = median / statistics.median(seconds["kbcheck"])
        print(f"{name}: {median:.2f} s ({min(times):.1f} to {max(times):.1f}), {ratio:.2f} times, {costs[name]}")


if __name__ == "__main__":
    main()
