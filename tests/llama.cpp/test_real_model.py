"""The llama.cpp example and the decode-loop benchmark, on a real model."""

import csv
import os
import re
import sys

import pytest

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not os.environ.get("TOPKP_PEERS"), reason="llama.cpp is not installed"),
]

VOCAB = 50001  # lengthened, and no multiple of a vector's width
QUESTION = "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"


@pytest.fixture(scope="module")
def model(run, root, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "smollm2.gguf"
    run(sys.executable, root / "benchmarks/llama.cpp/write_gguf.py", path, "--vocab", VOCAB)
    yield path
    path.unlink()


@pytest.fixture(scope="module")
def generate(run, root, build_dir, model, tmp_path_factory):
    """Builds the example against the installed library, and runs it with a grammar or without."""
    stage, peers = tmp_path_factory.mktemp("stage"), os.environ["TOPKP_PEERS"]
    run("ninja", "-C", build_dir, "install", DESTDIR=stage)
    [description] = stage.rglob("topkp-llama.pc")
    [header] = stage.rglob("topkp_llama.h")
    libraries = description.parents[1]
    search = f"{description.parent}:{peers}/lib/pkgconfig"
    flags = run("pkg-config", "--cflags", "--libs", "topkp-llama", PKG_CONFIG_PATH=search).split()
    program, staged = stage / "llama_generate", [f"-I{header.parent}", f"-L{libraries}"]
    run("cc", root / "examples/llama_generate.c", *staged, *flags, "-o", program)
    path = f"{libraries}:{peers}/lib"
    return lambda *arguments: run(program, model, *arguments, LD_LIBRARY_PATH=path)


def test_the_raw_call_and_the_chain_give_the_same_right_answer(generate):
    raw = generate(QUESTION)
    assert "Paris" in raw
    assert generate(QUESTION, "root ::= .*") == raw


def test_a_grammar_is_obeyed(generate):
    assert re.fullmatch(r"(abc){3}\n", generate(QUESTION, 'root ::= "abc"{3}'))


def test_the_benchmark_times_every_route_that_can_do_a_job(run, build_dir, model):
    library = build_dir / "src/core/libtopkp.so"
    routes = ["llama.cpp", "raw", "sampler", str(library)]
    program = build_dir / "benchmarks/llama.cpp/decode_loop"
    options = ["--steps", 2, "--job", "chain,penalties,mask_1,n_probs"]
    output = run(program, *options, "--route", ",".join(routes), model)
    rows = list(csv.DictReader(output.splitlines()))
    assert [(row["Job"], row["Route"]) for row in rows] == [
        ("", "bare read"),
        *((job, route) for job in ("chain", "penalties") for route in routes),
        *(("mask_1", route) for route in ("raw", str(library))),
        *(("n_probs", route) for route in ("raw", "sampler")),
    ]
    assert all(row["Logits"] == str(VOCAB) and float(row["First call, µs"]) > 0 for row in rows)

    summary = list(csv.reader(run(program, *options, "--summary", model).splitlines()))
    assert [len(row) for row in summary] == [9] * 6
