"""Model answers on disk, keyed by a hash: no sentence is ever written down."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

MOST_BYTES = 100_000_000
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def key(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()


def _sealed(key: bytes, text: bytes) -> bytes:
    """SQLite does not notice damage inside a value."""
    return zlib.crc32(key + text).to_bytes(4) + text


class Cache:
    """A cache that cannot be read or written only makes things slower, so it never raises."""

    def __init__(self, path: Path, most_bytes: int = MOST_BYTES) -> None:
        self._path = path
        self._most_bytes = most_bytes

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Any]:
        found = {}
        with suppress(sqlite3.Error, OSError, ValueError), self._open() as db:
            for each in keys:
                row = db.execute("SELECT answer FROM answers WHERE key = ?", [each]).fetchone()
                if row and isinstance(row[0], bytes) and row[0] == _sealed(each, row[0][4:]):
                    found[each] = json.loads(row[0][4:])
        return found

    def put(self, answers: Mapping[bytes, Any]) -> None:
        with suppress(sqlite3.Error, OSError, ValueError), self._open() as db:
            texts = {k: json.dumps(answer, separators=(",", ":")) for k, answer in answers.items()}
            rows = [(k, _sealed(k, text.encode())) for k, text in texts.items()]
            db.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
            used = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
            used += "pragma_freelist_count, pragma_page_size"
            # The file never shrinks, so the oldest quarter goes well before the limit.
            if db.execute(used).fetchone()[0] > 0.9 * self._most_bytes:
                db.execute(
                    "DELETE FROM answers WHERE rowid <= "
                    "(SELECT min(rowid) + (max(rowid) - min(rowid)) / 4 FROM answers)"
                )

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=1)) as db, db:
                db.text_factory = bytes
                db.execute("PRAGMA synchronous = OFF")
                db.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB UNIQUE, answer BLOB)")
                yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # A damaged schema gives a plain error, or a message that is not even text.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED:
                self._path.unlink(missing_ok=True)
            raise
