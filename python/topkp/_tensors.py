"""The extension's dealings with PyTorch. Imported when the first tensor arrives."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

_NUMPY_DTYPES: dict[torch.dtype, np.dtype[Any]] = {
    torch.float32: np.dtype(np.float32),
    torch.float16: np.dtype(np.float16),
    torch.bfloat16: np.dtype(np.uint16),  # NumPy has no bfloat16, so its bits travel as this
    torch.float64: np.dtype(np.float64),
}

_INTEGER_DTYPES: dict[torch.dtype, np.dtype[Any]] = {
    torch.int32: np.dtype(np.int32),
    torch.int64: np.dtype(np.int64),
}

Layout = tuple[torch.Tensor, int, np.dtype[Any], tuple[int, ...], tuple[int, ...]]


def layout(tensor: torch.Tensor) -> Layout:
    """Return the owner, address, dtype, shape and element strides of a tensor's values.

    Tensor.numpy() takes twice as long, refuses bfloat16 and forbids resizing the tensor later.
    """
    if not tensor.is_cpu:
        raise ValueError(
            f"topkp runs on the CPU, but this tensor is on {tensor.device}: pass tensor.cpu()"
        )
    dtype = _NUMPY_DTYPES.get(tensor.dtype)
    if dtype is None:
        raise TypeError(f"logits must be float32, float16, bfloat16 or float64, not {tensor.dtype}")
    return _describe(tensor, dtype)


def integer_layout(tensor: torch.Tensor) -> Layout:
    """Like `layout`, for ids and bitmasks. The extension refuses the dtypes that do not fit."""
    dtype = _INTEGER_DTYPES.get(tensor.dtype)
    if dtype is None:
        tensor = tensor.float() if tensor.is_floating_point() else tensor
        dtype = np.dtype(str(tensor.dtype).removeprefix("torch."))
    return _describe(tensor if tensor.is_cpu else tensor.cpu(), dtype)


def _describe(tensor: torch.Tensor, dtype: np.dtype[Any]) -> Layout:
    if tensor.is_neg():
        tensor = tensor.resolve_neg()
    try:
        address, shape, strides = tensor.data_ptr(), tensor.shape, tensor.stride()
    except RuntimeError as error:
        raise TypeError("topkp takes dense tensors, not sparse or nested ones") from error
    if address == 0 and tensor.numel() > 0:
        raise TypeError(f"this {type(tensor).__name__} holds no values of its own")
    return tensor, address, dtype, shape, strides


def writable_layout(tensor: torch.Tensor) -> Layout:
    """Like `layout`, for a tensor that is about to be overwritten."""
    if tensor.requires_grad or tensor.is_neg():
        raise ValueError("out must not require a gradient or be a negated view")
    described = layout(tensor)
    # Autograd must notice if a backward pass still needs the old values.
    torch.autograd.graph.increment_version(tensor)
    return described


def uniforms(shape: tuple[int, ...], generator: torch.Generator | None = None) -> Any:
    """Draw an array of this shape, or a float in place of an array of one."""
    device = "cpu" if generator is None else generator.device
    drawn = torch.rand(shape, generator=generator, dtype=torch.float64, device=device)
    return drawn.item() if drawn.numel() == 1 else drawn.cpu().numpy()


def from_bfloat16_bits(array: NDArray[np.uint16]) -> torch.Tensor:
    """Return a tensor that shares the array's memory."""
    return torch.from_numpy(array).view(torch.bfloat16)
