"""SparkDQ configs for the files in ../shared/data. Together they use all 33 checks."""


def numbered(*checks):
    return [{"check-id": f"q{number}", **check} for number, check in enumerate(checks)]


def ranges(kind, columns, low, high):
    """Every way to write the three range checks of one kind."""
    low, high, pairs = {"min-value": low}, {"max-value": high}, [[True, False], [False, True]]
    for word, bounds, inclusive in [
        ("min", low, [True]),
        ("max", high, [True]),
        ("between", low | high, pairs),
    ]:
        check = {"check": f"{kind}-{word}-check", "columns": columns, **bounds}
        yield check
        yield from ({**check, "inclusive": flags} for flags in inclusive)


def both_ways(key, check):
    return [check, {**check, key: True}, {**check, key: False}]


def each(key, values, check):
    return [{**check, key: value} for value in values]


SPEED, DAY, STATE, TOTAL = "Speed IAS in knots", "Flight Date", "Origin State", "Cost Total $"
SIZE, PHASE = "Wildlife Size", "Phase of flight"

BIRDSTRIKES = numbered(
    *each("columns", [[SPEED], [DAY], [DAY, SPEED]], {"check": "null-check"}),
    *each("columns", [[SPEED], [DAY, SPEED]], {"check": "not-null-check", "severity": "WARNING"}),
    *each("columns", [[SPEED], [DAY, SPEED]], {"check": "exactly-one-not-null-check"}),
    *ranges("numeric", [SPEED], 100, 200.0),
    *ranges("numeric", [SPEED, "Cost Repair"], 0, 250),
    *ranges("date", [DAY], "1990-01-09", "2000-7-4"),
    *ranges("timestamp", [DAY], "1990-01-09", "2000-07-04 00:00:00"),
    *ranges("timestamp", [DAY], "1990-01-09T00:00:01", "2000-07-04 02:00:00+02:00"),
    *both_ways("inclusive", {"check": "string-min-length-check", "column": STATE, "min-length": 5}),
    *both_ways("inclusive", {"check": "string-max-length-check", "column": STATE, "max_length": 8}),
    *each(
        "inclusive",
        [[True, True], [False, True], [True, False]],
        {"check": "string-length-between-check", "column": STATE, "min-length": 5, "max-length": 8},
    ),
    {"check": "string-max-length-check", "column": SPEED, "max-length": 2},
    *both_ways(
        "ignore-case", {"check": "regex-match-check", "column": STATE, "pattern": "^new|ia"}
    ),
    *both_ways(
        "treat-null-as-failure", {"check": "regex-match-check", "column": SPEED, "pattern": r"0$"}
    ),
    *each(
        "allowed-values",
        [{SIZE: ["Small", "Medium"]}, {SPEED: [100, 140]}, {DAY: ["1990-01-08"]}],
        {"check": "is-contained-in-check"},
    ),
    *each(
        "forbidden-values",
        [{"Effect Amount of damage": ["None"]}, {SPEED: [0, 140.0]}],
        {"check": "is-not-contained-in-check"},
    ),
    *(
        check
        for name in ("column-less-than-check", "column-greater-than-check")
        for column, limit in [
            ("Cost Repair", f"`{TOTAL}`"),
            (TOTAL, f"`{SPEED}` * 0"),
            (SPEED, "140"),
        ]
        for check in both_ways("inclusive", {"check": name, "column": column, "limit": limit})
    ),
    *each("min-count", [10_000, 10_001], {"check": "row-count-min-check"}),
    *each("max-count", [9_999, 10_000], {"check": "row-count-max-check"}),
    *each("max-count", [9_999, 10_000], {"check": "row-count-between-check", "min-count": 0}),
    *each("expected-count", [10_000, 10_001], {"check": "row-count-exact-check"}),
    *each("min-ratio", [0.7164, 0.7165], {"check": "completeness-ratio-check", "column": SPEED}),
    *each("columns", [[DAY, STATE], [DAY, SPEED]], {"check": "columns-are-complete-check"}),
    *each(
        "interval",
        [1, 200],
        {"check": "freshness-check", "column": DAY, "period": "year"},
    ),
    *each(
        "period", ["month", "week"], {"check": "freshness-check", "column": DAY, "interval": 900}
    ),
    *each(
        "period", ["day", "hour"], {"check": "freshness-check", "column": DAY, "interval": 70_000}
    ),
    {"check": "distinct-ratio-check", "column": SPEED, "min-ratio": 0.015},
    {"check": "unique-ratio-check", "column": SPEED, "min-ratio": 0.015},
    {"check": "unique-rows-check"},
    {"check": "unique-rows-check", "subset-columns": [DAY, SPEED]},
    *each("required-columns", [[DAY, TOTAL], [DAY, "Pilot"]], {"check": "column-presence-check"}),
    *both_ways(
        "strict", {"check": "schema-check", "expected-schema": {DAY: "date", SIZE: "string"}}
    ),
    {"check": "schema-check", "expected-schema": {SIZE: "int"}, "strict": False},
)

AIRPORTS = numbered(
    *ranges("numeric", ["latitude", "longitude"], -89.23450472, 31.95376472),
    {"check": "is-contained-in-check", "allowed-values": {"iata": ["0E0", "00M"]}},
    {"check": "regex-match-check", "column": "name", "pattern": r"\bMuni|,"},
    *each("subset-columns", [["iata"], ["name"], []], {"check": "unique-rows-check"}),
    {"check": "distinct-ratio-check", "column": "iata", "min-ratio": 1},
    {"check": "unique-ratio-check", "column": "city", "min-ratio": 1},
)

FLIGHTS = numbered(
    *each(
        "reference-column",
        ["iata", "state"],
        {"check": "foreign-key-check", "column": "origin", "reference-dataset": "airports"},
    ),
    {
        "check": "foreign-key-check",
        "column": "origin",
        "reference_dataset": "flights",
        "reference_column": "destination",
    },
    {
        "check": "schema-check",
        "expected-schema": {"count": "int", "origin": "string", "destination": "string"},
    },
)

PENGUINS = numbered(
    *ranges("numeric", ["Beak Length (mm)"], 39.1, 50),
    {"check": "is-contained-in-check", "allowed-values": {"Sex": ["MALE", "FEMALE"]}},
    {"check": "exactly-one-not-null-check", "columns": ["Sex", "Body Mass (g)"]},
    {"check": "unique-rows-check", "subset-columns": ["Sex", "Body Mass (g)"]},
    {"check": "distinct-ratio-check", "column": "Sex", "min-ratio": 0.0088},
    {"check": "unique-ratio-check", "column": "Sex", "min-ratio": 0.0088},
    {
        "check": "foreign-key-check",
        "column": "Sex",
        "reference-dataset": "penguins",
        "reference-column": "Sex",
    },
)
