"""The method that the Python benchmarks follow, and how they print."""

import csv
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[[], Any]

ROUNDS = 9


def median_microseconds(contenders: Sequence[Call], rows: Array, row: Array) -> list[float]:
    """Time contenders that read `row`, which is overwritten with each of `rows` in turn, untimed.

    Rounds are interleaved. Each figure is the median, over the rounds, of the mean over the rows.
    """
    rounds: list[list[float]] = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for contender, means in zip(contenders, rounds, strict=True):
            contender()  # brings its code back into the caches
            total = 0.0
            for fresh in rows:
                row[...] = fresh
                total += microseconds(contender)
            means.append(total / len(rows))
    return [statistics.median(means) for means in rounds]


def microseconds(call: Call) -> float:
    """Time one call."""
    start = time.perf_counter_ns()
    call()
    return (time.perf_counter_ns() - start) / 1000


def print_row(*cells: str | float) -> None:
    """Print a line of CSV, with numbers rounded."""
    csv.writer(sys.stdout, lineterminator="\n").writerow(
        cell if isinstance(cell, str) else rounded(cell) for cell in cells
    )


def rounded(number: float) -> str:
    """Return about three significant digits, and never an exponent."""
    return f"{number:,.{2 if abs(number) < 10 else 1 if abs(number) < 100 else 0}f}"


def ratio(numerator: float, denominator: float) -> str:
    """Return how many times as large the first is."""
    return rounded(numerator / denominator) + "\N{MULTIPLICATION SIGN}"
