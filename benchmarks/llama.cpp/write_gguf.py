#!/usr/bin/env python3
"""Writes SmolLM2-135M-Instruct (Hugging Face, Apache 2.0) as a GGUF with 8-bit weights.

With --vocab the embedding is lengthened by blends of rare tokens. The model then writes much the
same text, in rows as long as a larger model's.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import huggingface_hub
import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16, which the weights are stored in)
import numpy as np
import safetensors.numpy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
WEIGHT_TYPE = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer: Any, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: Any, folder: Path, vocab: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get) + [f"[PAD{token}]" for token in range(len(ids), vocab)]
    types = [gguf.TokenType.NORMAL] * len(ids) + [gguf.TokenType.UNUSED] * (vocab - len(ids))
    for token in tokenizer["added_tokens"]:
        types[token["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def lengthen(embedding: Any, vocab: int) -> Any:
    """A BPE vocabulary is roughly in order of frequency, so its last quarter is rare."""
    rng = np.random.default_rng(0)
    added = vocab - len(embedding)
    first, second = rng.choice(embedding[len(embedding) * 3 // 4 :], (2, added))
    share = rng.random((added, 1), np.float32)
    return np.concatenate([embedding, share * first + (1 - share) * second])


def interleave_rotary_pairs(weights: Any, head_size: int) -> Any:
    """transformers rotates a head's halves against each other, and llama.cpp its neighbours."""
    halves = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: Any, folder: Path, config: dict[str, Any], vocab: int) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, stored in sorted(safetensors.numpy.load_file(folder / "model.safetensors").items()):
        name, weights = names.get_name(source, [".weight"]), stored.astype(np.float32)
        if name == "token_embd.weight":  # the output layer shares it
            weights = lengthen(weights, vocab)
        elif name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = interleave_rotary_pairs(weights, head_size)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, WEIGHT_TYPE), raw_dtype=WEIGHT_TYPE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the file to write; it must not exist")
    parser.add_argument("--vocab", type=int, help="lengthen the vocabulary to this many tokens")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists")
    folder = Path(huggingface_hub.snapshot_download(MODEL, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    vocab = arguments.vocab or config["vocab_size"]
    if vocab < config["vocab_size"]:
        parser.error(f"--vocab must be at least {config['vocab_size']}")

    # An interrupted run must not leave a file that looks whole.
    unfinished = arguments.out.with_name(arguments.out.name + ".part")
    unfinished.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(unfinished, "llama")
    writer.add_name(MODEL)
    add_shape(writer, config)
    add_tokenizer(writer, folder, vocab)
    add_weights(writer, folder, config, vocab)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(arguments.out)


if __name__ == "__main__":
    main()
