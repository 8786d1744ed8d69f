"""`topkp crossover` and `topkp tune`, on rows small enough to be quick."""

import json
import os
import subprocess

import numpy as np
import pytest

SMALL = ["--quick", "--vocab", 2000]


def test_crossover_measures_both_and_prices_a_threshold(topkp):
    axes = ["--vocab", "2000,3000", "--k", "2,1000", "--against", 100, "--processes", 6]
    result = json.loads(topkp("crossover", "llama_heap", "llama_bucket", *axes, "--json").stdout)
    assert [duel["vocab"] for duel in result["duels"]] == [2000, 3000]
    for duel in result["duels"]:
        values = [point["value"] for point in duel["points"]]
        assert values == sorted(set(values))
        assert {2, 64, 100, 1000} <= set(values)
        assert duel["against"]["threshold"] == 100
        for crossing in duel["crossings"]:
            order = [crossing[key] for key in ("tie_low", "low", "threshold", "high", "tie_high")]
            assert order == sorted(order)


def test_crossover_along_p_between_instruction_sets(topkp):
    axes = ["--vocab", 500, "--p", "0.8,0.9", "--points", "--processes", 6]
    printed = topkp("crossover", *axes, "--", "radix:scalar", "radix").stdout
    assert "top-p, 500 logits, model" in printed
    assert "p = 0.8" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["crossover", "sort"], "KERNEL KERNEL"),
        (["crossover", "sort", "quick"], "quick"),
        (["crossover", "sort", "radix:sse"], "sse"),
        (["crossover", "sort", "read"], "no code"),
        (["crossover", "sort", "radix", "--job", "softmax"], "softmax"),
        (["crossover", "sort", "radix", "--against", 0.9], "--job top-p"),
        (["crossover", "sort", "radix", "--vocab", 10, "--k", 40], "below the vocabulary"),
        (["crossover", "sort", "radix", "--dtype", "all"], "one value"),
        (["crossover", "sort", "radix", "--processes", 2], "--processes"),
        (["tune"], "--out"),
        (["tune", "--out", "p", "--model", "llama9"], "llama3"),
        (["tune", "--out", "p", "--kernel", "llama_heap"], "library's kernels"),
        (["tune", "--out", "p", "--p", 1], "nothing to tune"),
        (["tune", "--header", "h", "--name", "a[1]; int b"], "C identifier"),
    ],
)
def test_wrong_usage_names_its_cause(topkp, tmp_path, arguments, cause):
    (line,) = topkp(*arguments, cwd=tmp_path, status=2).stderr.splitlines()
    assert cause in line
    assert os.listdir(tmp_path) == []


def test_an_unwritable_profile_is_refused_before_anything_else(topkp, tmp_path):
    for option in ("--out", "--header"):
        result = topkp("tune", option, tmp_path / "no" / "file", "--logits", "none.npy", status=1)
        assert "no/file" in result.stderr


def test_a_profile_covers_the_range_and_changes_no_answer(topkp, tmp_path):
    path = tmp_path / "deploy.json"
    result = json.loads(topkp("tune", *SMALL, "--out", path, "--json").stdout)
    profile = json.loads(path.read_text())
    assert profile == result["profile"]
    ks = [rule["k"] for rule in profile["rules"] if "k" in rule]
    ps = [rule["p"] for rule in profile["rules"] if "p" in rule]
    assert [low for low, _ in ks] + [4194305] == [1] + [high + 1 for _, high in ks]
    assert [low for low, _ in ps] + [1] == [0] + [high for _, high in ps]
    assert {check["axis"] for check in result["checks"]} == {"k", "p"}
    assert not {check["value"] for check in result["checks"]} & {1, 4, 16, 64, 256, 0.8, 0.95}

    np.save(tmp_path / "rows.npy", np.random.default_rng(1).normal(size=(8, 2000)))
    sample = ["sample", tmp_path / "rows.npy", "--top-k", 300, "--seed", 1]
    tuned = topkp(*sample, "--profile", path)
    assert (tuned.stdout, tuned.stderr) == (topkp(*sample).stdout, "")


def test_the_choice_can_be_restricted(topkp, tmp_path):
    path = tmp_path / "deploy.json"
    axes = ["--kernel", "partial_sort,bucket128", "--isa", "scalar", "--k", "5,500"]
    printed = topkp("tune", *SMALL, *axes, "--dtype", "bf16", "--out", path).stdout
    rules = json.loads(path.read_text())["rules"]
    assert {rule["kernel"] for rule in rules} <= {"partial_sort", "bucket128"}
    assert {(rule["isa"], rule["dtype"]) for rule in rules} == {("scalar", "bfloat16")}
    assert (rules[0]["k"][0], rules[-1]["k"][1]) == (5, 500)
    assert "llama.cpp's rule" in printed


def test_a_preset_gives_its_vocabulary(topkp, tmp_path):
    axes = ["--quick", "--model", "Llama-2", "--k", 40, "--kernel", "radix"]
    result = json.loads(topkp("tune", *axes, "--out", tmp_path / "p", "--json").stdout)
    assert result["profile"]["tuned_for"]["vocab"] == [32000]


def test_the_header_holds_the_profiles_rules_whatever_the_file_is_called(topkp, root, tmp_path):
    logits = tmp_path / 'a*\\\n#error "x" ??.npy'
    np.save(logits, np.random.default_rng(1).normal(size=(6, 900)).astype(np.float16))
    outputs = ["--out", tmp_path / "p.json", "--header", tmp_path / "rules.h", "--name", "mine"]
    topkp("tune", "--quick", "--logits", logits, *outputs)
    (tmp_path / "main.c").write_text("""
        #include "rules.h"
        #include <stdio.h>
        int main(void) {
            for (const tkp_rule *r = mine; r < mine + mine_count; r++)
                printf("[[%zu, %zu], [%.17g, %.17g], \\"%s\\", \\"%s\\"]\\n", r->vocab_min,
                       r->vocab_max, r->low, r->high, r->kernel, r->isa);
        }""")
    rules = json.loads((tmp_path / "p.json").read_text())["rules"]
    expected = [[r["vocab"], r.get("k", r.get("p")), r["kernel"], r["isa"]] for r in rules]
    for language in ("c", "c++"):
        flags = ["-x", language, "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{root}/include"]
        subprocess.run(["cc", *flags, "main.c", "-o", "main"], cwd=tmp_path, check=True)
        printed = subprocess.check_output([tmp_path / "main"], text=True)
        assert [json.loads(line) for line in printed.splitlines()] == expected


@pytest.mark.parametrize("kind", ["performance", "efficiency"])
def test_a_hybrid_cpus_profile_records_the_kind_of_core(topkp, root, tmp_path, kind):
    env = {**os.environ, "HWLOC_XMLFILE": str(root / "tests/measure/hybrid.xml")}
    cpu = ["--cpu", kind] if kind == "efficiency" else []
    topkp("tune", *SMALL, "--k", 5, "--kernel", "radix", *cpu, "--out", tmp_path / "p", env=env)
    assert json.loads((tmp_path / "p").read_text())["machine"]["core"] == kind
