"""Nothing is lost: interruptions, earlier results, full disks and restricted machines."""

import json
import os
import resource
import shlex
import signal
import subprocess
import time

import numpy as np
import pytest

TINY = ("--quick", "--vocab", "1000", "--k", "5", "--kernel", "auto")
LONGER = ("--quick", "--vocab", "1000..1019:1", "--k", "1", "--kernel", "auto")


def load(folder):
    return json.loads((folder / "sweep.json").read_text())


def start_and_stop(topkp, folder, stop):
    """Sends the signal once some cells are on disk, and returns the status and standard error."""
    command = [topkp.path, "sweep", "--out", folder, "--label", "kept", *LONGER]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        while not ((folder / "sweep.json").exists() and load(folder)["benchmarks"]):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(stop)
        return process.wait(), process.stderr.read()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_resume_goes_on_from_the_finished_cells(topkp, tmp_path, stop):
    status, errors = start_and_stop(topkp, tmp_path, stop)
    assert stop == signal.SIGKILL or (status == 1 and "--resume" in errors)
    before = load(tmp_path)
    assert not before["context"]["topkp"]["complete"]

    topkp("sweep", "--resume", "--out", tmp_path)
    after = load(tmp_path)
    assert after["context"]["topkp"]["complete"]
    assert after["context"]["topkp"]["label"] == "kept"
    assert sum("topkp" in entry for entry in after["benchmarks"]) == 40
    times = {(e["name"], e.get("repetition_index")): e["real_time"] for e in after["benchmarks"]}
    kept = [entry for entry in before["benchmarks"] if entry["run_type"] == "iteration"]
    assert kept
    assert all(times[e["name"], e["repetition_index"]] == e["real_time"] for e in kept)


def test_the_hint_to_resume_can_be_pasted(topkp, tmp_path):
    folder = tmp_path / "my sweep's $HOME"
    _, errors = start_and_stop(topkp, folder, signal.SIGINT)
    _, *arguments = shlex.split(errors[errors.index("topkp sweep --resume") :])
    topkp(*arguments)
    assert load(folder)["context"]["topkp"]["complete"]


@pytest.mark.parametrize("option", ["--force", "--resume"])
def test_a_second_sweep_into_one_folder_is_refused(topkp, tmp_path, option):
    with subprocess.Popen([topkp.path, "sweep", "--full", "--out", tmp_path]) as first:
        try:
            while not (tmp_path / "sweep.json").exists():
                assert first.poll() is None
                time.sleep(0.002)
            errors = topkp("sweep", "--out", tmp_path, option, *TINY, status=1).stderr
        finally:
            first.kill()
    assert "another topkp" in errors
    topkp("sweep", "--out", tmp_path, "--force", *TINY)


def test_rows_are_known_by_their_checksum(topkp, tmp_path):
    path = tmp_path / "rows.npy"
    for seed, name in enumerate(("before", "after")):
        np.save(path, np.random.default_rng(seed).normal(size=(2, 300)))
        topkp("sweep", "--quick", "--logits", path, "--k", 5, "--out", tmp_path / name)
    resumed = topkp("sweep", "--resume", "--out", tmp_path / "before", status=1)
    assert "rows.npy has changed" in resumed.stderr
    compared = topkp("compare", tmp_path / "before", tmp_path / "after", status=1)
    assert "rows of rows.npy differ" in compared.stderr


def test_resume_with_other_axes_adds_to_the_sweep(topkp, tmp_path):
    topkp("sweep", "--out", tmp_path, *TINY)
    topkp("sweep", "--out", tmp_path, "--resume", *TINY[:3], "--k", 9, "--kernel", "auto")
    assert {e["topkp"]["k"] for e in load(tmp_path)["benchmarks"] if "topkp" in e} == {0, 5, 9}


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        ("machine", "cpu", "another"),
        ("machine", "host", "another"),
        ("machine", "l2_bytes", 1),
        ("build", "id", "another"),
        ("build", "flags", "-O0"),
    ],
)
def test_resume_refuses_another_origin(topkp, tmp_path, part, key, value):
    topkp("sweep", "--out", tmp_path, *TINY)
    saved = load(tmp_path)
    saved["context"]["topkp"][part][key] = value
    (tmp_path / "sweep.json").write_text(json.dumps(saved))
    assert f"another {part}" in topkp("sweep", "--resume", "--out", tmp_path, status=1).stderr
    assert load(tmp_path) == saved


def test_results_are_replaced_only_when_asked(topkp, tmp_path):
    topkp("sweep", "--out", tmp_path, *TINY)
    first = load(tmp_path)
    assert "--force" in topkp("sweep", "--out", tmp_path, *TINY, status=1).stderr
    refused = topkp("sweep", "--out", tmp_path, *TINY, "--resume", "--seed", 2, status=1)
    assert "--seed 1" in refused.stderr
    assert load(tmp_path) == first
    topkp("sweep", "--out", tmp_path, *TINY, "--force")
    assert load(tmp_path) != first


def test_an_unusable_folder_is_refused_before_measuring(topkp, tmp_path):
    (tmp_path / "file").touch()
    result = topkp("sweep", "--full", "--out", tmp_path / "file" / "folder", status=1)
    assert "file" in result.stderr
    assert "measuring" not in result.stderr


def test_a_disk_that_fills_leaves_a_whole_file(topkp, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    result = topkp("sweep", "--out", tmp_path, *LONGER, status=1, preexec_fn=limit_files)
    assert "sweep.json" in result.stderr
    assert os.listdir(tmp_path) == ["sweep.json"]
    assert not load(tmp_path)["context"]["topkp"]["complete"]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cannot restrict the CPUs")
def test_one_cpu_runs_and_says_so(topkp, tmp_path):
    last = max(os.sched_getaffinity(0))
    result = topkp(
        "sweep", "--out", tmp_path, *TINY, preexec_fn=lambda: os.sched_setaffinity(0, {last})
    )
    assert "one CPU" in result.stderr
    assert load(tmp_path)["context"]["topkp"]["machine"]["cpu_index"] == last


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cannot restrict the CPUs")
def test_a_process_on_the_timed_core_is_noticed(topkp, tmp_path):
    core = max(os.sched_getaffinity(0))
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as spinner:
        try:
            os.sched_setaffinity(spinner.pid, {core})
            options = ("--vocab", 32000, "--k", "1..8", "--kernel", "auto,sort", "--cpu", core)
            printed = topkp("sweep", "--out", tmp_path, *options, "--json").stdout
        finally:
            spinner.kill()
    assert json.loads(printed)["findings"]["steadiness"]["state"] != "steady"
    assert load(tmp_path)["context"]["topkp"]["interference"]["preempted_calls"] > 0
