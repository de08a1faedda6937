a row that where leaves out raises nothing:
  table: {n: [int32, [0, 5, null, 20]]}
  status: error
  says: ["division by zero in 10 / n"]
  checks:
    - {check: satisfies, expr: 10 / n > 1, where: n <> 0, gives: {judged_rows: 2, failed_rows: 1}}
    - {check: metric, expr: sum(10 / n), where: n <> 0, min: 0, gives: {value: 2.5}}
    - {check: metric, expr: sum(n) FILTER (WHERE 10 / n > 1), where: n > 0, min: 0, gives: {value: 5}}
    - {check: satisfies, expr: 10 / n > 1, gives: error}
an error in an expression points at its place:
  table: &prices {x: [int64, [1, 2]], price: [double, [1.0, 2.0]], country: [string, [NO, SE]]}
  each: {check: satisfies}
  checks:
    - {expr: x > 0, gives: [2, 0, 0]}
    - {expr: x > 1, gives: [2, 1, 0]}
    - {expr: x > > 1, gives: {error: "expected a value but found '>'", marks: "> 1"}}
    - {expr: x > 1 AND, gives: {error: but found the end, marks: ""}}
    - {expr: (x > 1, gives: {error: "expected ')'", marks: ""}}
    - {expr: "country = 'NO", gives: {error: never closed, marks: "'NO"}}
    - {expr: x > 0 AND prise > 0, gives: {error: "did you mean 'price'", marks: prise > 0}}
    - {expr: lenght(country) = 2, gives: {error: "did you mean 'length'", marks: lenght(country) = 2}}
    - {expr: "'é' < country AND year(x) > 1", gives: {error: "expected date, but x is bigint", marks: year(x) > 1}}
    - {expr: "x > 0 OR\n  x = DATE '2024-01-01'", gives: {error: no common type, marks: "= DATE '2024-01-01'"}}
    - {expr: x + 1, gives: {error: expected a condition, marks: + 1}}
    - {expr: x > avg(x), gives: {error: cannot hold an aggregate, marks: avg(x)}}
    - {expr: x.y = 1, gives: {error: not a struct, marks: y = 1}}
    - {expr: "upper() = ''", gives: {error: "upper takes 1 argument, not 0", marks: "upper() = ''"}}
    - {expr: is_struct_empty(x), gives: {error: "expected a struct, but x is bigint", marks: is_struct_empty(x)}}
    - {expr: "CAST(x AS VARCHAR) = ''", gives: {error: expected a type, marks: "VARCHAR) = ''"}}
a wrong metric is an error:
  table: *prices
  each: {check: metric, min: 0}
  checks:
    - {expr: x, gives: {error: must stand in an aggregate}}
    - {expr: max(sum(x)), gives: {error: inside another}}
    - {expr: sum(DISTINCT x), gives: {error: DISTINCT stands only in count}}
    - {expr: "approx_percentile(x, 50)", gives: {error: the percentage must be a constant from 0}}
    - {expr: max(country), gives: {error: is not a number as the bounds are}}
    - {expr: sum(x) / count_if(false), gives: {error: division by zero}}
