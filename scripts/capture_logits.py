#!/usr/bin/env python3
"""Captures rows of float32 logits from a Hugging Face model, for `topkp sweep --logits`.

The model reads each text once. The rows kept are evenly spaced in order of entropy, so they run
from its most confident steps to its least. Writes OUT.npy, and OUT.json to say where each row came
from. Needs `pip install torch transformers`.

Example:
  scripts/capture_logits.py openai-community/gpt2 datasets/texts/tuning --out gpt2.npy
"""

import argparse
import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

MAX_TOKENS = 512  # of each text
FIRST_STEP = 4  # earlier steps have almost no context
MASK_EVERY = 7  # about the share of tokens that masked models are trained to fill in


@dataclass
class Step:
    text: str
    position: int
    entropy: float
    logits: torch.Tensor


def tokenize(path: Path, tokenizer: Any) -> torch.Tensor:
    """A .json file is a chat: a list of {"role", "content"}. Any other file is plain text."""
    text = path.read_text(encoding="utf-8-sig")
    templated = path.suffix == ".json" and bool(tokenizer.chat_template)
    if templated:
        text = tokenizer.apply_chat_template(json.loads(text), tokenize=False)
    elif path.suffix == ".json":
        text = "\n".join(f"{turn['role'].title()}: {turn['content']}" for turn in json.loads(text))
    encoded = tokenizer(
        text, add_special_tokens=not templated, truncation=True, max_length=MAX_TOKENS
    )
    return torch.tensor(encoded.input_ids)


def read_steps(path: Path, model: Any, tokenizer: Any, masked: bool) -> list[Step]:
    ids = tokenize(path, tokenizer)
    positions = list(range(FIRST_STEP, len(ids) - 1, MASK_EVERY if masked else 1))
    if not positions:
        return []
    if masked:
        ids[positions] = tokenizer.mask_token_id
    with torch.inference_mode():
        rows = model(ids[None]).logits[0, positions]
    entropies = torch.special.entr(rows.softmax(-1)).sum(-1).tolist()
    return [Step(path.name, *step) for step in zip(positions, entropies, rows, strict=True)]


def spread_by_entropy(steps: list[Step], count: int) -> list[Step]:
    """The middle step of each of `count` equal shares, back in reading order."""
    ranked = sorted(steps, key=lambda step: step.entropy)
    chosen = [ranked[(2 * share + 1) * len(ranked) // (2 * count)] for share in range(count)]
    return sorted(chosen, key=lambda step: (step.text, step.position))


def describe(arguments: argparse.Namespace, steps: list[Step]) -> dict[str, Any]:
    return {
        "model": arguments.model,
        "revision": arguments.revision,
        "licence": arguments.licence,
        "command": shlex.join(sys.argv),
        "torch": torch.__version__,
        "transformers": transformers.__version__,
        "rows": [
            {"text": step.text, "position": step.position, "entropy": round(step.entropy, 3)}
            for step in steps
        ],
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", help="a name on Hugging Face, or a folder")
    parser.add_argument("texts", type=Path, nargs="+", help="text files, or folders of them")
    parser.add_argument("--out", type=Path, required=True, help="the .npy file to write")
    parser.add_argument("--rows", type=int, default=16, help="how many rows to keep (16)")
    parser.add_argument("--revision", default="main", help="the model's branch or commit (main)")
    parser.add_argument("--masked", action="store_true", help="the model fills in masks, as BERT")
    parser.add_argument("--licence", help="the model's licence, to record in OUT.json")
    parser.add_argument("--force", action="store_true", help="replace OUT.npy and OUT.json")
    arguments = parser.parse_args()
    if arguments.rows < 1:
        parser.error("--rows must be at least 1")
    if arguments.out.suffix != ".npy":
        parser.error("--out must end in .npy")
    for path in [*arguments.texts, arguments.out.parent]:
        if not path.exists():
            parser.error(f"{path} does not exist")
    for path in [arguments.out, arguments.out.with_suffix(".json")]:
        if path.exists() and not arguments.force:
            parser.error(f"{path} exists; --force replaces it")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    loader: Any = (
        transformers.AutoModelForMaskedLM if arguments.masked else transformers.AutoModelForCausalLM
    )
    name, revision = arguments.model, arguments.revision
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        model = loader.from_pretrained(name, revision=revision, dtype=torch.float32)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot load {name}: {error}")
    steps = [
        step
        for given in arguments.texts
        for path in (sorted(given.glob("[!.]*")) if given.is_dir() else [given])
        for step in read_steps(path, model, tokenizer, arguments.masked)
    ]
    if len(steps) < arguments.rows:
        sys.exit(f"the texts give {len(steps)} steps, fewer than --rows {arguments.rows}")
    steps = spread_by_entropy(steps, arguments.rows)
    np.save(arguments.out, torch.stack([step.logits for step in steps]).numpy())
    record = json.dumps(describe(arguments, steps), indent=2)
    arguments.out.with_suffix(".json").write_text(record + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
