"""Runs the command line as a user does, in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from kbcheck.config.articles import ReadingLimits
from kbcheck.extractors.isolated import Reader
from kbcheck.extractors.read import extract

COMMAND = [sys.executable, "-m", "kbcheck"]

READS_HERE = "TEST_READS_HERE"
"""With this variable, a forked command reads articles in its own process."""

processes = multiprocessing.get_context("forkserver")
"""Real processes that start in milliseconds, because the libraries are imported once for all of them."""
processes.set_forkserver_preload(["tests.support.preloaded"])


def kbcheck(*args, env=None, timeout=240):
    """Run `kbcheck ARGS` in the current folder. No command may end in a traceback."""
    args, env = [*map(str, args)], {**os.environ, "COLUMNS": "200", **(env or {})}
    # The interpreter's own variables count only at its start, and Prefect sends its last events at its exit.
    own_variables = [name for name in env if name.startswith("PYTHON") and name not in os.environ]
    if own_variables or "PREFECT_API_URL" in env or {"--prefect", "serve", "demo"} & set(args):
        done = subprocess.run([*COMMAND, *args], capture_output=True, text=True, timeout=timeout, env=env)
    else:
        done = _forked(args, env, timeout)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def python(code, *arguments):
    """The lines that `code` prints in a new interpreter, where nothing is imported yet."""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


async def read_here(self, data, name):
    """A reader's process takes a second to start. It has tests of its own, and the served runs use it."""
    return extract(data, name, ReadingLimits())


def become_command(args, env, stdout, stderr):
    """In a forked process: run the command, with its output appended to these files."""
    from kbcheck.cli.main import main

    os.environ.clear()
    os.environ.update(env)
    if READS_HERE in env:
        Reader.read = read_here
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.argv = ["kbcheck", *map(str, args)]
    main()


def _forked(args, env, timeout):
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "stdout"), Path(folder, "stderr")
        process = processes.Process(target=become_command, args=(args, env, *files), daemon=True)
        process.start()
        process.join(timeout)
        code = process.exitcode
        process.kill()
        assert code is not None, f"kbcheck {' '.join(args)} did not end"
        return subprocess.CompletedProcess(args, code, *(file.read_text(encoding="utf-8") for file in files))
