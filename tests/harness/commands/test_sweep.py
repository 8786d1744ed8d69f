"""topkp sweep: its grid, its file and its refusals."""

import json
import os
import pty
import re

import numpy as np
import pytest

SMALL = ("--quick", "--vocab", 1000)


def plan(topkp, *options):
    return json.loads(topkp("sweep", "--dry-run", "--json", *options).stdout)["cells"]


def sweep(topkp, folder, *options):
    return json.loads(topkp("sweep", "--json", "--out", folder, *options).stdout)["cells"]


def values(cells, axis):
    return {cell[axis] for cell in cells if cell["job"] != "limit"}


@pytest.mark.parametrize("depth", [["--quick"], [], ["--full"]])
def test_the_standard_grids_vary_every_axis(topkp, has_threads, depth):
    cells = plan(topkp, *depth)
    listing = json.loads(topkp("list", "--json").stdout)
    assert values(cells, "contender") > {kernel["name"] for kernel in listing["kernels"]}
    assert values(cells, "isa") == set(listing["isas"])
    assert values(cells, "dist") > {"model", "gpt2", "ascending"}
    assert values(cells, "vocab") > {32000, 128256, 262144}
    assert values(cells, "cache") == {"warm", "cold", "engine"}
    assert len(values(cells, "job")) == 9
    assert len(values(cells, "dtype")) == 3
    assert len(values(cells, "batch")) > 1
    assert max(values(cells, "threads")) == min(
        listing["machine"]["cpus"], 16 if has_threads else 1
    )
    assert values(cells, "half") == {"tuning"}
    assert len({cell["name"] for cell in cells}) == len(cells)


def test_axes_make_one_cross_product_with_its_limit(topkp):
    cells = plan(topkp, "--vocab", "300,1k", "--k", "1,100..400", "--k", 7, "--kernel", "radix")
    pairs = {(cell["vocab"], cell["k"]) for cell in cells if cell["job"] == "top_k"}
    assert pairs == {(v, k) for v in (300, 1000) for k in (1, 7, 100, 200, 400) if k <= v}
    assert [cell["contender"] for cell in cells if cell["job"] != "top_k"] == ["read", "read"]


def test_bucket_parameters_vary_only_the_bucket_kernel(topkp, tmp_path):
    buckets = ("--buckets", "16,128", "--bucket-range", "-10..10,-20..30")
    cells = sweep(topkp, tmp_path, *SMALL, "--k", 200, "--kernel", "bucket128,sort", *buckets)
    assert [cell["contender"] for cell in cells] == ["bucket128"] * 4 + ["sort", "read"]


def test_every_job_is_timed_on_batches_of_half_floats(topkp, has_threads, tmp_path):
    axes = ("--job", "all", "--k", 5, "--p", 0.9, "--dtype", "bf16", "--batch", 3)
    cells = sweep(topkp, tmp_path, *SMALL, "--kernel", "auto", "--threads", 1 + has_threads, *axes)
    assert len(values(cells, "job")) == 9
    assert all(cell["median_us"] > 0 and cell["tail_us"] > 0 for cell in cells)


def test_the_file_is_google_benchmarks(topkp, tmp_path):
    options = (*SMALL, "--k", 5, "--kernel", "radix", "--cache", "all", "--seed", 9)
    printed = topkp("sweep", "--out", tmp_path, *options).stdout
    saved = json.loads((tmp_path / "sweep.json").read_text())
    own = saved["context"]["topkp"]
    assert (own["format"], own["seed"], own["complete"]) == (2, "9", True)
    assert "--kernel radix" in own["command"]
    assert own["machine"]["cpu"]
    assert all(own["build"].values())
    for entry in saved["benchmarks"]:
        assert re.match("top_k/radix/|limit/read/", entry["name"])
        assert entry["real_time"] == entry["cpu_time"] > 0
        assert entry["time_unit"] == "us"
    medians = [entry for entry in saved["benchmarks"] if "topkp" in entry]
    assert len(medians) == 6
    assert len(saved["benchmarks"]) == sum(1 + entry["repetitions"] for entry in medians)
    assert "cold" in printed
    assert os.listdir(tmp_path) == ["sweep.json"]


def test_users_logits_keep_their_vocabulary_and_dtype(topkp, tmp_path):
    path = tmp_path / 'my "rows" $<é>\\.npy'
    np.save(path, np.random.default_rng(0).normal(size=(1, 777)).astype(np.float16))
    options = ("--quick", "--logits", path, "--k", 5, "--kernel", "auto", "--half", "all")
    cells = sweep(topkp, tmp_path, "--label", "", *options)
    assert {(c["dist"], c["vocab"], c["dtype"]) for c in cells} == {(path.name, 777, "float16")}
    assert (
        sweep(topkp, tmp_path, "--resume")[0]["name"] == cells[0]["name"]
    )  # reads the command back
    assert plan(topkp, "--resume", "--out", tmp_path) == []


def test_a_contender_can_carry_its_settings(topkp, tmp_path):
    kernels = "bucket128:buckets=16,bucket128:buckets=512:bucket-range=-20..40,radix:scalar"
    options = ("--json", "--out", tmp_path, *SMALL, "--k", 200, "--kernel", kernels)
    (series,) = json.loads(topkp("sweep", *options).stdout)["findings"]["series"]
    assert [line["name"] for line in series["lines"]] == kernels.split(",")


def test_min_p_reaches_the_chain(topkp):
    assert values(plan(topkp, "--job", "chain", "--min-p", 0.05), "min_p") == {0.05}


def test_real_rows_are_broken_down_by_entropy(topkp):
    cells = plan(topkp, "--dist", "gpt2,model", "--p", 0.9, "--entropy", "0.5..10.5:1")
    by_dist = {
        d: values([c for c in cells if c["dist"] == d], "entropy") for d in ("gpt2", "model")
    }
    assert set() < by_dist["gpt2"] < by_dist["model"]


def test_google_benchmarks_variables_have_no_effect(topkp, tmp_path):
    variables = {"BENCHMARK_DRY_RUN": "1", "BENCHMARK_FILTER": "none", "BENCHMARK_LIST_TESTS": "1"}
    options = (*SMALL, "--k", 5, "--kernel", "auto", "--out", tmp_path)
    topkp("sweep", *options, env=os.environ | variables | {"BENCHMARK_REPETITIONS": "3"})
    saved = json.loads((tmp_path / "sweep.json").read_text())
    planned = sum(e["iterations"] for e in saved["benchmarks"] if e["run_type"] == "iteration")
    assert planned <= saved["context"]["topkp"]["interference"]["calls"] < 2 * planned


def test_a_padded_file_is_cut_to_its_vocabulary_unless_that_is_for_other_rows(topkp, tmp_path):
    np.save(tmp_path / "padded.npy", np.random.default_rng(0).normal(size=(2, 1024)))
    options = ("--logits", tmp_path / "padded.npy", "--vocab", 1003, "--k", 5)
    assert values(plan(topkp, *options), "vocab") == {1003}
    assert values(plan(topkp, *options, "--dist", "model"), "vocab") == {1003, 1024}


def test_a_raw_dump_takes_its_shape_from_the_axes(topkp, tmp_path):
    np.arange(600, dtype=np.float32).tofile(tmp_path / "dump.bin")
    shape = ("--vocab", 200, "--dtype", "float32")
    cells = sweep(topkp, tmp_path, "--quick", "--logits", tmp_path / "dump.bin", *shape, "--k", 5)
    assert values(cells, "vocab") == {200}


def test_real_rows_come_with_the_program(topkp, tmp_path):
    cells = sweep(topkp, tmp_path, "--quick", "--dist", "gpt2", "--p", 0.9, "--kernel", "auto")
    assert values(cells, "vocab") == {50257}


def test_each_run_gets_a_folder_of_its_own(topkp, tmp_path):
    for _ in range(2):
        topkp("sweep", *SMALL, "--k", 1, "--kernel", "auto", cwd=tmp_path)
    assert len(list(tmp_path.glob("sweeps/*/sweep.json"))) == 2


def test_a_terminal_gets_a_bar(topkp, tmp_path):
    ours, theirs = pty.openpty()
    topkp("sweep", *SMALL, "--k", 1, "--kernel", "auto", "--out", tmp_path, stderr=theirs)
    assert re.search(r"\[#+ *\] \d+%, \d+:\d\d left", os.read(ours, 4096).decode())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--k 0", "--k"),
        ("--k 8..1", "does not rise"),
        ("--p 1.5", "--p"),
        ("--vocab 32,000", "32000"),
        ("--vocab 128,256", "128256"),
        ("--vocab 32000,151,936", "commas"),
        ("--vocab 32k..262,144", "commas"),
        ("--vocab 5000000", "4194304"),
        ("--kernel quick", "'quick'"),
        ("--isa mmx", "'mmx'"),
        ("--dist cauchy", "'cauchy'"),
        ("--job sorting", "top_k"),
        ("--dtype int8", "int8"),
        ("--bucket-range 5", "-10..10"),
        ("--seed -1", "--seed"),
        ("--cpu 99999", "only CPUs"),
        ("--quick --full", "not both"),
        ("--resume", "--resume needs --out"),
        ("--top-k 40", "'--top-k'; 'topkp sweep --help'"),
        ("--vocab 10 --k 11", "nothing to measure"),
        ("--job softmax --kernel sort", "nothing to measure"),
        ("--vocab 4000000 --batch 64", "limit"),
        ("--k 1..250:1 --vocab 1000..1250:1", "20000 cells"),
        ("--k 1001..1250:1 --vocab 1..250:1 --batch 1..250:1", "20000 cells"),
        ("--job top_k --p 0.9", "--p would have no effect"),
        ("--job top_p --k 5", "--k would have no effect"),
        ("--job top_k --temperature 0.5", "--temperature would have no effect"),
        ("--job chain --history 5", "request"),
        ("--k 5 --kernel radix --buckets 64", "bucket128, llama_bucket"),
        ("--k 5 --kernel bucket128:buckets=8 --buckets 64", "--buckets would have no effect"),
        ("--dist gpt2 --vocab 32000", "keep their own"),
        ("--dist gpt2 --entropy 14", "entropy"),
        ("--tensor logits", "--logits"),
        ("--kernel radix:buckets=64", "no setting"),
        ("--kernel radix:mmx", "'mmx'"),
        ("--times --dry-run", "--times"),
    ],
)
def test_wrong_usage_is_one_line(topkp, tmp_path, options, cause):
    result = topkp("sweep", *options.split(), status=2, cwd=tmp_path)
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert not result.stdout
    assert not os.listdir(tmp_path)
