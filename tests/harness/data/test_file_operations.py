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


def test_a_row_draws_by_its_seed_and_step(topkp, saved):
    def draws(rows, *options):
        return topkp("sample", saved(np.zeros((rows, 50_000))), *options).stdout.split()

    first, second = draws(8, "--seed", 11), draws(8, "--seed", 2**64 - 1)
    assert len(set(first + second)) == 16
    assert draws(1, "--seed", 11, "--step", 7) == [first[7]]
    seeds = f"11,{2**64 - 1}"
    assert draws(2, "--seed", seeds, "--step", "5,2") == [first[5], second[2]]
    assert draws(2, "--seed", seeds, "--step", 3) == [first[3], second[3]]
    assert draws(2, "--seed", seeds) == [first[0], second[1]]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_raw_log_probabilities_ignore_edits_and_filters(topkp, tmp_path, dtype):
    logits = exact_logits(1100, 9)  # more than one window
    path = save_npy(tmp_path / "logits.npy", logits.astype(dtype))
    command = ["sample", path, "-k", 5, "-t", 3, "--logit-bias", "1:4", "--seed", 1]
    rows = json.loads(topkp(*command, "--logprobs", 3, "--json").stdout)["rows"]
    tokens = [row["token"] for row in rows]
    assert list(map(str, tokens)) == topkp(*command).stdout.split()
    expected = logits - np.logaddexp.reduce(np.float64(logits), 1, keepdims=True)
    best = np.argsort(-logits, 1, kind="stable")[:, :3]
    assert [row["top_ids"] for row in rows] == best.tolist()
    for key, values in [
        ("logprob", expected[range(len(rows)), tokens]),
        ("top_logprobs", np.take_along_axis(expected, best, 1)),
    ]:
        np.testing.assert_allclose([row[key] for row in rows], values, atol=5e-5)


def test_sampled_log_probabilities_as_text(topkp, saved):
    path = saved([[5, 5, 0], [0, 1, 2], [np.nan, 1, 2]])
    options = ["-k", "2,1,1", "--uniform", 0.7, "--logprobs", "9,0,1", "--logprobs-of", "sampled"]
    lines = topkp("sample", path, *options, status=1).stdout.splitlines()
    pairs = [[list(map(float, pair.split(":"))) for pair in line.split()] for line in lines]
    half = np.log(0.5)
    np.testing.assert_allclose(pairs[0], [[1, half], [0, half], [1, half], [-1, -np.inf]], 1e-4)
    assert pairs[1] == [[2, 0]]
    assert lines[2] == "-1:nan -1:-inf"


def test_speed_options_leave_the_answer_alone(topkp, saved, has_threads, tmp_path):
    profile = tmp_path / "profile.json"
    rules = [{"p": [0, 1], "kernel": "radix"}]
    fields = {"format": "topkp-profile", "version": 1, "machine": {"cpu": "Other"}, "rules": rules}
    profile.write_text(json.dumps(fields))
    command = ["sample", saved(exact_logits(40, 5000)), "--top-p", 0.9, "--seed", 2**64 - 1]
    expected = topkp(*command).stdout
    for option in [
        ("--kernel", "sort"),
        ("--isa", "scalar"),
        ("--threads", 3 if has_threads else 1),
    ]:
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
        ("sample --top-p 0,9", "--top-p has 2 values"),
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
        ("sample --step 1", "--step needs --seed"),
        ("sample --seed 1 --step 1.5", "--step"),
        ("sample --seed 1,2", "each of the 3 rows"),
        ("sample --logprobs -1", "at least 0"),
        ("sample --logprobs-of raw", "needs --logprobs"),
        ("sample --logprobs 1 --logprobs-of cooked", "raw or sampled"),
        ("apply --logprobs 1", "--logprobs"),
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
