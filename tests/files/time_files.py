"""Times top-k, apply and sample on files of real rows, beside reading them: a usual file, one with
ten times the rows, and one with ten times the vocabulary.

Usage: python3 tests/files/time_files.py TOPKP
Needs NumPy, GNU time and 4 GB in the temporary folder. The files are in the page cache.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROWS = np.load(Path(__file__).resolve().parents[2] / "datasets/mbert.tuning.npy")
ROUNDS = 3


def run(command):
    """Seconds, and the peak of resident memory in MB."""
    start = time.perf_counter()
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    result = subprocess.run(["time", "-f", "%M", *command], check=True, **options)
    return time.perf_counter() - start, int(result.stderr) * 1024 / 1e6


def measure(topkp, folder, repeats):
    logits = np.tile(ROWS, repeats)
    plain, fortran = f"{folder}/plain.npy", f"{folder}/fortran.npy"
    np.save(plain, logits)
    np.save(fortran, np.asfortranarray(logits))
    os.sync()  # so that writing back does not run beside the timings
    chain = ["--top-k", "40", "--top-p", "0.95", "--temperature", "0.8"]
    jobs = {
        "cat": ["cat", plain],
        "sample, k 40, p 0.95, temperature 0.8": [topkp, "sample", plain, *chain],
        "sample, p 0.9": [topkp, "sample", plain, "--top-p", "0.9"],
        "sample, no filter": [topkp, "sample", plain],
        "top-k 40": [topkp, "top-k", plain, "--top-k", "40"],
        "apply, the chain, to /dev/null": [topkp, "apply", plain, *chain, "--out", "/dev/null"],
        "sample, the chain, Fortran order": [topkp, "sample", fortran, *chain],
    }
    rounds = [{name: run(command) for name, command in jobs.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in jobs}
    print(f"{logits.nbytes / 1e9:.1f} GB, {len(logits)} rows of {logits.shape[1]}")
    for name, taken in seconds.items():
        ratio, memory = taken / seconds["cat"], max(each[name][1] for each in rounds)
        print(f"  {name:38} {taken:6.3f} s {ratio:5.1f} x cat {memory:6.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for repeats in [(27, 1), (270, 1), (27, 10)]:
            measure(sys.argv[1], folder, repeats)
