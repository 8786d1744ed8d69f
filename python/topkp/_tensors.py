"""The extension's rarer dealings with PyTorch. Imported when the first tensor arrives."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

is_neg = torch.Tensor.is_neg


def readable(tensor: torch.Tensor) -> torch.Tensor:
    """Return logits whose memory holds their values, or raise an error that says why not."""
    if not tensor.is_cpu:
        raise ValueError(
            f"topkp runs on the CPU, but this tensor is on {tensor.device}: pass tensor.cpu()"
        )
    if tensor.dtype not in (torch.float32, torch.float16, torch.bfloat16, torch.float64):
        raise TypeError(f"logits must be float32, float16, bfloat16 or float64, not {tensor.dtype}")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError("logits must be a dense tensor, not a sparse or nested one")
    if tensor.data_ptr() == 0 and tensor.numel() > 0:
        raise TypeError(f"this {type(tensor).__name__} holds no values of its own")
    return tensor.resolve_neg()


def prepare_write(tensor: torch.Tensor) -> None:
    """Refuse a tensor that cannot be overwritten, or mark it as changed."""
    if tensor.requires_grad or tensor.is_neg():
        raise ValueError("out must not require a gradient or be a negated view")
    # Autograd must notice if a backward pass still needs the old values.
    torch.autograd.graph.increment_version(tensor)


def integers(tensor: torch.Tensor) -> Any:
    """Return ids or a bitmask, from any device, as an array. Floats stay floats, to be refused."""
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy(force=True)


def from_bfloat16_bits(array: NDArray[np.uint16]) -> torch.Tensor:
    """Return a tensor that shares the array's memory."""
    return torch.from_numpy(array).view(torch.bfloat16)
