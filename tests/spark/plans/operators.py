"""Operators on one frame. Each gives its code and, independently, its rows."""

from .model import Row, first, groups, interchangeable, kept, lineage_of, projected, summary

# What `summary` computes, from a frame that is grouped by k.
SUMMARY = 'agg(F.min("id").alias("id"), {}.alias("v"), F.count("*").alias("w")).select(*COLUMNS)'


def where(draft, f, condition=None):
    condition = condition or draft.pick({draft.condition(): 4, "k < 3": 1, "k in (1, 2, 4)": 1})
    code, rows = f'{f}.where("{condition}")', kept(f.rows, condition)
    return draft.frame("filter", code, rows, f, may_skip=condition == "False")


def project(draft, f, v=None, w=None):
    if v is None:
        v, w = draft.choice([("v + w", "w"), ("w", "v"), ("id + k", "w"), ("v", "id % 3")])
    # To Spark a projection that changes nothing is its input, and shares that frame's cache.
    code = f'{f}.selectExpr("id", "k", "{v} AS v", "{w} + 0 AS w")'
    return draft.frame("project", code, projected(f.rows, "id", "k", v, w), f)


def round_robin(draft, f):
    return draft.frame("round robin", f"{f}.repartition({draft.randint(2, 4)})", f.rows, f)


def wide_shuffle(frame):
    """The same rows. Unless w is pruned, each takes 1,280 more characters through the shuffle."""
    text = "array_join(transform(sequence(1, 40), i -> md5(string(id * 40 + i))), '')"
    shuffled = frame.selectExpr("*", f"{text} AS text").repartition("id")
    return shuffled.selectExpr("id", "k", "v", "w + length(text) - 1280 AS w")


def rearrange(draft, f):
    feature, code = draft.choice(
        [
            ("hash repartition", 'repartition("k")'),
            ("hash repartition", 'repartition(3, "id")'),
            ("range repartition", 'repartitionByRange(2, "v")'),
            ("coalesce", "coalesce(1)"),
            ("coalesce", "coalesce(2)"),
            ("sort", 'orderBy("w", "id")'),
            ("sort", 'sortWithinPartitions("v")'),
        ]
    )
    return draft.frame(feature, f"{f}.{code}", f.rows, f)


def distinct(draft, f):
    rows = list(dict.fromkeys(interchangeable(f.rows)))
    return draft.frame("distinct", f"{f}.distinct()", rows, f)


def aggregate(draft, f):
    code = f'{f}.groupBy("k").' + SUMMARY.format('F.sum("v")')
    return draft.frame("aggregate", code, summary(f.rows), f)


def window(draft, f):
    sums = {k: sum(row.v for row in group) for k, group in groups(f.rows).items()}
    code = f'{f}.withColumn("w", F.expr("sum(v) OVER (PARTITION BY k)"))'
    return draft.frame("window", code, [row._replace(w=sums[row.k]) for row in f.rows], f)


def explode(draft, f):
    code = f'{f}.selectExpr("id", "k", "v", "explode(slice(array(w, k), 1, int(id % 3))) AS w")'
    rows = [row._replace(w=w) for row in f.rows for w in [row.w, row.k][: row.id % 3]]
    return draft.frame("explode", code, rows, f)


def view(draft, f):
    condition = draft.condition()
    feature, text = draft.choice(
        [
            ("view", f"SELECT id, k, w v, v w FROM {f} WHERE {condition}"),
            (
                "cte",
                f"WITH c AS (SELECT * FROM {f} WHERE {condition}) SELECT id, k, w v, v w FROM c",
            ),
        ]
    )
    return draft.sql(feature, text, projected(kept(f.rows, condition), "id", "k", "w", "v"), f)


def limit(draft, f):
    """Which rows an unordered limit keeps is up to Spark, so here it has room for all."""
    is_ordered = draft.chance(0.6)
    count = draft.randint(2, 12) if is_ordered else len(f.rows) + 2
    rows = first(f.rows, count)
    if draft.chance(0.5):
        text = f"SELECT * FROM {f}{' ORDER BY id, k, v, w' * is_ordered} LIMIT {count}"
        return draft.sql("sql limit", text, rows, f, limits=True)
    code = f"{f}{'.orderBy(*COLUMNS)' * is_ordered}.limit({count})"
    return draft.frame("limit", code, rows, f, limits=True)


def aggregator(draft, f):
    """`total` is a parshall.udaf, and what follows it refers to built-in aggregates."""
    found = list(groups(f.rows).values())
    size = draft.choice([len(group) for group in found] or [1])
    middle = draft.choice([row.id for row in f.rows] or [1])
    heaviest = sorted(found, key=lambda group: (-sum(row.w for row in group), group[0].k))
    then, found = draft.choice(
        [
            ("", found),
            *[(f'.where("count(*) >= {size}")', [g for g in found if len(g) >= size])] * 2,
            (f'.where("max(id) >= {middle}")', [g for g in found if max(g).id >= middle]),
            ('.orderBy(F.sum("w").desc(), "k").limit(2)', heaviest[:2]),
        ]
    )
    totals = [Row(0, g[0].k, sum(row.v for row in g), 0, lineage_of(g)) for g in found]
    code = (
        f'{f}.groupBy("k").agg(total("v").alias("v")){then}'
        '.selectExpr("k + v AS id", "k", "v", "v % 7 AS w")'
    )
    rows = projected(totals, "k + v", "k", "v", "v % 7")
    return draft.frame("aggregator", code, rows, f, limits="limit" in then)


OPERATORS = {
    where: 4,
    project: 2,
    round_robin: 4,
    rearrange: 6,
    distinct: 1.5,
    aggregate: 1.5,
    window: 1.5,
    explode: 1.5,
    view: 2,
    limit: 2,
    aggregator: 4,
}
