"""Runs the topkp program, and words its numbers."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
Table = Iterator[list[str]]

BUILD = Path(os.environ["TOPKP_BUILD"])
TOPKP = BUILD / "src" / "harness" / "topkp"


def topkp(command: str) -> Json:
    """The command's --json. It runs in a folder of its own, so it may write there."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [str(TOPKP), *command.split(), "--json"]
        return json.loads(subprocess.check_output(arguments, cwd=folder))


def three_digits(number: float) -> str:
    return f"{number:,.{2 if number < 9.995 else 1 if number < 99.95 else 0}f}"


def times(ratio: float) -> str:
    return three_digits(ratio) + "\N{MULTIPLICATION SIGN}"


def span(ratios: list[float]) -> str:
    low, high = min(ratios), max(ratios)
    return times(low) if len(ratios) == 1 else f"{three_digits(low)} to {times(high)}"
