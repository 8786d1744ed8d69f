"""`topkp compare` on made-up sweeps, and Google Benchmark's compare.py on real ones."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import COSTS, cell, usual_cells, write_sweep

QUIET = ("tie", "inconclusive")
COMPARE_PY = Path("/usr/share/benchmark/compare.py")


@pytest.fixture
def before(tmp_path):
    return write_sweep(tmp_path / "before", usual_cells(), cell_noise=0.02)


def marked(topkp, *arguments, status=0):
    result = topkp("compare", *arguments, "--json", "--fail-on-regression", status=status)
    cells = json.loads(result.stdout)["cells"]
    return {(c["contender"], c["value"]): c["verdict"] for c in cells if c["verdict"] not in QUIET}


def test_noise_between_runs_passes(topkp, before, tmp_path):
    for seed in range(2, 8):
        after = write_sweep(tmp_path / str(seed), usual_cells(), seed=seed, cell_noise=0.02)
        assert len(marked(topkp, before, after)) <= 1


def test_noisy_runs_that_hide_a_slower_kernel_do_not_pass(topkp, tmp_path):
    cells = usual_cells(scale=lambda contender, _: 1.5 if contender == "radix" else 1)
    for seed in range(1, 9, 2):
        before = write_sweep(tmp_path / f"a{seed}", usual_cells(), seed=seed, sample_noise=0.5)
        after = write_sweep(tmp_path / f"b{seed}", cells, seed=seed + 1, sample_noise=0.5)
        topkp("compare", before, after, "--fail-on-regression", status=1)
        topkp("compare", before, after)


def test_sweeps_that_hardly_pair_do_not_pass(topkp, before, tmp_path):
    few = write_sweep(tmp_path / "few", usual_cells()[:2])
    assert (
        "not in the second"
        in topkp("compare", before, few, "--fail-on-regression", status=1).stderr
    )
    assert "only 2 cells" in topkp("compare", few, before, "--fail-on-regression", status=1).stderr


def test_a_wrong_cell_comes_with_its_fault(topkp, tmp_path):
    right = write_sweep(tmp_path / "right", [cell("radix", 10, k=5)])
    wrong = write_sweep(tmp_path / "wrong", [cell("radix", None, k=5)])
    (change,) = json.loads(topkp("compare", right, wrong, "--json").stdout)["cells"]
    assert (change["verdict"], change["fault"]) == ("wrong", "no")
    assert "Wrong answers" in topkp("compare", right, wrong).stdout


def test_a_later_release_may_add_cells(topkp, before, tmp_path):
    more = [*usual_cells(), cell("auto", 5, job="request", k=40, history=64)]
    assert marked(topkp, before, write_sweep(tmp_path / "after", more, format=2)) == {}


def test_real_differences_are_marked_and_a_slow_down_fails(topkp, before, tmp_path):
    changes = {("radix", 64): 1.4, ("bucket128", 1): 0.5}
    cells = usual_cells(scale=lambda contender, k: changes.get((contender, k), 1))
    after = write_sweep(tmp_path / "after", cells, seed=2, cell_noise=0.02)
    expected = {("radix", 64): "slower", ("bucket128", 1): "faster"}
    assert marked(topkp, before, after, status=1) == expected
    assert marked(topkp, before, after, "--tolerance", 50) == expected
    assert "slower, regression" in topkp("compare", before, after).stdout
    assert "| k = 64 | radix |" in topkp("compare", before, after, "--markdown").stdout


def test_a_slow_down_of_every_kernel_is_not_taken_for_noise(topkp, before, tmp_path):
    cells = usual_cells(scale=lambda contender, _: 1.3 if contender in COSTS else 1)
    assert len(marked(topkp, before, write_sweep(tmp_path / "after", cells), status=1)) == 36


def test_a_machine_that_slowed_as_a_whole_proves_nothing(topkp, before, tmp_path):
    after = write_sweep(tmp_path / "after", usual_cells(scale=lambda *_: 1.3), seed=2)
    assert "too noisy" in topkp("compare", before, after, "--fail-on-regression", status=1).stderr


def test_a_slow_down_too_small_for_one_cell_shows_in_all_of_a_kernels(topkp, tmp_path):
    cells = usual_cells(scale=lambda contender, _: 1.15 if contender == "bucket128" else 1)
    before = write_sweep(tmp_path / "before", usual_cells(), sample_noise=0.05)
    after = write_sweep(tmp_path / "after", cells, seed=2, sample_noise=0.05)
    assert len(marked(topkp, before, after, status=1)) < 5
    found = json.loads(topkp("compare", before, after, "--json").stdout)["contenders"]
    assert [name for name in found if found[name]["is_regression"]] == ["bucket128"]


def test_further_runs_tell_one_run_from_the_build(topkp, tmp_path):
    def run(name, time, **context):
        return write_sweep(tmp_path / name, [cell("radix", time, k=5)], **context)

    fast, fast_too, slow, slow_too = run("a", 10), run("b", 10), run("c", 14), run("d", 14)
    assert marked(topkp, fast, slow, "--before", slow_too, "--after", fast_too, status=1) == {}
    assert marked(topkp, fast, slow, "--before", fast_too, "--after", slow_too, status=1)
    other = run("e", 10, build={"id": "other"})
    assert "no repeat" in topkp("compare", fast, slow, "--after", other, status=1).stderr


def test_time_that_a_bare_read_lost_too_is_not_the_kernels(topkp, tmp_path):
    def sweep(name, read, **context):
        cells = [cell("read", read, job="limit", kind="limit"), cell("radix", read + 1, k=5)]
        return write_sweep(tmp_path / name, cells, **context)

    before = sweep("before", 2)
    assert marked(topkp, before, sweep("after", 3), status=1) == {}
    assert ("radix", 5) in marked(topkp, before, sweep("other", 3, cpu="Other"), status=1)


def test_a_slower_peer_is_marked_but_is_no_regression(topkp, tmp_path):
    before = write_sweep(tmp_path / "before", usual_cells())
    cells = usual_cells(scale=lambda contender, _: 2 if contender == "llama_heap" else 1)
    after = write_sweep(tmp_path / "after", cells, build={"flags": "-O0"})
    found = marked(topkp, before, after)
    assert {contender for contender, _ in found} == {"llama_heap"}


def test_a_wrong_answer_or_a_sweep_cut_short_fails(topkp, before, tmp_path):
    wrong = write_sweep(tmp_path / "wrong", [cell("radix", None, k=64)])
    assert marked(topkp, before, wrong, status=1) == {("radix", 64): "wrong"}
    short = write_sweep(tmp_path / "short", usual_cells()[:5], complete=False)
    assert marked(topkp, before, short, status=1) == {}


def test_machines_are_paired_by_their_best_instruction_sets(topkp, before, tmp_path):
    arm = write_sweep(tmp_path / "arm", [cell("radix", 90, k=64, isa="neon")], isas="scalar neon")
    assert marked(topkp, before, arm, status=1) == {("radix", 64): "faster"}


def test_sweeps_with_nothing_in_common_are_refused(topkp, before, tmp_path):
    other = write_sweep(tmp_path / "other", [cell("radix", 90, k=3)])
    assert "no cell in common" in topkp("compare", before, other, status=1).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--k 40", "two libraries"),
        ("--json --markdown", "not both"),
        ("--tolerance 2", "at least 5"),
    ],
)
def test_wrong_usage_names_its_cause(topkp, before, options, cause):
    assert cause in topkp("compare", before, before, *options.split(), status=2).stderr
    assert "one of each" in topkp("compare", before, "libtopkp.so", status=2).stderr


@pytest.mark.skipif(not COMPARE_PY.exists(), reason="needs Debian's libbenchmark-tools")
def test_google_benchmarks_compare_py_reads_our_files(topkp, tmp_path):
    files = [tmp_path / name / "sweep.json" for name in ("a", "b")]
    for file in files:
        axes = ["--kernel", "radix", "--vocab", 1000, "--k", "5,50"]
        topkp("sweep", "--quick", *axes, "--out", file.parent)
    dump = tmp_path / "diff.json"
    command = [sys.executable, "-B", COMPARE_PY, "--dump_to_json", dump, "benchmarks", *files]
    subprocess.run(command, check=True, capture_output=True)
    theirs = [
        1 + entry["measurements"][0]["time"]
        for entry in json.loads(dump.read_text())
        if "radix" in entry["name"] and entry["aggregate_name"] == "median"
    ]
    cells = json.loads(topkp("compare", *files, "--json").stdout)["cells"]
    ours = [c["after"] / c["before"] for c in cells if c["contender"] == "radix"]
    assert len(ours) == 2
    assert sorted(theirs) == pytest.approx(sorted(ours), rel=1e-3)
