"""topkp peers. No test here asserts a time."""

import json
import os

import pytest

SMALL = ("--quick", "--vocab", 2000)


def peers(topkp, *options):
    return json.loads(topkp("peers", "--json", *SMALL, *options).stdout)["rows"]


def test_the_ratio_is_against_the_best_peer(topkp):
    options = ("--quick", "--vocab", 32000, "--k", 40)  # long enough for a read to be timed
    (row,) = json.loads(topkp("peers", "--json", *options).stdout)["rows"]
    others = {other["contender"]: other["median_us"] for other in row["others"]}
    assert len(others) == len(row["others"])
    read = others.pop("read")
    assert {"std_partial_sort", "std_nth_element", "std_heap"} <= set(others)
    assert row["best_peer"] == min(others, key=others.get)
    ours = row["ours"]["median_us"]
    assert row["speedup"]["low"] <= row["speedup"]["value"] <= row["speedup"]["high"]
    assert row["over_limit"] == pytest.approx(ours / read, rel=1e-3)


@pytest.mark.parametrize("options", ["--dtype f16", "--batch 3", "--kernel radix:scalar"])
def test_peers_take_one_float32_row_on_the_same_instruction_set(topkp, options):
    (row,) = peers(topkp, "--k", 40, *options.split())
    best = next(other for other in row["others"] if other["contender"] == row["best_peer"])
    assert (best["dtype"], best["batch"]) == ("float32", 1)
    assert best["isa"] == (row["ours"]["own_isa"] or row["ours"]["isa"])


def test_the_table_has_a_line_for_each_job(topkp):
    printed = topkp("peers", *SMALL, "--job", "chain,top_p", "--each-peer").stdout
    for words in ("chain", "confident", "flat", "std_sort", "The machine was"):
        assert words in printed
    assert "target" not in printed


@pytest.mark.heavy
@pytest.mark.skipif("TOPKP_PEERS" not in os.environ, reason="the peers are not installed")
def test_the_installed_peers_give_right_answers(topkp):
    timed = [other for row in peers(topkp) for other in row["others"]]
    assert not [other for other in timed if "wrong" in other]
    assert {"llama_cpp", "hwy_sort", "hwy_select", "hwy_argmax"} <= {o["contender"] for o in timed}
