"""topkp peers, reproduce and list. No test here asserts a time."""

import json
import os

import pytest

SMALL = ("--quick", "--vocab", 2000)


def peers(topkp, *options):
    return json.loads(topkp("peers", "--json", *SMALL, *options).stdout)["rows"]


def test_the_ratio_is_against_the_best_peer(topkp):
    (row,) = peers(topkp, "--k", 40)
    others = {other["contender"]: other["median_us"] for other in row["others"]}
    read = others.pop("read")
    assert {"std_partial_sort", "std_nth_element", "std_heap"} <= set(others)
    assert row["best_peer"] == min(others, key=others.get)
    ours = row["ours"]["median_us"]
    assert row["speedup"]["value"] == pytest.approx(min(others.values()) / ours, rel=1e-3)
    assert row["over_limit"] == pytest.approx(ours / read, rel=1e-3)
    assert row["met"] == (row["speedup"]["value"] >= row["target"])


@pytest.mark.parametrize(
    ("options", "against"),
    [
        ("--k 40 --kernel sort", "std_sort"),
        ("--k 40 --kernel partial_sort", "std_partial_sort"),
        ("--k 40 --dtype f16", "float32"),
        ("--k 40 --dist spikes", "model"),
        ("--p 0.9 --dist equal", "flat"),
        ("--p 0.9 --dist flat --threads 2", "one thread"),
        ("--job apply", "copy"),
    ],
)
def test_each_line_has_its_own_yardstick(topkp, options, against):
    (row,) = peers(topkp, *options.split())
    assert row["own_target"]["against"] == against


def test_the_table_has_a_line_for_each_job(topkp):
    printed = topkp("peers", *SMALL, "--job", "chain,top_p", "--each-peer").stdout
    for words in ("chain k 40 p 0.95", "2,000 confident", "2,000 flat", "ratio", "std_sort"):
        assert words in printed


@pytest.mark.heavy
@pytest.mark.skipif("TOPKP_PEERS" not in os.environ, reason="the peers are not installed")
def test_the_installed_peers_give_right_answers(topkp):
    timed = [other for row in peers(topkp) for other in row["others"]]
    assert not [other for other in timed if "wrong" in other]
    assert {"llama_cpp", "hwy_sort", "hwy_select", "hwy_argmax"} <= {o["contender"] for o in timed}


def test_reproduce_gives_the_published_points_and_a_verdict(topkp):
    result = json.loads(topkp("reproduce", "--quick", "--json").stdout)
    rows = {(row["vocab"], row["k"]): row for row in result["rows"]}
    assert len(rows) == 20
    assert rows[32000, 8000]["published"] == 2.927
    assert rows[128256, 8000]["published"] is None
    assert [key for key, row in rows.items() if row["fallback"]] == [(32000, 100), (128256, 100)]
    assert all(0 < row["low"] <= row["speedup"] <= row["high"] for row in rows.values())
    headline = result["headline"]
    assert headline["speedup"] == rows[32000, 8000]["speedup"]
    share = headline["speedup"] / 2.927
    assert headline["verdict"] == (
        "below" if share < 0.85 else "exceeds" if share > 1.15 else "matches"
    )
    assert {"uniform", "gpt2", "smollm2"} <= {row["dist"] for row in result["other_rows"]}
    assert [crossover["vocab"] for crossover in result["crossovers"]] == [32000, 128256]


def test_list_prints_what_its_json_holds(topkp):
    listing = json.loads(topkp("list", "--json").stdout)
    printed = topkp("list").stdout
    names = [
        item["name"] for part in ("kernels", "peers", "distributions") for item in listing[part]
    ]
    assert {"sort", "partial_sort", "bucket128", "radix", "llama_bucket", "zipf"} <= set(names)
    assert all(name in printed for name in names + listing["isas"])
