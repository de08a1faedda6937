# parshall check examples/orders.yaml examples/orders.csv
version: 1
checks:
  - {id: keyed, check: unique, columns: [order_id, line]}
  - {id: priced, check: not_null, column: price, tolerance: 0.2}
  - {id: usual_quantity, check: between, column: quantity, min: 1, max: 40, severity: warning}
  - {id: mean_price, check: metric, expr: avg(price), min: 10, max: 50}
