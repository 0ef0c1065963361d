"""Results kept by picture content, so that a stopped batch goes on where it was."""

import os
import sqlite3
import time
from pathlib import Path

from platformdirs import user_cache_path

from parti.compute.progress import notes

_KEPT_SECONDS = 60 * 24 * 3600
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS results (
        digest BLOB, step TEXT, saved REAL, value BLOB, UNIQUE (digest, step)
    );
    CREATE INDEX IF NOT EXISTS by_age ON results (saved);
"""


def cache_folder() -> Path:
    """`PARTI_CACHE` if it is set, else the user's cache folder. All of it may be deleted at any time."""
    return Path(os.environ.get("PARTI_CACHE") or user_cache_path("parti", appauthor=False))


class Cache:
    """Bytes by content digest and step. If the file cannot be used, work goes on without it."""

    def __init__(self) -> None:
        self._path = cache_folder() / "pictures-1.sqlite"
        self._database: sqlite3.Connection | None = None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        self._run("DELETE FROM results WHERE saved < ?", time.time() - _KEPT_SECONDS)

    def get(self, digest: bytes, step: str) -> bytes | None:
        """What `put` stored, if anything."""
        return self._run("SELECT value FROM results WHERE digest = ? AND step = ?", digest, step)

    def put(self, digest: bytes, step: str, value: bytes) -> None:
        """Store a result at once."""
        self._run("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", digest, step, time.time(), value)

    def close(self) -> None:
        """Release the file."""
        if self._database is not None:
            self._database.close()
            self._database = None

    def _run(self, statement: str, *values: object) -> bytes | None:
        try:
            row = self._database and self._database.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            self._give_up(error)
            return None
        return bytes(row[0]) if row else None

    def _give_up(self, error: Exception) -> None:
        self.close()
        notes.warning(
            "The cache %s cannot be used (%s), so a stopped batch will start again. "
            "Delete it, or set PARTI_CACHE to another folder.",
            self._path,
            error,
        )
