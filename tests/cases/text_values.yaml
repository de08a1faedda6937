a word among a million numbers fails one row:
  text: ["id,amount\n", ["1,5\n", 900000], "2,twelve\n3,7.5\n"]
  status: failed
  checks:
    - {check: row_count, min: 1, gives: {value: 900002}}
    - {check: between, column: amount, min: 0, gives: {status: failed, failed_rows: 1}}
    - {check: satisfies, expr: amount > 0, gives: {failed_rows: 1, skipped_rows: 0}}
    - {check: not_null, column: amount, gives: {failed_rows: 0}}
    - {check: metric, expr: sum(amount), where: id = 3, min: 0, gives: {value: 7.5}}
nine is less than ten in a CSV too:
  text: "a,b\n9,10\n10,9\n2,100\n"
  status: failed
  checks:
    - {check: metric, expr: max(a), min: 0, gives: {value: 10}}
    - {check: satisfies, expr: a <= b, gives: {judged_rows: 3, failed_rows: 1}}
text checks see a cell as it is written:
  text: "zip,country\n00501,NA\n10001,None\n02134,\n75001,FR\n"
  status: failed
  checks:
    - {check: length, column: zip, min: 5, max: 5, gives: {failed_rows: 0}}
    - {check: satisfies, expr: zip <> '501', gives: {failed_rows: 0}}
    - {check: not_null, column: country, gives: {failed_rows: 1}}
a declared type does not widen:
  text: "n\n1\n1.5\n"
  source: {types: {n: int}}
  checks: [{check: satisfies, expr: n > 0, gives: [2, 1, 0]}]
a check of many columns is right when one widens:
  text: ["a,b,c,d,e\n", ["1,1,1,1,4\n", 300000], "1,1,1,0.5,3.5\n"]
  checks: [{check: satisfies, expr: a + b + c + d = e, gives: [300001, 0, 0]}]
  report: {scans: 2}
JSON that changes its type fails its row:
  file: data.jsonl
  text: [["{\"n\": 1, \"v\": {\"a\": 1}}\n", 300000], '{"n": "x7", "v": 3}']
  each: {check: satisfies, gives: [300001, 1, 0]}
  checks: [expr: n > 0, expr: v.a > 0, expr: is_struct_non_empty(v)]
words among numbers do not make them text:
  checks: [{check: satisfies, expr: a <= b AND b >= a, where: "a RLIKE '[0-9]'", gives: [2, 0, 0]}]
  runs:
    - text: ["a,b\n", ["NA,NA\n", 3], "9,10\n20,100\n"]
    - text: ["a,b\n", ["N/A,N/A\n", 300000], "9,10\n20,100\n"]
    - text: ["a,b\n", ["unknown,unknown\n", 3], "9,10\n20,100\n"]
    - {text: "a,b\n9,10\nn/a,1\n2,100\n", checks: [{check: satisfies, expr: a < b, gives: [3, 1, 0]}]}
a long integer is not rounded in silence:
  runs:
    - text: "a\n1.5\n9007199254740993\n"
      values: {max(a): {error: line 3}, "max(CAST(a AS DECIMAL(20,1)))": 9007199254740993}
    - {text: ["n\n", ["1", 40]], values: {count(n): 1}, notes: []}
placeholders are missing among values, and text among text:
  runs:
    - {text: "k,v\n2,NA\n3,DE\n4,\n", values: {count(v): 2, count(DISTINCT v): 2}}
    - {text: ["k,v\n", ["1,NA\n", 10500], "2,NA\n3,DE\n4,\n"], values: {count(v): 10502, count(DISTINCT v): 2}}
    - text: "k,g\n1,1\n2,2\n7,NA\n7,\n7,NULL\n"
      checks: [{check: unique, column: k, by: [g], gives: {failed_rows: 3, judged_groups: 3}}]
    - file: data.jsonl
      text: [["{\"n\": \"none given\"}\n", 2], "{\"n\": 3}\n"]
      source: {null_values: [none given]}
      values: {count(n): 1, max(n): 3}
a placeholder has no value:
  text: "k,n,none\na,1,NULL\nb,NA,NULL\n"
  runs:
    - checks: [{check: between, column: n, min: 0, gives: [2, 1, 0]}]
      values: {sum(n): {error: null_values}, count(none): 0}
    - {source: {types: {none: string}}, values: {count(none): 2}}
    - text: "k,region\na,NA\nb,NA\n"
      checks:
        - {check: not_null, column: region, gives: {error: null_values}}
        - {check: in_set, column: region, values: [NA], gives: [2, 0, 0]}
text that is in order keeps it:
  text: "a,b,c,d\nA12,09:05,2024-01,May Lane\nB3,10:00,2024-02,3M\n"
  values: {max(a): B3, max(b): "10:00", max(c): "2024-02", max(d): May Lane}
codes keep their zeros:
  text: "k,z\n1,007\n2,07\n3,7\n4,\n"
  values:
    approx_count_distinct(z): 3
    count_if(coalesce(z, 'x') = '007'): 1
    sum(length(nullif(z, 'x'))): 6
    max(length(if(k < 3, z, ''))): 3
codes are found as they are written:
  text: "code\n038.10\n250.00\n38.1\n"
  refs: {r: "code\n38.1\n250.0\n"}
  checks: [{check: foreign_key, column: code, ref: r, gives: [3, 2, 0]}]
  values: {approx_count_distinct(code): 3}
keys are values, unless the column is declared as text:
  values: {count(DISTINCT k): 1, count(DISTINCT CAST(k AS STRING)): 2}
  runs:
    - text: &points "a;k\nx;1.2\ny;1.20\n"
    - text: &commas "a;k\nx;1,2\ny;1,20\n"
    - {text: *points, source: {types: {k: string}}, values: {count(DISTINCT k): 2}}
    - {text: *commas, source: {types: {k: string}}, values: {count(DISTINCT k): 2}}
the decimal mark:
  runs:
    - {text: "v\n1,5\n2,25\n3\n", values: {sum(v): 6.75}, says: decimal comma}
    - {text: "v;k, net\n1,5;2\n", values: {sum(v): 1.5}, says: decimal comma}
    - {text: "k,v\na,\"1,234\"\nb,5\n", values: {sum(v): 1239}, says: between thousands}
    - {text: "k;v\n1,5;1.234\n", values: {sum(v): 1234}, says: decimal comma}
    - {text: "k,v\na,1\nb,2\nc,\"1,5\"\n", values: {sum(v): {error: line 4}}}
lists and item numbers do not settle another column's mark:
  values: {sum(n): {error: decimal}}
  runs:
    - text: "tags\tn\n1,2\t1.250\n3\t2.125\n"
    - text: "pos;n\n1.1;1.200\n1.2;950\n"
    - text: "t;n\n1,2;1.250\n1,2,3;1\n4;1\n"
a decimal comma in JSON is for strings alone:
  file: data.jsonl
  source: {decimal: ","}
  runs:
    - {text: "{\"n\": \"1,5\"}\n{\"n\": \"2,5\"}\n{\"n\": 1.125}\n", values: {sum(n): 5.125, max(length(n)): 5}, notes: []}
    - {text: "{\"n\": \"1.125\"}\n{\"n\": 1.125}", values: {sum(n): 1126.125}}
ambiguous dates are never guessed:
  each: {check: between, column: d, min: 2000-01-01}
  status: error
  runs:
    - {text: "d\n01/02/2024\n03/04/2024", checks: [gives: {error: [date_format, day or the month may come first]}]}
    - {text: "d\n13/02/2024\n02/14/2024", checks: [gives: {error: [date_format, day first in some rows]}]}
    - {text: "d\n13/02/24\n14/02/24", checks: [gives: {error: [date_format, two digits]}]}
no check passes or fails on an unresolved date:
  text: "k,d\n1,01/02/2024\n"
  refs: {days: {d: [date32, [2024-02-01]]}}
  checks:
    - {check: between, column: d, min: 2000-01-01}
    - {check: freshness, column: d, max_age: 1d}
    - {check: parses_as, column: d, type: date}
    - {check: not_in_set, column: d, values: [2024-02-01]}
    - {check: satisfies, expr: "d <> '2024-02-01'"}
    - {check: satisfies, expr: "d <> DATE '2024-02-01'"}
    - {check: satisfies, expr: year(TRY_CAST(d AS DATE)) > 2000}
    - {check: foreign_key, column: d, ref: days}
  runs:
    - each: {gives: {error: date_format}}
    - {source: {date_format: dd/MM/yyyy}, status: failed}
a check on text sees it as written:
  text: &german "ort;preis;tag\r\nKöln;1.234,5;31.01.2024\r\nZürich;2,25;01.02.2024\r\n"
  each: {gives: [2, 0, 0]}
  checks:
    - {check: parses_as, column: tag, type: date, format: dd.MM.yyyy}
    - {check: satisfies, expr: "year(to_date(tag, 'dd.MM.yyyy')) = 2024"}
    - {check: matches, column: tag, pattern: '^\d\d\.\d\d\.\d{4}$'}
    - {check: in_set, column: preis, values: ["1.234,5", "2,25"]}
    - {check: satisfies, expr: "preis LIKE '%,%' AND length(preis) IN (4, 7)"}
  runs: [source: {}, source: {date_format: dd.MM.yyyy}]
one column gives both its values and its text:
  text: [*german, "Bern;k.A.;k.A.\r\n"]
  source: {null_values: [k.A.]}
  values:
    sum(preis): 1236.75
    max(CAST(preis AS STRING)): 2,25
    min(TRY_CAST(preis AS STRING)): 1.234,5
    count(length(preis)): 2
    count_if(preis = '2,25'): 1
    count_if(preis = '2.25'): 0
    count_if(preis = 2.25): 1
    sum(TRY_CAST(preis AS DOUBLE)): 1236.75
    count_if(tag = '2024-02-01'): 1
    max(substr(tag, 1, 5)): "31.01"
    count_if(to_date(tag, 'd.M.yyyy') = tag): 2
date_format says how to read a date, and leaves numbers alone:
  notes: []
  runs:
    - {text: &feb "d,id\n01/02/2024,12345678\n", source: {date_format: dd/MM/yyyy}, values: &day {max(d): 2024-02-01, max(id): 12345678}}
    - {text: *feb, source: {date_format: {D: MM/dd/yyyy}}, values: {<<: *day, max(d): 2024-01-02}}
    - {text: "d,id\n20240201,12345678\n", source: {date_format: yyyyMMdd}, values: *day}
    - {text: "d,id\n1/2/24 12:05 AM,12345678\n", source: {date_format: M/d/yy}, values: {<<: *day, max(d): 2024-01-02T00:05:00Z}}
    - {text: "d,id\n3.04 pm 1-Feb-2024,12345678\n", source: {date_format: h.mm a d-MMM-yyyy}, values: {<<: *day, max(d): 2024-02-01T15:04:00Z}}
    - {text: "d,id\n01.02.2024 10h+01:00,12345678\n", source: {date_format: dd.MM.yyyy HH'h'X}, values: {<<: *day, max(d): 2024-02-01T09:00:00Z}}
codes are keys as they are written:
  each: {check: row_count, min: 1, by: v}
  checks: [gives: {judged_groups: 2}]
  values: {count(DISTINCT v): 2}
  runs:
    - {text: "k,v\na,038.1\na,38.1\na,038.10\na,250.0\na,250.00\n", checks: [gives: {judged_groups: 5}], values: {count(DISTINCT v): 5}}
    - &three {text: "k,v\na,250.0\na,250.00\na,V22.1\n", checks: [gives: {judged_groups: 3}], values: {count(DISTINCT v): 3}}
    - {<<: *three, text: ["k,v\n", ["a,1.5\n", 10500], "a,038.1\na,038.10\n"]}
    - {<<: *three, text: "k,v\na,1E2\na,10E1\na,100\n"}
    - {text: "k,v\na,1.5\na,1.50\na,1e+02\na,100\n"}
    - {file: data.jsonl, text: "{\"v\": \"1.1\"}\n{\"v\": \"1.10\"}\n"}
    - {file: data.jsonl, text: "{\"v\": \"+49\"}\n{\"v\": \"49\"}\n"}
    - {file: data.jsonl, text: "{\"v\": 1.1}\n{\"v\": 1.10}\n", checks: [gives: {judged_groups: 1}], values: {count(DISTINCT v): 1}}
JSON fields that appear late:
  file: data.jsonl
  text: [["{\"a\": 1, \"v\": {}, \"o\": null}\n", 50000], '{"a": 1, "n": 2.5, "v": {"w": 3}, "o": {"p": 4}, "d": "31/01/2024"}', "\n"]
  report: {scans: 2}
  runs:
    - values: {sum(n): 2.5, sum(v.w): 3, sum(o.p): 4, max(d): 2024-01-31}
    - values: {sum(never): {error: "there is no column 'never'"}}
