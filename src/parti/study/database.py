"""A study's SQLite file: its format version, and transactions that survive a kill."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson

from parti.errors import PartiError

FORMAT_VERSION = 1
_APPLICATION_ID = 0x50525449  # "PRTI"
_WAIT_SECONDS = 60


class Database:
    """One connection, shared by threads in turn. Other processes wait for its writes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        # In a read-only folder SQLite cannot make its log, and must be told that it needs none.
        sealed = path.is_file() and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        address = f"{path.as_uri()}?immutable=1" if sealed else path
        with self._guarded():
            self._connection = sqlite3.connect(
                address, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=sealed
            )
        try:
            self._prepare()
        except PartiError:
            self.close()
            raise

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run one statement and return its rows."""
        with self._guarded():
            return self._connection.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.rows(query, *values)]

    def stream(self, query: str, *values: object) -> Iterator[Any]:
        """Rows one at a time, for results too large to hold twice. Read it to the end."""
        with self._guarded():
            yield from self._connection.execute(query, values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes reach the disk, or none does. Blocks may nest."""
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield

    def close(self) -> None:
        """Fold the write-ahead log into the file and let go of it."""
        with self._lock:
            self._connection.close()

    def _prepare(self) -> None:
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA synchronous = FULL")
        if not self.rows("SELECT 1 FROM sqlite_master"):
            self.rows("PRAGMA journal_mode = WAL")
            with self.transaction():
                if not self.rows("SELECT 1 FROM sqlite_master"):  # another process may have come first
                    for statement in files(__package__).joinpath("schema.sql").read_text().split(";\n"):
                        self.rows(statement)
                    self.rows(f"PRAGMA application_id = {_APPLICATION_ID}")
                    self.rows(f"PRAGMA user_version = {FORMAT_VERSION}")
        if self.column("PRAGMA application_id") != [_APPLICATION_ID]:
            raise PartiError(f"{self._path} is not a Parti study.")
        if (version := self.column("PRAGMA user_version")[0]) > FORMAT_VERSION:
            raise PartiError(
                f"{self._path.parent} was saved by a newer Parti (format {version}; this one reads "
                f"{FORMAT_VERSION}). Update Parti to open it."
            )

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise
            except (OverflowError, UnicodeEncodeError) as error:
                raise PartiError("A number is too large, or a text is not valid Unicode.") from error
            except sqlite3.DatabaseError as error:
                raise PartiError(f"The study {self._path.parent} cannot be used: {error}.") from error


def to_json(value: object) -> str:
    """JSON text for a column."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
