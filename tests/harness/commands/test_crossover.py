"""topkp crossover, on rows small enough to be quick."""

import json
import os

import pytest


def test_crossover_measures_both_and_prices_a_threshold(topkp):
    axes = ["--vocab", "2000,3000", "--k", "2,1000", "--against", 100, "--processes", 6]
    result = json.loads(topkp("crossover", "llama_heap", "llama_bucket", *axes, "--json").stdout)
    assert [found["vocab"] for found in result["duels"]] == [2000, 3000]
    for found in result["duels"]:
        values = [point["value"] for point in found["points"]]
        assert values == sorted(set(values))
        assert {2, 64, 100, 1000} <= set(values)
        assert found["against"]["threshold"] == 100


def test_crossover_along_p_between_instruction_sets(topkp):
    axes = ["--vocab", 500, "--p", "0.8,0.9", "--points", "--processes", 6]
    printed = topkp("crossover", *axes, "--", "radix:scalar", "radix").stdout
    assert "top-p, 500 logits, model" in printed
    assert "p = 0.8" in printed


def test_a_contender_against_itself_is_really_measured_twice(topkp):
    axes = ["--vocab", 500, "--k", "2,4", "--processes", 6, "--json"]
    (found,) = json.loads(topkp("crossover", "bucket128", "bucket128", *axes).stdout)["duels"]
    assert any(point["first"] != point["second"] for point in found["points"])


def test_a_study_is_saved_and_reported(topkp, tmp_path):
    axes = ["--vocab", 500, "--k", "8,64", "--buckets", "16,128", "--dist", "normal,uniform"]
    command = [
        "crossover",
        "llama_heap",
        "llama_bucket",
        *axes,
        "--processes",
        6,
        "--out",
        tmp_path,
    ]
    measured = json.loads(topkp(*command, "--json").stdout)
    assert len(measured["duels"]) == 4
    (reported,) = json.loads(topkp("report", tmp_path, "--json").stdout)["sweeps"]
    assert [len(found["points"]) for found in reported["study"]["duels"]] == [
        len(found["points"]) for found in measured["duels"]
    ]
    assert "--force" in topkp(*command, status=1).stderr
    assert "crossover" in topkp("sweep", "--resume", "--out", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["crossover", "sort"], "KERNEL KERNEL"),
        (["crossover", "sort", "quick"], "quick"),
        (["crossover", "sort", "radix:sse"], "sse"),
        (["crossover", "sort", "read"], "a limit"),
        (["crossover", "sort", "radix", "--job", "softmax"], "softmax"),
        (["crossover", "sort", "radix", "--against", 0.9], "--job top-p"),
        (["crossover", "sort", "radix", "--vocab", 10, "--k", 40], "below the vocabulary"),
        (["crossover", "sort", "std_sort", "--dtype", "all"], "no code"),
        (["crossover", "sort", "kernels"], "not one contender"),
        (["crossover", "sort", "radix", "--job", "top_k,top_p"], "separately"),
        (["crossover", "sort", "radix", "--job", "top_k", "--p", 0.9], "no effect"),
        (["crossover", "sort", "radix", "--buckets", 64], "no effect"),
        (["crossover", "sort", "radix", "--force"], "--out"),
        (["crossover", "sort", "radix", "--processes", 2], "--processes"),
    ],
)
def test_wrong_usage_names_its_cause(topkp, tmp_path, arguments, cause):
    (line,) = topkp(*arguments, cwd=tmp_path, status=2).stderr.splitlines()
    assert cause in line
    assert os.listdir(tmp_path) == []
