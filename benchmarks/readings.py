"""A table unlike the orders: sixty columns of sensor readings, in zstd and small row groups."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from polars import col

from items import (
    Item,
    Items,
    between,
    in_set,
    length,
    matches,
    metric,
    not_in_set,
    not_null,
    row_count,
    satisfies,
)
from many_checks import Columns, with_more_checks
from workload import Workload

_STATES = ["running", "idle", "warming up", "service", "fault", "unknown"]
_TOWNS = ["Zürich", "Oslo", "São Paulo", "東京", "Kraków", "Ho Chi Minh City"]
_SITES = [f"{town} {number}" for town in _TOWNS for number in range(10)]
_FIRMWARE = [f"{i // 20}.{i % 20}.{i * 7 % 13}" for i in range(80)] + ["dev", "2.1-rc1"]
_REMARKS = ["door left open by ", "recalibrated, see ticket ", "température élevée, signalée par "]


def _reading_rows(first: int, size: int) -> pa.Table:
    random = np.random.default_rng(first)

    def with_nulls(values: object, share: float) -> pa.Array:
        return pa.array(values, mask=random.random(size) < share)

    def pick(words: list[str], nulls: float = 0) -> pa.Array:
        """The first words are by far the commonest."""
        return pa.array(words).take(with_nulls((random.zipf(1.5, size) - 1) % len(words), nulls))

    def digits(low: int, high: int) -> pa.Array:
        return pa.array(random.integers(low, high, size)).cast(pa.string())

    reading = np.arange(first, first + size)
    outage = reading // 700 % 9 == 0  # Nulls that come in runs.
    low = random.normal(40, 15, size).round(1)
    columns = {
        "reading_id": reading * 7 + 10**12,
        "taken_at": pa.array(1_750_000_000_000 + 250 * reading, pa.timestamp("ms")),
        "device_id": (reading // 40 * 7919 % 30_000).astype(np.int32),
        "site": pick(_SITES, 0.05),
        "state": pick(_STATES),
        "firmware": pick(_FIRMWARE, 0.3),
        "trace": pc.binary_join_element_wise(digits(998, 10**4), digits(10**14, 10**15), "-"),
        "remark": pc.binary_join_element_wise(pick(_REMARKS, 0.9), digits(0, 10**6), ""),
        "temperature": pa.array(random.normal(21, 9, size).astype(np.float32), mask=outage),
        "pressure": with_nulls(random.normal(1013, 12, size), 0.15),
        "voltage": with_nulls(random.normal(230, 4, size).round(1), 0.4),
        "amperes": random.exponential(3, size).round(3),
        "flow_low": with_nulls(low, 0.02),
        "flow_high": with_nulls((low + random.gamma(4, 2, size) - 1).round(1), 0.02),
        "signal": with_nulls(random.integers(-110, -30, size, dtype=np.int16), 0.25),
        "error_code": with_nulls((random.geometric(0.2, size) * 10).astype(np.int32), 0.7),
        "bytes_sent": random.lognormal(12, 2, size).astype(np.int64),
        "calibrated": with_nulls(random.random(size) < 0.97, 0.1),
    }
    for number in range(14):
        columns[f"gauge_{number}"] = with_nulls(random.normal(0, 5, size).round(2), number / 20)
        columns[f"counter_{number}"] = random.integers(4 ** (number + 1), size=size, dtype=np.int32)
        columns[f"label_{number}"] = pick(_SITES, number / 15)
    return pa.table(columns)


_THIRTY: Items = {
    "rows": row_count(),
    **{
        f"null_{name}": not_null(name)
        for name in ("reading_id", "taken_at", "site", "temperature", "voltage", "label_3")
    },
    "temperature_range": between("temperature", -5, 45.5),
    "pressure_range": between("pressure", 980, 1050),
    "signal_range": between("signal", -100, -30),
    "gauge_range": between("gauge_6", -15, 15),
    "counter_range": between("counter_9", 0, 1_000_000),
    "state_known": in_set("state", tuple(_STATES[:-1])),
    "error_not_fatal": not_in_set("error_code", (130, 170, 250)),
    "firmware_shape": matches("firmware", r"^[0-9]+\.[0-9]+\.[0-9]+$"),
    "trace_shape": matches("trace", "^[0-9]{4}-[0-9]{15}$"),
    "site_length": length("site", 5, 18),
    "remark_length": length("remark", 1, 38),
    "flow_in_order": satisfies("flow_low <= flow_high", col("flow_low") <= col("flow_high")),
    "power": satisfies("voltage * amperes < 4000", col("voltage") * col("amperes") < 4000),
    "running_calibrated": Item(
        {"check": "satisfies", "expr": "calibrated", "where": "state = 'running'"},
        "count_if(NOT calibrated AND state = 'running')",
        (col("calibrated").not_() & col("state").eq("running")).sum(),
    ),
    "temperature_avg": metric("avg(temperature)", col("temperature").cast(pl.Float64).mean()),
    "pressure_avg": metric("avg(pressure)", col("pressure").mean()),
    "pressure_stddev": metric("stddev(pressure)", col("pressure").std()),
    "voltage_stddev": metric("stddev(voltage)", col("voltage").std()),
    "amperes_max": metric("max(amperes)", col("amperes").max()),
    "flow_min": metric("min(flow_low)", col("flow_low").min()),
    "bytes_sum": metric("sum(bytes_sent)", col("bytes_sent").sum()),
    "signal_avg": metric("avg(signal)", col("signal").mean()),
    "devices": metric("approx_count_distinct(device_id)", col("device_id").approx_n_unique()),
}
_COLUMNS = Columns(
    numbers={
        "pressure": (975.0, 1050.0),
        "voltage": (218.0, 242.0),
        "amperes": (0.0, 15.0),
        "flow_low": (0.0, 85.0),
        "flow_high": (5.0, 95.0),
        "gauge_6": (-15.0, 15.0),
        "signal": (-110, -30),
        "counter_9": (0, 4**10),
        "bytes_sent": (0, 20_000_000),
    },
    codes={
        "state": _STATES,
        "site": _SITES,
        "firmware": _FIRMWARE,
        "error_code": range(10, 200, 10),
    },
    lengths={"site": (4, 18), "firmware": (3, 7), "trace": (19, 20), "remark": (22, 38)},
)
_DRAWN = {*_COLUMNS.numbers, *_COLUMNS.codes, *_COLUMNS.lengths}
_DECODED = sorted(_DRAWN | {"temperature", "calibrated", "device_id"})

_MANY = with_more_checks(_THIRTY, _COLUMNS, 300)
READINGS = Workload("readings", _reading_rows, 20_000, "zstd", 0.3, _THIRTY, _MANY, _DECODED)
