"""What calls return and raise, besides arrays."""

from typing import Any, NamedTuple


class Candidates(NamedTuple):
    """The kept tokens of each row. The last axis is as long as the longest list."""

    ids: Any
    """In rank order, padded with -1."""
    probabilities: Any
    """Renormalised over the whole kept set, padded with 0."""
    counts: Any
    """The size of each row's kept set, which may exceed `limit`."""
    tokens: Any
    """The draws, or None when the call was given no `rng`, `uniform` or `seed`."""


class Sample(NamedTuple):
    """The draws of a call with `logprobs`. Log-probabilities are natural logs, in float32."""

    tokens: Any
    """One for each row."""
    logprob: Any
    """The drawn token's, whatever its rank. NaN for a row that asked for none."""
    top_ids: Any
    """The likeliest tokens in rank order, padded with -1."""
    top_logprobs: Any
    """Theirs, padded with -inf."""


class RowError(ValueError):
    """A row holds a NaN or has no unmasked token left. The call completed the other rows."""

    rows: list[int]
    """Every bad row, counting through the leading axes in C order."""
    result: Any
    """What the call would have returned. Bad rows have token -1; `apply` leaves them unfiltered."""
