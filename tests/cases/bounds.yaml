NaN is present, and outside every bound:
  table: {x: [double, [1.0, .nan, 3.0, null, .inf]]}
  status: failed
  checks:
    - {check: not_null, column: x, gives: {failed_rows: 1}}
    - {check: between, column: x, min: 0, gives: {failed_rows: 1, skipped_rows: 1}}
    - {check: between, column: x, max: 9, gives: {failed_rows: 2}}
    - {check: metric, expr: min(x), min: 0, gives: {status: passed, value: 1.0}}
    - {check: metric, expr: max(x), min: 0, gives: {status: failed, value: NaN}}
    - {check: metric, expr: "max(nanvl(x, 0))", max: 9, gives: {status: failed, value: Infinity}}
integers past 2^53 keep their last digit:
  table: {x: [int64, [1234567890123456788, 1234567890123456789]]}
  status: failed
  checks:
    - {check: between, column: x, max: 1234567890123456788, gives: {failed_rows: 1}}
    - {check: in_set, column: x, values: [1234567890123456788], gives: {failed_rows: 1}}
    - {check: metric, expr: max(x), min: 0, gives: {value: 1234567890123456789}}
    - {check: metric, expr: max(x), max: 1234567890123456788, gives: failed}
decimals never pass through a double:
  table: {x: ["decimal(4,2)", ["0.10", "0.20"]]}
  no_csv: text has no decimal type
  status: passed
  checks:
    - {check: metric, expr: sum(x), min: 0.3, max: 0.3, gives: passed}
    - {check: between, column: x, min: 0.1, max: 0.2, gives: {failed_rows: 0}}
    - {check: in_set, column: x, values: [0.1, 0.2, 0.205], gives: {failed_rows: 0}}
one column of several is enough to fail a row:
  table: {a: [int32, [1, 1, 9, null, null]], b: [int32, [1, 9, 9, 9, 1]]}
  status: failed
  checks:
    - {check: between, columns: [a, b], max: 5, gives: {failed_rows: 3, skipped_rows: 1}}
    - {check: not_null, columns: [a, b], gives: {failed_rows: 2, skipped_rows: 0}}
text meets a bound as a number or a date, or fails:
  table: {s: [string, ["9", " 10 ", "1e1", "10.000000000000000000001", NaN, "2024-02-29", null]]}
  status: failed
  checks:
    - {check: between, column: s, max: 10, gives: {failed_rows: 3, skipped_rows: 1}}
    - {check: between, column: s, min: 2024-01-01, gives: {failed_rows: 5, skipped_rows: 1}}
    - {check: in_set, column: s, values: [10, NaN], gives: {failed_rows: 3}}
a date bound takes in its whole day:
  table: {t: ["timestamp[us]", ["2024-01-31 23:59:59", "2024-02-01 00:00:00"]]}
  status: failed
  checks:
    - {check: between, column: t, max: 2024-01-31, gives: {failed_rows: 1}}
    - {check: between, column: t, max: "2024-01-31T12:00:00Z", gives: {failed_rows: 2}}
    - {check: metric, expr: min(t), max: 2024-01-31, gives: {value: "2024-01-31 23:59:59", status: passed}}
a tolerance that is just met passes, and a warning only warns:
  text: ["x\n", ["1\n", 996], ["-1\n", 4]]
  status: warned
  checks:
    - {check: between, column: x, min: 0, severity: warning, gives: {status: failed, failed_rows: 4}}
    - {check: between, column: x, min: 0, tolerance: 0.004, gives: {status: passed, failed_rows: 4}}
    - {check: between, column: x, min: 0, tolerance: 0.00399, severity: warning, gives: failed}
above and below leave the bound itself out:
  table:
    n: [int64, [0, 1, 2, 3, null]]
    d: [double, [0.0, -0.0, 5e-324, .nan]]
    f: [float, [0.1, 0.09]]
    s: [string, ["1.0", "1.0000000000000000001", x]]
    m: ["decimal(3,2)", ["1.10", "1.11"]]
    t: ["timestamp[us]", ["2024-01-01 23:00:00", "2024-01-02", "2024-01-03"]]
    u: ["timestamp[us]", ["2024-01-01 23:00:00", "2024-01-02", "2024-01-02 06:00:00"]]
  each: {check: between}
  checks:
    - {column: n, above: 0, below: 3, gives: [4, 2, 1]}
    - {column: n, above: -1, below: 4, gives: [4, 0, 1]}
    - {column: d, above: 0, gives: [4, 3, 1]}
    - {column: f, below: 0.1, gives: [2, 1, 3]}
    - {column: s, above: 1, gives: [3, 2, 2]}
    - {column: m, above: 1.1, gives: [2, 1, 3]}
    - {column: t, above: "2024-01-01", below: "2024-01-03", gives: [3, 2, 2]}
    - {column: u, above: "2024-01-01", below: "2024-01-02 06:00:00", gives: [3, 2, 2]}
    - {check: row_count, above: 5, gives: {status: failed, message: "the row count is 5, which is not above 5"}}
    - {check: metric, expr: avg(n), below: 1.5, gives: failed}
    - {check: metric, expr: avg(n), above: 1, below: 2, gives: passed}
    - {check: completeness, column: n, min: 1, where: "false", gives: failed}
    - {check: completeness, column: n, min: 1, where: "false", allow_empty: true, id: excused, gives: passed}
