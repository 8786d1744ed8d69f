"""topkp top-k, apply and sample: their parameters and what they print."""

import json

import numpy as np
import pytest
from logit_files import exact_logits, save_npy


@pytest.fixture
def saved(tmp_path):
    return lambda rows: save_npy(tmp_path / "logits.npy", np.float32(rows))


def kept(topkp, path, *options):
    lines = topkp("apply", path, *options).stdout.splitlines()
    return [[i for i, logit in enumerate(line.split()) if logit != "-inf"] for line in lines]


def test_top_k_ranks_clamps_and_pads(topkp, saved):
    path = saved([[2, 0.5, 2], [-np.inf, np.inf, -np.inf]])
    assert topkp("top-k", path, "-k", 2**31).stdout == "0:2 2:2 1:0.5\n1:inf -1:-inf -1:-inf\n"
    assert json.loads(topkp("top-k", path, "--top-k", "1,2", "--json").stdout) == {
        "dtype": "float32",
        "shape": [2, 3],
        "rows": [
            {"status": "ok", "ids": [0], "logits": [2]},
            {"status": "ok", "ids": [1, -1], "logits": ["inf", "-inf"]},
        ],
    }


def test_printed_logits_read_back_exactly(topkp, saved):
    logits = np.float32(np.random.default_rng(1).normal(0, 30, 500))
    assert np.array_equal(np.float32(topkp("apply", saved(logits)).stdout.split()), logits)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [0, 1, 2, 3]),
        ("--top-k -1", [0, 1, 2, 3]),
        ("--top-k 1e30", [0, 1, 2, 3]),
        ("--top-k 2", [0, 1]),
        ("--top-k 2 --ties keep", [0, 1, 2]),
        ("--top-p 0.7", [0, 1]),
        ("--min-p 0.3", [0, 1, 2]),
        ("--top-p 0 --min-keep 3", [0, 1, 2]),
        ("--temperature 0", [0]),
        ("--top-p 0.7 --temperature 0.2", [0]),
        ("--top-p 0.7 --temperature 0.2 --temperature-last", [0, 1]),
    ],
)
def test_each_parameter(topkp, saved, options, expected):
    assert kept(topkp, saved(np.log([0.5, 0.2, 0.2, 0.1])), *options.split()) == [expected]


def test_a_value_for_each_row(topkp, saved):
    path = saved(np.arange(1, 13).reshape(3, 4))
    assert kept(topkp, path, "--top-p", "0.2,0.4,0.6", "--top-k", "1, 2, 3") == [[3]] * 3
    path = saved(np.zeros((2100, 3)))  # more than one window
    k = np.random.default_rng(2).integers(1, 4, 2100).tolist()
    assert list(map(len, kept(topkp, path, "-k", ",".join(map(str, k)), "-t", 2))) == k


def test_sample_prints_one_id_a_line(topkp, saved):
    path = saved([[0, 0, 0, 0]] * 3)
    assert topkp("sample", path, "--uniform", "0,0.3,0.99").stdout == "0\n1\n3\n"
    assert topkp("sample", path, "--uniform", 0.6).stdout == "2\n2\n2\n"


def test_a_fresh_seed_is_reported_and_repeats_the_draws(topkp, saved):
    path = saved(np.zeros((3000, 4)))
    first, second = (json.loads(topkp("sample", path, "--json").stdout) for _ in range(2))
    assert first["rows"] != second["rows"]
    tokens = [row["token"] for row in first["rows"]]
    assert topkp("sample", path, "--seed", first["seed"]).stdout.split() == list(map(str, tokens))
    assert tokens[:900] != tokens[1024:1924]
    assert np.bincount(tokens).min() > 600


def test_speed_options_leave_the_answer_alone(topkp, saved, tmp_path):
    profile = tmp_path / "profile.json"
    rules = [{"p": [0, 1], "kernel": "radix"}]
    fields = {"format": "topkp-profile", "version": 1, "machine": {"cpu": "Other"}, "rules": rules}
    profile.write_text(json.dumps(fields))
    command = ["sample", saved(exact_logits(40, 5000)), "--top-p", 0.9, "--seed", 2**64 - 1]
    expected = topkp(*command).stdout
    for option in [("--kernel", "sort"), ("--isa", "scalar"), ("--threads", 3)]:
        assert topkp(*command, *option).stdout == expected
    tuned = topkp(*command, "--profile", profile)
    assert tuned.stdout == expected
    assert "Other" in tuned.stderr
    profile.write_text("{")
    assert str(profile) in topkp(*command, "--profile", profile, status=1).stderr


def test_bad_rows_leave_the_others_complete(topkp, saved):
    path = saved([[1, 9], [np.nan, 2], [-np.inf, -np.inf], [9, 1]])
    result = topkp("sample", path, "--top-k", 1, status=1)
    assert result.stdout == "1\n-1\n-1\n0\n"
    assert [line[:6] for line in result.stderr.splitlines()[:2]] == ["row 1:", "row 2:"]
    assert "2 of 4" in result.stderr
    assert topkp("top-k", path, "-k", 1, status=1).stdout == "1:9\n-1:-inf\n-1:-inf\n0:9\n"
    rows = json.loads(topkp("apply", path, "-k", 1, "--json", status=1).stdout)["rows"]
    assert [row["status"] for row in rows] == ["ok", "nan", "masked", "ok"]
    assert [row["logits"] for row in rows[:2]] == [["-inf", 9], ["nan", 2]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("sample --top-p nan", "top_p"),
        ("sample --top-p 0.5,0.5,2", "row 2"),
        ("sample --top-p 0,9", "top_p"),
        ("sample --top-p 90%", "'90%' is not a number"),
        ("sample --top-p 0.5,0.5", "each of the 3 rows"),
        ("sample --top-p 0.5,,0.5", "'' is not a number"),
        ("sample --top-p 1,1 --top-k 1,2,3", "--top-p has 2 values"),
        ("sample --top-k 1.5", "whole number"),
        ("apply --min-p -0.1", "min_p"),
        ("apply --temperature -1", "temperature"),
        ("apply --temperature 1e-999", "temperature"),
        ("apply --min-keep 0", "min_keep"),
        ("apply --ties keeps", "exact or keep"),
        ("sample --uniform 1", "uniform"),
        ("sample --uniform 0.5 --seed 1", "not both"),
        ("sample --seed -1", "--seed"),
        ("sample --seed 18446744073709551616", "--seed"),
        ("sample --kernel quick", "quick"),
        ("sample --isa mmx", "mmx"),
        ("sample --threads 0", "--threads"),
        ("sample --top-k 2 --threads two", "--threads two"),
        ("sample --top-k 2 --threads=two", ": --threads=two"),
        ("top-k", "--top-k"),
        ("top-k --top-k 0", "k"),
        ("top-k --top-k 1 --top-p 0.5", "--top-p"),
    ],
)
def test_wrong_usage_is_one_line_and_no_output(topkp, saved, arguments, words):
    command, *options = arguments.split()
    result = topkp(command, saved(np.zeros((3, 4))), *options, status=2)
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert words in result.stderr.removeprefix(f"topkp {command}")


@pytest.mark.parametrize("command", ["top-k", "apply", "sample"])
def test_the_example_in_the_help_runs(topkp, saved, tmp_path, command):
    saved([1, 2, 3])
    example = topkp(command, "--help").stdout.splitlines()[-1].split()
    assert example[:2] == ["topkp", command]
    topkp(*example[1:], cwd=tmp_path)
