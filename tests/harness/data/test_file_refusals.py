"""What topkp cannot read gets one line that says what it is."""

import contextlib
import gzip
import io
import json
import os
import pickle
import re
import resource
import sys
import zipfile

import numpy as np
import pytest
import safetensors.numpy
from logit_files import exact_logits, limited, save_bytes, save_npy, save_sparse

LOGITS = exact_logits(2, 8)
AS_RAW = ["--vocab", 1, "--dtype", "float16"]
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v binds only on Linux")


def written(write, *arguments, **options):
    buffer = io.BytesIO()
    write(buffer, *arguments, **options)
    return buffer.getvalue()


def zip_archive(file, member):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "contents")


def npy_header(shape):
    fields = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return written(np.lib.format.write_array_header_1_0, fields)


def safetensors_header(**tensor):
    text = json.dumps({"x": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8], **tensor}})
    return len(text).to_bytes(8, "little") + text.encode()


def refusal(topkp, *arguments, status=1, **options):
    result = topkp("sample", *arguments, status=status, **options)
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    return result.stderr


FOREIGN = {
    **{f"pickle{n}": (pickle.dumps(LOGITS, n), "pickle.load") for n in range(6)},
    **{f"pickled list{n}": (pickle.dumps([LOGITS], n), "pickle.load") for n in range(6)},
    "npz": (written(np.savez, logits=LOGITS), "np.load(FILE)[NAME]"),
    "compressed npz": (written(np.savez_compressed, LOGITS), ".npz"),
    "pt": (written(zip_archive, "logits/data.pkl"), "torch.load"),
    "zip": (written(zip_archive, "logits.bin"), "unzip"),
    "gzip": (gzip.compress(written(np.save, LOGITS)), "gunzip"),
    "text": (written(np.savetxt, LOGITS), "np.loadtxt"),
    "csv with a mark": ("1.5,2\r\n".encode("utf-8-sig"), "text file"),
    "utf-16": ("1.5 2\r\n".encode("utf-16"), "text file"),
    "json": (b"[[1, 2]]", "text file"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "perplexity": (
        b"_logits_" + np.int32([4, 3, 1, 0, 1, 2, 0]).tobytes() + bytes(16),
        "perplexity",
    ),
    "empty": (b"", "empty"),
    "int64": (written(np.save, np.arange(4)), "integer array"),
    "uint16": (written(np.save, np.ones(4, np.uint16)), "astype(np.float32)"),
    "bool": (written(np.save, np.ones(4, bool)), "boolean"),
    "complex": (written(np.save, np.ones(4, complex)), "complex"),
    "strings": (written(np.save, np.array(["1.5"])), "text"),
    "objects": (written(np.save, np.array([{}], object)), "never unpickles"),
    "structured": (written(np.save, np.ones(4, "i4,f4")), "structured"),
    "numpy's bfloat16": (written(np.save, np.zeros(4, "V2")), "bfloat16"),
    "scalar": (written(np.save, np.float32(1)), "single number"),
    "saved twice": (written(np.save, LOGITS) * 2, "several arrays"),
    "future npy": (b"\x93NUMPY\4" + written(np.save, LOGITS)[7:], "version 4"),
    "damaged npy": (written(np.save, LOGITS).replace(b"shape", b"shapf"), "damaged"),
    "integer tensor": (safetensors.numpy.save({"ids": np.arange(4)}), "integer tensor"),
    "no tensor": (safetensors.numpy.save({}), "no tensor"),
    "wrong offsets": (safetensors_header(shape=[3]) + bytes(8), "disagree"),
    "negative offset": (safetensors_header(data_offsets=[-8, 0]), "damaged"),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_says_what_the_file_is(topkp, tmp_path, kind):
    contents, words = FOREIGN[kind]
    path = save_bytes(tmp_path / "a.npy", contents)
    for hints in [[], AS_RAW]:
        assert words in refusal(topkp, path, *hints).removeprefix(f"topkp sample: {path}: ")


ROW = LOGITS[0].tolist()
LLAMA_CPP_DUMP = "".join(f"{token}: {logit:g}\n" for token, logit in enumerate(ROW))
TEXTS = {
    "llama.cpp": LLAMA_CPP_DUMP,
    "spaces": " ".join(map(str, ROW)),
    "a column": "\r\n".join(map(str, ROW)),
    "csv": ",".join(map(str, ROW)) + "\r\n",
    "json": json.dumps([ROW]),
    "json object": json.dumps({"logits": ROW}, indent=1),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", TEXTS)
def test_the_advice_for_text_works(topkp, tmp_path, kind, encoding):
    path = save_bytes(tmp_path / "logits.txt", TEXTS[kind].encode(encoding))
    conversion = re.search(r"np.save\('logits.npy', (.*)\)$", refusal(topkp, path))[1]
    with contextlib.ExitStack() as files:
        names = {"np": np, "json": json, "FILE": path, "NAME": "logits"}
        names["open"] = lambda file, **options: files.enter_context(file.open(**options))
        assert eval(conversion, names).ravel().tolist() == ROW


def test_llama_cpps_text_dump_points_to_the_file_beside_it(topkp, tmp_path):
    dump = save_bytes(tmp_path / "llamacpp-model.txt", LLAMA_CPP_DUMP.encode())
    beside = save_bytes(dump.with_suffix(".bin"), LOGITS[0].tobytes())
    assert "give the .bin file beside it with --dtype float32" in refusal(topkp, dump)
    printed = topkp("apply", beside, "--dtype", "float32", "--vocab", len(ROW)).stdout
    assert list(map(float, printed.split())) == ROW


def test_files_cut_off_anywhere(topkp, tmp_path):
    # Its first eight bytes alone do not mark a file as .safetensors.
    for whole, first in [(written(np.save, LOGITS), 1), (safetensors.numpy.save({"x": LOGITS}), 9)]:
        for length in [*range(first, 14), *range(14, len(whole), 13), len(whole) - 1]:
            assert "cut off" in refusal(topkp, save_bytes(tmp_path / "a", whole[:length]))


def test_raw_dump_needs_its_description(topkp, tmp_path):
    path = save_bytes(tmp_path / "a.bin", LOGITS.tobytes())
    assert "--vocab and --dtype" in refusal(topkp, path, status=2)
    assert "--vocab and --dtype" in refusal(topkp, path, "--vocab", 8, status=2)
    assert "int8" in refusal(topkp, path, "--vocab", 8, "--dtype", "int8", status=2)
    assert "--vocab" in refusal(topkp, path, "--vocab", 4194305, "--dtype", "f32", status=2)
    assert "cut off" in refusal(topkp, path, "--vocab", 7, "--dtype", "float32")


def test_options_that_contradict_the_file(topkp, tmp_path):
    path = save_npy(tmp_path / "a.npy", LOGITS)
    topkp("sample", path, "--vocab", 8, "--dtype", "float32")
    for option, value in [("--vocab", 9), ("--dtype", "float16"), ("--tensor", "x")]:
        assert option in refusal(topkp, path, option, value, status=2)


def test_paths_that_are_not_files(topkp, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert "No such file" in refusal(topkp, tmp_path / "missing.npy")
    assert "is a folder" in refusal(topkp, tmp_path)
    assert "is a pipe" in refusal(topkp, tmp_path / "fifo")


def test_many_tensor_names_stay_one_plain_line(topkp, tmp_path):
    tensors = {f"layer\n\x1b[2J{i}": np.ones(1, np.float32) for i in range(1000)}
    message = refusal(topkp, save_bytes(tmp_path / "a", safetensors.numpy.save(tensors)), status=2)
    assert "\x1b" not in message
    assert message.endswith(" more\n")


PAST_LIMITS = {
    "vocabulary": (npy_header((1, 4194305)), "4194304"),
    "no vocabulary": (npy_header((5, 0)), "1 to 4194304"),
    "rows": (npy_header((2**31, 1)), "2147483647"),
    "rows that overflow": (npy_header((2**30, 2**34, 1)), "2147483647"),
    "a huge axis beside an empty one": (npy_header((0, 2**64, 1)), "2147483647"),
    "axes": (npy_header((1,) * 9), "limit of 8"),
    "npy header": (b"\x93NUMPY\2\0" + (2**31).to_bytes(4, "little"), "limit of 4194304"),
    "safetensors header": ((2**31).to_bytes(8, "little") + b'{"', "limit of 4194304"),
    "safetensors vocabulary": (safetensors_header(shape=[2**62]), "4194304"),
}


@pytest.mark.parametrize("kind", PAST_LIMITS)
def test_past_a_limit(topkp, tmp_path, kind):
    start, words = PAST_LIMITS[kind]
    assert words in refusal(topkp, save_sparse(tmp_path / "a", 10**10, start))


def test_at_the_largest_vocabulary(topkp, tmp_path):
    path = save_sparse(tmp_path / "a.bin", 2 * 4194304)
    arguments = ["--vocab", 4194304, "--dtype", "float16", "--uniform", 1 - 2**-53]
    assert topkp("sample", path, *arguments).stdout == "4194303\n"


@pytest.fixture(scope="module")
def least_memory(topkp):
    """The address space in which the program can start, libraries and all."""
    for megabytes in range(8, 512, 8):
        limit = limited(resource.RLIMIT_AS, megabytes << 20)
        if topkp("--version", status=None, preexec_fn=limit).returncode == 0:
            return megabytes << 20
    pytest.skip("a sanitizer's shadow memory does not fit under ulimit -v")


@only_linux
def test_a_file_far_larger_than_memory(topkp, tmp_path, least_memory):
    path = save_sparse(tmp_path / "a.bin", 1000 * 128256 * 4)
    limit = limited(resource.RLIMIT_AS, least_memory + (16 << 20))
    result = topkp("sample", path, "--vocab", 128256, "--dtype", "f32", "-t", 0, preexec_fn=limit)
    assert result.stdout == "0\n" * 1000


@only_linux
def test_too_little_memory_is_an_error(topkp, tmp_path, least_memory):
    path = save_npy(tmp_path / "a.npy", np.zeros((2, 1 << 20), order="F"))
    statuses = set()
    for megabytes in range(2, 130, 4):
        limit = limited(resource.RLIMIT_AS, least_memory + (megabytes << 20))
        out = tmp_path / "out.npy"
        result = topkp("apply", path, "-k", 5, "--out", out, status=None, preexec_fn=limit)
        statuses.add(result.returncode)
        if result.returncode == 0:
            break
        assert any(word in result.stderr for word in ["memory", "address space", "allocat"])
        assert os.listdir(tmp_path) == ["a.npy"]
    assert statuses == {0, 1}
