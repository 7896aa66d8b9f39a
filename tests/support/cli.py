"""Runs the command line as a user does."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "kbcheck"]


def kbcheck(*args, env=None, timeout=240):
    """Run `kbcheck ARGS` in the current folder. No command may end in a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=timeout,
        env={**os.environ, "COLUMNS": "200", **(env or {})},
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def python(code, *arguments):
    """The lines that `code` prints in a new interpreter, where nothing is imported yet."""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()
