"""Converts the arguments that the extension cannot use as they are. Usual calls never get here."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]


def readable(logits: object) -> Array:
    """Return `logits` in a dtype that the extension reads."""
    if isinstance(logits, np.ma.MaskedArray) and logits.dtype.kind == "f":
        logits = logits.filled(-np.inf)
    array = np.asarray(logits)
    if isinstance(logits, list | tuple) and array.dtype.kind in "iu":
        array = array.astype(np.float64)
    # An integer array is more likely token ids, or the bits of bfloat16, than logits.
    if array.dtype.kind != "f" and array.dtype.name != "bfloat16":
        raise TypeError(f"logits must be floating-point, not {array.dtype.name}")
    dtype = array.dtype.newbyteorder("=") if array.dtype.itemsize < 8 else np.dtype(np.float64)
    return array.astype(dtype, copy=False)


def column(name: str, value: Any, shape: Shape) -> Array:
    """Return a parameter as an array of one value, or of one for each row."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be one value or one for each row: {error}") from None
    if not isinstance(value, np.ndarray):
        # A common dtype would turn numbers into text, or round a 64-bit seed.
        array = np.asarray(value, dtype=object)
    return _broadcast(name, array, shape) if array.ndim > 0 else array


def _broadcast(name: str, array: Array, shape: Shape, own_axes: Shape = ()) -> Array:
    try:
        return np.broadcast_to(array, shape + own_axes)
    except ValueError:
        raise ValueError(
            f"{name} must be one value or one for each row: "
            f"its shape is {array.shape} and the rows' is {shape}"
        ) from None


def integers(value: Any) -> Array:
    """Return any other holder of ids or words, such as a deque or a set, as an array."""
    if isinstance(value, np.ma.MaskedArray):
        return np.asarray(value.filled(-1))
    array = np.asarray(value)
    if array.ndim == 0 and isinstance(value, Collection) and not isinstance(value, Mapping | str):
        return np.asarray(list(value))
    return array


def signed(ids: Array) -> Array:
    """Return uint64 ids as int64. The largest stay too large, and do not wrap round to padding."""
    return np.minimum(ids, np.uint64(2**63 - 1)).astype(np.int64)


def broadcast_rows(name: str, array: Array, shape: Shape) -> Array:
    """Return a view of `array` that has one list, its last axis, for each row."""
    return _broadcast(name, array, shape, array.shape[-1:])


def flat_rows(name: str, nested: Any, shape: Shape) -> list[Any]:
    """Return the rows' items in C order, from lists that are nested like the leading axes."""
    items = [nested]
    for length in shape or (1,):
        for item in items:
            if not isinstance(item, list | tuple) or len(item) not in (1, length):
                found = f"{len(item)} items" if isinstance(item, list | tuple) else f"{item!r:.80}"
                raise ValueError(
                    f"{name} must be one value or one for each row: "
                    f"it has {found} where the rows' shape is {shape}"
                )
        items = [item[index % len(item)] for item in items for index in range(length)]
    return items


def blank_for(seed: Any, step: Any) -> Array:
    """Return an array of the shape that both broadcast to."""
    return np.empty(np.broadcast_shapes(np.shape(seed), np.shape(step)), np.bool_)


def uniforms(rng: Any, shape: Shape) -> Any:
    """Draw one uniform for each row from a generator that is not NumPy's usual one."""
    if isinstance(rng, np.random.RandomState):
        return rng.random_sample(shape)
    if hasattr(rng, "manual_seed"):
        import torch  # optional, but loaded already if this is its generator

        return (
            torch.rand(shape, generator=rng, dtype=torch.float64, device=rng.device).cpu().numpy()
        )
    raise TypeError(f"rng must be a seed or a NumPy or PyTorch generator, not {type(rng).__name__}")
