"""Connect's requests in flight. One may be carrying the reports of another that has ended."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# A request that took the reports had ended on the server, so its answer is already on its way.
_MOST_SECONDS_TO_WAIT = 2.0


@dataclass(eq=False)
class _Waiting:
    session: str
    requests: set[object]
    then: Callable[[], None]
    deadline: float


_changed = threading.Condition()
_in_flight: dict[object, str] = {}
_waiting: list[_Waiting] = []


@contextmanager
def in_flight(session: str) -> Iterator[None]:
    request = object()
    with _changed:
        _in_flight[request] = session
    try:
        yield
    finally:
        with _changed:
            del _in_flight[request]
            for waiting in _waiting:
                waiting.requests.discard(request)
            done = [waiting for waiting in _waiting if not waiting.requests]
            _waiting[:] = [waiting for waiting in _waiting if waiting.requests]
            _changed.notify_all()
        for waiting in done:
            waiting.then()


def after_those_in_flight(session: str, then: Callable[[], None]) -> bool:
    """Returns False, and never calls `then`, if there is none."""
    with _changed:
        requests = {request for request, its in _in_flight.items() if its == session}
        if requests:
            deadline = time.monotonic() + _MOST_SECONDS_TO_WAIT
            _waiting.append(_Waiting(session, requests, then, deadline))
        return bool(requests)


def wait_for_reports(session: str) -> None:
    with _changed:
        awaited = [waiting for waiting in _waiting if waiting.session == session]
        if awaited:
            seconds = awaited[-1].deadline - time.monotonic()
            _changed.wait_for(lambda: not any(w.requests for w in awaited), seconds)
