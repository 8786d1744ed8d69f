"""Nothing is lost: interruptions, earlier results, full disks and restricted machines."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest

TINY = ("--quick", "--vocab", "1000", "--k", "5", "--kernel", "auto")
LONGER = ("--quick", "--vocab", "1000", "--k", "1..60:1", "--kernel", "auto")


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
    assert sum("topkp" in entry for entry in after["benchmarks"]) == 61
    times = {(e["name"], e.get("repetition_index")): e["real_time"] for e in after["benchmarks"]}
    for entry in before["benchmarks"]:
        assert times[entry["name"], entry.get("repetition_index")] == entry["real_time"]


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


@pytest.mark.parametrize(
    ("cpu", "index", "kind"),
    [
        ([], 2, "performance"),
        (["--cpu", "efficiency"], 0, "efficiency"),
        (["--cpu", 1], 1, "efficiency"),
    ],
)
def test_a_hybrid_cpu_that_cannot_be_pinned(topkp, root, tmp_path, cpu, index, kind):
    environment = {**os.environ, "HWLOC_XMLFILE": str(root / "tests/measure/hybrid.xml")}
    result = topkp("sweep", "--out", tmp_path, *TINY, *cpu, env=environment)
    assert "cannot be pinned" in result.stderr
    machine = load(tmp_path)["context"]["topkp"]["machine"]
    assert (machine["cpu_index"], machine["core_kind"], machine["pinned"]) == (index, kind, False)
