"""Times GPT-2's `generate` with transformers' warpers and with topkp."""

import statistics
import time
from functools import partial
from typing import Any

import topkp.transformers
import torch
import transformers
from timing import median_microseconds, print_row, ratio

MODEL = "openai-community/gpt2"
NEW_TOKENS = 32
ROUNDS = 5
SETTINGS: dict[str, dict[str, Any]] = {
    "temperature 0.8, top-k 40, top-p 0.95": {"temperature": 0.8, "top_k": 40, "top_p": 0.95},
    "top-p 0.9": {"top_k": 0, "top_p": 0.9},
}


def step_microseconds(model: Any, logits: torch.Tensor, settings: dict[str, Any]) -> list[float]:
    """Time the processors alone, on the model's own rows."""
    scores = logits[0].clone()
    config = transformers.GenerationConfig(do_sample=True, **settings)
    theirs = model._get_logits_processor(config)
    with topkp.transformers.replace_warpers(model):
        ours = model._get_logits_processor(config)
    contenders = [partial(processors, None, scores) for processors in (theirs, ours)]
    return median_microseconds(contenders, logits.numpy(), scores.numpy())


def tokens_per_second(model: Any, arguments: dict[str, Any]) -> list[float]:
    """Time `generate` without topkp and with it, in turn, and check that they write alike."""
    ways = [
        partial(model.generate, do_sample=True, **arguments),
        partial(topkp.transformers.generate, model, **arguments),
    ]
    seconds: list[list[float]] = [[], []]
    for seed in range(ROUNDS):
        outputs = []
        for generate, times in zip(ways, seconds, strict=True):
            torch.manual_seed(seed)
            start = time.perf_counter()
            outputs.append(generate())
            times.append(time.perf_counter() - start)
        if not torch.equal(*outputs):
            raise SystemExit(f"seed {seed} gives different tokens")
    return [NEW_TOKENS / statistics.median(times) for times in seconds]


def main() -> None:
    """Print one row for each setting."""
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL)
    inputs = dict(tokenizer("The harbour was empty, and", return_tensors="pt"))
    inputs |= {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    torch.manual_seed(0)
    text = model.generate(
        **inputs, do_sample=True, output_logits=True, return_dict_in_generate=True
    )

    print_row(
        "Settings", "Warpers, µs a step", "topkp, µs", "Ratio", "Tokens/s without", "With topkp"
    )
    for label, settings in SETTINGS.items():
        step = step_microseconds(model, torch.stack(text.logits), settings)
        rates = tokens_per_second(model, inputs | settings)
        print_row(label, *step, ratio(*step), *rates)


if __name__ == "__main__":
    main()
