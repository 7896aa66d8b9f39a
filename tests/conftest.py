import gc
import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOWEST = ("prefect", "demo", "unattended", "engines", "articles", "web", "pipeline")
"""These folders start first, so that a parallel run doesn't end by waiting for one of them."""


@pytest.fixture(autouse=True)
def _own_folder_and_environment(tmp_path, monkeypatch):
    """Each test runs in an empty folder, and can reach no real model, bot or Prefect server."""
    monkeypatch.chdir(tmp_path)
    before = dict(os.environ)
    for name in before:
        if name.startswith(("KBCHECK_", "OPENAI_", "PREFECT_")):
            del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path / "prefect-home")
    yield
    os.environ.clear()
    os.environ.update(before)


def pytest_collection_finish():
    """The libraries and tests are loaded by now, and no collection of garbage needs to walk through them again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel, a file's tests stay together, and so do all that share the Prefect server."""
    items.sort(key=lambda item: (*SLOWEST, item.path.parent.name).index(item.path.parent.name))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("prefect" if item.path.parent.name == "prefect" else item.path.stem))
