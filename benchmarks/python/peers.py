"""Times the installed package beside NumPy and PyTorch, on one thread."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import topkp
import torch
from timing import Array, Call, median_microseconds, print_row, ratio

SHORT_ROWS = 4096


class Comparison(NamedTuple):
    """One job done both ways. `agree` gets both answers."""

    job: str
    peer: str
    theirs: Call
    ours: Call
    agree: Callable[[Any, Any], object]


def numpy_top_k(row: Array, k: int) -> tuple[Array, Array]:
    """Partition, then sort only the best k."""
    ids = row.argpartition(-k)[-k:]
    ids = ids[row[ids].argsort()[::-1]]
    return row[ids], ids


def torch_nucleus(row: torch.Tensor, p: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Sort, softmax and cumsum: the ids by rank, and their probabilities with the tail zeroed."""
    values, ids = row.sort(descending=True)
    probabilities = values.softmax(-1)
    return ids, probabilities.masked_fill_(probabilities.cumsum(-1) - probabilities >= p, 0)


def torch_sample(row: torch.Tensor, p: float) -> torch.Tensor:
    """The usual top-p recipe."""
    ids, probabilities = torch_nucleus(row, p)
    return ids[torch.multinomial(probabilities, 1)]


def torch_apply_by_sort(row: torch.Tensor, k: int, p: float) -> torch.Tensor:
    """The usual top-k and top-p mask, from one sort."""
    values, ids = row.sort()
    values.masked_fill_(values < values[-k], -torch.inf)
    values.masked_fill_(values.softmax(-1).cumsum(-1) <= 1 - p, -torch.inf)
    return torch.empty_like(row).scatter_(-1, ids, values)


def torch_apply_by_topk(row: torch.Tensor, k: int, p: float, out: torch.Tensor) -> torch.Tensor:
    """The same mask in PyTorch's fastest way: only the best k are sorted."""
    values, ids = row.topk(k)
    probabilities = values.softmax(-1)
    values.masked_fill_(probabilities.cumsum(-1) - probabilities >= p, -torch.inf)
    return out.fill_(-torch.inf).scatter_(-1, ids, values)


def close(theirs: Any, ours: Any) -> bool:
    """Whether two float results agree."""
    return np.allclose(theirs, ours, rtol=0, atol=1e-3 * float(abs(ours).max()))


def on_a_long_row(row: Array) -> list[Comparison]:
    """Return comparisons that all read `row`."""
    tensor = torch.from_numpy(row)
    out, their_out = torch.empty_like(tensor), torch.empty_like(tensor)
    sums, their_sums = out.numpy(), their_out.numpy()
    rng = np.random.default_rng(0)

    def same_values(theirs: Any, ours: Any) -> bool:
        return np.array_equal(theirs[0], ours[0])

    def in_nucleus(*tokens: Any) -> bool:
        ids, probabilities = torch_nucleus(tensor, 0.9001)
        return all(int(token) in ids[probabilities > 0] for token in tokens)

    def apply() -> Any:
        return topkp.apply(tensor, top_k=50, top_p=0.9, out=out)

    # fmt: off
    return [
        Comparison("`top_k` 1", "`numpy.argmax`", row.argmax, lambda: topkp.top_k(row, 1),
                   lambda theirs, ours: theirs == ours[1][0]),
        Comparison("`top_k` 40", "`numpy.argpartition`", lambda: numpy_top_k(row, 40),
                   lambda: topkp.top_k(row, 40), same_values),
        Comparison("`top_k` 40", "`torch.topk`", lambda: tensor.topk(40),
                   lambda: topkp.top_k(tensor, 40), same_values),
        Comparison("`sample`, top-p 0.9", "PyTorch sort recipe", lambda: torch_sample(tensor, 0.9),
                   lambda: topkp.sample(tensor, top_p=0.9), in_nucleus),
        Comparison("`sample`, top-p 0.9, from NumPy", "PyTorch sort recipe",
                   lambda: torch_sample(tensor, 0.9),
                   lambda: topkp.sample(row, top_p=0.9, rng=rng), in_nucleus),
        Comparison("`apply`, top-k 50, top-p 0.9", "PyTorch sort recipe",
                   lambda: torch_apply_by_sort(tensor, 50, 0.9), apply, torch.equal),
        Comparison("`apply`, top-k 50, top-p 0.9", "PyTorch `topk` recipe",
                   lambda: torch_apply_by_topk(tensor, 50, 0.9, their_out), apply, torch.equal),
        Comparison("`softmax`", "`torch.softmax`", lambda: torch.softmax(tensor, -1, out=their_out),
                   lambda: topkp.softmax(tensor, out=out), close),
        Comparison("`cumsum`", "`numpy.cumsum`", lambda: row.cumsum(out=their_sums),
                   lambda: topkp.cumsum(row, out=sums), close),
    ]
    # fmt: on


def on_short_rows(batch: Array) -> list[Comparison]:
    """Return comparisons that all read `batch`."""
    tensor = torch.from_numpy(batch)
    out, their_out = torch.empty_like(tensor), torch.empty_like(tensor)
    shape = f"{batch.shape[0]:,} rows of {batch.shape[1]}"

    # fmt: off
    return [
        Comparison(f"`softmax`, {shape}", "`torch.softmax`",
                   lambda: torch.softmax(tensor, -1, out=their_out),
                   lambda: topkp.softmax(tensor, out=out), close),
        Comparison(f"`top_k` 1, {shape}", "`numpy.argmax`", lambda: batch.argmax(-1),
                   lambda: topkp.top_k(batch, 1),
                   lambda theirs, ours: np.array_equal(theirs, ours[1][:, 0])),
        Comparison(f"`top_k` 8, {shape}", "`torch.topk`", lambda: tensor.topk(8),
                   lambda: topkp.top_k(tensor, 8),
                   lambda theirs, ours: torch.equal(theirs[0], ours[0])),
    ]
    # fmt: on


def print_times(comparisons: Callable[[Array], list[Comparison]], inputs: Array) -> None:
    """Check each pair of answers, then time the pair on every input."""
    logits = inputs[0].astype(np.float32)
    for pair in comparisons(logits):
        if not pair.agree(pair.theirs(), pair.ours()):
            raise SystemExit(f"{pair.job} disagrees with {pair.peer}")
        times = median_microseconds([pair.theirs, pair.ours], inputs.astype(np.float32), logits)
        print_row(pair.job, pair.peer, *times, ratio(*times))


def main() -> None:
    """Read the options and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logits", help="a .npy file of rows, in place of 16 of normal(0, 3)")
    parser.add_argument("--vocab", type=int, default=128_256, help="of the generated rows")
    options = parser.parse_args()
    if options.logits:
        rows = np.load(options.logits)
        rows = rows.reshape(-1, rows.shape[-1])[:32]
    else:
        rows = np.random.default_rng(0).normal(0, 3, (16, options.vocab))

    torch.set_num_threads(1)
    print_row(f"{rows.shape[1]:,} logits", "Peer", "Peer, µs", "topkp, µs", "Ratio")
    print_times(on_a_long_row, rows)
    for vocab in (32, 128):
        print_times(on_short_rows, np.random.default_rng(0).normal(0, 3, (4, SHORT_ROWS, vocab)))


if __name__ == "__main__":
    main()
