"""Fast, exact top-k, top-p and min-p sampling of language-model logits on a CPU.

    values, ids = topkp.top_k(logits, 40)
    masked = topkp.apply(logits, top_k=40, top_p=0.95)
    tokens = topkp.sample(logits, top_p=0.9, temperature=0.8, rng=generator)

Rows are the last axis. What goes in as NumPy or PyTorch comes out as the same.

`apply`, `sample` and `candidates` edit each row (biases, penalties, a grammar's bitmask), then
filter it. help(topkp.sample) lists their keywords.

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
    uniform,
)
from topkp._results import Candidates, RowError, Sample

__all__ = [
    "Candidates",
    "Context",
    "RowError",
    "Sample",
    "__version__",
    "apply",
    "candidates",
    "cumsum",
    "isas",
    "kernels",
    "sample",
    "softmax",
    "top_k",
    "uniform",
]
