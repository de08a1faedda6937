"""Times UDFs with and without an accumulator, and checks what it counted."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import parshall
from timing import parser_of, take_turns

_CPP = Path(__file__).parents[1] / "build/dev/benchmarks/udf_accumulator"


def main() -> None:
    arguments = parser_of(__doc__, rounds=7, rows=10_000_000).parse_args()

    ids = np.arange(arguments.rows)
    raw = pc.if_else(ids % 100 == 0, "n/a", pa.array(ids * 0.25).cast("string"))
    session = parshall.Session()
    frame = session.from_arrow(pa.table({"raw": raw}))
    bad, seen = session.accumulator("bad"), session.accumulator("seen")

    def parse(text: str) -> float | None:
        try:
            return float(text)
        except ValueError:
            return None

    def parse_counting_bad(text: str) -> float | None:
        try:
            return float(text)
        except ValueError:
            bad.add(1)
            return None

    def parse_counting_all(text: str) -> float | None:
        seen.add(1)
        try:
            return float(text)
        except ValueError:
            return None

    def parse_batch(texts: pa.Array) -> pa.Array:
        return pc.if_else(pc.equal(texts, "n/a"), None, texts).cast("double")

    def parse_batch_counting(texts: pa.Array) -> pa.Array:
        parsed = parse_batch(texts)
        bad.add(parsed.null_count)
        return parsed

    def compare(title: str, make: Any, functions: dict[str, Any]) -> None:
        runs = {name: frame.select(make(f, "double")("raw")).count for name, f in functions.items()}
        bad.reset()
        take_turns(title, runs, arguments.rounds)
        if bad.value != arguments.rounds * len(ids[::100]) or seen.last != arguments.rows:
            sys.exit(f"the accumulators are wrong: {bad.value} and {seen.last}")

    print(f"{arguments.rows:,} rows, {pa.cpu_count()} cores")
    scalar = {
        "none": parse,
        "1% of the rows add": parse_counting_bad,
        "all add": parse_counting_all,
    }
    compare("A scalar UDF", parshall.udf, scalar)
    compare(
        "An Arrow UDF", parshall.arrow_udf, {"none": parse_batch, "adding": parse_batch_counting}
    )
    print("\nA C++ UDF", flush=True)
    subprocess.run([_CPP], check=True)


if __name__ == "__main__":
    main()
