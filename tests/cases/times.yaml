the latest time is judged, in its zone:
  table:
    four: ["timestamp[us]", ["2025-03-02 04:00:00"]]
    nine: ["timestamp[us]", ["2025-03-02 09:00:00"]]
    zoned: [instant, ["2025-03-02 09:00:00Z"]]
    text: [string, ["2025-03-02 10:00:00", "2025-03-02T05:00:00Z"]]
    day: [date32, [2025-03-02]]
    none: ["timestamp[s]", []]
    word: [string, ["2025-03-02", soon]]
  options: {now: "2025-03-02T10:00Z"}
  each: {check: freshness, max_age: 6h}
  checks:
    - {column: four, gives: {status: passed, value: 2025-03-02T04:00:00Z}}
    - {column: four, max_age: 5h 59m, gives: {status: failed, value: 2025-03-02T04:00:00Z}}
    - {column: nine, timezone: Asia/Tokyo, gives: {status: failed, value: 2025-03-02T00:00:00Z}}
    - {column: zoned, timezone: Asia/Tokyo, gives: {status: passed, value: 2025-03-02T09:00:00Z}}
    - {column: text, timezone: Asia/Tokyo, gives: {status: passed, value: 2025-03-02T05:00:00Z}}
    - {column: day, max_age: 1 month, gives: {status: passed, value: 2025-03-02T00:00:00Z}}
    - {column: none, gives: {status: failed, value: null}}
    - {column: word, gives: {status: error, value: null}}
a time far ahead is not fresh:
  table:
    g: [int64, [1, 1]]
    hours: [instant, ["2020-01-01T00:00Z", "2025-03-03T02:05Z"]]
    day: [instant, ["2020-01-01T00:00Z", "2025-03-03T12:00Z"]]
    more: [instant, ["2020-01-01T00:00Z", "2025-03-03T12:00:01Z"]]
    never: [instant, ["2020-01-01T00:00Z", "9965-02-06T12:00Z"]]
    month: [instant, ["2020-01-01T00:00Z", "2025-04-01T12:00Z"]]
    minutes: [instant, ["2020-01-01T00:00Z", "2025-03-02T12:06Z"]]
    second: [instant, ["2020-01-01T00:00Z", "2025-03-02T12:00:01Z"]]
  options: {now: 2025-03-02T12:00:00Z}
  each: {check: freshness, max_age: 1h}
  checks:
    - {column: hours, gives: &fresh {status: passed, hides: max_ahead}}
    - {column: day, gives: *fresh}
    - {column: more, gives: &ahead {status: failed, says: max_ahead}}
    - {column: never, gives: *ahead}
    - {column: month, max_ahead: 1 month, gives: *fresh}
    - {column: minutes, max_ahead: 5m, gives: *ahead}
    - {column: second, max_ahead: 0s, gives: *ahead}
  runs: [{}, {each: {check: freshness, max_age: 1h, by: g}}]
