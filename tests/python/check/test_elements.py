"""Checks of elements give what a loop over the rows does, from every layout and format."""

import json
import random

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

import parshall
from helpers import counts, one, values, write
from lakes import Delta, Iceberg, table_of

TAG = pa.struct([("name", pa.string()), ("level", pa.int32())])
ITEM = pa.struct([("sku", pa.string()), ("price", pa.float64()), ("tags", pa.list_(TAG))])
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "items": pa.list_(ITEM),
        "scores": pa.map_(pa.string(), TAG),
        "box": pa.struct([("grid", pa.list_(pa.list_(pa.int64())))]),
    }
)
TESTS = [
    ("items[].price", {"check": "between", "max": 95}, lambda v: v <= 95),
    ("items[].sku", {"check": "matches", "pattern": "[1-9]$"}, lambda v: v[-1] != "0"),
    ("items[].sku", {"check": "not_null"}, None),
    ("items[].tags", {"check": "not_null"}, None),
    ("items[].tags[].level", {"check": "between", "min": 1}, lambda v: v >= 1),
    ("items[].tags[].name", {"check": "in_set", "values": ["a", "b"]}, lambda v: v in "ab"),
    ("scores[].key", {"check": "not_in_set", "values": ["k2"]}, lambda v: v != "k2"),
    ("scores[].value.level", {"check": "between", "max": 7}, lambda v: v <= 7),
    ("box.grid[][]", {"check": "between", "max": 990}, lambda v: v <= 990),
    ("box.grid[]", {"check": "not_null"}, None),
]


def baskets(count, seed=0):
    choose = random.Random(seed)

    def maybe(value):
        return None if choose.random() < 0.06 else value

    def some(make, most=3):
        return maybe([maybe(make()) for _ in range(choose.randint(0, most))])

    def tag():
        return {"name": maybe(choose.choice("aaabbbc")), "level": maybe(choose.randrange(9))}

    def item():
        sku, price = f"s{choose.randrange(900)}", choose.random() * 100
        return {"sku": maybe(sku), "price": maybe(price), "tags": some(tag)}

    return [
        {
            "id": row,
            "items": some(item, 300 if row % 997 == 5 else 4),
            "scores": maybe([(f"k{k}", maybe(tag())) for k in range(choose.randint(0, 3))]),
            "box": maybe({"grid": some(lambda: some(lambda: choose.randrange(1000)))}),
        }
        for row in range(count)
    ]


NO_ARRAY = object()


def leaves(value, steps):
    if not steps:
        return [value]
    if steps[0] != "[]":
        fields = dict(zip(("key", "value"), value, strict=True)) if type(value) is tuple else value
        return leaves(fields and fields[steps[0]], steps[1:])
    return [NO_ARRAY] if value is None else [v for one in value for v in leaves(one, steps[1:])]


def verdict_of(value, holds):
    """Without `holds`, it is that of not_null."""
    if value is NO_ARRAY or (holds and value is None):
        return None
    return holds(value) if holds else value is not None


def by_a_loop(rows, path, holds, nulls_fail):
    steps, verdicts = path.replace("[]", ".[]").split("."), []
    for row in rows:
        own = [verdict_of(value, holds) for value in leaves(row, steps)]
        own = [bool(v) for v in own if nulls_fail or v is not None]
        verdicts.append(all(own) if own else None)
    return len(rows) - verdicts.count(None), verdicts.count(False), verdicts.count(None)


def suite_of(**keys):
    return [
        {**check, "column": path, "nulls": nulls, **keys}
        for path, check, _ in TESTS
        for nulls in ("skip", "fail")
    ]


def expected_of(rows):
    return [
        by_a_loop(rows, path, holds, fail) for path, _, holds in TESTS for fail in (False, True)
    ]


def found_in(data, **keys):
    return [counts(result) for result in parshall.check(data, suite_of(**keys)).checks]


ROWS = baskets(2500)
TABLE = pa.Table.from_pylist(ROWS, SCHEMA)
EXPECTED = expected_of(ROWS)


def by_pyarrow(**options):
    return lambda table, path: pq.write_table(table, path, **options)


def as_json(table, path):
    rows = [
        row | {"scores": None if row["scores"] is None else dict(row["scores"])} for row in ROWS
    ]
    write(path, "".join(json.dumps(row) + "\n" for row in rows[: len(table)]))


SMALL_PAGES = {"data_page_size": 200, "write_batch_size": 50, "dictionary_pagesize_limit": 2000}
PARQUET_WRITERS = {
    "pyarrow": by_pyarrow(row_group_size=1000),
    "pages": by_pyarrow(**SMALL_PAGES, write_page_index=True),
    "new pages": by_pyarrow(**SMALL_PAGES, data_page_version="2.0", compression="zstd"),
    "left to Arrow": by_pyarrow(
        use_dictionary=False, column_encoding={"items.list.element.sku": "DELTA_BYTE_ARRAY"}
    ),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
}
WRITERS = {
    **{f"{name}.parquet": writer for name, writer in PARQUET_WRITERS.items()},
    "a.orc": pyarrow.orc.write_table,
    "a.jsonl": as_json,
}


@pytest.mark.parametrize("name", WRITERS)
def test_files(tmp_path, name):
    WRITERS[name](TABLE, tmp_path / name)
    assert found_in(tmp_path / name) == EXPECTED
    assert found_in(tmp_path / name, where="id >= 2100") == expected_of(ROWS[2100:])


@pytest.mark.release
@pytest.mark.parametrize("name", PARQUET_WRITERS)
def test_row_groups_of_many_batches(tmp_path, name):
    table = pa.concat_tables([TABLE] * 80).set_column(0, "id", [range(80 * len(ROWS))])
    PARQUET_WRITERS[name](table, path := tmp_path / "a.parquet")
    assert found_in(path) == [tuple(80 * n for n in one) for one in EXPECTED]
    assert found_in(path, where=f"id >= {79 * len(ROWS)}") == EXPECTED


def test_large_lists_of_polars(tmp_path):
    pl.from_arrow(TABLE.drop_columns("scores")).write_parquet(path := tmp_path / "a.parquet")
    pairs = [pair for pair in zip(suite_of(), EXPECTED, strict=True) if "scores" not in str(pair)]
    report = parshall.check(path, [check for check, _ in pairs])
    assert [counts(result) for result in report.checks] == [wanted for _, wanted in pairs]


@pytest.mark.parametrize("kind", [Delta, Iceberg])
def test_tables_with_deleted_rows(tmp_path, kind):
    table = table_of(kind, tmp_path, TABLE)
    table.mask(pc.field("id") < 700)
    # PyIceberg writes a null list of structs as an empty one.
    written = pq.read_table(next(tmp_path.rglob("*0-*.parquet")), columns=SCHEMA.names)
    assert found_in(table.path) == expected_of(written.to_pylist()[700:])


def test_slices_and_more_elements_than_a_part():
    assert found_in(TABLE.slice(333, 1500)) == expected_of(ROWS[333:1833])
    long = pa.table({"a": [[1] * 70_000, [1] * 70_000 + [0], [], [1]]})
    result = one(long, check="between", column="a[]", min=1)
    assert (counts(result), result.samples[0].values) == ((3, 1, 1), "a[70000] = 0")


WORDS = pa.array(["a", "z", "a", "a", "z", "z", None, "a"])
NULL_ROW = pa.array([False, False, True, False])
# An older pyarrow, which only collects these tests, lacks the views.
LAYOUTS = {
    "a null row that covers elements": lambda: pa.ListArray.from_arrays(
        [0, 2, 4, 6, 8], WORDS, mask=NULL_ROW
    ),
    "large": lambda: pa.LargeListArray.from_arrays([0, 2, 4, 6, 8], WORDS, mask=NULL_ROW),
    "fixed": lambda: pa.FixedSizeListArray.from_arrays(WORDS, 2, mask=NULL_ROW),
    "view": lambda: pa.ListViewArray.from_arrays([0, 2, 0, 6], [5, 1, 8, 2], WORDS, mask=NULL_ROW),
    "dictionary": lambda: pa.FixedSizeListArray.from_arrays(
        WORDS.dictionary_encode(), 2, mask=NULL_ROW
    ),
    "string view": lambda: pa.FixedSizeListArray.from_arrays(
        WORDS.cast("string_view"), 2, mask=NULL_ROW
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    table = pa.table({"w": LAYOUTS[layout]()})
    result = one(table, check="in_set", column="w[]", values=["a"])
    assert (counts(result), result.samples[0].values) == ((3, 1, 1), "w[1] = 'z'")
    assert counts(one(table.slice(1), check="not_null", column="w[]")) == (2, 1, 1)
    assert values(table, "max(array_join(array_distinct(sort_array(w)), ''))") == ["az"]


def test_a_sample_names_the_key_of_a_map():
    scores = pa.array([[("art", 5), ("maths", 101)]], pa.map_(pa.string(), pa.int8()))
    result = one(pa.table({"scores": scores}), check="between", column="scores[].value", max=100)
    assert result.samples[0].values == "scores['maths'].value = 101"


@pytest.mark.parametrize("kind", [None, Delta])
def test_only_the_needed_leaves_are_read(tmp_path, kind):
    if kind:
        table_of(kind, tmp_path, TABLE)
    else:
        pq.write_table(TABLE, tmp_path / "a.parquet")
    (path,) = tmp_path.rglob("*.parquet")
    group, stored = pq.read_metadata(path).row_group(0), bytearray(path.read_bytes())
    for chunk in map(group.column, range(group.num_columns)):
        if not chunk.path_in_schema.endswith(("price", "level", "key")):
            start = chunk.dictionary_page_offset or chunk.data_page_offset
            stored[start : start + chunk.total_compressed_size] = bytes(chunk.total_compressed_size)
    path.write_bytes(stored)
    spared = [i for i, check in enumerate(suite_of()) if check["column"].endswith(("ce", "el"))]
    report = parshall.check(path.parent, [suite_of()[i] for i in spared])
    assert [counts(result) for result in report.checks] == [EXPECTED[i] for i in spared]
    exprs = ["sum(get(items, 0).price)", "count_if(exists(items, x -> x.price > size(items)))"]
    assert values(path.parent, *exprs) == pytest.approx(values(TABLE, *exprs))
    with pytest.raises(parshall.Error, match="cannot be read"):
        one(path.parent, check="not_null", column="items[].sku")


@pytest.mark.parametrize("name", ["pyarrow.parquet", "a.jsonl"])
def test_state_and_quarantine(tmp_path, name):
    (folder := tmp_path / "data").mkdir()
    for files in (1, 2):
        WRITERS[name](TABLE.slice(0, 300), folder / f"{files}{name}")
        report = parshall.check(folder, suite_of(), state=tmp_path / "state")
        assert [counts(result) for result in report.checks] == expected_of(ROWS[:300] * files)
    check = suite_of()[0]
    failed = parshall.split(folder, [check]).failed
    assert len(failed) == 2 * expected_of(ROWS[:300])[0][1]


def test_what_needs_a_value_for_each_row():
    result = one(TABLE, check="freshness", column="items[].price", max_age="1d")
    assert "has a value for each element, but this needs one for each row" in result.message


def test_elements_that_are_chosen_by_value_widen_with_their_path(tmp_path):
    early = json.dumps({"items": [{"n": 1}, {"n": 2}], "m": None, "pad": "." * 1000}) + "\n"
    path = write(tmp_path / "a.jsonl", early * 1100 + '{"items": [{"n": 2.5}], "m": {"k": 7}}\n')
    assert values(path, "sum(filter(items, x -> x.n > 1)[0].n)", "max(m['k'])") == [2202.5, 7]
