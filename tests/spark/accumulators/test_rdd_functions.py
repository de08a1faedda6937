"""A PartitionKeyedAccumulator inside the functions of an RDD."""

import pytest
from pyspark import TaskContext

import parshall

pytestmark = pytest.mark.classic


@pytest.fixture
def numbers(spark):
    return spark.sparkContext.parallelize(range(90), 3)


def test_a_partition_that_is_computed_again_has_one_value(spark, numbers, tmp_path):
    sizes, weight = parshall.PartitionKeyedAccumulator(), spark.sparkContext.broadcast(2)

    def measure(index, rows):
        rows = list(rows)
        is_failing = index == 1 and TaskContext.get().attemptNumber() == 0
        sizes.add((99 if is_failing else index, weight.value * len(rows)))
        if is_failing:
            (tmp_path / "failed").touch()
            raise OSError("injected")
        return rows

    measured = numbers.mapPartitionsWithIndex(measure)
    assert measured.sortBy(lambda x: -x).count() == measured.count() == 90
    assert (tmp_path / "failed").exists()
    assert sizes.value == {0: 60, 1: 60, 2: 60}


def test_a_partition_that_is_read_in_part_replaces_nothing(numbers):
    last = parshall.PartitionKeyedAccumulator()
    noted = numbers.map(lambda x: last.add((parshall.partition_id(), x)))
    noted.foreach(lambda _: None)
    noted.take(1)
    assert last.value == {0: 29, 1: 59, 2: 89}


def test_a_partition_keeps_its_number_when_tasks_do_not(numbers):
    sizes = parshall.PartitionKeyedAccumulator()
    noted = numbers.glom().map(lambda rows: sizes.add((parshall.partition_id(), len(rows))))
    noted.coalesce(1).count()
    assert sizes.value == {0: 30, 1: 30, 2: 30}


def test_foreach_partition_of_a_frame(spark):
    sizes = parshall.PartitionKeyedAccumulator()
    frame = spark.range(0, 5, 1, 2)
    frame.foreachPartition(lambda rows: sizes.add((parshall.partition_id(), len(list(rows)))))
    assert sizes.value == {0: 2, 1: 3}


def test_another_accumulator_is_refused(numbers, rows):
    with pytest.raises(parshall.Error, match="only a PartitionKeyedAccumulator"):
        numbers.map(lambda x: rows.add(x))
