"""What docs/semantics.md says of one row, in plain NumPy that shares nothing with the library."""

from collections import Counter

import numpy as np


def edited(
    row,
    logit_bias=None,
    repetition_penalty=1,
    frequency_penalty=0,
    presence_penalty=0,
    prompt=(),
    history=(),
    allowed=None,
):
    row = np.array(row, np.float32)
    r, f, q = np.float32([repetition_penalty, frequency_penalty, presence_penalty])
    for token, bias in (logit_bias or {}).items():
        row[token] = -np.inf if bias == -np.inf else row[token] + np.float32(bias)
    for token in {*prompt, *history} - {-1}:
        row[token] = row[token] / r if row[token] > 0 else row[token] * r
    for token, count in Counter(history).items():
        if token != -1:
            row[token] -= np.float32(count) * f + q
    if allowed is not None:
        bits = np.unpackbits(allowed.view(np.uint8), count=row.size, bitorder="little")
        row[bits == 0] = -np.inf
    return row


def ranked(row, ties="exact"):
    """The unmasked ids, best first."""
    ids = np.arange(row.size)
    order = np.lexsort((-ids if ties == "keep" else ids, -row))
    return order[row[order] > -np.inf]


def log_softmax(row, temperature=1):
    with np.errstate(over="ignore"):
        shifted = (row.astype(np.float64) - row.max()) / temperature
    return shifted - np.log(np.exp(shifted).sum())


def kept(row, top_k=0, top_p=1, min_p=0, temperature=1, min_keep=1, ties="exact"):
    """The kept ids in rank order."""
    if temperature == 0:
        return ranked(row)[:1]
    ids = ranked(row, ties)
    if top_k > 0:
        best = ids[: max(top_k, min_keep)]
        ids = ids[row[ids] >= row[best[-1]]] if ties == "keep" else best
    probabilities = np.exp(log_softmax(row[ids], temperature))
    slack = 1 - 2**-21
    count = np.sum(probabilities >= min_p * probabilities[0] * slack)
    if top_p < 1:
        count = min(count, np.sum(probabilities.cumsum() < top_p * slack) + 1)
    return ids[: max(count, min_keep)]


def masked(row, ids):
    result = np.full_like(row, -np.inf)
    result[ids] = row[ids]
    return result


def drawn(row, ids, uniform, temperature=1):
    mass = np.exp(log_softmax(masked(row, ids), temperature or 1)).cumsum()
    return np.argmax(mass > uniform)
