"""Connect's requests in flight. One may be carrying the reports of another that has ended."""

import gc
import pickle
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

# A request that took the reports had ended on the server, so its answer is already on its way.
_SECONDS_OF_SILENCE = 2.0


@dataclass(eq=False)
class Request:
    session: str
    heard_at: float = 0.0


_changed = threading.Condition()
_in_flight: set[Request] = set()
_readers: set["_Reader"] = set()
_watches: set["Watch"] = set()


class Watch:
    """Follows the requests that overlap an action."""

    def __init__(self, session: str) -> None:
        self.session = session
        self.is_lost = False  # A request was cut off before its answer had been read.
        self._ended_at: float | None = None
        self._pending: set[Request | _Reader] = set()
        self._on_loss: Callable[[], None] = lambda: None
        self._on_end: Callable[[], None] | None = None

    def begin(self) -> None:
        for reader in list(_readers):
            if reader.is_abandoned and reader.session == self.session:
                reader.close()  # Or this action would wait for rows that nobody wants.
        with _changed:
            # One that another thread is cutting off just now would count as a loss.
            _changed.wait_for(
                lambda: not any(r.is_cut for r in list(_readers)), _SECONDS_OF_SILENCE
            )
            _watches.add(self)

    def end(self) -> None:
        """The action's own requests are over, so no request that starts later matters."""
        with _changed:
            self._ended_at = time.monotonic()
            self._pending = {one for one in _in_flight | _readers if one.session == self.session}

    def cancel(self) -> None:
        with _changed:
            _watches.discard(self)

    def follow(self, on_loss: Callable[[], None], on_end: Callable[[], None]) -> bool:
        """Whether a request is left; if not, `on_end` is not called. `on_loss` takes no lock."""
        with _changed:
            self._on_loss, self._on_end = on_loss, on_end
            if self.is_lost:
                on_loss()
            if not self._pending:
                _watches.discard(self)
            return bool(self._pending)

    def overlaps(self, other: "Request | _Reader") -> bool:
        is_running = self._ended_at is None and other.session == self.session
        return is_running or other in self._pending

    def wait(self) -> None:
        with _changed:
            readers = [one for one in self._pending if isinstance(one, _Reader)]
        for reader in readers:
            reader.read_ahead()
        with _changed:
            while heard := [one.heard_at for one in self._pending if isinstance(one, Request)]:
                seconds = max(self._ended_at or 0, *heard) + _SECONDS_OF_SILENCE - time.monotonic()
                if seconds <= 0:
                    break
                _changed.wait(seconds)

    def leave(self, other: "Request | _Reader", is_lost: bool) -> Callable[[], None] | None:
        """Forgets a request, and gives what to call if it was the last."""
        if is_lost and self.overlaps(other):
            self.is_lost = True
            self._on_loss()
        self._pending.discard(other)
        return None if self._pending else self._on_end


def _leave(one: "Request | _Reader", *, is_lost: bool = False) -> None:
    with _changed:
        _in_flight.discard(one)
        _readers.discard(one)
        done = {watch: then for watch in list(_watches) if (then := watch.leave(one, is_lost))}
        _watches.difference_update(done)
        _changed.notify_all()
    for then in done.values():
        then()


def wait_for_reports(session: str) -> None:
    with _changed:
        watches = [watch for watch in _watches if watch.session == session]
    for watch in watches:
        watch.wait()


@contextmanager
def in_flight(session: str, is_answer: Callable[[BaseException], bool]) -> Iterator[Request]:
    """`is_answer` tells an error that the server sent, after all else that it had to send."""
    request, is_lost = Request(session), False
    with _changed:
        _in_flight.add(request)
    try:
        yield request
    except BaseException as error:
        is_lost = not is_answer(error)
        raise
    finally:
        _leave(request, is_lost=is_lost)


class _Reader:
    """An answer that its user reads at will. Reports come last, so the rest may go to a file."""

    def __init__(self, session: str, items: Generator[Any, None, None]) -> None:
        self.session = session
        self.is_abandoned = self.is_cut = False
        self._items = items
        self._lock = threading.RLock()
        self._file: IO[bytes] | None = None
        self._error: BaseException | None = None

    def read_ahead(self) -> None:
        with self._lock:
            if self._file is not None or self not in _readers:
                return
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            try:
                for item in self._items:
                    pickle.dump(item, self._file)
            except BaseException as error:
                self._error = error
                if not isinstance(error, Exception):
                    raise
            finally:
                self._file.seek(0)
                self._close_items()

    def next(self) -> Any:
        """The next item, or None at the end."""
        with self._lock:
            if self._file is None:
                return next(self._items, None)
            with suppress(EOFError):
                return pickle.load(self._file)
            if self._error:
                raise self._error
            return None

    def close(self) -> None:
        with _changed:
            is_awaited = any(watch.overlaps(self) for watch in list(_watches))
            is_awaited &= self in _readers and not sys.is_finalizing()
            self.is_cut = not is_awaited
        if is_awaited and _is_collecting():
            self.is_abandoned = True  # Whoever needs its reports reads ahead.
            return
        with self._lock:
            try:
                if is_awaited:
                    with suppress(Exception):  # Its user wants no more, not even an error.
                        for _ in self._items:
                            pass
            finally:
                self._close_items()
                if self._file is not None:
                    self._file.close()

    def _close_items(self) -> None:
        self._items.close()
        _leave(self)


class _Cycle:
    def __init__(self) -> None:
        self.itself = self


def _is_collecting() -> bool:
    """The collector may run in a thread that gRPC starts while it holds its channel's lock, where
    to wait for the server is to hang. One collection cannot start inside another.
    """
    garbage = weakref.ref(_Cycle())
    gc.collect(0)
    return garbage() is not None


def read_at_will(session: str, items: Generator[Any, None, None]) -> Iterator[Any]:
    with closing(_Reader(session, items)) as reader:
        with _changed:
            _readers.add(reader)
        while (item := reader.next()) is not None:
            yield item
