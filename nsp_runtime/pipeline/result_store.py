"""Temporary storage for the results of cached and repeated sequences."""

import msgspec

from nsp_runtime.io.temporary_database import TemporaryDatabase

type Entries = dict[str, bytes]
"""One protein's serialized results, keyed by task name."""


class ResultStore:
    """Holds cached and repeated results on disk, so that memory use stays flat.

    Cached entries are copied here before prediction starts, because a concurrent run
    may evict them from the cache at any time.
    """

    def __init__(self) -> None:
        schema = "CREATE TABLE results (key PRIMARY KEY, entries)"
        self._database = TemporaryDatabase("results", schema)

    def __contains__(self, key: bytes) -> bool:
        query = "SELECT 1 FROM results WHERE key = ?"
        return bool(self._database.execute_statement(query, (key,)).fetchone())

    def __getitem__(self, key: bytes) -> Entries:
        query = "SELECT entries FROM results WHERE key = ?"
        ((content,),) = self._database.iter_rows(query, (key,))
        return msgspec.msgpack.decode(content, type=dict[str, bytes])

    def __setitem__(self, key: bytes, entries: Entries) -> None:
        row = key, msgspec.msgpack.encode(entries)
        self._database.execute_statement("REPLACE INTO results VALUES (?, ?)", row)

    def close(self) -> None:
        self._database.close()
