"""Opens the database, brings it up to date, and turns its failures into messages."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, Self, cast

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlmodel import Session, SQLModel

from kbcheck.domain.errors import InputError, StorageError, install_hint
from kbcheck.domain.text import storable
from kbcheck.store.schema import bring_up_to_date, try_writing

_LOCK_SECONDS = 20
_STALLED_SECONDS = 60
"""PostgreSQL ends a transaction that stalls this long, so that a frozen process can't keep its run's row locked."""
_RELATIVE = re.compile(r"sqlite[^:]*:///(?!/)")
_LOCKED = "Another program holds it. Close that program and try again."
_WRITABLE = "Make its folder writable, or set database.url to another place."
_DAMAGED = "It is damaged. Restore a backup, or move it aside to start afresh."
_BAD_CELL = re.compile("Could not decode to UTF-8|Invalid isoformat string|fromisoformat")
"""SQLite keeps no checksums, so damage inside a row shows only when its value is read."""
_FIXES = {
    "SQLITE_BUSY|SQLITE_LOCKED|55P03|40P01": _LOCKED,
    "SQLITE_FULL|SQLITE_IOERR|53100|58030": "The disk is full or failing. Free some space and try again.",
    "SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM": _WRITABLE,
    "SQLITE_CORRUPT|SQLITE_NOTADB|XX00[12]": _DAMAGED,
    "SQLITE_ERROR|42P0[17]|42703": "Its tables are not kbcheck's own. Set database.url to an empty database.",
    "42501|25006": "Give database.url a user who may create and write tables, on a server that is not read-only.",
}
"""What to tell the user, by a pattern for the start of SQLite's error name or PostgreSQL's error code."""


class Database:
    def __init__(self, url: str) -> None:
        self._engine = _engine_for(url, Path.cwd() if _RELATIVE.match(url) else None)
        if self.is_file:
            _create(Path(self._engine.url.database or "").parent)
        self.description = self._engine.url.set(query={}).render_as_string(hide_password=True)
        try:
            with self._explaining_errors():
                bring_up_to_date(self._engine, self.description)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Others in this process may still use the engine. The last of them closes its connections."""
        if not cast(QueuePool, self._engine.pool).checkedout():
            self._engine.dispose()

    @contextmanager
    def session(self) -> Iterator[Session]:
        """One transaction, committed at the end. Its records stay readable afterwards."""
        with self._explaining_errors(), Session(self._engine, expire_on_commit=False) as session:
            yield session
            session.commit()

    def save(self, *records: SQLModel) -> None:
        with self.session() as session:
            add_in_order(session, records)

    @property
    def is_file(self) -> bool:
        return self._engine.dialect.name == "sqlite"

    def check(self) -> None:
        """Raise `StorageError` if the database is locked, is read-only or, for SQLite, is damaged anywhere."""
        with self._explaining_errors(), self._engine.connect() as connection:
            if self.is_file and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise self._failure("it fails SQLite's own check", _DAMAGED)
            try_writing(connection)

    def scrub(self, *, rewrite: bool) -> None:
        """Remove the copies of erased text from SQLite's log and, with `rewrite`, from the database's free space."""
        with (
            self._explaining_errors(),
            self._engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection,
        ):
            if rewrite:
                # VACUUM runs outside a transaction, where PostgreSQL has no lock time-out to keep it from hanging.
                connection.exec_driver_sql("VACUUM" if self.is_file else "VACUUM (SKIP_LOCKED)")
            if self.is_file and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise StorageError(f"The text is erased, but the log of {self.description} still has a copy. {_LOCKED}")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except (DBAPIError, sqlite3.Error, ValueError, TypeError) as error:
            original = getattr(error, "orig", error)
            if isinstance(original, json.JSONDecodeError | UnicodeDecodeError) or _BAD_CELL.match(str(original)):
                raise self._failure("a stored value can't be read", _DAMAGED) from None
            if isinstance(error, ValueError | TypeError):
                raise
            cause = str(original).strip().partition("\n")[0].rstrip(".")
            code = getattr(original, "sqlite_errorname", None) or getattr(original, "sqlstate", None) or ""
            fixes = (fix for codes, fix in _FIXES.items() if re.match(codes, code))
            raise self._failure(cause, next(fixes, "Check database.url, and that the server is up.")) from None

    def _failure(self, cause: str, fix: str) -> StorageError:
        return StorageError(f"Can't use the database {self.description}: {cause}. {fix}")


def add_in_order(session: Session, records: Iterable[SQLModel]) -> None:
    """Write records in the order given, so that each can point at an earlier one."""
    for _, group in groupby(records, type):
        session.add_all(group)
        session.flush()


def in_slices(ids: Sequence[Any]) -> list[Sequence[Any]]:
    """Split ids for `IN (...)`, because databases limit the number of parameters in one statement."""
    return [ids[start : start + 500] for start in range(0, len(ids), 500)]


@lru_cache(maxsize=8)
def _engine_for(address: str, _relative_to: Path | None) -> Engine:
    """Shared, since an engine compiles each statement once, and that takes longer than most statements do."""
    try:
        # A password may contain @, so every @ but the last before the query is escaped.
        url = make_url(address if address.startswith("sqlite") else re.sub("@(?=[^?]*@)", "%40", address))
    except (ArgumentError, ValueError):
        url = URL.create("")
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        engine = _sqlite(url.set(drivername="sqlite"))
    elif url.drivername == "postgresql+psycopg":
        engine = _postgresql(url)
    else:
        raise InputError("database.url must look like sqlite:///FILE or postgresql://USER:${PASSWORD}@HOST/NAME.")
    event.listen(engine, "before_cursor_execute", _storable_parameters, retval=True)
    return engine


def _postgresql(url: URL) -> Engine:
    """Behind a pooler such as PgBouncer, each transaction may get another connection, which other programs share.

    So nothing may outlast a transaction: no prepared statement, and no setting.
    """
    options = {"connect_timeout": 10, "prepare_threshold": None}
    try:
        engine = create_engine(url, max_overflow=-1, pool_pre_ping=True, json_serializer=_dump, connect_args=options)
    except ImportError:
        raise InputError(f"PostgreSQL needs its driver. {install_hint('postgres')}") from None

    @event.listens_for(engine, "begin")
    def _set_time_outs(connection: Connection) -> None:
        # The last argument limits each setting to this transaction.
        connection.exec_driver_sql(
            f"SELECT set_config('lock_timeout', '{_LOCK_SECONDS}s', true), "
            f"set_config('idle_in_transaction_session_timeout', '{_STALLED_SECONDS}s', true)"
        )

    return engine


def _create(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Can't create {folder}: {error.strerror}. {_WRITABLE}") from None


def _sqlite(url: URL) -> Engine:
    engine = create_engine(url, max_overflow=-1, json_serializer=_dump)

    @event.listens_for(engine, "connect")
    def _configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute(f"PRAGMA busy_timeout={_LOCK_SECONDS * 1000:.0f}")
        try:
            connection.execute("PRAGMA journal_mode=WAL")
        except sqlite3.OperationalError as error:
            # Changing the journal mode fails at once if another process is opening the new file too. The mode is
            # stored in the file, so it is enough that the other process sets it.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        connection.execute("PRAGMA synchronous=NORMAL")
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA secure_delete=ON")

    return engine


def _dump(value: object) -> str:
    return json.dumps(_storable(value), ensure_ascii=False, default=str)


def _storable(value: object) -> object:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_storable(item) for item in value)
    return value


def _storable_parameters(
    _connection: object, _cursor: object, statement: str, parameters: object, *_: object
) -> tuple[str, object]:
    return statement, _storable(parameters)
