"""A private SQLite file, for state that would make memory use grow with the input."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from nsp_runtime.errors import NspError


class TemporaryDatabase:
    def __init__(self, content_name: str, schema: str) -> None:
        """`content_name` says in error messages what could not be stored."""
        self._content_name = content_name
        # An empty name selects a private file, which is removed even after SIGKILL.
        self.connection = sqlite3.connect("", check_same_thread=False)
        self.connection.executescript(f"PRAGMA journal_mode = OFF; {schema}")

    def close(self) -> None:
        self.connection.close()

    def execute_statement(self, sql: str, parameters: Any = ()) -> sqlite3.Cursor:
        try:
            return self.connection.execute(sql, parameters)
        except sqlite3.OperationalError as error:
            raise self._create_storage_error(error) from error

    def iter_rows(self, sql: str, parameters: Any = ()) -> Iterator[Any]:
        # Fetching can fail too: a sort spills to a temporary file.
        cursor = self.execute_statement(sql, parameters)
        try:
            yield from iter(cursor.fetchone, None)
        except sqlite3.OperationalError as error:
            raise self._create_storage_error(error) from error

    def _create_storage_error(self, error: sqlite3.OperationalError) -> NspError:
        return NspError(
            f"cannot store {self._content_name} in a temporary file ({error}); set "
            "TMPDIR to a writable directory with free space"
        )
