"""Our own speed targets, and whether `topkp peers` meets them on this machine."""

from collections.abc import Callable

from program import Json, Table, span, three_digits, times, topkp

# By job, k and rows: at least so many times the best peer, and at most so many times the limit.
AT_LEAST = {
    ("top_k", 128, "model"): 10,
    ("top_k", 1000, "model"): 7,
    ("top_k", 8000, "model"): 3,
    ("top_k", 32000, "model"): 2,
    ("top_p", 0, "confident"): 60,
    ("top_p", 0, "flat"): 20,
    ("request", 40, "model"): 50,
}
AT_MOST = {
    ("top_k", 1, "model"): 1.1,
    ("top_k", 40, "model"): 1.3,
    ("chain", 40, "model"): 1.3,
    ("apply", 50, "model"): 2,
    ("draw", 0, "model"): 1.5,
}
COLUMNS = {"llama.cpp": "llama_", "Highway": "hwy_", "libstdc++": "std_", "Heap": ""}
HEAPS = ("std_heap", "partial_sort")
TITLES = {
    "top_k": "top-k {k:,}",
    "chain": "k {k}, p {p}, temperature {temperature}",
    "request": "the same with biases and penalties",
    "top_p": "top-p {p}, {dist} rows",
    "min_p": "min-p {min_p}",
    "draw": "a draw with no filter",
    "apply": "`apply`, k {k}, p {p}",
}


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def limit_of(row: Json) -> str:
    return str([other for other in row["others"] if other["job"] == "limit"][-1]["contender"])


def fastest_from(row: Json, prefix: str) -> str:
    medians = [
        other["median_us"]
        for other in row["others"]
        if other["contender"].startswith(prefix) and (other["contender"] in HEAPS) == (not prefix)
    ]
    return three_digits(min(medians)) if medians else ""


def speedup_of(row: Json) -> str:
    return times(row["speedup"]["value"]) if row.get("speedup") else ""


def target_of(row: Json) -> str:
    key = row["ours"]["job"], row["ours"]["k"], row["ours"]["dist"]
    if key in AT_LEAST:
        return (
            f"{AT_LEAST[key]} times the peer: {verdict(row['speedup']['value'] >= AT_LEAST[key])}"
        )
    if key in AT_MOST:
        return f"{AT_MOST[key]} times the limit: {verdict(row['over_limit'] <= AT_MOST[key])}"
    return ""


def headline() -> Table:
    has_avx512 = "avx512" in topkp("list")["isas"]
    rows = topkp("peers")["rows"]
    on_avx2 = topkp("peers --isa avx2")["rows"] if has_avx512 else [None] * len(rows)
    yield ["Job", *COLUMNS, "topkp", "Ratio", "Over the limit", "Target", "AVX2: µs, ratio"]
    for row, narrow in zip(rows, on_avx2, strict=True):
        ours = row["ours"]
        narrow_figures = (
            [three_digits(narrow["ours"]["median_us"]), speedup_of(narrow)] if narrow else []
        )
        yield [
            TITLES.get(ours["job"], "`{job}`").format(**ours),
            *(fastest_from(row, prefix) for prefix in COLUMNS.values()),
            f"**{three_digits(ours['median_us'])}**",
            speedup_of(row),
            f"{times(row['over_limit'])} {limit_of(row)}",
            target_of(row),
            ", ".join(filter(None, narrow_figures)),
        ]


Measure = Callable[[list[Json]], list[float]]


def over_peer(rows: list[Json]) -> list[float]:
    return [row["speedup"]["value"] for row in rows]


def over_read(rows: list[Json]) -> list[float]:
    return [row["over_limit"] for row in rows]


def over_peer_named(name: str) -> Measure:
    return lambda rows: [
        row["ours"]["median_us"] / other["median_us"]
        for row in rows
        for other in row["others"]
        if other["contender"] == name
    ]


def over_own(axis: str, usual: object) -> Measure:
    """Each row's time over that of the row which differs only in having the usual value."""

    def task(row: Json) -> tuple[object, ...]:
        keys = ("job", "k", "p", "dist", "dtype", "threads", "isa")
        return tuple(row["ours"][key] for key in keys if key != axis)

    def measure(rows: list[Json]) -> list[float]:
        base = {task(row): row["ours"]["median_us"] for row in rows if row["ours"][axis] == usual}
        others = [row for row in rows if row["ours"][axis] != usual]
        return [row["ours"]["median_us"] / base[task(row)] for row in others]

    return measure


# The options, what is measured, and its bound: a least speed-up, or else a most time.
OTHER_ROWS: list[tuple[str, str, Measure, float]] = [
    ("--vocab 32000,50257,151936,262144 --k 5,77,600,2000", "the best peer", over_peer, 2),
    ("--vocab 32000,50257,151936,262144 --p 0.9", "the best peer", over_peer, 2),
    ("--dist ordinary,real --half validation --k 40,600,3000", "the best peer", over_peer, 2),
    ("--dist ordinary,real --half validation --p 0.9", "the best peer", over_peer, 2),
    ("--vocab 32000,128256 --k 32000,128256", "the best peer", over_peer, 1),
    ("--dist model,awkward --k 40,1000,8000", "model rows", over_own("dist", "model"), 4),
    ("--dist flat,awkward --p 0.9", "flat rows", over_own("dist", "flat"), 2),
    ("--dtype all --k 40,1000,8000 --p 0.9", "float32", over_own("dtype", "float32"), 1.1),
    ("--cache cold --k 1,40", "a read", over_read, 1.3),
    ("--cache cold --k 1,40", "the best peer", over_peer, 1),
    ("--cache cold --p 0.9 --dist confident", "a read", over_read, 1.8),
    ("--cache cold --p 0.9 --dist flat", "a read", over_read, 3),
    ("--batch 32 --vocab 151936 --p 0.9 --dist confident", "a read", over_read, 1.8),
    ("--batch 32 --vocab 151936 --p 0.9 --dist flat", "a read", over_read, 3.5),
    ("--threads 1,2 --p 0.9", "one thread", over_own("threads", 1), 0.59),
    ("--kernel sort --dist normal --k 32000", "`std::sort`", over_peer_named("std_sort"), 1.15),
    (
        "--kernel partial_sort --dist normal --k 1,40,1000,32000",
        "`std::partial_sort`",
        over_peer_named("std_partial_sort"),
        1.15,
    ),
]


def other_rows() -> Table:
    yield ["Options", "Against", "Here", "Bound"]
    for options, against, measure, bound in OTHER_ROWS:
        ratios = measure(topkp(f"peers --quick {options}")["rows"])
        is_speedup = measure is over_peer
        met = min(ratios) >= bound if is_speedup else max(ratios) <= bound
        here = span(ratios) + (" as fast" if is_speedup else " the time")
        yield [f"`{options}`", against, here, f"{bound}: {verdict(met)}"]
