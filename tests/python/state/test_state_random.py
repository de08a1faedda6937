"""Whatever happens to the files and the suite, a run with the state is the full run."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from states import as_full_run, files_read, metric

STEPS = 40
CHECKS = [
    lambda k: {"check": "between", "column": "a", "max": k},
    lambda k: {"check": "between", "column": "b", "min": -k, "where": "a > 2"},
    lambda k: {"check": "not_null", "column": "abs"[k % 3]},
    lambda k: {"check": "in_set", "column": "s", "values": ["x", "y", "z"][: k % 3 + 1]},
    lambda k: {"check": "satisfies", "expr": f"a + b < {3 * k}", "nulls": ["skip", "fail"][k % 2]},
    lambda k: {"check": "satisfies", "expr": "a < dayofmonth(current_date()) + zone"},
    lambda k: {"check": "row_count", "min": k},
    lambda k: metric(f"{['sum', 'avg', 'stddev', 'min', 'max'][k % 5]}({'ab'[k % 2]})"),
    lambda k: metric(f"sum(a / (b - {k}))"),
    lambda k: metric(f"approx_count_distinct({'abs'[k % 3]})", where=f"zone <> {k}"),
    lambda k: metric(f"approx_percentile(a, 0.{k})"),
    lambda k: metric("count(s) + length(max(s))"),
    lambda k: {"check": "between", "column": "a", "max": k, "by": ["zone", "s"][: k % 2 + 1]},
    lambda k: {**metric("sum(a) + approx_count_distinct(b)"), "max": 5 * k, "by": "s"},
    lambda k: {"check": "satisfies", "expr": "a < :limit"},
    lambda k: {"check": "unique", "columns": ["a", "s"]} if k < 3 else metric("max(zone)"),
]


class World:
    def __init__(self, folder, extension, seed):
        self.folder, self.extension, self.random = folder, extension, random.Random(seed)
        self.files = []
        self.checks = [self.new_check() for _ in range(6)]
        self.now = "2025-03-02"
        self.where, self.limit = {}, 5
        self.add()

    def new_check(self):
        return self.random.choice(CHECKS)(self.random.randrange(1, 7))

    def new_path(self):
        name = f"{self.random.randrange(10**9)}.{self.extension}"
        path = self.folder / f"zone={self.random.randrange(3)}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def fill(self, path):
        pick, rare = self.random.choice, lambda: self.random.random() < 0.12
        is_text = self.extension != "parquet"
        cells = {
            "a": [None, *range(9), *([0.5] if is_text and rare() else [])],
            "b": [None, *range(-9, 9), *(["oops"] if is_text and rare() else [])],
            "s": [None, "x", "y", "z", "long"],
        }
        names = self.random.sample(list(cells), 2 if rare() else 3)
        count = self.random.randrange(self.extension == "jsonl", 12)
        rows = [{name: pick(cells[name]) for name in names} for _ in range(count)]
        if self.extension == "parquet":
            types = {"a": pa.int64() if rare() else pa.int32(), "b": pa.int64(), "s": pa.string()}
            table = pa.Table.from_pylist(rows, pa.schema({name: types[name] for name in names}))
            pq.write_table(table, path, row_group_size=5)
        elif self.extension == "csv":
            lines = [names, *(["" if v is None else str(v) for v in row.values()] for row in rows)]
            path.write_text("".join(",".join(line) + "\n" for line in lines))
        else:
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def add(self):
        self.files.append(self.new_path())
        self.fill(self.files[-1])

    def rewrite(self):
        self.fill(self.random.choice(self.files))

    def delete(self):
        if len(self.files) > 1:
            self.files.pop(self.random.randrange(len(self.files))).unlink()

    def move(self):
        self.files.append(self.files.pop(0).rename(self.new_path()))

    def edit_suite(self):
        self.checks[self.random.randrange(len(self.checks))] = self.new_check()
        self.random.shuffle(self.checks)

    def wait(self):
        self.now = f"2025-03-0{self.random.randrange(1, 5)}"

    def select(self):
        self.limit = self.random.randrange(3, 6)
        self.where = self.random.choice(
            [{}, {}, {"where": "zone < :limit - 3"}, {"where": "a > 1"}]
        )

    def change(self):
        changes = [self.add] * 3 + [self.rewrite, self.delete, self.edit_suite] * 2
        self.random.choice([*changes, self.move, self.wait, self.select])()

    @property
    def suite(self):
        checks = [{**check, "id": str(i)} for i, check in enumerate(self.checks)]
        return {"version": 1, "checks": checks, **self.where}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("extension", ["parquet", "csv", "jsonl"])
def test_every_run_equals_the_full_run(tmp_path, extension, seed):
    world = World(tmp_path / "data", extension, seed)
    spared = 0
    for _ in range(STEPS):
        for _ in range(world.random.randrange(1, 3)):
            world.change()
        options = {"now": world.now, "params": {"limit": world.limit}}
        report = as_full_run(world.folder, world.suite, tmp_path / "state", **options)
        spared += len(world.files) - files_read(report)
    assert spared > STEPS / 4
