"""The method that both Python benchmarks follow."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

ROUNDS = 9


def median_microseconds(
    contenders: Sequence[Callable[[], object]], rows: NDArray[Any], row: NDArray[Any]
) -> list[float]:
    """Time contenders that read `row`, which is overwritten with each of `rows` in turn, untimed.

    Rounds are interleaved. Each figure is the median, over the rounds, of the mean over the rows.
    """
    rounds: list[list[float]] = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for contender, means in zip(contenders, rounds, strict=True):
            contender()  # brings its code back into the caches
            total = 0
            for fresh in rows:
                row[...] = fresh
                start = time.perf_counter_ns()
                contender()
                total += time.perf_counter_ns() - start
            means.append(total / len(rows) / 1000)
    return [statistics.median(means) for means in rounds]


def print_row(*cells: str) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def ratio_cells(theirs: float, ours: float) -> list[str]:
    """Return both times, and how many times faster ours is."""
    return [f"{theirs:,.1f}", f"{ours:,.1f}", f"{theirs / ours:,.1f}\N{MULTIPLICATION SIGN}"]
