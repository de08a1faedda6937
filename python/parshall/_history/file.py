"""The SQLite file of a history. Version 1, in docs/guides/history.md, must stay readable."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from parshall._base.errors import Error, Kind
from parshall._report.entry import Entry
from .groups import GROUP_COLUMNS, GroupEntry, known_groups
from .history import COLUMNS, IN_BASELINE, LAST_TIME, READ_COLUMNS, SECONDS_TO_WAIT, GroupsOfEntries

_APPLICATION_ID = int.from_bytes(b"PRSH", "big")
_VERSION = 1
_TABLE = """CREATE TABLE entries (
    dataset TEXT NOT NULL,
    check_id TEXT NOT NULL,
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    severity TEXT NOT NULL,
    status TEXT NOT NULL,
    run_status TEXT NOT NULL,
    in_baseline INTEGER NOT NULL,
    run_rows INTEGER,
    value TEXT,
    figure REAL,
    judged_rows INTEGER,
    failed_rows INTEGER,
    skipped_rows INTEGER,
    judged_groups INTEGER,
    failed_groups INTEGER,
    PRIMARY KEY (dataset, check_id, time)
) WITHOUT ROWID"""
# Only a history with groups has it, and programs that know only `entries` can still use that.
_GROUP_TABLE = """CREATE TABLE IF NOT EXISTS group_entries (
    dataset TEXT NOT NULL,
    check_id TEXT NOT NULL,
    group_id TEXT NOT NULL,
    time INTEGER NOT NULL,
    group_key TEXT,
    status TEXT NOT NULL,
    in_baseline INTEGER NOT NULL,
    value TEXT,
    figure REAL,
    PRIMARY KEY (dataset, check_id, group_id, time)
) WITHOUT ROWID"""
_OF_CHECK = "dataset = :dataset AND check_id = :check"
_KNOWN_GROUPS = known_groups("group_entries", _OF_CHECK)


def _has_groups(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA table_info(group_entries)").fetchall())


def _replace_groups(db: sqlite3.Connection, entry: Entry, groups: Sequence[GroupEntry]) -> None:
    db.execute(_GROUP_TABLE)
    db.execute(
        f"DELETE FROM group_entries WHERE {_OF_CHECK} AND group_id IN ({_KNOWN_GROUPS})"
        " AND time = :time",
        {"dataset": entry.dataset, "check": entry.check_id, "time": entry.time},
    )
    marks = ", ".join("?" * len(GroupEntry._fields))
    db.executemany(f"INSERT INTO group_entries ({GROUP_COLUMNS}) VALUES ({marks})", groups)


def _verify(db: sqlite3.Connection) -> None:
    """SQLite itself would read a file that was cut short as if zeros followed."""
    problem = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    if problem != "ok":
        raise sqlite3.DatabaseError(problem.splitlines()[-1])


class HistoryFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite gives a journal the permissions of its database.
            with suppress(FileExistsError):
                Path(os.path.realpath(self._path)).touch(0o600, exist_ok=False)
        except OSError as error:
            raise self._error(f"cannot be made: {error.strerror}", "io") from None
        with self._transaction(writes=True) as db:
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            _verify(db)

    def verify(self) -> None:
        with self._transaction() as db:
            _verify(db)

    def record(
        self, entries: Iterable[Entry], replaces: bool = True, groups: GroupsOfEntries | None = None
    ) -> None:
        verb = "INSERT OR REPLACE" if replaces else "INSERT OR IGNORE"
        marks = ", ".join("?" * len(Entry._fields))
        with self._transaction(writes=True) as db:
            db.executemany(f"{verb} INTO entries ({COLUMNS}) VALUES ({marks})", entries)
            for entry, of_entry in (groups or {}).items():
                _replace_groups(db, entry, of_entry)

    def accept(self, dataset: str, start: int, end: int, checks: Iterable[str]) -> int:
        with self._transaction(writes=True) as db:
            return db.executemany(
                "UPDATE entries SET in_baseline = 1 WHERE dataset = ? AND check_id = ?"
                " AND time >= ? AND time < ? AND status <> 'error'",
                [(dataset, check, start, end) for check in checks],
            ).rowcount

    def baselines(self, dataset: str, checks: Iterable[str]) -> dict[str, list[tuple[int, float]]]:
        query = (
            "SELECT time, figure FROM entries"
            f" WHERE dataset = ? AND check_id = ? AND {IN_BASELINE} AND figure IS NOT NULL"
        )
        with self._transaction() as db:
            return {check: db.execute(query, (dataset, check)).fetchall() for check in checks}

    def datasets(self) -> list[str]:
        with self._transaction() as db:
            return [row[0] for row in db.execute("SELECT DISTINCT dataset FROM entries ORDER BY 1")]

    def counts(self, dataset: str) -> dict[str, int]:
        query = "SELECT check_id, count(*) FROM entries WHERE dataset = ? GROUP BY 1 ORDER BY 1"
        with self._transaction() as db:
            return dict(db.execute(query, (dataset,)))

    def latest(
        self, dataset: str, checks: Iterable[str], most: int | None, until: int = LAST_TIME
    ) -> dict[str, list[Entry]]:
        query = (
            f"SELECT {READ_COLUMNS} FROM entries WHERE dataset = ? AND check_id = ? AND time <= ?"
            " ORDER BY time DESC LIMIT ?"
        )
        limit = -1 if most is None else min(most, LAST_TIME)
        with self._transaction() as db:
            return {
                check: sorted(map(Entry._make, db.execute(query, (dataset, check, until, limit))))
                for check in checks
            }

    def group_ids(self, dataset: str, check: str) -> list[str]:
        with self._transaction() as db:
            if not _has_groups(db):
                return []
            rows = db.execute(_KNOWN_GROUPS, {"dataset": dataset, "check": check})
            return [group for (group,) in rows]

    def latest_of_groups(
        self,
        dataset: str,
        check: str,
        ids: Sequence[str],
        most: int | None,
        until: int = LAST_TIME,
        condition: str = "1 = 1",
    ) -> list[GroupEntry]:
        query = (
            f"SELECT {GROUP_COLUMNS} FROM group_entries WHERE dataset = ? AND check_id = ?"
            f" AND group_id = ? AND time <= ? AND {condition} ORDER BY time DESC LIMIT ?"
        )
        limit = -1 if most is None else min(most, LAST_TIME)
        with self._transaction() as db:
            return [
                GroupEntry._make(row)
                for group in ids
                for row in db.execute(query, (dataset, check, group, until, limit))
            ]

    def accept_groups(
        self, dataset: str, start: int, end: int, check: str, ids: Sequence[str]
    ) -> int:
        with self._transaction(writes=True) as db:
            return db.executemany(
                "UPDATE group_entries SET in_baseline = 1 WHERE dataset = ? AND check_id = ?"
                " AND group_id = ? AND time >= ? AND time < ?",
                [(dataset, check, group, start, end) for group in ids],
            ).rowcount

    def close(self) -> None:
        """The file is open only during a transaction."""

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        if not writes and not self._path.exists():
            raise self._error("does not exist", "io")
        # A reader too may have to write, to undo the half-done work of a run that was killed.
        uri = f"{self._path.absolute().as_uri()}?mode={'rwc' if writes else 'rw'}"
        try:
            db = sqlite3.connect(uri, timeout=SECONDS_TO_WAIT, isolation_level=None, uri=True)
            with closing(db):
                # A writer that began as a reader could not wait for another writer.
                db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                self._require_table(db, writes)
                yield db
                db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise self._error(f"cannot be used: {error}", "io") from None
        except sqlite3.DatabaseError as error:
            raise self._error(f"is damaged, or is another kind of file: {error}", "data") from None

    def _require_table(self, db: sqlite3.Connection, writes: bool) -> None:
        owner, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (owner, version, tables) == (0, 0, 0) and writes:
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {_VERSION}")
            db.execute(_TABLE)
        elif owner != _APPLICATION_ID:
            raise self._error("was not written by Parshall", "data")
        elif version != _VERSION:
            raise self._error(f"is of version {version}; this Parshall reads {_VERSION}", "data")

    def _error(self, problem: str, kind: Kind) -> Error:
        return Error(f"the history {self._path} {problem}", kind)
