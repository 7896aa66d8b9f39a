import os
import socket
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest
from sqlalchemy import text

from kbcheck.api import upkeep
from kbcheck.config.settings import Settings
from kbcheck.domain.errors import InputError, StorageError
from kbcheck.store import database as database_module
from kbcheck.store.database import Database
from kbcheck.store.runs import find_run, recent_runs
from kbcheck.store.schema import VERSION_TABLE
from kbcheck.store.tables import Record, Run
from tests.store import racers
from tests.support.installation import sqlite_file
from tests.support.postgres import postgres_url, through_pgbouncer

FILE = Path(".kbcheck/kbcheck.db")
URL = f"sqlite:///{FILE}"


def run(run_id="saved", **fields):
    return Run(id=run_id, account="hr", status="completed", **fields)


@pytest.fixture
def saved():
    """A file with one run, which must still be there at the end."""
    with Database(URL) as database:
        database.save(run())
    yield
    with Database(URL) as database:
        assert [own.id for own in recent_runs(database, "hr")] == ["saved"]


def test_eight_processes_create_one_database_at_once(url):
    assert racers.race(racers.create, url) == ["saved"] * 8


def test_any_text_stays_text_and_any_time_the_same_moment(url):
    hostile = "a\x00b \ud800 '); DROP TABLE run; -- %s :x \\u0000 𝄞"
    stored = hostile.replace("\x00", "\ufffd").replace("\ud800", "\ufffd")
    at = datetime(2026, 3, 9, 23, 5, 1, 7, tzinfo=UTC)
    with Database(url) as database:
        database.save(
            *(run(name, notes=[hostile], request={hostile: (hostile,)}, started_at=at) for name in (hostile, "b"))
        )
        found = find_run(database, "hr", hostile)
    assert (found.id, found.notes, found.request) == (stored, [stored], {stored: [stored]})
    assert found.started_at.isoformat() == at.isoformat()


def test_a_row_is_made_without_python_s_parser_which_is_not_safe_in_threads():
    kinds = (kind for base in Record.__subclasses__() for kind in (base, *base.__subclasses__()))
    tables = [kind for kind in kinds if hasattr(kind, "__table__")]
    with patch("ast.parse") as parse:
        for table in tables:
            table()
    assert len(tables) == len(Record.metadata.tables)
    parse.assert_not_called()


def test_a_database_from_a_newer_version_is_left_alone(url):
    with Database(url) as database:
        database.save(run())
        with database.session() as session:
            session.exec(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
        with pytest.raises(InputError, match=r"newer kbcheck \(format 9999.*Upgrade kbcheck"):
            Database(url)
        assert find_run(database, "hr", "saved")


def test_another_program_s_tables_are_left_alone():
    FILE.parent.mkdir()
    with sqlite_file() as connection:
        connection.execute("CREATE TABLE question (theirs)")
        with pytest.raises(StorageError, match="not kbcheck's own"):
            Database(URL)
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == [("question",)]


def test_a_locked_file_can_be_read_and_says_why_it_cannot_be_written(saved, monkeypatch):
    monkeypatch.setattr(database_module, "_LOCK_SECONDS", 0.05)
    with sqlite_file() as other:
        other.execute("BEGIN IMMEDIATE")
        with Database(URL) as database:
            assert find_run(database, "hr", "saved")
            with pytest.raises(StorageError, match=r"kbcheck\.db: database is locked\. Another program holds it"):
                database.save(run("new"))


def test_a_full_file_says_so(saved):
    with (
        Database(URL) as database,
        pytest.raises(StorageError, match="The disk is full"),
        database.session() as session,
    ):
        session.exec(text("PRAGMA max_page_count = 1"))
        session.add(run("new", name="x" * 100_000))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"Not a database." * 100,
        lambda data: data[:10_000],
        lambda data: data[:8192].ljust(len(data), b"\xff"),
    ],
    ids=["another file", "cut short", "overwritten"],
)
def test_a_damaged_file_is_named_and_not_touched(saved, damage):
    whole = FILE.read_bytes()
    FILE.write_bytes(damage(whole))
    with pytest.raises(StorageError, match=r"kbcheck\.db.*It is damaged\. Restore"), Database(URL) as database:
        recent_runs(database, "hr")
    assert FILE.read_bytes() == damage(whole)
    FILE.write_bytes(whole)


@pytest.mark.parametrize(
    "change", ["notes = '[\"cut'", "name = CAST(x'ff' AS TEXT)", "started_at = 'x'", "deadline = 7"]
)
def test_damage_inside_a_row_is_named(change):
    with Database(URL) as database, sqlite_file() as connection:
        database.save(run())
        connection.execute(f"UPDATE run SET {change}")
        with pytest.raises(StorageError, match=r"It is damaged\. Restore"):
            recent_runs(database, "hr")


def test_a_check_passes_a_sound_database(url):
    with Database(url) as database:
        database.save(run())
        database.check()
        assert find_run(database, "hr", "saved")


def test_a_check_finds_a_lock_and_damage_that_opening_does_not(saved, monkeypatch):
    monkeypatch.setattr(database_module, "_LOCK_SECONDS", 0.05)
    with sqlite_file() as other, Database(URL) as database:
        (page,) = other.execute("SELECT rootpage FROM sqlite_master WHERE name = 'verdict'").fetchone()
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="Another program holds it"):
            database.check()
    whole = FILE.read_bytes()
    FILE.write_bytes(whole[: 4096 * (page - 1)] + bytes(4096) + whole[4096 * page :])
    with Database(URL) as database, pytest.raises(StorageError, match="It is damaged"):
        database.check()
    FILE.write_bytes(whole)


@contextmanager
def without_privileges():
    """Root may write anywhere."""
    before = os.geteuid()
    os.seteuid(before or 65534)
    try:
        yield
    finally:
        os.seteuid(before)


@pytest.mark.parametrize("name", ["kbcheck.db", "new.db", "state/new.db"])
def test_a_read_only_folder_says_so(name):
    with tempfile.TemporaryDirectory() as folder:
        with Database(f"sqlite:///{folder}/kbcheck.db") as database:
            database.save(run())
        Path(folder).chmod(0o555)
        with pytest.raises(StorageError, match="Make its folder writable"), without_privileges():
            Database(f"sqlite:///{folder}/{name}").save(run("new"))
        with Database(f"sqlite:///{folder}/kbcheck.db") as database:
            assert len(recent_runs(database, "hr")) == 1


@pytest.mark.parametrize(
    "address", ["kbcheck.db", "mysql://ana:hunter22@127.0.0.1/kb", "sqlite://", "postgresql://a:hunter22@b:c/d"]
)
def test_an_address_that_is_not_supported_shows_the_two_forms(address):
    with pytest.raises(InputError, match="sqlite:///FILE or postgresql://") as error:
        Database(address)
    assert "hunter22" not in str(error.value)


def test_a_server_that_is_down_or_refuses_the_password_is_named_without_it():
    with postgres_url() as address, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for place in (address.partition("@")[2], f"127.0.0.1:{closed.getsockname()[1]}/kb"):
            with pytest.raises(StorageError, match=r"kbcheck:\*\*\*@127\.0\.0\.1.*Check database\.url") as error:
                Database(f"postgres://kbcheck:hunter22@{place}")
            assert "hunter22" not in str(error.value)


def test_a_password_may_hold_an_at_sign():
    with postgres_url() as address, Database(address) as database:
        with database.session() as session:
            session.exec(text("CREATE ROLE ana LOGIN SUPERUSER PASSWORD 'one@two/#'"))
        with Database(f"postgresql://ana:one@two/#@{address.partition('@')[2]}") as own:
            assert recent_runs(own, "hr") == []
            assert "two" not in own.description


def test_postgresql_s_dropped_connections_are_made_again():
    with postgres_url() as address, Database(address) as database, Database(f"{address}?application_name=a") as admin:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        with admin.session() as session:
            ended = session.exec(text(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"))
            assert ended.all() == [(True,)]
        database.save(run())
        assert find_run(admin, "hr", "saved")


def test_runs_work_through_pgbouncer_and_leave_nothing_on_the_shared_connection(w, monkeypatch):
    state = (
        "SELECT current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout'), "
        "(SELECT count(*) FROM pg_prepared_statements)"
    )
    with postgres_url() as direct, through_pgbouncer(direct) as pooled:
        import psycopg

        monkeypatch.setenv("KBCHECK_DATABASE__URL", pooled)
        assert [w.run().status for _ in range(2)] == ["completed"] * 2
        assert "Forgot benefits.md" in upkeep.forget_article(w.settings, "benefits.md")[0]
        with Database(pooled) as database, database.session() as session:
            assert session.exec(text(state)).one() == ("20s", "1min", 0)
        with psycopg.connect(pooled) as another_program:
            assert another_program.execute(state).fetchone() == ("0", "0", 0)


@pytest.mark.parametrize("name", ["what? 100%25", "a@b #1 é"])
def test_the_default_database_lies_in_the_state_folder_whatever_that_is_called(tmp_path, name):
    settings = Settings(home=tmp_path / name)
    Database(settings.database_url).close()
    assert (settings.state_dir / "kbcheck.db").is_file()
