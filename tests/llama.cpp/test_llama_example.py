"""The llama.cpp example, on a tiny model with random weights."""

import importlib
import os
import re
import string

import numpy as np
import pytest

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not os.environ.get("TOPKP_PEERS"), reason="llama.cpp is not installed"),
]

WIDTH = 32


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    gguf = importlib.import_module("gguf")
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    # llama.cpp needs a token for every byte; the weights below make only the words likely.
    special = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    words = [first + second for first in "abcdefgh" for second in string.ascii_lowercase]
    kinds = [gguf.TokenType.CONTROL] * 3 + [gguf.TokenType.BYTE] * 256

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(512)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(special + words)
    writer.add_token_types(kinds + [gguf.TokenType.NORMAL] * len(words))

    rng = np.random.default_rng(0)
    embeddings, output = rng.normal(0, 0.3, (2, len(special + words), WIDTH)).astype(np.float32)
    output[: len(special)] = 0
    writer.add_tensor("token_embd.weight", embeddings)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        weights = rng.normal(0, 0.1, (WIDTH, WIDTH)).astype(np.float32)
        writer.add_tensor(f"blk.0.{name}.weight", weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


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
    return lambda *grammar: run(program, model, "hello", *grammar, LD_LIBRARY_PATH=path)


def test_the_raw_call_and_the_chain_write_the_same_text(generate):
    raw = generate()
    assert re.fullmatch(r"([a-h][a-z]){32}\n", raw)
    assert generate("root ::= [a-z]+") == raw


def test_a_grammar_is_obeyed(generate):
    assert re.fullmatch(r"(abc)+(ab?)?\n", generate('root ::= "abc"{40}'))
