"""--out writes what its name says, whole or not at all."""

import json
import os
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest
import safetensors.numpy
from logit_files import bfloat16_bits, exact_logits, limited, save_bfloat16, save_npy, save_sparse

LOGITS = exact_logits(2, 3, 2000)
RANKED = np.argsort(-LOGITS, axis=-1, kind="stable")


def best_five(logits):
    masked = np.array(logits)
    np.put_along_axis(masked, RANKED[..., 5:], -np.inf, -1)
    return masked


@pytest.fixture
def source(tmp_path):
    return save_npy(tmp_path / "in.npy", LOGITS)


@pytest.mark.parametrize("dtype", ["<f2", ">f4", "<f8"])
def test_apply_keeps_shape_and_dtype(topkp, tmp_path, dtype):
    logits = LOGITS.astype(dtype)
    if dtype == "<f8":
        logits += 2**-40  # bits that float32 lacks
    path = save_npy(tmp_path / "in.npy", np.asfortranarray(logits))
    readers = {
        "out.npy": np.load,
        "out.safetensors": lambda out: safetensors.numpy.load_file(out)["logits"],
        "out.bin": lambda out: np.fromfile(out, dtype[1:]).reshape(logits.shape),
    }
    for name, read in readers.items():
        assert topkp("apply", path, "-k", 5, "--out", tmp_path / name).stdout == ""
        result = read(tmp_path / name)
        assert result.dtype == np.dtype(dtype[1:])
        assert np.array_equal(result, best_five(logits))


def test_apply_on_bfloat16(topkp, tmp_path):
    path = save_bfloat16(tmp_path / "in.safetensors", LOGITS)
    for name in ["out.npy", "out.bin", "out.safetensors"]:
        topkp("apply", path, "-k", 5, "--out", tmp_path / name)
    expected = best_five(LOGITS)
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)
    assert (tmp_path / "out.bin").read_bytes() == bfloat16_bits(expected).tobytes()
    twin = save_bfloat16(tmp_path / "twin.safetensors", expected)
    assert (tmp_path / "out.safetensors").read_bytes() == twin.read_bytes()


@pytest.mark.parametrize("name", ["in.npy", "npy despite its name.bin"])
def test_apply_onto_its_own_input(topkp, tmp_path, name):
    path = save_npy(tmp_path / name, LOGITS)
    path.chmod(0o640)
    link = tmp_path / "link"
    link.symlink_to(path)
    topkp("apply", path, "-k", 50, "--out", path)
    topkp("apply", path, "-k", 5, "--out", link)
    assert np.array_equal(np.load(path), best_five(LOGITS))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640
    assert len(os.listdir(tmp_path)) == 2


def test_apply_keeps_the_other_tensors(topkp, tmp_path):
    path = tmp_path / "a.safetensors"
    others = {"before": np.arange(30_000), "trailing": np.ones(70_001, np.uint8)}
    safetensors.numpy.save_file({"logits": LOGITS, **others}, path, {"step": "7"})
    topkp("apply", path, "--tensor", "logits", "-k", 5, "--out", path)
    expected = safetensors.numpy.save({"logits": best_five(LOGITS), **others}, {"step": "7"})
    assert path.read_bytes() == expected


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_apply_keeps_the_padding_and_masks_it(topkp, tmp_path, dtype):
    path = save_npy(tmp_path / "a.npy", np.array([[1, 2, 3, 9], [3, 2, 1, np.nan]], dtype))
    printed = topkp("apply", path, "--vocab", 3, "-k", 2, "--out", path, "--json").stdout
    assert json.loads(printed)["shape"] == [2, 3]
    assert np.load(path).tolist() == [[-np.inf, 2, 3, -np.inf], [3, 2, -np.inf, -np.inf]]


@pytest.mark.parametrize("closed", [">&- 2>&-", "<&- >&- 2>&-", "<&- 2>&-"])
def test_messages_do_not_land_in_the_file(topkp, tmp_path, closed):
    path = save_npy(tmp_path / "a.npy", [[1, 2], [np.nan, 3]])
    command = ["sh", "-c", f'"$0" apply "$1" -k 1 --out "$1" {closed}', topkp.path, path]
    assert subprocess.run(command, check=False).returncode == 1
    np.testing.assert_array_equal(np.load(path), [[-np.inf, 2], [np.nan, 3]])


def test_a_closed_standard_output_is_an_error_only_if_it_is_needed(topkp, source):
    closed = {"preexec_fn": lambda: os.close(1)}
    assert "standard output" in topkp("sample", source, status=1, **closed).stderr
    topkp("sample", source, "--out", os.devnull, **closed)


def test_no_other_input_is_replaced(topkp, tmp_path, source):
    mask = save_npy(tmp_path / "mask.npy", np.ones(2000, bool))
    profile = tmp_path / "profile.json"
    profile.write_text('{"format": "topkp-profile", "version": 1, "rules": []}')
    for command in ["sample", "apply"]:
        for option, path in [("--allowed", mask), ("--profile", profile)]:
            before = path.read_bytes()
            result = topkp(command, source, option, path, "--out", path, status=2)
            assert "would replace an input" in result.stderr
            assert path.read_bytes() == before


def test_no_result_is_dropped_or_mixed_with_another(topkp, tmp_path, source):
    logprobs = ["sample", source, "--logprobs", 1, "--out", tmp_path / "ids.npy"]
    assert "--json" in topkp(*logprobs, status=2).stderr
    rows = json.loads(topkp(*logprobs, "--json").stdout)["rows"]
    assert [row["token"] for row in rows] == np.load(tmp_path / "ids.npy").ravel().tolist()
    assert "both" in topkp("apply", source, "--out", "/dev/fd/1", "--json", status=2).stderr


def test_a_bad_row_is_written_unfiltered(topkp, tmp_path):
    path = save_npy(tmp_path / "a.npy", [[1, 2, 3], [np.nan, -1e300, 3]])
    result = topkp("apply", path, "-k", 1, "--out", path, "--json", status=1)
    assert json.loads(result.stdout)["rows"] == [{"status": "ok"}, {"status": "nan"}]
    np.testing.assert_array_equal(np.load(path), [[-np.inf, -np.inf, 3], [np.nan, -1e300, 3]])


def test_ids_as_npy(topkp, tmp_path, source):
    out = tmp_path / "ids.npy"
    topkp("top-k", source, "-k", 5, "--out", out)
    assert np.array_equal(np.load(out), RANKED[..., :5])
    topkp("sample", source, "-k", 1, "--out", out)
    assert np.array_equal(np.load(out), RANKED[..., 0])
    topkp("sample", save_npy(source, LOGITS[0, 0]), "-k", 1, "--out", out)
    assert np.load(out).tolist() == RANKED[0, 0, 0]


@pytest.mark.parametrize("command", [["top-k"], ["apply"], ["sample", "--seed", 1]])
def test_text_and_json_files_hold_what_is_printed(topkp, tmp_path, source, command):
    for name, form in [("out.txt", []), ("out.json", ["--json"])]:
        assert topkp(*command, source, "-k", 5, "--out", tmp_path / name).stdout == ""
        assert (tmp_path / name).read_text() == topkp(*command, source, "-k", 5, *form).stdout


def test_outputs_that_are_refused(topkp, tmp_path, source):
    assert "would replace" in topkp("sample", source, "--out", source, status=2).stderr
    assert ".pt" in topkp("apply", source, "--out", tmp_path / "out.pt", status=2).stderr
    link = tmp_path / "broken link"
    link.symlink_to("missing")
    for out in [tmp_path / "missing/out.npy", tmp_path, source / "out.npy", link, ""]:
        assert "cannot write" in topkp("apply", source, "--out", out, status=1).stderr
    assert np.array_equal(np.load(source), LOGITS)
    assert sorted(os.listdir(tmp_path)) == [link.name, "in.npy"]


@pytest.mark.parametrize("out", ["-", "/dev/fd/1"])
def test_standard_output_by_name_keeps_what_came_before(topkp, tmp_path, source, out):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as appending:
        topkp("sample", source, "-k", 1, "--out", out, stdout=appending, cwd=tmp_path)
    assert log.read_text().split() == ["earlier", *map(str, RANKED[..., 0].ravel())]


def test_a_file_too_large_for_the_disk_is_refused_at_once(topkp, tmp_path):
    size = (shutil.disk_usage(tmp_path).total // 2**22 + 1) * 2**22
    raw = [save_sparse(tmp_path / "in.bin", size), "--vocab", 2**20, "--dtype", "float32"]
    guard = limited(resource.RLIMIT_FSIZE, 2**20)  # in case it is not refused
    result = topkp("apply", *raw, "--out", tmp_path / "out.bin", status=1, preexec_fn=guard)
    assert "full" in result.stderr
    assert os.listdir(tmp_path) == ["in.bin"]


@pytest.mark.parametrize("room", [5000, LOGITS.nbytes + 127])
def test_a_write_that_fails_midway_keeps_the_old_file(topkp, tmp_path, source, room):
    limit = limited(resource.RLIMIT_FSIZE, room)
    # Python ignores SIGXFSZ; with that inherited, the write fails as on a disk that fills up.
    options = {"preexec_fn": limit, "restore_signals": False}
    result = topkp("apply", source, "-k", 5, "--out", source, status=1, **options)
    assert "File too large" in result.stderr
    assert np.array_equal(np.load(source), LOGITS)
    assert os.listdir(tmp_path) == ["in.npy"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
def test_standard_output_on_a_full_disk(topkp, source):
    with open("/dev/full", "w") as full:
        for command in ["apply", "sample"]:
            assert "No space left" in topkp(command, source, stdout=full, status=1).stderr


def test_a_kill_leaves_the_old_file_and_no_other(topkp, tmp_path):
    """The program stalls on its unread --json listing, so the signal comes in mid-file."""
    path = save_npy(tmp_path / "in.npy", np.ones((100_000, 2), np.float32))
    command = [topkp.path, "apply", path, "-k", "1", "--out", path, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        assert len(os.listdir(tmp_path)) == 2
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert os.listdir(tmp_path) == ["in.npy"]
    assert np.load(path).min() == 1
