"""What a command loads before it starts work. The time that this saves is measured in benchmarks/."""

import copy
import gc
import re
from pathlib import Path

import pytest

import kbcheck.flows.execute  # noqa: F401
from kbcheck.domain.patterns import LazyPattern, compile_later
from tests.support.cli import python
from tests.support.world import world

# For each of the SDK's unused packages, a module that only it brings in.
LOADED = '"openai.types.model" in sys.modules, "openai.types.responses.response" in sys.modules'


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
    assert python(code) == ["['sqlalchemy.dialects.sqlite']"]


@pytest.mark.parametrize(("bot", "own_code"), [("default", False), ("default", True), ("mine", True)])
def test_a_run_leaves_out_the_sdks_unused_types_unless_the_bot_is_a_users_code(bot, own_code):
    code = f"""
import atexit, sys
from kbcheck.cli.main import main
atexit.register(lambda: print("openai" in sys.modules, {LOADED}))
main()
"""
    with world() as w:
        Path("mine.py").write_text("def ask(question):\n    return 'It is $30.'\n")
        if own_code:
            section = "bot" if bot == "default" else f"bots.{bot}"
            settings = Path("kbcheck.toml")
            settings.write_text(re.sub("bot.url = .*", f'{section}.function = "mine:ask"', settings.read_text()))
        said = python(code, "run", "--bot", bot)
        assert w.model.calls_of("judge")
    assert said[-1] == f"True {own_code} {own_code}"


def test_the_sdks_types_are_all_there_at_their_first_use():
    code = f"""
import sys
from kbcheck.cli.start import put_off_sdk_types
if sys.argv[1] == "late":
    put_off_sdk_types()
import openai
print(hasattr(openai.types, "batch"), {LOADED})
from openai.types.responses import Response
print(hasattr(openai.types, "a.model"))
print(Response.model_construct(id="a").id, openai.types.Model.__name__)
print(sorted(vars(openai.types)), sorted(vars(openai.types.responses)))
"""
    late, usual = python(code, "late"), python(code, "usual")
    assert (late[:3], usual[0]) == (["True False False", "False", "a Model"], "True True True")
    assert late[1:] == usual[1:]
