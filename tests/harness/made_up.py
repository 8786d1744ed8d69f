"""Sweeps with made-up timings, in format 1 of the results file unless they say otherwise."""

import itertools
import json
import math
import random

KS = [1, 4, 16, 64, 128, 256, 512, 1200, 8000]

# Microseconds at k. partial_sort and bucket128 cross at 250, and radix is the fastest from 1,000.
COSTS = {
    "partial_sort": lambda k: 20 + 0.4 * k,
    "bucket128": lambda k: 100 + 0.08 * k,
    "radix": lambda k: 180,
    "auto": lambda k: 1.1 * min(20 + 0.4 * k, 100 + 0.08 * k, 180),
}
LLAMA = {"llama_heap": lambda k: 30 + 0.3 * k, "llama_bucket": lambda k: 50 + 0.095 * k}


def cell(contender, time, **axes):
    """`time` is None for a wrong answer."""
    usual = {"job": "top_k", "isa": "avx2", "vocab": 32000, "k": 0, "p": 1.0, "dist": "model"}
    return {"kind": "kernel", **usual, "contender": contender, **axes}, time


def usual_cells(dist="model", scale=lambda contender, k: 1):
    cells = [cell("read", 2, job="limit", kind="limit", dist=dist)]
    for k in KS:
        cells += [cell(n, cost(k) * scale(n, k), k=k, dist=dist) for n, cost in COSTS.items()]
        cells += [
            cell(n, cost(k) * scale(n, k), k=k, dist="normal", kind="peer")
            for n, cost in LLAMA.items()
        ]
    for p in (0.5, 0.9):
        cells += [
            cell(n, time, job="top_p", p=p, dist=dist) for n, time in (("radix", 50), ("sort", 900))
        ]
    return cells


def write_sweep(folder, cells, *, seed=1, sample_noise=0.005, cell_noise=0.0, **context):
    """`cell_noise` moves all of a cell's samples together, as a new run does."""
    rng = random.Random(seed)
    entries = []
    for index, (axes, time) in enumerate(cells):
        named = {"name": f"cell{index}", "run_name": f"cell{index}", "time_unit": "us"}
        if time is None:
            entries.append({**named, "error_occurred": True, "error_message": "no", "topkp": axes})
            continue
        level = time * rng.lognormvariate(0, cell_noise)
        samples = [level * rng.lognormvariate(0, sample_noise) for _ in range(7)]
        entries += [{**named, "run_type": "iteration", "real_time": sample} for sample in samples]
        entries.append({**named, "run_type": "aggregate", "real_time": level, "topkp": axes})
    machine = {"cpu": context.pop("cpu", "Made-up CPU"), "isas": context.pop("isas", "scalar avx2")}
    own = {"format": 1, "complete": True, "date": "2027-01-02", "machine": machine, **context}
    folder.mkdir(parents=True)
    (folder / "sweep.json").write_text(
        json.dumps({"context": {"topkp": own}, "benchmarks": entries})
    )
    return folder


BUCKET_COUNTS = [2**power for power in range(13)]
BEST_COUNT = 512


def bucket_time(count, k, wide=False):
    """Least at BEST_COUNT, where it overtakes llama_heap at k = 100; with a wide range, at 50."""
    penalty = 5 * abs(math.log2(count / BEST_COUNT))
    return (40 if wide else 50) + penalty + 0.1 * k


def bucket_cells(contender, kind, counts=BUCKET_COUNTS, ranges=((-10, 10),), **axes):
    """A contender with each of these settings, beside llama_heap."""
    cells = [cell("llama_heap", LLAMA["llama_heap"](k), k=k, kind="peer", **axes) for k in KS]
    for count, (low, high), k in itertools.product(counts, ranges, KS):
        setting = {"bucket_count": count, "bucket_low": low, "bucket_high": high}
        time = bucket_time(count, k, wide=high > 10)
        cells.append(cell(contender, time, k=k, kind=kind, **setting, **axes))
    return cells


def write_study(folder, cells, against=128):
    """As `topkp crossover llama_heap llama_bucket --out` saves it."""
    question = {"first": "llama_heap", "second": "llama_bucket", "against": against}
    return write_sweep(folder, cells, format=2, crossover=question)
