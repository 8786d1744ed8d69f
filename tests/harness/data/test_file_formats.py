"""Each way of saving logits gives the same answer as the plain float32 file."""

import itertools
import json
import re

import numpy as np
import pytest
import safetensors.numpy
from logit_files import bfloat16_bits, exact_logits, save_bfloat16, save_bytes, save_npy

LOGITS = exact_logits(3, 4, 501)


def answers(topkp, *file):
    return [
        topkp("top-k", *file, "--top-k", 9).stdout,
        topkp("apply", *file, "--top-p", 0.9).stdout,
        topkp("sample", *file, "--temperature", 2, "--seed", 5).stdout,
    ]


@pytest.fixture(scope="module")
def plain(topkp, tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "plain.npy"
    np.save(path, LOGITS.reshape(12, -1))
    found = answers(topkp, path)
    best = [int(line.split(":")[0]) for line in found[0].splitlines()]
    assert best == LOGITS.argmax(-1).ravel().tolist()
    return found


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8"])
def test_npy_in_any_order_and_shape(topkp, tmp_path, plain, dtype):
    for order, shape in itertools.product("CF", [(12, -1), (3, 4, -1), (2, 3, 2, -1)]):
        array = np.asarray(LOGITS.reshape(shape), dtype, order=order)
        assert answers(topkp, save_npy(tmp_path / "a.npy", array)) == plain, (order, shape)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions(topkp, tmp_path, plain, version):
    assert answers(topkp, save_npy(tmp_path / "a.npy", LOGITS, version)) == plain


def test_one_axis_is_one_row(topkp, tmp_path, plain):
    found = answers(topkp, save_npy(tmp_path / "a.npy", LOGITS[0, 0]))
    assert found == [text.splitlines(keepends=True)[0] for text in plain]


def test_npy_header_from_another_writer(topkp, tmp_path, plain):
    header = b'{"shape":(12L,501L),"fortran_order":False,"descr":"<f4"}\n'  # and unaligned
    contents = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + LOGITS.tobytes()
    assert answers(topkp, save_bytes(tmp_path / "a.npy", contents)) == plain


def test_the_name_does_not_matter(topkp, tmp_path, plain):
    assert answers(topkp, save_npy(tmp_path / "my logits é.pt", LOGITS)) == plain


@pytest.mark.parametrize("shape", [(2500, 7), (50, 50, 7), (9, 40_000)])
@pytest.mark.parametrize("order", "CF")
def test_rows_beyond_one_window(topkp, tmp_path, shape, order):
    logits = exact_logits(*shape)
    path = save_npy(tmp_path / "a.npy", np.asarray(logits, order=order))
    tokens = topkp("sample", path, "--temperature", 0).stdout.split()
    assert list(map(int, tokens)) == logits.argmax(-1).ravel().tolist()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_safetensors(topkp, tmp_path, plain, dtype):
    path = tmp_path / "a.safetensors"
    safetensors.numpy.save_file({"scores": LOGITS.astype(dtype)}, path, {"format": "pt"})
    assert answers(topkp, path) == plain


def test_safetensors_bfloat16(topkp, tmp_path, plain):
    path = save_bfloat16(tmp_path / "a.safetensors", LOGITS)
    assert answers(topkp, path) == plain
    assert json.loads(topkp("sample", path, "--json").stdout)["dtype"] == "bfloat16"


def test_one_tensor_of_several(topkp, tmp_path, plain):
    path = tmp_path / "a.safetensors"
    tensors = {"ids": np.arange(5), "logits é": LOGITS, "hidden": np.ones((2, 3), np.float32)}
    safetensors.numpy.save_file(tensors, path)
    assert answers(topkp, path, "--tensor", "logits é") == plain
    for choice in [[], ["--tensor", "scores"]]:
        message = topkp("sample", path, *choice, status=2).stderr
        assert all(name in message for name in [*tensors, "--tensor"])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_raw_dump(topkp, tmp_path, plain, dtype):
    array = bfloat16_bits(LOGITS) if dtype == "bfloat16" else LOGITS.astype(dtype)
    array.tofile(tmp_path / "a.bin")
    assert answers(topkp, tmp_path / "a.bin", "--vocab", 501, "--dtype", dtype) == plain


@pytest.mark.parametrize("start", [b"\x80\x04\x20\x41", b"\x93NU\x41", b"\xff\xfe\x20\x41"])
def test_raw_dump_that_starts_like_another_format(topkp, tmp_path, start):
    path = save_bytes(tmp_path / "a.bin", start + np.float32([1, 99]).tobytes())
    assert topkp("top-k", path, "-k", 1, "--vocab", 3, "--dtype", "f32").stdout == "2:99\n"


def test_raw_dump_that_is_all_letters(topkp, tmp_path):
    path = save_bytes(tmp_path / "a.bin", bfloat16_bits([10, 12, 11]).tobytes())
    assert topkp("top-k", path, "-k", 1, "--vocab", 3, "--dtype", "bf16").stdout == "1:12\n"


@pytest.mark.parametrize("padding", [0, 99, np.nan])
def test_columns_past_the_vocabulary_are_padding(topkp, tmp_path, plain, padding):
    padded = np.pad(LOGITS, [(0, 0)] * (LOGITS.ndim - 1) + [(0, 11)], constant_values=padding)
    for path in [
        save_npy(tmp_path / "a.npy", padded),
        save_npy(tmp_path / "fortran.npy", np.asfortranarray(padded, ">f8")),
        save_bfloat16(tmp_path / "a.safetensors", padded),
    ]:
        assert answers(topkp, path, "--vocab", 501) == plain


def test_no_rows_is_no_output(topkp, tmp_path):
    path = save_npy(tmp_path / "a.npy", np.empty((0, 5), np.float32))
    assert topkp("sample", path).stdout == ""
    assert json.loads(topkp("apply", path, "--json").stdout)["rows"] == []


@pytest.mark.heavy
def test_files_from_pytorch(topkp, tmp_path, plain):
    import safetensors.torch
    import torch

    tensor = torch.from_numpy(LOGITS).bfloat16()
    safetensors.torch.save_file({"logits": tensor}, tmp_path / "a.safetensors")
    assert answers(topkp, tmp_path / "a.safetensors") == plain
    for zipped in [True, False]:
        torch.save(tensor, tmp_path / "a.pt", _use_new_zipfile_serialization=zipped)
        assert "PyTorch .pt" in topkp("sample", tmp_path / "a.pt", status=1).stderr


def test_the_sweep_reads_the_same_formats(topkp, tmp_path):
    bfloat16_bits(LOGITS).tofile(tmp_path / "raw16.bin")
    safetensors.numpy.save_file({"ids": np.arange(5), "x": LOGITS}, tmp_path / "two.safetensors")
    checksums = set()
    for file, *options in [
        [save_npy(tmp_path / "a.npy", np.asfortranarray(LOGITS, ">f2"))],
        [save_bfloat16(tmp_path / "one.safetensors", LOGITS)],
        [tmp_path / "two.safetensors", "--tensor", "x"],
        [save_npy(tmp_path / "padded.npy", np.dstack([LOGITS, LOGITS * np.nan])), "--vocab", 501],
        [tmp_path / "raw16.bin", "--vocab", 501, "--dtype", "bfloat16"],
    ]:
        cell = ["--quick", "--k", 9, "--kernel", "radix", "--out", tmp_path / file.stem]
        topkp("sweep", "--logits", file, *options, *cell)
        saved = (tmp_path / file.stem / "sweep.json").read_text()
        assert f"/vocab:501/k:9/dist:{file.name}" in saved
        checksums.update(re.findall(r'"checksum": ?"(\w+)"', saved))
    assert len(checksums) == 1
