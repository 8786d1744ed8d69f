"""A decoding loop for a batch of requests that each have their own settings."""

import numpy as np
import topkp
from numpy.typing import NDArray

VOCAB = 32_000
rng = np.random.default_rng(0)  # made once, so that every step gets new numbers


def model() -> NDArray[np.float32]:
    """Stand in for a model's pass: the axes are batch, position and vocabulary."""
    return rng.normal(0, 3, size=(3, 5, VOCAB)).astype(np.float32)


for _ in range(4):
    logits = model()[:, -1, :]
    tokens = topkp.sample(
        logits, top_k=[40, 0, 0], top_p=[0.95, 0.9, 1], temperature=[0.8, 1, 0], rng=rng
    )
    print("drawn:", tokens.tolist())

values, ids = topkp.top_k(logits, 5)
print("best five:", ids.tolist())
print("nucleus sizes:", topkp.candidates(logits, top_p=0.9, limit=1).counts.tolist())
