"""Zones and steps of time over many rows, against Spark and against Python's zoneinfo."""

import random
import subprocess
import sys
import zoneinfo
from datetime import datetime, timedelta, timezone
from importlib.resources import files

import pyarrow as pa
import pytest

import parshall
from helpers import measure, write

# Those whose past every edition of tzdata agrees on. Casablanca's changes are listed until 2087,
# Dublin's summer time is negative, Lord Howe's is half an hour, and Apia has skipped a day.
REGIONS = ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "Africa/Casablanca"]
REGIONS += ["Europe/Dublin", "Pacific/Apia", "America/Santiago", "Asia/Jerusalem", "Asia/Kolkata"]
UNITS = ["YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND"]
UNITS += ["MICROSECOND"]
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def assert_as_in_spark(spark, table, exprs):
    ours = parshall.Session().from_arrow(table).selectExpr(*exprs).collect()
    theirs = spark.createDataFrame(table).selectExpr(*exprs).toArrow()
    rows = zip(*(column.to_pylist() for column in theirs.columns), strict=True)
    for given, a, b in zip(table.to_pylist(), ours, rows, strict=True):
        assert tuple(a) == b, given


def changes_in(zone, year):
    """The instants at which the zone's offset changes, in seconds."""

    def offset(seconds):
        return (EPOCH + timedelta(seconds=seconds)).astimezone(zone).utcoffset()

    start, step = int(datetime(year, 1, 1, tzinfo=timezone.utc).timestamp()), 2**20
    for low in range(start, start + 31 * step, step):
        if offset(low) != offset(high := low + step):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == offset(low) else (low, middle)
            yield high, int(offset(low).total_seconds()), int(offset(high).total_seconds())


def around_changes(regions, years):
    """Each side of each change, as an instant and on the clocks before and after it."""
    rows = [
        {"zone": name, "micros": (at + shift) * 10**6 + nudge}
        for name in regions
        for year in years
        for at, before, after in changes_in(zoneinfo.ZoneInfo(name), year)
        for shift in (0, before, after, (before + after) // 2)
        for nudge in (-1, 0)
    ]
    return pa.Table.from_pylist(rows)


SHIFTS = [
    f"unix_micros({name}(timestamp_micros(micros), zone))"
    for name in ("from_utc_timestamp", "to_utc_timestamp")
]


def test_zones_at_their_changes_and_in_far_years(spark):
    changes = around_changes(REGIONS, [1883, 1893, 1945, 2011, 2024, 2038, 2050, 2100, 2440, 9000])
    rng = random.Random(1)
    far = [
        {"zone": name, "micros": rng.randrange(-(10**digits), 10**digits)}
        for name in REGIONS
        for digits in (16, 17, 18) * 10
    ]
    assert changes.num_rows > 700
    convert = "CAST(convert_timezone(zone, 'Europe/Berlin', timestamp_micros(micros)) AS STRING)"
    table = pa.concat_tables([changes, pa.Table.from_pylist(far)])
    assert_as_in_spark(spark, table, [*SHIFTS, convert])


def test_the_names_of_zones(spark):
    zone_id = spark._jvm.java.time.ZoneId
    names = [*zone_id.SHORT_IDS.keySet().toString().strip("[]").split(", "), "Etc/GMT+5", "CET"]
    names += ["Z", "UTC", "UT", "GMT", "GMT0", "+5", "-08", "+0530", "+5:30", "+05:3", "-5:3"]
    names += ["+18:00", "-01:02:03", "+010203", "+1:02:03", "UTC+8", "GMT-08:00", "UT+1", "-00:00"]
    times = [1_705_000_000 * 10**6, 1_720_000_000 * 10**6]
    rows = [{"zone": name, "micros": micros} for name in names for micros in times]
    assert_as_in_spark(spark, pa.Table.from_pylist(rows), SHIFTS)


@pytest.mark.parametrize(
    "name",
    [
        *["Mars/Olympus", "", "utc", "PDT", " UTC", "+18:01", "+530", "+05:60", "+05:", "UTC+"],
        *["5", "UTCZ", "Europe", "Europe/", "Europe//Berlin", "Europe/../UTC", "localtime"],
        *["posix/UTC", "right/UTC", "Factory", "zone.tab"],
    ],
)
def test_an_unknown_zone_is_an_error(spark, name):
    with pytest.raises(Exception, match="INVALID_TIMEZONE"):
        spark.sql("SELECT from_utc_timestamp(now(), :zone)", {"zone": name}).collect()
    table = pa.table({"zone": ["UTC", name], "row": [0, 1]})
    by_row = "max(from_utc_timestamp(now(), zone))"
    constant, column, excluded = measure(
        table,
        [f"max(to_utc_timestamp(now(), '{name}'))", by_row, f"{by_row} FILTER (WHERE row = 0)"],
    )
    assert f"knows no timezone '{name}'" in constant.message
    assert "a timezone that this machine does not know" in column.message
    assert excluded.status == "passed"


COMPARE_WITH_ZONEINFO = """
import sys, zoneinfo, datetime as dt, pyarrow as pa, parshall
zoneinfo.reset_tzpath([sys.argv[1]])
start = dt.datetime(1850, 1, 1)
rows = [
    {"zone": name, "at": at, "utc": at - zone.utcoffset(at),
     "local": zone.fromutc(at.replace(tzinfo=zone)).replace(tzinfo=None)}
    for name in sys.argv[3:] for zone in [zoneinfo.ZoneInfo(name)]
    for at in (start + dt.timedelta(hours=h) for h in range(0, 6_000_000, int(sys.argv[2])))
]
expr = "from_utc_timestamp(at, zone) = local AND to_utc_timestamp(at, zone) = utc"
parshall.check(pa.Table.from_pylist(rows), [parshall.checks.satisfies(expr)]).raise_for_failure()
"""


@pytest.mark.parametrize("every", [False, pytest.param(True, marks=pytest.mark.release)])
def test_slim_zone_files_which_end_in_a_rule(monkeypatch, every):
    folder = str(files("tzdata") / "zoneinfo")
    monkeypatch.setenv("TZDIR", folder)
    names = (files("tzdata") / "zones").read_text().split() if every else REGIONS
    names = [name for name in names if name not in ("Factory", "EST", "MST", "HST")]
    subprocess.run(
        [sys.executable, "-c", COMPARE_WITH_ZONEINFO, folder, "2411", *names], check=True
    )


def test_a_damaged_zone_file_is_no_zone(monkeypatch, tmp_path):
    whole = (files("tzdata") / "zoneinfo/Europe/Berlin").read_bytes()
    monkeypatch.setenv("TZDIR", str(tmp_path))
    damaged = [whole[:n] for n in (0, 30, 60, 400, len(whole) - 5)] + [whole[:-4] + b",9\n"]
    for number, content in enumerate(damaged):
        write(tmp_path / f"Damaged{number}", content)
    exprs = [f"max(from_utc_timestamp(now(), 'Damaged{n}'))" for n in range(len(damaged))]
    assert all("knows no timezone" in r.message for r in measure(pa.table({"x": [1]}), exprs))


def test_steps_near_the_ends_of_months(spark):
    rng = random.Random(2)

    def moment():
        first = datetime(rng.choice([1600, 1969, 2023, 2024]), rng.randrange(1, 13), 1)
        later = timedelta(rng.randrange(-4, 2), rng.choice([0, 43_200]), rng.randrange(-1, 2))
        return (first + later).replace(tzinfo=timezone.utc)

    rows = [{"a": moment(), "b": moment(), "n": rng.randrange(-50, 50)} for _ in range(1500)]
    exprs = [f"timestampdiff({unit}, a, b)" for unit in UNITS]
    exprs += [f"unix_micros(timestampadd({unit}, n, a))" for unit in UNITS]
    assert_as_in_spark(spark, pa.Table.from_pylist(rows), exprs)


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        ("timestampadd(FORTNIGHT, 1, now())", "there is no unit 'FORTNIGHT'; there are YEAR"),
        ("timestampdiff('DAY', now(), now())", "without quotes"),
        ("timestamp_millis(1.5)", "expected a whole number"),
        ("to_date('Mon 1 Jan', 'E d MMM')", "cannot read it"),
        ("date_format(now(), 'MMMMM')", "'MMMMM' is not supported"),
    ],
)
def test_what_spark_refuses_is_refused(spark, expr, words):
    with pytest.raises(Exception, match=r"^\s*\[[A-Z_.]+\]"):
        spark.sql(f"SELECT {expr}").collect()
    assert words in measure(pa.table({"x": [1]}), [f"max({expr})"])[0].message
