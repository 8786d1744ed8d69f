"""A server's decoding loop: each step hands topkp the raw logits and the requests, in one call."""

from typing import Any

import numpy as np
import topkp

VOCAB = 32_000
SETTINGS = ("temperature", "top_p", "logit_bias", "frequency_penalty", "presence_penalty", "seed")

# As they come from JSON. A setting that is left out becomes None, which is topkp's default.
requests: list[dict[str, Any]] = [
    {"seed": 11, "temperature": 0.8, "top_p": 0.9, "frequency_penalty": 0.5, "top_logprobs": 2},
    {"seed": 12, "temperature": 0, "logit_bias": {"42": 100}, "top_logprobs": 0},
    {"seed": 13, "presence_penalty": 1.5},
]
settings: dict[str, Any] = {name: [request.get(name) for request in requests] for name in SETTINGS}
logprobs = [request.get("top_logprobs") for request in requests]
histories: list[list[int]] = [[] for _ in requests]

# xgrammar or llguidance would fill this before each step. Here the last request gets ids 0 to 9.
bitmask = np.full((len(requests), VOCAB // 32), -1, np.int32)
bitmask[2] = 0
bitmask[2, 0] = 0b11_1111_1111

noise = np.random.default_rng(0)
for _ in range(5):
    logits = noise.normal(0, 3, (len(requests), VOCAB)).astype(np.float32)  # the model's pass
    drawn = topkp.sample(
        logits,
        step=[len(history) for history in histories],
        history=histories,
        allowed=bitmask,
        logprobs=logprobs,
        **settings,
    )
    for history, token in zip(histories, drawn.tokens.tolist(), strict=True):
        history.append(token)
    print(f"request 0 drew {drawn.tokens[0]} at {drawn.logprob[0]:.2f}; best: {drawn.top_ids[0]}")

for number, history in enumerate(histories):
    print(f"request {number}: {history}")
