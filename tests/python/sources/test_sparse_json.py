"""JSON whose rows each bring a new key, which as a table would take the square of its size."""

import json

import pytest

import parshall
from helpers import values, write

ROWS = 5_000


def sparse(tmp_path, rows=ROWS):
    return write(tmp_path / "a.jsonl", "".join(f'{{"id":{i},"k{i}":1}}\n' for i in range(rows)))


@pytest.mark.parametrize(
    "read", [parshall.profile, parshall.suggest, lambda p: parshall.Session().read(p).collect()]
)
def test_all_its_columns_are_refused(tmp_path, read):
    with pytest.raises(parshall.Error, match=r"too sparse to read 5,001 .* 20 million cells"):
        read(sparse(tmp_path))


def test_whole_rows_are_not_compared(tmp_path):
    with pytest.raises(parshall.Error, match="too sparse"):
        parshall.check(sparse(tmp_path), [{"check": "unique"}])


def test_a_few_of_its_columns_are_read(tmp_path):
    path = sparse(tmp_path)
    assert values(path, "count(id)", "count(k4999)") == [ROWS, 1]
    assert len(parshall.Session().read(path).select("id", "k7").collect()) == ROWS


def test_so_it_is_with_the_keys_of_a_nested_object(tmp_path):
    lines = "".join(f'{{"id":{i},"o":{{"k{i}":1}}}}\n' for i in range(ROWS))
    frame = parshall.Session().read(path := write(tmp_path / "a.jsonl", lines))
    with pytest.raises(parshall.Error, match="too sparse to read 5,000"):
        frame.collect()
    assert len(frame.select("id").collect()) == ROWS
    assert values(path, "count(o.k7)") == [1]


def test_below_the_limit_it_is_a_table(tmp_path):
    rows = parshall.Session().read(sparse(tmp_path, 300)).collect()
    assert (len(rows), len(rows[0]), rows[299].k299) == (300, 301, 1)


def test_dense_rows_may_be_wide(tmp_path):
    row = json.dumps({f"k{i}": i for i in range(5_000)}) + "\n"
    assert len(parshall.profile(write(tmp_path / "a.jsonl", row * 3)).columns) == 5_000
