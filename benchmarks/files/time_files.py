"""Times top-k, apply and sample on files of real rows in the page cache, beside reading them.

Usage: time_files.py TOPKP
"""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

REAL_ROWS = Path(__file__).resolve().parents[2] / "datasets/mbert.tuning.npy"
SIZES = [(1, 1), (432, 1), (2160, 1), (216, 10)]  # rows, and times the real vocabulary
HISTORY = 4096
ROUNDS = 5
FORTRAN = "`sample`, the chain, Fortran order"


def write_files(folder: Path, rows: int, widening: int) -> tuple[int, int]:
    """Save the logits twice, with a history and a bitmask for each row, and return their shape."""
    real = np.tile(np.load(REAL_ROWS), widening)
    logits = real[np.arange(rows) % len(real)]
    vocab = logits.shape[1]
    rng = np.random.default_rng(1)
    np.save(folder / "logits.npy", logits)
    np.save(folder / "fortran.npy", np.asfortranarray(logits))
    np.save(folder / "history.npy", rng.integers(vocab, size=(rows, HISTORY)))
    words = rng.integers(2**32, size=(rows, (vocab + 31) // 32), dtype=np.uint32)
    np.save(folder / "allowed.npy", words.view(np.int32))
    os.sync()  # so that writing back does not run beside the timings
    return rows, vocab


def commands(topkp: str) -> dict[str, list[str]]:
    """Return each row of the table with its command."""
    chain = ["--top-k", "40", "--top-p", "0.95", "--temperature", "0.8"]
    sample = [topkp, "sample", "logits.npy"]
    penalties = ["--repetition-penalty", "1.1", "--frequency-penalty", "0.2"]
    return {
        "`cat` to `/dev/null`": ["cat", "logits.npy"],
        "`sample`, the chain": [*sample, *chain],
        "`sample`, top-p 0.9": [*sample, "--top-p", "0.9"],
        "`sample`, no filter": sample,
        "`sample`, the chain and penalties": [*sample, *chain, *penalties, "--history=history.npy"],
        "`sample`, the chain and a bitmask": [*sample, *chain, "--allowed", "allowed.npy"],
        "`sample`, the chain and `--logprobs 5`": [*sample, *chain, "--logprobs", "5"],
        "`top-k` 40": [topkp, "top-k", "logits.npy", "--top-k", "40"],
        "`apply`, the chain, to `/dev/null`": [topkp, "apply", "logits.npy", *chain, "-o/dev/null"],
        FORTRAN: [topkp, "sample", "fortran.npy", *chain],
    }


def milliseconds(command: list[str], folder: Path) -> float:
    """Time a whole command, its start included."""
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def peak_megabytes(command: list[str], folder: Path) -> float:
    """Ask GNU time, since a child of this process would report this process's peak."""
    report = folder / "kilobytes"
    milliseconds(["time", "--format=%M", f"--output={report}", *command], folder)
    return int(report.read_text()) * 1024 / 1e6


def measure(jobs: dict[str, list[str]], folder: Path) -> list[str]:
    """Return the median time of each job over interleaved rounds, and then the peak memory."""
    rounds = [[milliseconds(job, folder) for job in jobs.values()] for _ in range(ROUNDS)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    peak = max(peak_megabytes(job, folder) for name, job in jobs.items() if name != FORTRAN)
    return [f"{median:,.{int(median < 10)}f} ms" for median in medians] + [f"{peak:.0f} MB"]


def main(topkp: str) -> None:
    """Print the table."""
    jobs = commands(topkp)
    columns = [["Command", *jobs, "Peak memory, Fortran order aside"]]
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            rows, vocab = write_files(Path(folder), *size)
            title = f"{rows:,} \N{MULTIPLICATION SIGN} {vocab:,} ({rows * vocab * 4e-6:,.1f} MB)"
            columns.append([title, *measure(jobs, Path(folder))])
    csv.writer(sys.stdout, lineterminator="\n").writerows(zip(*columns, strict=True))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]))
