"""A history in PostgreSQL. Version 1, in docs/guides/history.md, must stay readable."""

import json
import re
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from parshall._base.errors import Error, Kind
from parshall._report.entry import Entry
from parshall._sources.database.adbc import cause_of
from parshall._sources.database.address import Address
from parshall._sources.database.postgresql import connect
from parshall._sources.extras import import_extra
from .groups import GROUP_COLUMNS, GroupEntry, known_groups
from .history import COLUMNS, IN_BASELINE, LAST_TIME, READ_COLUMNS, SECONDS_TO_WAIT, GroupsOfEntries

_VERSION = 1
_WRITERS_LOCK = int.from_bytes(b"PRSH", "big")
_ESCAPE = "\uffff"


def _key_of(text: str) -> str:
    """The SQL for a text's digest, as an index takes no long text."""
    return f"sha256(decode(replace({text}, chr(92), chr(92) || chr(92)), 'escape'))"


_TABLES = f"""
CREATE TABLE parshall.history_format (version integer NOT NULL);
INSERT INTO parshall.history_format VALUES ({_VERSION});
CREATE TABLE parshall.entries (
    dataset text NOT NULL,
    check_id text NOT NULL,
    time bigint NOT NULL,
    kind text NOT NULL,
    severity text NOT NULL,
    status text NOT NULL,
    run_status text NOT NULL,
    in_baseline integer NOT NULL,
    run_rows bigint,
    value text,
    figure double precision,
    judged_rows bigint,
    failed_rows bigint,
    skipped_rows bigint,
    judged_groups bigint,
    failed_groups bigint,
    dataset_key bytea GENERATED ALWAYS AS ({_key_of("dataset")}) STORED,
    check_key bytea GENERATED ALWAYS AS ({_key_of("check_id")}) STORED,
    PRIMARY KEY (dataset_key, check_key, time)
)"""
# Only a history with groups has it, and programs that know only `entries` can still use that.
_GROUP_TABLE = f"""
CREATE TABLE parshall.group_entries (
    dataset text NOT NULL,
    check_id text NOT NULL,
    group_id text COLLATE "C" NOT NULL,
    time bigint NOT NULL,
    group_key text,
    status text NOT NULL,
    in_baseline integer NOT NULL,
    value text,
    figure double precision,
    dataset_key bytea GENERATED ALWAYS AS ({_key_of("dataset")}) STORED,
    check_key bytea GENERATED ALWAYS AS ({_key_of("check_id")}) STORED,
    PRIMARY KEY (dataset_key, check_key, group_id, time)
)"""
# A client that stalls must not hold up the team's other writers for good.
_SETTINGS = f"""
SET LOCAL client_encoding = 'UTF8';
SET LOCAL search_path = pg_catalog;
SET LOCAL lock_timeout = '{SECONDS_TO_WAIT}s';
SET LOCAL idle_in_transaction_session_timeout = '{SECONDS_TO_WAIT // 2}s'"""
_CATALOGUE = """SELECT coalesce(relname::text, '') FROM pg_namespace n
    LEFT JOIN pg_class ON relnamespace = n.oid AND relname IN ('entries', 'history_format')
    WHERE nspname = 'parshall'"""
# The first parameter of each query is the dataset.
_OF_DATASET = f"dataset_key = {_key_of('$1')}"
_CHECKS = "json_array_elements_text($2::text::json) AS chosen (id)"
_OF_CHOSEN = f"{_OF_DATASET} AND check_key = {_key_of('chosen.id')}"
_OF_CHECK = f"{_OF_DATASET} AND check_key = {_key_of('$2')}"
_GROUPS = "json_array_elements_text($3::text::json) AS chosen (id)"
_KNOWN_GROUPS = known_groups("parshall.group_entries", _OF_CHECK)


def _stored(text: str) -> str:
    """PostgreSQL's text cannot hold a NUL."""
    return text.replace(_ESCAPE, _ESCAPE * 2).replace("\0", _ESCAPE + "0")


def _restored(text: str) -> str:
    return re.sub(f"{_ESCAPE}(.)", lambda found: found[1].replace("0", "\0"), text)


def _listed(checks: Iterable[str]) -> str:
    return json.dumps([_stored(check) for check in checks], ensure_ascii=False)


def _run(db: Any, statements: str) -> None:
    db.executemany(statements, None)


def _rows(db: Any, query: str, *parameters: str | int) -> list[Any]:
    db.execute(query, parameters)
    return list(db.fetchall())


def _has_groups(db: Any) -> bool:
    return bool(_rows(db, "SELECT to_regclass('parshall.group_entries') IS NOT NULL")[0][0])


def _replace_groups(db: Any, entry: Entry, groups: Sequence[GroupEntry]) -> None:
    if not _has_groups(db):
        _run(db, _GROUP_TABLE)
    names = _stored(entry.dataset), _stored(entry.check_id)
    db.executemany(
        f"DELETE FROM parshall.group_entries WHERE {_OF_CHECK}"
        f" AND group_id = ANY (ARRAY({_KNOWN_GROUPS})) AND time = $3",
        [[*names, entry.time]],
    )
    rows = [
        group._replace(
            dataset=names[0],
            check_id=names[1],
            group_key=group.group_key and _stored(group.group_key),
        )._asdict()
        for group in groups
    ]
    db.executemany(
        f"INSERT INTO parshall.group_entries ({GROUP_COLUMNS}) SELECT {GROUP_COLUMNS}"
        " FROM json_populate_recordset(NULL::parshall.group_entries, $1::text::json)",
        [[json.dumps(rows, ensure_ascii=False)]],
    )


class PostgresqlHistory:
    """It connects when it is first used, and stays connected until it is closed or fails."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._connection: Any = None

    def create(self) -> None:
        self.record([])  # Even that needs the right to write.

    def verify(self) -> None:
        with self._transaction() as db:
            _rows(db, f"SELECT {COLUMNS} FROM parshall.entries LIMIT 0")

    def record(
        self, entries: Iterable[Entry], replaces: bool = True, groups: GroupsOfEntries | None = None
    ) -> None:
        rows = [
            entry._replace(
                dataset=_stored(entry.dataset),
                check_id=_stored(entry.check_id),
                kind=_stored(entry.kind),
                in_baseline=int(entry.in_baseline),
            )._asdict()
            for entry in entries
        ]
        changes = ", ".join(f"{name} = excluded.{name}" for name in Entry._fields)
        # As one parameter, they take one round trip.
        statement = (
            f"INSERT INTO parshall.entries ({COLUMNS}) SELECT {COLUMNS}"
            " FROM json_populate_recordset(NULL::parshall.entries, $1::text::json)"
            " ON CONFLICT (dataset_key, check_key, time)"
            f" DO {f'UPDATE SET {changes}' if replaces else 'NOTHING'}"
        )
        with self._transaction(writes=True) as db:
            db.executemany(statement, [[json.dumps(rows, ensure_ascii=False)]])
            for entry, of_entry in (groups or {}).items():
                _replace_groups(db, entry, of_entry)

    def accept(self, dataset: str, start: int, end: int, checks: Iterable[str]) -> int:
        statement = (
            f"UPDATE parshall.entries SET in_baseline = 1 FROM {_CHECKS} WHERE {_OF_CHOSEN}"
            " AND time >= $3 AND time < $4 AND status <> 'error' RETURNING time"
        )
        with self._transaction(writes=True) as db:
            return len(_rows(db, statement, _stored(dataset), _listed(checks), start, end))

    def baselines(self, dataset: str, checks: Iterable[str]) -> dict[str, list[tuple[int, float]]]:
        found: dict[str, list[tuple[int, float]]] = {check: [] for check in checks}
        query = (
            f"SELECT check_id, time, figure FROM {_CHECKS}, parshall.entries"
            f" WHERE {_OF_CHOSEN} AND {IN_BASELINE} AND figure IS NOT NULL"
        )
        with self._transaction() as db:
            rows = _rows(db, query, _stored(dataset), _listed(found))
        for check, time, figure in rows:
            found[_restored(check)].append((time, figure))
        return found

    def datasets(self) -> list[str]:
        # This steps through the index, where DISTINCT would read all of the team's entries.
        first = "SELECT dataset_key, dataset FROM parshall.entries {} ORDER BY 1 LIMIT 1"
        query = f"""WITH RECURSIVE found AS (({first.format("")}) UNION ALL SELECT later.*
            FROM found, LATERAL ({first.format("WHERE dataset_key > found.dataset_key")}) later)
            SELECT dataset FROM found"""
        with self._transaction() as db:
            return sorted(_restored(name) for (name,) in _rows(db, query))

    def counts(self, dataset: str) -> dict[str, int]:
        query = f"SELECT check_id, count(*) FROM parshall.entries WHERE {_OF_DATASET} GROUP BY 1"
        with self._transaction() as db:
            rows = _rows(db, query, _stored(dataset))
        return dict(sorted((_restored(check), count) for check, count in rows))

    def latest(
        self, dataset: str, checks: Iterable[str], most: int | None, until: int = LAST_TIME
    ) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {check: [] for check in checks}
        query = (
            f"SELECT last.* FROM {_CHECKS}, LATERAL (SELECT {READ_COLUMNS} FROM parshall.entries"
            f" WHERE {_OF_CHOSEN} AND time <= $3 ORDER BY time DESC LIMIT $4) last ORDER BY time"
        )
        limit = LAST_TIME if most is None else min(most, LAST_TIME)
        with self._transaction() as db:
            rows = _rows(db, query, _stored(dataset), _listed(found), until, limit)
        for entry in map(Entry._make, rows):
            check, kind = _restored(entry.check_id), _restored(entry.kind)
            found[check].append(entry._replace(dataset=dataset, check_id=check, kind=kind))
        return found

    def group_ids(self, dataset: str, check: str) -> list[str]:
        with self._transaction() as db:
            if not _has_groups(db):
                return []
            return [
                group for (group,) in _rows(db, _KNOWN_GROUPS, _stored(dataset), _stored(check))
            ]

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
            f"SELECT last.* FROM {_GROUPS}, LATERAL (SELECT {GROUP_COLUMNS}"
            f" FROM parshall.group_entries WHERE {_OF_CHECK} AND group_id = chosen.id"
            f" AND time <= $4 AND {condition} ORDER BY time DESC LIMIT $5) last"
        )
        limit = LAST_TIME if most is None else min(most, LAST_TIME)
        with self._transaction() as db:
            rows = _rows(db, query, _stored(dataset), _stored(check), _listed(ids), until, limit)
        return [
            entry._replace(
                dataset=dataset,
                check_id=check,
                group_key=entry.group_key and _restored(entry.group_key),
            )
            for entry in map(GroupEntry._make, rows)
        ]

    def accept_groups(
        self, dataset: str, start: int, end: int, check: str, ids: Sequence[str]
    ) -> int:
        statement = (
            f"UPDATE parshall.group_entries SET in_baseline = 1 FROM {_GROUPS} WHERE {_OF_CHECK}"
            " AND group_id = chosen.id AND time >= $4 AND time < $5 RETURNING time"
        )
        names = _stored(dataset), _stored(check), _listed(ids)
        with self._transaction(writes=True) as db:
            return len(_rows(db, statement, *names, start, end))

    def close(self) -> None:
        if self._connection is not None:
            self._connection = None
            self._disconnect()

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[Any]:
        dbapi = import_extra("adbc_driver_postgresql.dbapi", "postgres", "a history in PostgreSQL")
        if self._connection is None:
            failure = f"the history {self._address} cannot be used"
            self._connection = connect(self._address, dbapi, failure)
            self._disconnect = weakref.finalize(self, self._connection.close)
        try:
            with self._connection.cursor() as db:
                if writes:  # They take turns, and each then sees what the one before it made.
                    _run(db, f"BEGIN ISOLATION LEVEL READ COMMITTED; {_SETTINGS}")
                    _rows(db, "SELECT 1 FROM pg_advisory_xact_lock($1)", _WRITERS_LOCK)
                else:
                    _run(db, f"BEGIN ISOLATION LEVEL READ COMMITTED, READ ONLY; {_SETTINGS}")
                self._require_tables(db, writes)
                yield db
                _run(db, "COMMIT")
        except BaseException as error:
            self.close()  # That ends the transaction, and frees the writers' lock.
            if not isinstance(error, dbapi.Error | pa.ArrowException | OSError):
                raise
            state = getattr(error, "sqlstate", None) or ""
            # A value that the database's encoding lacks, or a table that has lost a column.
            kind: Kind = "data" if state.startswith(("22", "42703")) else "io"
            raise self._error(f"cannot be used: {cause_of(error)}", kind) from None

    def _require_tables(self, db: Any, writes: bool) -> None:
        names = {name for (name,) in _rows(db, _CATALOGUE)}
        if names <= {""}:
            if not writes:
                raise self._error("does not exist", "io")
            # IF NOT EXISTS would need the right to make schemas even so.
            _run(db, _TABLES if names else f"CREATE SCHEMA parshall; {_TABLES}")
            return
        query = "SELECT max(version) FROM parshall.history_format"
        version = _rows(db, query)[0][0] if "history_format" in names else None
        if version is None:
            raise self._error("was not written by Parshall", "data")
        if version != _VERSION:
            raise self._error(f"is of version {version}; this Parshall reads {_VERSION}", "data")
        if "entries" not in names:
            raise self._error("is damaged: the table parshall.entries is missing", "data")

    def _error(self, problem: str, kind: Kind) -> Error:
        return Error(f"the history {self._address} {problem}", kind)
