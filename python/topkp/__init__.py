"""Fast, exact top-k, top-p and min-p sampling of language-model logits on a CPU.

    values, ids = topkp.top_k(logits, 40)
    masked = topkp.apply(logits, top_k=40, top_p=0.95)
    tokens = topkp.sample(logits, top_p=0.9, temperature=0.8, rng=generator)

Rows are the last axis. What goes in as NumPy or PyTorch comes out as the same.

`apply`, `sample` and `candidates` take these keywords, each one value or one for each row:

    top_k             keep the k best tokens; off when <= 0 or >= the vocabulary
    top_p             then the fewest whose probabilities reach p; 1 is off
    min_p             then those at least min_p times as likely as the best; 0 is off
    temperature       divides the logits before top_p and min_p; 0 is greedy
    min_keep          no filter keeps fewer tokens
    ties              "exact": lower ids win ties; "keep": all tied with the k-th survive top_k
    temperature_last  the filters see temperature 1, as in llama.cpp

Calls release the GIL, and are safe from several threads and after a fork.
"""

from topkp._core import (
    Context,
    __version__,
    apply,
    candidates,
    cumsum,
    isas,
    kernels,
    sample,
    softmax,
    top_k,
)
from topkp._results import Candidates, RowError

__all__ = [
    "Candidates",
    "Context",
    "RowError",
    "__version__",
    "apply",
    "candidates",
    "cumsum",
    "isas",
    "kernels",
    "sample",
    "softmax",
    "top_k",
]
