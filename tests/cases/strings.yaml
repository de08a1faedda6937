the empty string is a value, and null is skipped unless it is to fail:
  table: {s: [string, ["42", "", x, null]]}
  no_csv: an empty cell is null
  status: failed
  checks:
    - {check: matches, column: s, pattern: "^[0-9]*$", gives: {failed_rows: 1, skipped_rows: 1}}
    - {check: matches, column: s, pattern: "^[0-9]*$", nulls: fail, gives: {failed_rows: 2}}
    - {check: length, column: s, min: 1, gives: {judged_rows: 3, failed_rows: 1}}
quotes and backslashes in a set are only text:
  table: {s: [string, ["O'Hare", OHare, "back\\slash"]]}
  status: failed
  checks:
    - {check: in_set, column: s, values: ["O'Hare", "back\\slash"], gives: {failed_rows: 1}}
sets, lengths and patterns:
  table:
    a: [string, [a, A, null]]
    b: [string, [ÄB, äb, c]]
    c: [string, [AB, abc, c]]
    d: [double, [1.0, .nan]]
  checks:
    - {check: length, column: c, above: 2, gives: [3, 2, 0]}
    - {check: length, column: b, max: 2, gives: [3, 0, 0]}
    - {check: not_in_set, column: a, values: [a], gives: [2, 1, 1]}
    - {check: not_in_set, column: a, values: [a], ignore_case: true, gives: [2, 2, 1]}
    - {check: not_in_set, column: a, values: [b], gives: [2, 0, 1]}
    - {check: not_in_set, column: d, values: [1], gives: [2, 1, 1]}
    - {check: in_set, column: b, values: [Äb], ignore_case: true, gives: [3, 1, 0]}
    - {check: in_set, column: a, values: [a, A], gives: [2, 0, 1]}
    - {check: matches, column: c, pattern: ^ab|z, ignore_case: true, gives: [3, 1, 0]}
    - {check: matches, column: c, pattern: B|c, gives: [3, 0, 0]}
a value parses as a type only if all of it fits:
  table:
    s: [string, ["1", " 2 ", "1.5", "3000000000", null]]
    d: [double, [1.0, 1.5, .nan]]
    m: [string, ["9.99", "100"]]
    iso: [string, ["2024-02-29", "2023-02-29", "2024"]]
    local: [string, [31/01/2024, 01/31/2024]]
    n: [int64, [20240131, 5]]
  each: {check: parses_as}
  checks:
    - {column: s, type: int, gives: [4, 2, 1]}
    - {column: s, type: double, gives: [4, 0, 1]}
    - {column: s, type: boolean, gives: [4, 3, 1]}
    - {column: d, type: int, gives: [3, 2, 2]}
    - {column: m, type: "decimal(4, 2)", gives: [2, 1, 3]}
    - {column: iso, type: date, gives: [3, 2, 2]}
    - {column: local, type: date, format: dd/MM/yyyy, gives: [2, 1, 3]}
    - {column: n, type: date, format: yyyyMMdd, gives: [2, 1, 3]}
