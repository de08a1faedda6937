"""Who may read a state, and what it holds of the data."""

import os
import stat
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import parshall
from golden_state import Longest
from helpers import write
from states import as_full_run, files_read, metric, state_notes, stored

NUMBER = 0x1122334455667
COUNTED = [
    {"id": "known", "check": "in_set", "column": "who", "values": ["x"]},
    metric("sum(n) + count(who) + count_if(n > 0) + corr(n, n) + stddev(n)"),
    metric("sum(CAST(who AS INT))"),
]
MADE_OF_CELLS = [
    metric("length(max(who))"),
    metric("max(n)"),
    metric("approx_percentile(n, 0.5)"),
    metric("approx_count_distinct(who)"),
    metric("length(longest(who))"),
    {"id": "grouped", "check": "row_count", "max": 0, "by": "who"},
]
OPTIONS = {"aggregators": {"longest": Longest()}}

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture(params=["csv", "parquet"])
def data(request):
    if request.param == "csv":
        return write(Path("a.csv"), f"who,n\nsecret-a,{NUMBER}\nsecret-b,5\n")
    who = pa.field("who", pa.string(), metadata={"categories": "secret-a"})
    schema = pa.schema([who, ("n", pa.int64())])
    pq.write_table(pa.table([["secret-a", "secret-b"], [NUMBER, 5]], schema=schema), "a.parquet")
    return Path("a.parquet")


def cells_in(state):
    content = b"".join(path.read_bytes() for path in stored(Path(state)))
    assert content
    return [cell in content for cell in (b"secret", struct.pack("<q", NUMBER))]


@pytest.mark.parametrize("named", [{}, {"partition": "a"}])
def test_without_samples_no_cell_is_kept(data, named):
    for samples in (0, 3):
        state = f"state-{samples}"
        suite = COUNTED + MADE_OF_CELLS
        report = parshall.check(data, suite, state=state, samples=samples, **named, **OPTIONS)
        assert cells_in(state) == [samples > 0] * 2
        assert ("'max(n)'" in state_notes(report)) == (samples == 0)


def test_files_give_the_full_report_with_or_without_samples(data):
    reads = [files_read(as_full_run(data, COUNTED, "s", samples=n)) for n in (0, 0, 3, 3, 0)]
    assert reads == [1, 0, 1, 0, 0]
    for samples in (0, 3, 0):
        report = as_full_run(data, COUNTED + MADE_OF_CELLS, "s", samples=samples, **OPTIONS)
        assert ("secret" in str(report) + report.to_json()) == (samples > 0)


def test_partitions_kept_with_samples_do_not_show_them(data):
    suite = COUNTED + MADE_OF_CELLS
    parshall.check(data, suite, state="s", partition="a", **OPTIONS)
    for samples in (3, 0):
        report = parshall.check(None, suite, state="s", scope="all", samples=samples, **OPTIONS)
        assert ("secret" in str(report) + report.to_json()) == (samples > 0)
        assert report.checks[4].value == NUMBER


@pytest.mark.parametrize("samples", [0, 3])
def test_partitions_kept_without_samples_give_counts_and_name_what_they_lack(data, samples):
    suite = COUNTED + MADE_OF_CELLS
    parshall.check(data, suite, state="s", partition="a", samples=0, **OPTIONS)
    parshall.check(data, suite, state="s", partition="b", **OPTIONS)
    report = parshall.check(None, suite, state="s", scope="all", samples=samples, **OPTIONS)
    assert [result.status for result in report.checks[:3]] == ["failed", "passed", "error"]
    assert report.checks[0].failed_rows == 4
    for result in report.checks[3:]:
        assert result.status == "error"
        assert "partition 'a'" in result.message
        assert "check it again with samples" in result.message


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}


@pytest.fixture
def keep():
    def both_ways(state):
        data = write(Path("a.csv"), "who,n\na,1\n")
        for named in {}, {"partition": "a"}:
            parshall.check(data, COUNTED, state=state, **named)

    before = os.umask(0o002)
    yield both_ways
    os.umask(before)


def test_a_new_state_is_its_owners_alone(keep):
    keep("above/state/")
    assert modes(Path("above/state")) == {0o700, 0o600}


def test_an_existing_state_keeps_its_permissions(keep):
    state = Path("shared")
    state.mkdir(0o770)
    keep(state)
    assert modes(state) == {0o770, 0o660}
    [partition] = stored(state / "_partitions")
    partition.chmod(0o646)
    keep(state)
    assert modes(state) == {0o770, 0o660, 0o646}
