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
    """The draws, or None when neither `rng` nor `uniform` was given."""


class RowError(ValueError):
    """A row holds a NaN or has no unmasked token. The call completed the other rows."""

    rows: list[int]
    """Every bad row, counting through the leading axes in C order."""
    result: Any
    """What the call would have returned. Bad rows have token -1; `apply` leaves them unfiltered."""
