"""Test files, made with the real NumPy and safetensors writers."""

import resource

import numpy as np
import safetensors


def exact_logits(*shape, seed=0):
    """Eighths from -15 to 15, which every dtype holds exactly, with some tokens masked."""
    rng = np.random.default_rng(seed)
    logits = np.clip(np.round(rng.normal(0, 3, shape) * 8) / 8, -15, 15).astype(np.float32)
    logits[..., 3::11] = -np.inf
    return logits


def bfloat16_bits(logits):
    return (np.ascontiguousarray(logits, np.float32).view(np.uint32) >> 16).astype(np.uint16)


def save_bfloat16(path, logits):
    bits = bfloat16_bits(logits)
    spec = safetensors.TensorSpec(
        dtype="bfloat16", shape=bits.shape, data_ptr=bits.ctypes.data, data_len=bits.nbytes
    )
    safetensors.serialize_file({"logits": spec}, path)
    return path


def save_npy(path, array, version=None):
    with open(path, "wb") as file:
        np.lib.format.write_array(file, np.asanyarray(array), version=version)
    return path


def save_bytes(path, contents):
    path.write_bytes(contents)
    return path


def save_sparse(path, size, start=b""):
    """A file of `size` bytes, zeros after `start`, that takes no room on the disk."""
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(size)
    return path


def limited(which, amount):
    """For subprocess's preexec_fn: as `ulimit`."""
    return lambda: resource.setrlimit(which, (amount, amount))
