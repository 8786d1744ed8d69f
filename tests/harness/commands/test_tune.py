"""topkp tune, on rows small enough to be quick."""

import json
import os
import subprocess

import numpy as np
import pytest

SMALL = ["--quick", "--vocab", 2000, "--cache", "warm"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tune"], "--out"),
        (["tune", "--out", "p", "--model", "llama9"], "llama3"),
        (["tune", "--out", "p", "--kernel", "llama_heap"], "library's kernels"),
        (["tune", "--out", "p", "--p", 1], "nothing to tune"),
        (["tune", "--header", "h", "--name", "a[1]; int b"], "C identifier"),
        (["tune", "--header", "h", "--name", "int"], "'int'"),
        (["tune", "--out", "p", "--job", "top_p", "--k", 5], "no effect"),
        (["tune", "--out", "p", "--job", "top_k", "--temperature", 0.5], "no effect"),
        (["tune", "--out", "p", "--dist", "gpt2", "--vocab", 32000], "no effect"),
    ],
)
def test_wrong_usage_names_its_cause(topkp, tmp_path, arguments, cause):
    (line,) = topkp(*arguments, cwd=tmp_path, status=2).stderr.splitlines()
    assert cause in line
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("option", ["--out", "--header"])
def test_an_unwritable_output_is_refused_before_measuring(topkp, tmp_path, option):
    (line,) = topkp("tune", option, tmp_path / "no" / "file", status=1).stderr.splitlines()
    assert "no/file" in line


def test_no_output_replaces_an_input_or_the_other(topkp, tmp_path):
    rows = tmp_path / "rows.bin"
    np.arange(600, dtype=np.float32).tofile(rows)
    (tmp_path / "link").symlink_to(rows)
    saved = rows.read_bytes()
    logits = ["--logits", rows, "--vocab", 200, "--dtype", "float32"]
    for outputs in (["--out", rows], ["--header", "link"], ["--out", "p", "--header", "./p"]):
        assert topkp("tune", *logits, *outputs, cwd=tmp_path, status=None).returncode != 0
    assert rows.read_bytes() == saved
    assert sorted(os.listdir(tmp_path)) == ["link", "rows.bin"]


def test_a_profile_covers_the_range_and_changes_no_answer(topkp, tmp_path):
    path = tmp_path / "deploy.json"
    result = json.loads(topkp("tune", *SMALL, "--out", path, "--json").stdout)
    profile = json.loads(path.read_text())
    assert profile["rules"] == result["profile"]["rules"]
    assert profile["steadiness"]["state"] in ("steady", "busy", "noisy")
    ks = [rule["k"] for rule in profile["rules"] if "k" in rule]
    ps = [rule["p"] for rule in profile["rules"] if "p" in rule]
    assert [low for low, _ in ks] + [4194305] == [1] + [high + 1 for _, high in ks]
    assert [low for low, _ in ps] + [1] == [0] + [high for _, high in ps]
    assert {check["axis"] for check in result["checks"]} == {"k", "p"}
    assert {check["value"] for check in result["checks"]} - {1, 4, 16, 64, 256, 1024, 0.8, 0.95}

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


def test_a_preset_gives_its_vocabulary_and_the_state_is_an_engines(topkp, tmp_path):
    axes = ["--quick", "--model", "Llama-2", "--k", 40, "--kernel", "radix"]
    result = json.loads(topkp("tune", *axes, "--out", tmp_path / "p", "--json").stdout)
    assert result["profile"]["tuned_for"]["vocab"] == [32000]
    assert result["profile"]["tuned_for"]["cache"] == "engine"


def test_the_header_holds_the_profiles_rules_whatever_the_file_is_called(topkp, root, tmp_path):
    logits = tmp_path / 'a*\\\n#error "x" ??.npy'
    np.save(logits, np.random.default_rng(1).normal(size=(6, 900)).astype(np.float16))
    outputs = ["--out", tmp_path / "p.json", "--header", tmp_path / "rules.h", "--name", "mine"]
    topkp("tune", "--quick", "--cache", "warm", "--logits", logits, *outputs)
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
