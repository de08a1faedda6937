no rows count as zero and have no average:
  table: {k: [int64, []]}
  status: failed
  says: [judged no row]
  checks:
    - {check: row_count, max: 0, where: k = 7, gives: {status: passed, value: 0}}
    - {check: not_null, column: k, gives: {status: passed, failed_rows: 0}}
    - {check: metric, expr: avg(k), min: 0, gives: {status: failed, value: null}}
    - {check: completeness, column: k, min: 0, gives: {status: failed, value: null}}
a run over no rows warns, unless the suite expects it:
  table: {x: [int64, []], t: [date32, []]}
  report: {rows: 0}
  status: warned
  notes: [judged no row]
  runs:
    - {checks: [&no_nulls {check: metric, expr: count_if(x IS NULL), max: 0}]}
    - {checks: [{check: has_columns, columns: [x]}]}
    - {checks: [{check: row_count, max: 5}]}
    - {checks: [{check: row_count, max: 0, where: x > 1}]}
    - {checks: [*no_nulls, {check: not_null, column: x, allow_empty: true}]}
    - {checks: [*no_nulls], suite: {allow_empty: false}}
    - {checks: [&average {check: metric, expr: avg(x), min: 0}], status: failed}
    - {checks: [{check: unique_ratio, column: x, min: 0, gives: failed}], status: failed}
    - {checks: [*no_nulls, &filled {check: not_null, column: x}], each: {allow_empty: true}, status: passed, notes: []}
    - {checks: [*filled, {check: row_count, max: 0}], status: passed, notes: []}
    - {checks: [*filled, {check: metric, expr: count(*), below: 1}], status: passed, notes: []}
a suite that allows no rows excuses only their lack:
  table: {x: [int64, []], t: [date32, []]}
  suite: {allow_empty: true}
  runs:
    - status: passed
      checks: [*filled, *average, {check: freshness, column: t, max_age: 1d}, {check: metric, expr: sum(x), min: 0, by: t}]
    - {checks: [{check: row_count, min: 1, gives: failed}], status: failed}
    - {checks: [{check: has_columns, columns: [y]}], status: failed}
    - {table: {x: [int64, [null]]}, checks: [*average], status: failed}
    - {table: {x: [int64, [null]]}, checks: [{check: between, column: x, min: 0}], status: warned}
