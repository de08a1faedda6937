"""Times `--passed` and `--failed` beside DuckDB's two COPY statements, and compares the rows."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from orders import ORDERS
from timing import orders_parser, take_turns, usage_of

_RULES = {
    "customer": "customer_id IS NOT NULL",
    "status": "status IN ('new', 'paid', 'packed', 'shipped', 'returned')",
    "email": "email LIKE '%@example.com'",
    "price": "price <= 500",
}


def with_duckdb(data: Path, folder: Path) -> None:
    broken = [f"(({rule}) IS FALSE)" for rule in _RULES.values()]
    ids = ", ".join(
        f"if({test}, '{name}', NULL)" for name, test in zip(_RULES, broken, strict=True)
    )
    fails = " OR ".join(broken)
    every_row = "FROM read_parquet($data)"
    failed_ids = f"list_filter([{ids}], lambda id: id NOTNULL)"
    queries = {
        "passed": f"{every_row} WHERE NOT ({fails})",
        "failed": f"SELECT *, {failed_ids} {every_row} WHERE {fails}",
    }
    for part, query in queries.items():
        paths = {"data": str(data), "target": f"{folder}/their-{part}.parquet"}
        duckdb.execute(f"COPY ({query}) TO $target", paths)


def require_agreement(folder: Path) -> None:
    for part in ("passed", "failed"):
        query = "SELECT count(*), bit_xor(hash(*COLUMNS(*))) FROM read_parquet(?)"
        ours, theirs = (
            duckdb.execute(query, [f"{folder}/{prefix}{part}.parquet"]).fetchall()
            for prefix in ("", "their-")
        )
        if ours != theirs:
            sys.exit(f"the {part} rows differ: Parshall has {ours} and DuckDB {theirs}")


def main() -> None:
    arguments = orders_parser(__doc__, rounds=3).parse_args()

    data = ORDERS.generated(arguments.folder, arguments.rows)
    checks = [
        {"id": name, "check": "satisfies", "expr": rule, "tolerance": 0.01}
        for name, rule in _RULES.items()
    ]
    with tempfile.TemporaryDirectory(dir=arguments.folder) as temporary:
        folder = Path(temporary)
        (folder / "suite.json").write_text(json.dumps({"version": 1, "checks": checks}))
        command = [sys.executable, "-m", "parshall", "check", f"{folder}/suite.json", str(data)]
        command += [f"--{part}={folder}/{part}.parquet" for part in ("passed", "failed")]
        command += ["--overwrite"]
        runs = {
            "Parshall, the whole process": lambda: subprocess.check_output(command),
            "DuckDB": lambda: with_duckdb(data, folder),
        }
        take_turns(f"{arguments.rows:,} rows, Parquet to Parquet", runs, arguments.rounds)
        require_agreement(folder)
        print(f"  peak memory of Parshall: {usage_of(*command).megabytes:.0f} MB")


if __name__ == "__main__":
    main()
