"""A compiled aggregator's buffers, one for each group. The library runs the loop of `reduce`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from parshall._aggregate.buffers import Buffers
from .layout import IS_FRESH, Words
from .machine_code import MachineCode

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .program import Program


class CompiledBuffers:
    """The buffers of all groups. Each method is first told how many groups there now are."""

    def __init__(self, program: Program, names: list[str]) -> None:
        self._program = program
        self._form = program.form
        self._layout = program.layout
        self._names = names
        self._words: Words = np.empty((0, len(self._layout.zero)), np.int64)
        self._reduce: MachineCode | None = None

    def _fill(self, groups: int) -> Words:
        room = len(self._words)
        if groups > room:
            words = np.empty((max(groups, room + room // 2), len(self._layout.zero)), np.int64)
            words[:room] = self._words
            words[room:] = self._layout.zero
            self._words = words
        return self._words

    def prepare(self, groups: int, arrays: list[pa.Array]) -> tuple[int, int, int, int]:
        """The addresses of the loop and the words, how many groups those hold, and their size."""
        if self._reduce is None:
            self._reduce = self._program.reduce_loop(self._names, [a.type for a in arrays])
        words = self._fill(groups)
        return self._reduce.address, words.ctypes.data, len(words), words.nbytes

    def reduce(self, groups: int, arrays: list[pa.Array], group_ids: bytes) -> None:
        """Interprets the rest of a batch on which the loop has given up."""
        self._hand_back(Buffers.reduce, arrays, np.frombuffer(group_ids, np.uint32))

    def merge(self, groups: int, saved: pa.Array, group_ids: bytes) -> None:
        words, others = self._fill(groups), self._layout.words_of(saved)
        loop = self._program.merge_loop()
        done = loop.run(words.ctypes.data, group_ids, len(others), others.ctypes.data)
        if done < len(others):
            rest = np.frombuffer(group_ids, np.uint32)[done:]
            self._hand_back(Buffers.merge, saved[done:], rest)

    def _hand_back(self, step: Callable[..., None], rows: Any, groups: NDArray[np.uint32]) -> None:
        """Lends the buffers of these groups to the interpreter for one step."""
        touched, ids = np.unique(groups, return_inverse=True)
        buffers, count = self._interpreted(touched), len(touched)
        step(buffers, count, rows, ids.astype(np.uint32).tobytes())
        self._words[touched] = self._layout.words_of(buffers.save(count, 0, count))

    def _interpreted(self, groups: NDArray[np.uint32]) -> Buffers:
        words = self._words[groups]
        used = np.flatnonzero(words[:, 0] & IS_FRESH == 0).astype(np.uint32)
        buffers = Buffers(self._form, self._names)
        buffers.merge(len(groups), self._layout.widest(words[used]), used.tobytes())
        return buffers

    def save(self, groups: int, first: int, count: int) -> pa.Array:
        return self._layout.saved(self._fill(groups)[first : first + count])

    def finish(self, groups: int, first: int, count: int) -> pa.Array:
        buffers = self._form.load(self._layout.widest(self._fill(groups)[first : first + count]))
        return self._form.finish(buffers)

    def memory(self, groups: int) -> int:
        return max(groups, len(self._words)) * int(self._layout.zero.nbytes)
