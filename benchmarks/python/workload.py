"""Real logits and real grammar masks, both for SmolLM2's vocabulary of 49,152 tokens."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import transformers
import xgrammar
from timing import Array

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EVERYDAY = {"top_k": 40, "top_p": 0.95, "temperature": 0.8}
PENALTIES: dict[str, Any] = {
    "repetition_penalty": 1.1,
    "frequency_penalty": 0.2,
    "presence_penalty": 0.3,
}

_ANSWER = {"city": "Porto Alegre", "note": "on a wide lagoon", "port": True, "people": 1332845}


def real_logits() -> Array:
    """Return 32 rows that the model gave."""
    datasets = Path(__file__).resolve().parents[2] / "datasets"
    return np.concatenate([np.load(path) for path in sorted(datasets.glob("smollm2.*.npy"))])


def real_bitmasks() -> Array:
    """Return xgrammar's mask before each token of a JSON answer.

    Inside a string nearly every token is allowed, and elsewhere nearly none.
    """
    kinds = {str: "string", bool: "boolean", int: "integer"}
    properties = {name: {"type": kinds[type(value)]} for name, value in _ANSWER.items()}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo.from_huggingface(tokenizer))
    matcher = xgrammar.GrammarMatcher(compiler.compile_json_schema(schema))
    tokens = tokenizer.encode(json.dumps(_ANSWER))
    bitmasks = xgrammar.allocate_token_bitmask(len(tokens), len(tokenizer))
    for step, token in enumerate(tokens):
        matcher.fill_next_token_bitmask(bitmasks, step)
        matcher.accept_token(token)
    return np.asarray(bitmasks)


def text_like_ids(shape: int | tuple[int, ...], vocab: int) -> Array:
    """Return int32 ids that repeat as words do: by Zipf's law, with the low ids commonest."""
    weights = 1 / np.arange(1, vocab + 1)
    ids = np.random.default_rng(0).choice(vocab, shape, p=weights / weights.sum())
    return ids.astype(np.int32)
