"""Times whole calls on rows so short that little is left but the binding."""

from typing import Any

import numpy as np
import topkp
import torch
from timing import Call, median_microseconds, print_row


def calls(logits: Any) -> dict[str, Call]:
    """Return each call by its title."""
    rng = np.random.default_rng(0)
    return {
        "`top_k`": lambda: topkp.top_k(logits, 1),
        "`apply`": lambda: topkp.apply(logits, top_k=1, top_p=0.9),
        "`sample`, seed and step": lambda: topkp.sample(logits, top_k=1, top_p=0.9, seed=1, step=2),
        "NumPy generator": lambda: topkp.sample(logits, top_k=1, top_p=0.9, rng=rng),
        "Default generator": lambda: topkp.sample(logits, top_k=1, top_p=0.9),
    }


def main() -> None:
    """Print a line for arrays and one for tensors."""
    rows = np.random.default_rng(0).normal(size=(1000, 2)).astype(np.float32)
    row = rows[0].copy()
    print_row("A call on 2 logits, µs", *calls(row))
    for name, logits in (("NumPy", row), ("PyTorch", torch.from_numpy(row))):
        print_row(name, *median_microseconds(list(calls(logits).values()), rows, row))


if __name__ == "__main__":
    main()
