"""A line of the speed table: Parshall's time, its peer's, and whether the target is met."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Line(NamedTuple):
    work: str
    ours: float
    peer: str
    theirs: float
    result: str
    target: str = ""
    is_met: bool | None = None


def faster(work: str, ours: float, peers: Mapping[str, float], times: float) -> Line:
    """Held against the fastest of the peers."""
    peer = min(peers, key=peers.__getitem__)
    ratio = peers[peer] / ours
    return Line(
        work, ours, peer, peers[peer], f"{ratio:.2f} x as fast", f"{times} x", ratio > times
    )


def costs(work: str, ours: float, peer: str, theirs: float, under: float | None = None) -> Line:
    line = Line(work, ours, peer, theirs, f"{ours / theirs:.2f} x the time")
    if under is None:
        return line
    return line._replace(target=f"under {under} x", is_met=ours < under * theirs)


def within(work: str, ours: float, peer: str, theirs: float, seconds: float) -> Line:
    more = ours - theirs
    return Line(work, ours, peer, theirs, f"{more:.3f} s more", f"{seconds} s", more <= seconds)


def print_table(lines: Sequence[Line]) -> None:
    """As Markdown."""
    verdicts = {True: "met", False: "MISSED", None: ""}
    rows = [["Work", "Parshall", "Beside", "Its time", "Result", "Target", "Verdict"]]
    for work, ours, peer, theirs, result, target, is_met in lines:
        times = f"{ours:#.3g} s", f"{theirs:#.3g} s"
        rows.append([work, times[0], peer, times[1], result, target, verdicts[is_met]])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    print()
    for row in rows:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
