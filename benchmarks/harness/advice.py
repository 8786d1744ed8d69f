"""The figures behind the manual's advice on thresholds, and llama.cpp's published result."""

import csv
import statistics
import subprocess
import time
from pathlib import Path

from program import BUILD, Json, Table, three_digits, times, topkp

BUCKET_STUDY = (
    "crossover llama_heap llama_bucket --dist real --buckets 128,512,2048 "
    "--bucket-range=-10..10,-20..40,-200..100 --against 128"
)


def threshold_text(found: Json) -> str:
    crossover = found["crossover"]
    if not crossover:
        return f"none: {found['throughout'] or found['verdict']}"
    return "{threshold:,} ({tie_low:,} to {tie_high:,})".format(**crossover)


ENGINE_JOBS = {"chain": "chain", "penalties": "request", "min_p": "min_p"}
ENGINE_ROUNDS = 3

Timings = dict[tuple[int, str, str], float]


def in_the_real_loop() -> Timings:
    library = str(BUILD / "src" / "core" / "libtopkp.so")
    routes = {"llama.cpp": "llama_cpp", "bare read": "read"}
    script = Path(__file__).parent.parent / "llama.cpp" / "run"
    command = [str(script), "--job", ",".join(ENGINE_JOBS), "--route", f"llama.cpp,{library}"]
    rows = csv.DictReader(subprocess.check_output(command, text=True).splitlines())
    return {
        (
            int(row["Logits"]),
            ENGINE_JOBS.get(row["Job"], "limit"),
            routes.get(row["Route"], "auto"),
        ): float(row["First call, µs"])
        for row in rows
    }


def in_the_engine_state() -> Timings:
    """The harness has the model's own rows at one size, and model-like rows at the other."""
    cells = topkp(
        f"sweep --full --cache engine --job {','.join(ENGINE_JOBS.values())} "
        "--kernel auto,llama_cpp --dist smollm2,model --vocab 151936"
    )["cells"]
    return {(c["vocab"], c["job"], c["contender"]): c["median_us"] for c in cells}


def engine() -> Table:
    """The two take turns, since a machine can drift by more than they differ."""
    rounds = [(in_the_real_loop(), in_the_engine_state()) for _ in range(ENGINE_ROUNDS)]
    yield ["Logits", "Job", "Contender", "Real loop, µs", "`--cache engine`, µs", "Difference"]
    for key in rounds[0][0]:
        vocab, job, contender = key
        in_loop = statistics.median(real[key] for real, _ in rounds)
        here = statistics.median(made[key] for _, made in rounds)
        figures = three_digits(in_loop), three_digits(here), f"{here / in_loop - 1:+.0%}"
        yield [f"{vocab:,}", job, contender, *figures]


def thresholds() -> Table:
    study = topkp(
        "crossover tiles sampled --job chain --k 64,4096 --vocab 32000,128256,262144 "
        "--cache warm,engine"
    )
    found = {(each["vocab"], each["cache"]): threshold_text(each) for each in study["duels"]}
    yield ["Logits", "Warm", "In an engine"]
    for vocab in sorted({vocab for vocab, _ in found}):
        yield [f"{vocab:,}", found[vocab, "warm"], found[vocab, "engine"]]


def tune() -> Table:
    yield [
        "Options",
        "Takes",
        "Mean loss",
        "Worst loss",
        "Built-in rules' mean loss",
        "Over llama.cpp's rule",
    ]
    for options in ("", "--quick"):
        start = time.monotonic()
        summary = topkp(f"tune --out deploy.json {options}")["summary"]
        losses = (
            f"{summary[key]:.1%}" for key in ("mean_loss", "worst_loss", "defaults_mean_loss")
        )
        took = f"{time.monotonic() - start:.0f} s"
        yield [
            f"`{options}`" if options else "none",
            took,
            *losses,
            times(summary["gain_over_llama"]),
        ]


def reproduce() -> Table:
    result = topkp("reproduce")
    curves = {v: [row for row in result["rows"] if row["vocab"] == v] for v in (32000, 128256)}
    yield ["k", *(f"{row['k']:,}" for row in curves[32000]), "Crossover"]
    yield ["Published", *(f"{row['published']:.2f}" for row in curves[32000]), "128, chosen"]
    for (vocab, rows), crossover in zip(curves.items(), result["crossovers"], strict=True):
        k = f"{crossover['k']['value']:,.0f}" if crossover["k"] else "none"
        yield [f"Here, {vocab:,} logits", *(f"{row['speedup']:.2f}" for row in rows), k]


def variations() -> Table:
    result = topkp("reproduce")
    rows = [("None", result["headline"]), ("Timing the whole sampling step", result["whole_step"])]
    rows += [(f"Rows: `{row['dist']}`", row) for row in result["other_rows"]]
    yield ["Change", "Logits", "Heap, µs", "Buckets, µs", "Speed-up"]
    for change, row in rows:
        figures = three_digits(row["heap_us"]), three_digits(row["challenger_us"])
        yield [change, f"{row['vocab']:,}", *figures, times(row["speedup"])]


def buckets() -> Table:
    study = topkp(BUCKET_STUDY)
    *by_rows, overall = study["best_settings"]

    def threshold_with(setting: Json, dist: str) -> str:
        wanted = dist, setting["buckets"], setting["bucket_range"]
        found = next(
            f for f in study["duels"] if (f["dist"], f["buckets"], f["bucket_range"]) == wanted
        )
        return f"{found['crossover']['threshold']:,}" if found["crossover"] else "never"

    def setting_text(setting: Json) -> str:
        return "{:,} over {:g}..{:g}".format(setting["buckets"], *setting["bucket_range"])

    yield [
        "Rows",
        f"Switch after k, with {setting_text(overall['baseline'])}",
        f"With {setting_text(overall['best'])}",
        "Best buckets",
        "Their speed-up",
    ]
    for best in [*by_rows, overall]:
        dist = best["task"] and best["task"]["dist"]
        ks = [threshold_with(overall[side], dist) if dist else "" for side in ("baseline", "best")]
        rows = f"`{dist}`, {best['task']['vocab']:,} logits" if dist else "All three"
        yield [rows, *ks, setting_text(best["best"]), times(best["speedup"]["value"])]
