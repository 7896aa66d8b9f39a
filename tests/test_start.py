"""What a command loads before it starts work. The time that this saves is measured in benchmarks/."""

import copy
import gc
import re
import subprocess
import sys

import pytest

import kbcheck.flows.execute  # noqa: F401
from kbcheck.domain.patterns import LazyPattern, compile_later


def test_a_pattern_is_compiled_at_its_first_use():
    assert copy.copy(compile_later("a+", re.IGNORECASE)).findall("Aa b") == ["Aa"]
    broken = compile_later("(")
    with pytest.raises(re.error):
        broken.search("")


def test_every_pattern_that_is_compiled_later_is_valid():
    found = [each for each in gc.get_objects() if type(each) is LazyPattern]
    assert len(found) > 50
    assert all(each.groups >= 0 for each in found if each.pattern != "(")


def test_a_new_sqlite_database_loads_nothing_for_postgresql_or_migrations():
    code = """
import sys
import kbcheck.flows.execute
from kbcheck.store.database import Database
Database("sqlite:///new.db").close()
print(sorted({"sqlalchemy.dialects.sqlite", "sqlalchemy.dialects.postgresql", "alembic", "prefect"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['sqlalchemy.dialects.sqlite']"
