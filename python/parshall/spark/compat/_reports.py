"""How the reports of tasks reach the driver, through private parts of PySpark."""

import contextlib
import functools
import importlib
import pickle
import time
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from . import _requests
from ._patches import Patches
from ._private import CHECKPOINT, CLIENT, find

# Reports travel as the updates of a PySpark accumulator with this number.
_CHANNEL = 1 << 40
_MARK = "parshall reports"

Receive = Callable[[bytes], None]


def send_when_task_ends(key: Hashable, report: Callable[[], bytes]) -> None:
    """Sends a worker's report, once for each key, unless the task fails or does not read this
    worker's last row.
    """
    registry = find("pyspark.accumulators:_accumulatorRegistry")
    registry.setdefault(_CHANNEL, _Outbox()).reports.setdefault(key, report)


class _Outbox:
    def __init__(self) -> None:
        self.reports: dict[Hashable, Callable[[], bytes]] = {}

    @property
    def _value(self) -> tuple[str, list[bytes]]:
        return _MARK, [report() for report in self.reports.values()]


class _Inbox:
    def __init__(self, receive: Receive) -> None:
        self._receive = receive

    def __iadd__(self, update: tuple[str, list[bytes]]) -> "_Inbox":
        for report in update[1]:
            self._receive(report)
        return self


def receive_on_classic(receive: Receive) -> None:
    """A task's reports come before its job ends."""
    find("pyspark.accumulators:_accumulatorRegistry")[_CHANNEL] = _Inbox(receive)


def receive_on_connect(
    patches: Patches, receive: Receive, job_tag: Callable[[], str | None]
) -> None:
    """Reports come at the end of whichever request of their session is the next to succeed."""

    def tagged(original: Any, *args: Any, **kwargs: Any) -> Any:
        request = original(*args, **kwargs)
        if tag := job_tag():
            request.tags.append(tag)
        return request

    def tapped(original: Any, client: Any, response: Any) -> None:
        original(client, response)
        for metric in getattr(response, "observed_metrics", ()):
            if metric.name == "__python_accumulator__":
                for value in metric.values:
                    if _MARK.encode() in value.binary:
                        for report in pickle.loads(value.binary)[1][1]:
                            receive(report)

    errors = importlib.import_module("pyspark.errors.exceptions.connect")

    def is_answer(error: BaseException) -> bool:
        # A broken connection gives one of the base classes themselves.
        bases = errors.SparkConnectException, errors.SparkConnectGrpcException
        # The server discards an answer that is left unread for some minutes.
        is_discarded = "[INVALID_HANDLE." in str(error)
        return isinstance(error, bases) and type(error) not in bases and not is_discarded

    def execute(original: Any, client: Any, req: Any) -> None:
        with _requests.in_flight(req.session_id, is_answer):
            original(client, req)

    def fetch(original: Any, client: Any, req: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        items = original(client, req, *args, **kwargs)
        if req.plan.command.HasField("streaming_query_listener_bus_command"):
            yield from items  # It is over on the server at once, though events keep coming.
            return
        with _requests.in_flight(req.session_id, is_answer) as request, contextlib.closing(items):
            for item in items:
                request.heard_at = time.monotonic()
                yield item

    def iterate(original: Any, client: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        return _requests.read_at_will(client._session_id, original(client, *args, **kwargs))

    client = find(CLIENT)
    patches.wrap(client, "_execute_plan_request_with_metadata", tagged)
    patches.wrap(client, "_verify_response_integrity", tapped)
    patches.wrap(client, "_execute", execute)
    patches.wrap(client, "_execute_and_fetch_as_iterator", fetch)
    patches.wrap(client, "to_table_as_iterator", iterate)


@functools.cache
def defer_checkpoint_releases() -> None:
    """From now on, Connect releases a dropped checkpoint just before its session's next request.

    PySpark's finalizer sends a request of its own and discards the answer, with any reports in it.
    It also hangs at exit, and in a thread that gRPC starts while it holds its channel's lock.
    """

    def finalize(checkpoint: Any) -> None:
        if session := checkpoint._spark_session:
            vars(session.client).setdefault("_parshall_dropped", []).append(checkpoint._relation_id)

    def new_request(original: Any, client: Any, *args: Any, **kwargs: Any) -> Any:
        while getattr(client, "_parshall_dropped", None):
            with contextlib.suppress(Exception):  # The end of the session releases it in any case.
                relation_id, release = client._parshall_dropped.pop(), original(client)
                command = release.plan.command.remove_cached_remote_relation_command
                command.relation.relation_id = relation_id
                client._execute(release)
        return original(client, *args, **kwargs)

    # They are never undone, as a checkpoint outlives the call that made it.
    patches = Patches()
    patches.wrap(find(CLIENT), "_execute_plan_request_with_metadata", new_request)
    patches.set(find(CHECKPOINT), "__del__", finalize)
