"""Operators on two frames, and the ways in which a query uses one frame twice."""

from . import operators
from .model import Row, kept, projected
from .sources import source

RENAMED = 'selectExpr("id AS rid", "k AS rk", "v AS rv", "w AS rw")'
_HINTS = {"": 3, "broadcast": 3, "merge": 3, "shuffle_hash": 2}
_TYPES = {"inner": 5, "left": 2, "right": 2, "full": 1, "semi": 2, "anti": 1}
_MOST_PAIRS = 250


def joined(left, right, how, matches):
    """`v` comes from the left row and `w` from the right. A missing side gives 0."""
    if how in ("semi", "anti"):
        return [a for a in left if any(matches(a, b) for b in right) == (how == "semi")]
    rows = [
        Row(a.id, a.k, a.v, b.v, a.lineage | b.lineage)
        for a in left
        for b in right
        if matches(a, b)
    ]
    if how in ("left", "full"):
        rows += [a._replace(w=0) for a in left if not any(matches(a, b) for b in right)]
    if how in ("right", "full"):
        rows += [b._replace(v=0, w=b.v) for b in right if not any(matches(a, b) for a in left)]
    return rows


def after_join(how):
    if how in ("semi", "anti"):
        return ""
    return '.selectExpr("id", "k", "v", "rv AS w")' if how == "inner" else ".transform(filled)"


def filled(frame):
    """The filter keeps every row. Without it, Spark may drop an outer join as unused."""
    columns = "nvl(id, rid) AS id", "nvl(k, rk) AS k", "nvl(v, 0) AS v", "nvl(rv, 0) AS w"
    return frame.selectExpr(*columns).where("v + w >= 0")


def join(draft, left, right, how=None):
    how, hint = how or draft.pick(_TYPES), draft.pick(_HINTS)
    key = "k" if sum(a.k == b.k for a in left.rows for b in right.rows) <= _MOST_PAIRS else "id"
    sides = [left.name, f"{right}.{RENAMED}"]
    if hint:
        sides[draft.randrange(2)] += f'.hint("{hint}")'
    code = f'{sides[0]}.join({sides[1]}, F.expr("{key} = r{key}"), "{how}"){after_join(how)}'
    rows = joined(left.rows, right.rows, how, lambda a, b: getattr(a, key) == getattr(b, key))
    return draft.frame(f"{how} join", code, rows, left, right, may_skip=True)


def cross_join(draft, left, right):
    hint = draft.choice(["broadcast", "shuffle_replicate_nl"])
    code = f'{left}.crossJoin({right}.{RENAMED}.hint("{hint}")).where("id + rid < 14")'
    rows = joined(left.rows, right.rows, "inner", lambda a, b: a.id + b.id < 14)
    return draft.frame("cross join", code + after_join("inner"), rows, left, right, may_skip=True)


def union(draft, left, right):
    return draft.frame("union", f"{left}.union({right})", left.rows + right.rows, left, right)


def subquery(draft, left, right):
    keys, lowest = {row.k for row in right.rows}, min((row.id for row in right.rows), default=None)
    condition, holds = draft.choice(
        [
            (f"k IN (SELECT k FROM {right})", lambda row: row.k in keys),
            (
                f"NOT EXISTS (SELECT 1 FROM {right} b WHERE b.k = a.v)",
                lambda row: row.v not in keys,
            ),
            (f"id > (SELECT min(id) FROM {right})", lambda row: keys and row.id > lowest),
        ]
    )
    text = f"SELECT * FROM {left} a WHERE {condition}"
    return draft.sql("subquery", text, list(filter(holds, left.rows)), left, right, may_skip=True)


def other_side(draft):
    """It may lack some keys, turn out empty, or be known to be empty."""
    condition = draft.pick({None: 3, "k in (0, 3)": 4, "v + w < 0": 2, "False": 0.5})
    return operators.where(draft, source(draft), condition) if condition else source(draft)


def with_another(draft, f):
    combine = draft.pick({join: 7, cross_join: 1, union: 2, subquery: 2})
    return combine(draft, *draft.sample([f, other_side(draft)], 2))


def pruned_union(draft, f):
    return union(
        draft, operators.project(draft, f, "v", "v"), operators.project(draft, f, "v", "w")
    )


def good_and_bad(draft, f):
    good = draft.condition()
    return union(draft, *(operators.where(draft, f, c) for c in (good, good.replace("<", ">="))))


def own_groups(draft, f):
    return join(draft, f, operators.aggregate(draft, f), draft.pick({"inner": 3, "left": 1}))


def wide_then_narrow(draft, f):
    return union(draft, f, operators.project(draft, f, "v", "v"))


def two_branches(draft, f):
    branch = draft.pick(operators.OPERATORS)(draft, f) if draft.chance(0.7) else f
    combine = draft.pick({join: 4, union: 3, subquery: 2})
    return combine(draft, *draft.sample([f, branch], 2))


def cte_used_twice(draft, f):
    condition = draft.condition()
    text = (
        f"WITH c AS (SELECT * FROM {f} WHERE {condition}) "
        "SELECT * FROM c UNION ALL SELECT id, k, w, w FROM c"
    )
    rows = kept(f.rows, condition)
    return draft.sql("cte", text, rows + projected(rows, "id", "k", "w", "w"), f)


def reuse(draft, f):
    """It favours the uses in which the two scans of a frame are likely to deal rows differently."""
    beneath = {frame.feature for frame in f.ancestry()}
    weights = {
        pruned_union: 10 if "round robin" in beneath else 2,
        own_groups: 10 if "bucketed" in beneath else 2,
        good_and_bad: 2,
        two_branches: 5,
        cte_used_twice: 1,
    }
    return draft.pick(weights)(draft, f)
