"""What has been played, and cannot go into the ledger yet."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PENDING = "pending.sqlite"
_TABLE = """
    CREATE TABLE IF NOT EXISTS pending
    (row INTEGER, name TEXT, checksum INTEGER, content BLOB, PRIMARY KEY (row, name))
"""
_NAMED = "WHERE row = ? AND instr(name, ?) = 1"
_DISK_ERRORS = (
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)


def remove_pending(run: Path) -> None:
    for name in (PENDING, f"{PENDING}-journal"):
        (run / name).unlink(missing_ok=True)


class Pending:
    """Named pieces of bytes for each row, in a run's locked folder. Close it when done.

    Changes last once they are committed. Whatever is damaged is as if it had never been played.
    A `row` is `block * matchups + matchup`. Methods raise OSError if the disk fails.
    """

    def __init__(self, run: Path) -> None:
        self._run, self._path = run, run.absolute() / PENDING
        self._database: sqlite3.Connection | None = None
        if self._path.exists() and not self._is_sound():
            self._disconnect()
            remove_pending(run)

    def _is_sound(self) -> bool:
        with self._using_disk():
            try:
                # This also holds each name against its copy in the index.
                found = self._connected().execute("PRAGMA integrity_check").fetchall()
                self._connected().execute("SELECT row, name, checksum, content FROM pending")
                return found == [("ok",)]
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 255 in _DISK_ERRORS:
                    raise
                return False

    @contextmanager
    def _using_disk(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OSError(None, str(error), str(self._path)) from None

    def _connected(self) -> sqlite3.Connection:
        if self._database is None:
            # The folder has a lock of its own, and SQLite's fails on many network disks.
            self._database = sqlite3.connect(f"{self._path.as_uri()}?nolock=1", uri=True)
            self._database.execute(_TABLE)
        return self._database

    def _disconnect(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def _ask(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """A run that has nothing pending gets no file."""
        with self._using_disk():
            return self._database.execute(statement, values).fetchall() if self._database else []

    def put(self, row: int, name: str, content: bytes) -> None:
        with self._using_disk():
            self._connected()
        self._ask("REPLACE INTO pending VALUES (?,?,?,?)", row, name, zlib.crc32(content), content)

    def rows(self) -> list[int]:
        """Those that have anything, in order."""
        return [row for (row,) in self._ask("SELECT DISTINCT row FROM pending ORDER BY row")]

    def items(self, row: int, prefix: str = "") -> dict[str, bytes]:
        """Those of the row's pieces whose names start so."""
        found = self._ask(f"SELECT name, checksum, content FROM pending {_NAMED}", row, prefix)
        return {
            name: content
            for name, checksum, content in found
            if isinstance(content, bytes) and zlib.crc32(content) == checksum
        }

    def discard(self, row: int, prefix: str = "") -> None:
        self._ask(f"DELETE FROM pending {_NAMED}", row, prefix)

    def discard_below(self, row: int) -> None:
        self._ask("DELETE FROM pending WHERE row < ?", row)

    def commit(self) -> None:
        if self._database is not None:
            with self._using_disk():
                self._database.commit()

    def close(self) -> None:
        """Commit, and remove the file if it is empty."""
        try:
            self.commit()
            is_empty = not self._ask("SELECT 1 FROM pending LIMIT 1")
        finally:
            self._disconnect()
        if is_empty:
            remove_pending(self._run)
