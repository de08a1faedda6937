a struct is empty by its own fields alone:
  table:
    v:
      - {a: int32, l: [int32], n: {c: int32}}
      - [null, {}, {a: 1}, {l: []}, {n: {c: null}}]
  status: failed
  checks:
    - {check: metric, expr: count_if(is_struct_empty(v)), min: 0, gives: {value: 1}}
    - {check: metric, expr: count_if(is_struct_non_empty(v)), min: 0, gives: {value: 3}}
    - {check: metric, expr: count(is_struct_empty(v)), min: 0, gives: {value: 4}}
    - {check: struct_non_empty, column: v, gives: [4, 1, 1]}
    - {check: struct_non_empty, column: v, where: v.a = 1, gives: [1, 0, 0]}
    - {check: struct_non_empty, column: v.n, gives: {failed_rows: 1, skipped_rows: 4}}
a row has a value or has none:
  table: {a: [int64, [1, null, 1, null]], b: [string, [null, x, x, null]], all: [int64, [1, 2, 3, 4]]}
  checks:
    - {check: not_null, column: a, gives: [4, 2, 0]}
    - {check: not_null, column: all, gives: [4, 0, 0]}
    - {check: is_null, column: b, gives: [4, 2, 0]}
    - {check: is_null, column: b, where: all = 1, gives: [1, 0, 0]}
    - {check: exactly_one_not_null, columns: [a, b], gives: [4, 2, 0]}
    - {check: exactly_one_not_null, columns: [a, b], where: all < 3, gives: [2, 0, 0]}
    - {check: completeness, column: a, above: 0.5, gives: {status: failed, value: 0.5}}
    - {check: between, column: all, above: 1, below: 4, gives: [4, 2, 0]}
