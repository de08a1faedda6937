# parshall check examples/birdstrikes.yaml examples/birdstrikes.csv
version: 1
checks:
  - {id: enough_rows, check: row_count, min: 5000}
  - {id: identified, check: not_null, columns: [Airport Name, Flight Date]}
  - {id: date_range, check: between, column: Flight Date, min: 1990-01-01, max: 2002-12-31}
  - id: damage_known
    check: in_set
    column: Effect Amount of damage
    values: [None, Minor, Medium, Substantial]
  - id: costs_add_up
    check: satisfies
    expr: "`Cost Other` + `Cost Repair` = `Cost Total $`"
  - id: repairs_have_damage
    check: satisfies
    expr: "`Effect Amount of damage` <> 'None'"
    where: "`Cost Repair` > 0"
    tolerance: 0.01
  - {id: speed_filled, check: completeness, column: Speed IAS in knots, min: 0.9, severity: warning}
  - id: taxi_speed
    check: between
    column: Speed IAS in knots
    max: 60
    where: "`Phase of flight` = 'Taxi'"
    severity: warning
  - {id: mean_speed, check: metric, expr: "round(avg(`Speed IAS in knots`))", min: 100, max: 200}
