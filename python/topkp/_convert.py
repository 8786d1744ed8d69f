"""Converts the arguments that the extension cannot use as they are. Usual calls never get here."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_TIES = {"exact": 0.0, "keep": 1.0}


def readable(logits: object) -> tuple[Array, Array | None]:
    """Return `logits` in a dtype that the library reads, and the original if that was float64."""
    if isinstance(logits, np.ma.MaskedArray) and logits.dtype.kind == "f":
        logits = logits.filled(-np.inf)
    array = np.asarray(logits)
    if isinstance(logits, list | tuple) and array.dtype.kind in "iu":
        array = array.astype(np.float64)
    # An integer array is more likely token ids, or the bits of bfloat16, than logits.
    if array.dtype.kind != "f" and array.dtype.name != "bfloat16":
        raise TypeError(f"logits must be floating-point, not {array.dtype.name}")
    if array.dtype.itemsize <= 4:
        return array.astype(array.dtype.newbyteorder("="), copy=False), None
    return _narrowed(array), array


def _narrowed(wide: Array) -> Array:
    overflows: list[str] = []
    with np.errstate(all="ignore", over="call", call=lambda kind, _: overflows.append(kind)):
        narrow = wide.astype(np.float32, order="C")
    if overflows:
        # Hugely negative logits are masks. Hugely positive ones would all tie at +inf.
        lost = np.flatnonzero(np.isposinf(narrow) & np.isfinite(wide))
        if lost.size:
            row = lost[0] // np.atleast_1d(wide).shape[-1]
            raise ValueError(f"row {row} holds {wide.flat[lost[0]]}, too large for float32")
    return narrow


def widened_mask(masked: Array, wide: Array) -> Array:
    """Return the float64 logits that `masked` kept, with -inf for the rest."""
    return np.where(masked == -np.inf, -np.inf, wide)


def widened_values(ids: Array, wide: Array) -> Array:
    """Return the float64 logits of `ids`, with -inf for the padding."""
    return np.where(ids < 0, -np.inf, np.take_along_axis(wide, ids, axis=-1))


def column(name: str, value: Any, logits: Array) -> Array:
    """Return a parameter as contiguous float64: one value, or one for each row of `logits`."""
    if hasattr(value, "detach"):
        value = value.tolist()  # a tensor of any dtype, on any device
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be one value or one for each row: {error}") from None
    shape = logits.shape[:-1]
    if array.ndim > 0 and array.shape != shape:
        array = _broadcast(name, array, shape)
    if name == "ties" or array.dtype.kind not in "biuf":
        items = np.broadcast_to(np.asarray(value, dtype=object), array.shape).flat
        array = np.array([_number(name, item, row) for row, item in enumerate(items)])
    return np.require(array, np.float64, ["C", "A"])


def _broadcast(name: str, array: Array, shape: tuple[int, ...]) -> Array:
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(
            f"{name} must be one value or one for each row: "
            f"its shape is {array.shape} and the rows' is {shape}"
        ) from None


def _number(name: str, item: Any, row: int) -> float:
    if name == "ties":
        if isinstance(item, str) and item in _TIES:
            return _TIES[item]
        raise ValueError(f"ties must be 'exact' or 'keep', not {item!r} (row {row})")
    if isinstance(item, str | bytes | complex) or not hasattr(item, "__float__"):
        raise ValueError(f"{name} must be a number, not {item!r} (row {row})")
    return float(item)


def uniforms(rng: Any, logits: Array) -> Any:
    """Draw one uniform for each row of `logits` from a generator that is not NumPy's usual one."""
    shape = logits.shape[:-1]
    if isinstance(rng, np.random.RandomState):
        return rng.random_sample(shape)
    if hasattr(rng, "manual_seed"):
        import torch  # optional, but loaded already if this is its generator

        count = math.prod(shape)
        drawn = torch.rand(count, generator=rng, dtype=torch.float64, device=rng.device)
        return drawn.cpu().numpy().reshape(shape)
    raise TypeError(f"rng must be a seed or a NumPy or PyTorch generator, not {type(rng).__name__}")
