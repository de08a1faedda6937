"""Follows a function's rows up through a physical plan, past the operators that are known.

A task reports only a partition that was read to its end, and reports are joined by the number of
their partition. So an operator is listed only if it runs its input once, and, in the function's
own stage, reads each partition of it whole.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ._explain import Node


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each operator reads all of a partition if all of its own rows are read.
_PASSING = _names(
    """Project Filter Sample Generate Expand Union Coalesce ColumnarToRow CollectMetrics Window
    SortAggregate BatchEvalPython ArrowEvalPython MapInPandas MapInArrow FlatMapGroupsInPandas
    FlatMapGroupsInArrow ArrowAggregatePython ArrowWindowPython EventTimeWatermark
    AdaptiveSparkPlan WriteFiles"""
)
# Each operator reads all of a partition before it gives a row.
_DRAINING = _names("Sort HashAggregate ObjectHashAggregate")
# Each operator reads all of every partition, and ends the stage.
_ENDING = _names(
    """Exchange BroadcastExchange TakeOrderedAndProject Subquery SetVariable AppendData
    OverwriteByExpression OverwritePartitionsDynamic InsertIntoHadoopFsRelationCommand
    InsertIntoDataSourceDirCommand InsertIntoHiveTable"""
)
_LIMITS = _names("CollectLimit LocalLimit GlobalLimit StreamingLocalLimit")
# These may leave rows or partitions unread, which is safe beyond the function's stage.
_BEYOND = _names(
    """SortMergeJoin ShuffledHashJoin BroadcastHashJoin BroadcastNestedLoopJoin CartesianProduct
    CollectTail WindowGroupLimit FlatMapCoGroupsInPandas FlatMapCoGroupsInArrow FileScan BatchScan
    InMemoryTableScan BatchEvalPythonUDTF ArrowEvalPythonUDTF StateStoreRestore StateStoreSave
    SessionWindowStateStoreRestore SessionWindowStateStoreSave MergingSessions UpdatingSessions
    StreamingDeduplicate StreamingDeduplicateWithinWatermark StreamingSymmetricHashJoin
    StreamingGlobalLimit FlatMapGroupsInPandasWithState TransformWithStateInPySpark"""
)
_KNOWN = _PASSING | _DRAINING | _ENDING | _LIMITS | _BEYOND

# Its other forms read the streamed side twice, or only its first row.
_ONE_PASS = re.compile(r"BroadcastNestedLoopJoin (Build\w+, (Inner|Cross)|BuildRight, Left)")
# These keep their result for as long as the plan's RDD lives. The last three hide a shuffle.
_KEEPING = re.compile(r"\w*Exchange|Subquery\w*|TakeOrderedAndProject|CollectLimit|CollectTail")
_ROW_BY_ROW = re.compile(r"\w*(Project|Filter|EvalPython|ColumnarToRow)")
_COPYING_FOR_GROUPS = re.compile(r"\w*Expand .*\b(spark_grouping_id#|named_struct\(start, )")

LIMITED = "a limit could stop it part way through a partition"


@dataclass
class Path:
    hazard: str | None = None  # Why the reports of this plan could be wrong.
    is_drained: bool = False
    is_kept_by_rdd: bool = False
    is_peek: bool = False  # Some partitions may never be started.
    is_joined: bool = False
    may_be_skipped: bool = False  # Wholly, if the other side of a join is empty.
    is_sampled: bool = False
    names_files: bool = False  # It calls input_file_name, which is empty above a cache.


def shows_its_query(command: Node) -> bool:
    return command.name in _ENDING


def hazard_beneath(call: Node) -> str | None:
    """Spark computes an aggregate's argument after it has copied the row for each of its groups."""
    node = call
    while _ROW_BY_ROW.fullmatch(node.name) and node.children:
        node = node.children[-1]
    if _COPYING_FOR_GROUPS.match(node.text) and any("Aggregate" in o.name for o in call.above()):
        return "Spark would run it on a row once for each grouping set or window that has the row"
    return None


def follow(operators: Iterable[Node]) -> Path:
    path, is_in_stage, is_coalesced = Path(), True, False
    for operator in operators:
        name, hazard = operator.name, None
        path.is_kept_by_rdd |= bool(_KEEPING.fullmatch(name))
        path.is_joined |= "Join" in name or name == "CartesianProduct"
        path.may_be_skipped |= name in ("CartesianProduct", "BroadcastNestedLoopJoin")
        path.names_files |= "input_file_" in operator.text
        if not name:
            continue
        if name not in _KNOWN:
            hazard = f"Parshall does not know how the operator {name} reads its rows"
        elif not is_in_stage or name in _PASSING:
            is_coalesced |= name == "Coalesce"
        elif name in _ENDING:
            path.is_drained, is_in_stage = True, False
            path.is_sampled = operator.text.startswith("Exchange range")
        elif name in _DRAINING:
            path.is_drained, is_coalesced = True, False
        elif name in _LIMITS:
            hazard = None if path.is_drained else LIMITED
            path.is_peek |= name != "LocalLimit" or is_coalesced
        elif name == "CollectTail":
            path.is_peek = True
        elif name == "BroadcastHashJoin" or _ONE_PASS.match(operator.text):
            path.may_be_skipped = True
        elif not (name == "WindowGroupLimit" and path.is_drained):
            hazard = f"the operator {name} could leave some of its rows unread, or read them twice"
        path.hazard = path.hazard or hazard
    return path
