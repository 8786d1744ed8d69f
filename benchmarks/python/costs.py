"""Times what each part of a request adds to a call on one warm row, and the cost of float64."""

from functools import partial
from typing import Any

import numpy as np
import topkp
from timing import Array, Call, median_microseconds, print_row, ratio, rounded
from workload import EVERYDAY, PENALTIES, real_bitmasks, real_logits, text_like_ids

HISTORIES = (64, 4096, 131_072)


def compare(label: str, base: Call, call: Call, rows: Array, row: Array, tokens: int = 0) -> None:
    """Print a line for two calls that read `row`."""
    before, after = median_microseconds([base, call], rows, row)
    added = f"{rounded((after - before) * 1000 / tokens)} ns a token" if tokens else None
    print_row(label, before, after, added or ratio(after, before))


def main() -> None:
    """Print a line for each part."""
    rows = real_logits()
    row = rows[0].copy()
    settings: dict[str, Any] = {"uniform": 0.5, **EVERYDAY}
    plain = partial(topkp.sample, row, **settings)
    print_row("Added to `sample`", "Without, µs", "With, µs", "Cost")

    masks = real_bitmasks()
    shares = np.unpackbits(masks.view(np.uint8), axis=-1).mean(axis=-1)
    for where, index in (("inside a string", shares.argmax()), ("before a name", shares.argmin())):
        call = partial(plain, allowed=masks[index])
        compare(f"A JSON bitmask {where}", plain, call, rows, row)

    for length in HISTORIES:
        ids = text_like_ids(length, row.size)
        forms = {"int32": ids, "int64": ids.astype(np.int64), "a list": ids.tolist()}
        for form, history in forms.items():
            call = partial(plain, history=history, **PENALTIES)
            compare(f"A history of {length:,}, as {form}", plain, call, rows, row, length)

    for of in ("raw", "sampled"):
        call = partial(plain, logprobs=5, logprobs_of=of)
        compare(f"5 log-probabilities, {of}", plain, call, rows, row)

    noise = np.random.default_rng(0).normal(0, 1e-7, rows.shape)
    wide, out = row.astype(np.float64), np.empty(row.size)
    sample = partial(topkp.sample, wide, **settings)
    apply = partial(topkp.apply, wide, out=out, top_k=40, top_p=0.95, temperature=0.8)
    for kind, wide_rows in (("widened float32", rows.astype(float)), ("float64", rows + noise)):
        compare(f"`apply` in its place, on {kind}", sample, apply, wide_rows, wide)


if __name__ == "__main__":
    main()
