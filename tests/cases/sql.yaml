one value over the data and a ref:
  table: {n: [int64, [5, 7]]}
  refs: {paid: {n: [int64, [10]]}}
  checks:
    - check: sql
      query: SELECT (SELECT sum(n) FROM data) - (SELECT sum(n) FROM paid)
      min: 0
      max: 0
      gives: {status: failed, value: 2, message: "the query gave 2, above the maximum 0"}
  no_csv: text takes one more scan, for its types
a parameter is bound:
  table: {s: [string, ["it's", ":who"]]}
  options: {params: {who: "it's"}}
  checks: [{check: sql, query: "SELECT count(*) FROM data WHERE s IN (:who, ':who');", min: 2, gives: passed}]
  no_csv: text takes one more scan, for its types
  runs: [{}]
a query takes no by:
  table: {n: [int64, [5]]}
  checks: [{check: sql, query: SELECT 1, min: 1, by: [n]}]
  raises: suite
  says: use GROUP BY
