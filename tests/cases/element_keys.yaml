a row fails once, however many of its keys do:
  table:
    id: [int64, [1, 2, 3, 4, 5, 6, 7, 8]]
    shop: [string, [n, n, n, s, s, s, s, null]]
    items:
      - [{sku: string}]
      - - [{sku: a}, {sku: x}, {sku: y}]
        - [{sku: a}, {sku: x}, {sku: y}]
        - [{sku: b}, {sku: null}]
        - []
        - null
        - [{sku: null}]
        - [{sku: c}, {sku: c}]
        - [{sku: y}, {sku: null}]
    tags: [[string], []]
  refs: {products: "sku\na\nb\nc\n"}
  each: {column: "items[].sku"}
  checks:
    - check: foreign_key
      ref: products
      ref_columns: [sku]
      gives:
        judged_rows: 5
        failed_rows: 3
        skipped_rows: 3
        samples: ["items[].sku = 'y' in 3 elements", "items[].sku = 'x' in 2 elements"]
    - {check: foreign_key, ref: products, ref_columns: [sku], nulls: fail, gives: [7, 6, 1]}
    - {check: foreign_key, ref: products, ref_columns: [sku], where: id > 1 AND id < 8, gives: [3, 1, 3]}
    - {check: foreign_key, ref: products, ref_columns: [sku], by: [shop], gives: {judged_groups: 3, failed_groups: 2}}
    - {check: unique, gives: [5, 4, 3]}
    - {check: unique, by: [shop], gives: {failed_rows: 3, failed_groups: 2}}
    - {check: unique, nulls: equal, gives: {error: not for the elements of arrays}}
a key may join the row to its elements:
  file: data.jsonl
  text: |
    {"id": 1, "items": [{"n": 1}, {"n": 2}], "tags": ["a"]}
    {"id": 2, "items": [{"n": 1}, {"n": 1.0}]}
  each: {check: unique}
  checks:
    - {columns: [id, "items[].n"], gives: {failed_rows: 1, samples: ["id = 2, items[].n = 1 in 2 elements"]}}
    - {columns: ["tags[]", "items[].n"], gives: {error: cannot be in different arrays}}
