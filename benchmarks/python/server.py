"""Times a server's step as one call, and as the best code that can be put around `sample`.

The step is 32 requests with penalties over 256 tokens, biases, seeds and 5 log-probabilities, of
which 8 follow a grammar.
"""

from functools import partial
from typing import Any

import numpy as np
import topkp
import torch
import xgrammar
from timing import Array, median_microseconds, print_row, ratio
from workload import EVERYDAY, PENALTIES, real_bitmasks, real_logits, text_like_ids

HISTORY, BIASES, LOGPROBS = 256, 4, 5


class Step:
    """The requests, and the ways to serve them."""

    def __init__(self, logits: Array) -> None:
        rows, vocab = logits.shape
        self.logits = logits
        self.seeds, self.steps = np.arange(rows), np.full(rows, HISTORY)
        self.history = text_like_ids((rows, HISTORY), vocab)
        self.history_lists = self.history.tolist()
        rng = np.random.default_rng(1)
        biased = np.array([rng.choice(vocab, BIASES, replace=False) for _ in range(rows)])
        self.biases = [dict.fromkeys(ids.tolist(), 2.0) for ids in biased]

        masks = real_bitmasks()
        self.masked_rows = list(range(0, rows, 4))
        self.bitmask = np.full((rows, masks.shape[1]), -1, np.int32)
        chosen = np.linspace(0, len(masks) - 1, len(self.masked_rows)).astype(int)
        self.bitmask[self.masked_rows] = masks[chosen]

        # The glue is not charged for these, since a server can keep them up to date as it goes.
        self.starts = np.arange(rows) * vocab
        self.biased = (biased + self.starts[:, None]).ravel()
        self.seen, counts = np.unique(self.history + self.starts[:, None], return_counts=True)
        self.losses = counts.astype(np.float32) * PENALTIES["frequency_penalty"]
        self.losses += PENALTIES["presence_penalty"]
        self.tensors = torch.from_numpy(logits), torch.from_numpy(self.bitmask)
        self.probabilities = np.empty_like(logits)

    def one_call(self, filters: dict[str, Any], history: Any) -> Any:
        """Hand topkp the whole request."""
        return topkp.sample(
            self.logits,
            logit_bias=self.biases,
            history=history,
            allowed=self.bitmask,
            seed=self.seeds,
            step=self.steps,
            logprobs=LOGPROBS,
            **PENALTIES,
            **filters,
        )

    def edit_and_draw(self, filters: dict[str, Any]) -> Any:
        """Edit the logits in place, touching only what changes. Then undo all but the masks."""
        flat, penalty = self.logits.reshape(-1), PENALTIES["repetition_penalty"]
        unbiased = flat[self.biased]
        flat[self.biased] = unbiased + 2
        seen = flat[self.seen]
        flat[self.seen] = np.where(seen > 0, seen / penalty, seen * penalty) - self.losses
        xgrammar.apply_token_bitmask_inplace(*self.tensors, indices=self.masked_rows)
        tokens = topkp.sample(self.logits, uniform=topkp.uniform(self.seeds, self.steps), **filters)
        flat[self.seen] = seen
        flat[self.biased] = unbiased
        return tokens

    def glue_with_softmax(self, filters: dict[str, Any]) -> Any:
        """Take the log-probabilities from `top_k` and a whole `softmax`."""
        _, ids = topkp.top_k(self.logits, LOGPROBS)
        flat = topkp.softmax(self.logits, out=self.probabilities).reshape(-1)
        tokens = self.edit_and_draw(filters)
        top = np.log(flat[ids + self.starts[:, None]])
        return tokens, np.log(flat[tokens + self.starts]), ids, top

    def glue_with_candidates(self, filters: dict[str, Any]) -> Any:
        """Take them from `candidates`, whose best token gives the row's normaliser."""
        flat = self.logits.reshape(-1)
        ids, probabilities, _, _ = topkp.candidates(self.logits, limit=LOGPROBS)
        top = np.log(probabilities)
        normaliser = flat[ids[:, 0] + self.starts] - top[:, 0]
        tokens = self.edit_and_draw(filters)
        return tokens, flat[tokens + self.starts] - normaliser, ids, top


def main() -> None:
    """Check that every way gives the same answers, and time them."""
    torch.set_num_threads(1)
    logits = real_logits()
    step = Step(logits.copy())
    print_row(
        "Filters",
        "Glue with `softmax`, µs",
        "Glue with `candidates`, µs",
        "One call, µs",
        "With histories as lists, µs",
        "Best glue / one call",
    )
    for label, filters in (("k 40, p 0.95, temperature 0.8", EVERYDAY), ("p 0.9", {"top_p": 0.9})):
        ways = [
            partial(step.glue_with_softmax, filters),
            partial(step.glue_with_candidates, filters),
            partial(step.one_call, filters, step.history),
            partial(step.one_call, filters, step.history_lists),
        ]
        answers = []
        for way in ways:
            step.logits[...] = logits
            answers.append(way())
        for answer in answers[1:]:
            for field, expected in zip(answer, answers[0], strict=True):
                np.testing.assert_allclose(field, expected, rtol=0, atol=1e-4)
        times = median_microseconds(ways, np.broadcast_to(logits, (8, *logits.shape)), step.logits)
        print_row(label, *times, ratio(min(times[:2]), times[2]))


if __name__ == "__main__":
    main()
