"""One decoding step for a batch of requests that each have their own settings."""

import numpy as np
import topkp

rng = np.random.default_rng(0)
model_output = rng.normal(0, 3, size=(3, 5, 32_000)).astype(np.float32)  # batch, step, vocabulary
logits = model_output[:, -1, :]

values, ids = topkp.top_k(logits, 5)
print("best five:", ids.tolist())

tokens = topkp.sample(
    logits, top_k=[40, 0, 0], top_p=[0.95, 0.9, 1], temperature=[0.8, 1, 0], rng=rng
)
print("drawn:", tokens.tolist())

listed = topkp.candidates(logits, top_p=0.9, limit=2)
print("nucleus sizes:", listed.counts.tolist())
print("best log-probabilities:", np.log(listed.probabilities[:, 0]))
