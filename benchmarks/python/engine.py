"""Times one call right after each pass of a real model, which leaves only the row in the caches."""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import topkp
import torch
import transformers
from timing import microseconds, print_row
from workload import MODEL, PENALTIES, text_like_ids

ROUNDS = 21


def torch_recipe(row: torch.Tensor) -> torch.Tensor:
    """PyTorch's fastest way to the everyday settings: only the best 40 are sorted."""
    values, ids = row.topk(40)
    probabilities = (values / 0.8).softmax(-1)
    probabilities.masked_fill_(probabilities.cumsum(-1) - probabilities >= 0.95, 0)
    return ids[torch.multinomial(probabilities, 1)]


def jobs(vocab: int) -> dict[str, Callable[[Any], Any]]:
    """Return topkp's calls by title."""
    everyday = partial(topkp.sample, top_k=40, top_p=0.95, temperature=0.8)
    seeded = partial(everyday, seed=1, step=2)
    history = text_like_ids(64, vocab).tolist()
    return {
        "k 40, p 0.95, temperature 0.8, seed and step": seeded,
        "The same with penalties over 64 tokens": partial(seeded, history=history, **PENALTIES),
        "The same with the default generator": everyday,
        "p 0.95 alone": partial(topkp.sample, top_p=0.95, seed=1, step=2),
        "Greedy": partial(topkp.sample, temperature=0, seed=1, step=2),
    }


def main() -> None:
    """Generate text, and let the contenders take turns, a step each."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    prompt = tokenizer("The harbour was empty, and", return_tensors="pt").input_ids

    calls = jobs(model.config.vocab_size)
    contenders = {(title, kind): call for title, call in calls.items() for kind in (0, 1)}
    contenders["`argmax`", 0] = np.ndarray.argmax
    contenders["`argmax`", 1] = torch.argmax
    contenders["PyTorch's `topk` recipe for the first line", 1] = torch_recipe
    times: dict[tuple[str, int], list[float]] = {key: [] for key in contenders}
    with torch.inference_mode():
        for _ in range(ROUNDS):
            ids, cache = prompt, transformers.DynamicCache()
            for (title, is_tensor), call in contenders.items():
                row = model(ids, cache=cache).logits[0, -1]
                times[title, is_tensor].append(
                    microseconds(partial(call, row if is_tensor else row.numpy()))
                )
                ids = torch_recipe(row).reshape(1, 1)

    print_row("After a model's pass, 49,152 logits", "NumPy array, µs", "PyTorch tensor, µs")
    medians = {key: statistics.median(values) for key, values in times.items()}
    for title in dict.fromkeys(title for title, _ in contenders):
        print_row(title, medians.get((title, 0), ""), medians[title, 1])


if __name__ == "__main__":
    main()
