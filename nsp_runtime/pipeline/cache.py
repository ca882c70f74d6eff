"""A result cache in one SQLite file, which concurrent runs may use.

Each value is a SHA-256 checksum of the key and the entry, followed by the entry. Values
written by release 0.1.0 have no checksum. Their keys contain ALGORITHM_VERSION 1, so
they are never looked up: they stay usable by that release until they are evicted.
"""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

FORMAT_VERSION = 1
ALGORITHM_VERSION = 5
"""Increment it whenever a code change alters results. tests/regression enforces it."""
CACHE_FILE_NAME = "results.sqlite"

_WRITE_RETRY_SECONDS = 300
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_SCHEMA = (
    "CREATE TABLE results (key BLOB PRIMARY KEY, result BLOB)",
    # A separate table, so that recording an access does not rewrite the entry.
    "CREATE TABLE uses (key BLOB PRIMARY KEY, time REAL) WITHOUT ROWID",
    "CREATE INDEX uses_by_time ON uses (time)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
# On a corrupt file, sqlite3 can also fail to decode SQLite's message, or to allocate
# the size that a record claims.
_CACHE_ERRORS = (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError)

_logger = logging.getLogger(__name__)


class CacheConfig(msgspec.Struct, frozen=True):
    directory: Path
    max_bytes: int
    flush_interval_seconds: float = 2
    busy_timeout_seconds: float = 10


def compute_cache_key(settings: object, task_input: object) -> bytes:
    content = [ALGORITHM_VERSION, settings, task_input]
    return hashlib.sha256(msgspec.json.encode(content, order="sorted")).digest()


class ResultCache:
    """A least-recently-used cache whose failures are warnings, never exceptions.

    A failed read disables the cache for the rest of the run. A failed write only
    suspends writing, so a read-only or full cache still serves its entries.
    """

    def __init__(self, config: CacheConfig) -> None:
        self._config, self._path = config, config.directory / CACHE_FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._write_resume_time = time.monotonic()
        self._logged_warnings: set[str] = set()
        self._unsaved_values: dict[bytes, bytes] = {}
        self._accessed_keys: list[bytes] = []
        self._last_flush_time = time.monotonic()
        with self._disable_on_error():
            config.directory.mkdir(parents=True, exist_ok=True)
            # The default journal mode: write-ahead logs fail on network file systems.
            self._connection = sqlite3.connect(
                self._path,
                timeout=config.busy_timeout_seconds,
                isolation_level=None,
                check_same_thread=False,
            )
            _initialize_schema(self._connection)

    def get_entry(self, key: bytes) -> bytes | None:
        values: list[tuple[bytes | None]] = []
        if self._connection is not None:
            with self._disable_on_error():
                query = "SELECT CAST(result AS BLOB) FROM results WHERE key = ?"
                values = self._connection.execute(query, (key,)).fetchall()
        if not values:
            return None
        value = values[0][0] or b""
        entry = value[_CHECKSUM_SIZE:]
        if value[:_CHECKSUM_SIZE] != _compute_checksum(key, entry):
            self._log_warning("has corrupt entries; they are recomputed")
            return None
        self._record_access(key)
        return entry

    def put_entry(self, key: bytes, entry: bytes) -> None:
        self._unsaved_values[key] = _compute_checksum(key, entry) + entry
        self._record_access(key)

    def close(self) -> None:
        try:
            self._flush_writes()
        finally:
            self._close_connection()

    def _record_access(self, key: bytes) -> None:
        self._accessed_keys.append(key)
        elapsed_seconds = time.monotonic() - self._last_flush_time
        if elapsed_seconds >= self._config.flush_interval_seconds:
            self._flush_writes()

    def _flush_writes(self) -> None:
        values, self._unsaved_values = self._unsaved_values, {}
        keys, self._accessed_keys = self._accessed_keys, []
        connection, now = self._connection, time.time()
        if connection and keys and time.monotonic() >= self._write_resume_time:
            try:
                with _open_transaction(connection):
                    statement = "REPLACE INTO results VALUES (?, ?)"
                    connection.executemany(statement, values.items())
                    statement = "REPLACE INTO uses VALUES (?, ?)"
                    connection.executemany(statement, ((key, now) for key in keys))
                    _evict_entries(connection, self._config.max_bytes)
            except _CACHE_ERRORS as error:
                self._write_resume_time = time.monotonic() + _WRITE_RETRY_SECONDS
                self._log_warning(f"cannot be written ({error}); results are not saved")
        self._last_flush_time = time.monotonic()

    @contextmanager
    def _disable_on_error(self) -> Iterator[None]:
        try:
            yield
        except _CACHE_ERRORS as error:
            self._close_connection()
            self._log_warning(
                f"cannot be used ({error}); results are recomputed. If this persists, "
                "delete the file or choose another cache directory"
            )

    def _close_connection(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _log_warning(self, message: str) -> None:
        if message not in self._logged_warnings:
            self._logged_warnings.add(message)
            _logger.warning("the cache %s %s", self._path, message)


def _compute_checksum(key: bytes, entry: bytes) -> bytes:
    return hashlib.sha256(key + entry).digest()


def _initialize_schema(connection: sqlite3.Connection) -> None:
    if not _read_pragma(connection, "user_version"):
        connection.execute("PRAGMA auto_vacuum = FULL")
        with _open_transaction(connection):
            # Another process may have created the schema before the lock was granted.
            if not _read_pragma(connection, "user_version"):
                for statement in _SCHEMA:
                    connection.execute(statement)
    if (version := _read_pragma(connection, "user_version")) != FORMAT_VERSION:
        raise sqlite3.NotSupportedError(
            f"its format version is {version}, but this nsp reads {FORMAT_VERSION}"
        )


def _evict_entries(connection: sqlite3.Connection, max_bytes: int) -> None:
    query = "SELECT key FROM uses ORDER BY time LIMIT 1"
    while _get_used_bytes(connection) > max_bytes and (
        row := connection.execute(query).fetchone()
    ):
        connection.execute("DELETE FROM results WHERE key = ?", row)
        if not connection.execute("DELETE FROM uses WHERE key = ?", row).rowcount:
            raise sqlite3.DatabaseError("the index uses_by_time is corrupt")


def _get_used_bytes(connection: sqlite3.Connection) -> int:
    page_count = _read_pragma(connection, "page_count")
    free_page_count = _read_pragma(connection, "freelist_count")
    return (page_count - free_page_count) * _read_pragma(connection, "page_size")


def _read_pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


@contextmanager
def _open_transaction(connection: sqlite3.Connection) -> Iterator[None]:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield
