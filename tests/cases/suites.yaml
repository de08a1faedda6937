parameters and the suite's where:
  table: &days {day: [date32, [2025-01-01, 2025-01-02, 2025-01-02]], n: [int64, [0, 1, 2]]}
  suite: &daily {params: {day: date, least: {type: int, default: 2}}, where: "day = :day"}
  checks:
    - {check: row_count, min: ":least", gives: {id: "row_count:83fc8493"}}
    - {check: satisfies, expr: "2 / n > 0 AND n <= :least", gives: {id: "satisfies:d7d1afc6", judged_rows: 2, failed_rows: 0, skipped_rows: 0}}
  report: {rows: 2}
  runs:
    - {options: {params: {day: "2025-01-02"}}, status: passed}
    - {options: {params: {day: 2025-01-02, least: 3}}, status: failed}
a wrong parameter is named:
  table: *days
  suite: *daily
  checks: [{check: row_count, min: ":least"}]
  raises: suite
  runs:
    - {says: ":day has no value"}
    - {options: {params: {day: "2025"}}, says: not of the type date}
    - {options: {params: {day: "2025-01-02' OR true --"}}, says: not of the type date}
    - {options: {params: {day: "2025-01-02", least: 1.5}}, says: not of the type int}
    - {options: {params: {day: "2025-01-02", lest: 1}}, says: "did you mean 'least'"}
a mistake in a check is named:
  table: &one {x: [int64, [1]]}
  raises: suite
  runs:
    - {checks: [{check: between, column: x, min: 1, above: 1}], says: "^check 1: give min or above, not both"}
    - {checks: [{check: between, column: x, above: 1, max: 1}], says: "^check 1: nothing is above 1 and"}
    - {checks: [{check: parses_as, column: x, type: int) + (1}], says: "^check 1: 'int) + (1' is not a type"}
    - {checks: [{check: parses_as, column: x, type: int, format: y}], says: "^check 1: format is for"}
    - {checks: [{check: freshness, column: x, max_age: 6}], says: ["^check 1: max_age", such as 90m]}
    - {checks: [{check: freshness, column: x, max_age: 1.5h}], says: ["^check 1: max_age", such as 90m]}
    - {checks: [{check: freshness, column: x, max_age: 1h, timezone: Mars}], says: ["^check 1: this", "'Mars'"]}
    - {checks: [{check: schema, columns: {x: intt}}], says: "^check 1: there is no type 'intt'"}
    - {checks: [{check: has_columns, columns: [x], by: [x]}], says: ["^check 1: the columns", no by]}
    - {checks: [{check: not_null, column: x, nulls: equal}], says: "^check 1: nulls must be skip or fail"}
    - {checks: [{check: foreign_key, column: x, ref: r, ref_columns: [a, b]}], says: ["^check 1: the key", has 2]}
    - {checks: [{check: row_count, min: ":least"}], says: "^check 1: the parameter :least has no value"}
    - {checks: [{check: x}], says: "^check 1: there is"}
a mistake in a suite file names its place:
  table: *one
  raises: suite
  runs:
    - {yaml: "", says: the suite is empty}
    - {yaml: "version: 1\nchecks: []", says: "line 2, the suite: it is empty"}
    - {yaml: "version: 1\nchecks:", says: checks is empty}
    - {yaml: "version: 2\nchecks: []", says: "line 1, the suite: this Parshall reads version 1"}
    - {yaml: "version: 1\ncheks: []", says: "line 2, the suite: unknown key 'cheks'; did you mean 'checks'"}
    - {yaml: "- {check: not_null, column: x}", says: expected a mapping}
    - {yaml: "checks: [\n", says: "line 2, column 1: this is not YAML"}
    - {yaml: "checks: &a [*a]", says: holds itself}
    - {yaml: [&start "version: 1\nchecks:\n  - {check: not_null, column: x}\n  - ", not_null], says: "line 4, check 2: expected a mapping"}
    - {yaml: [*start, "check: between\n    column: x\n    maxx: 0"], says: "line 6, check 2: unknown key"}
    - {yaml: [*start, "{check: notnull, column: x}"], says: did you mean 'not_null'}
    - {yaml: [*start, "{column: x}"], says: "line 4, check 2: the key 'check' is missing"}
    - {yaml: [*start, "{check: not_null, column: x}"], says: "line 4, check 2: duplicate id 'not_null:x'"}
    - {yaml: [*start, "{check: row_count, min: 1, min: 2}"], says: the key 'min' is given twice}
    - {yaml: [*start, "{check: row_count}"], says: "it needs min, max or both"}
    - {yaml: [*start, "{check: row_count, min: 1, max: }"], says: max is empty}
    - {yaml: [*start, "{check: row_count, min: 2, max: 1}"], says: min 2 is above max 1}
    - {yaml: [*start, "{check: row_count, min: .nan}"], says: min must be a finite number}
    - {yaml: [*start, "{check: row_count, min: 1, tolerance: 0.1}"], says: unknown key 'tolerance'}
    - {yaml: [*start, "{check: between, column: x, min: 01/02/2024}"], says: a date (yyyy-mm-dd)}
    - {yaml: [*start, "{check: completeness, column: x, min: 95}"], says: write 95% as 0.95}
    - {yaml: [*start, "{check: not_null, column: y, tolerance: 5%}"], says: write 5% as 0.05}
    - {yaml: [*start, "{check: not_null, column: y, severity: error}"], says: critical or warning}
    - {yaml: [*start, "{check: not_null, columns: []}"], says: it needs a column}
    - {yaml: [*start, "{check: not_null, column: [a, b]}"], says: column holds a list}
    - {yaml: [*start, "{check: in_set, column: x, values: [1, null]}"], says: must not hold null}
    - {yaml: [*start, "{check: matches, column: x, pattern: '(?=a)'}"], says: look-around is not}
    - {yaml: [*start, "{check: matches, column: x, pattern: '(a)\\1'}"], says: back-reference}
    - {yaml: [*start, "{check: matches, column: x, pattern: '[a'}"], says: never closed}
    - {yaml: [*start, "{check: satisfies, expr: !ok }"], says: the tag !ok is not supported}
a suite file keeps what was meant:
  table: {x: [int64, [1, 2]], country: [string, [NO, SE]], "007": [int64, [1, null]]}
  yaml:
    - "\ufeffchecks:\r\n"
    - |
      - &shared {id: norway, check: in_set, column: country, values: [NO], severity: warning}
      - {<<: *shared, id: sweden, values: [SE, NO]}
      - {check: not_null, column: 007}
      - {check: between, column: x, min: -.inf, max: 1.99999999999999999999}
      - {check: between, column: x, max: 1_000}
  checks: [gives: [2, 1, 0], gives: {failed_rows: 0, severity: warning}, gives: [2, 1, 0], gives: [2, 1, 0], gives: [2, 0, 0]]
derived ids never change:
  table: *one
  checks:
    - {check: not_null, column: x, gives: {id: "not_null:x"}}
    - {check: not_null, column: x, tolerance: 0.1, where: x > 0, gives: {id: "not_null:x:80f013a6"}}
    - {check: between, column: x, max: 2.0, min: 1, gives: {id: "between:x:c5d84b0e"}}
    - {check: in_set, column: x, values: [2, "1"], gives: {id: "in_set:x:6af53c5f"}}
    - {check: satisfies, expr: x > 0, severity: warning, gives: {id: "satisfies:9a6ab8be"}}
    - {check: metric, expr: avg(x), min: 0, gives: {id: "metric:avg(x):5bc0cd17"}}
