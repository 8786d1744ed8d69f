"""topkp's functions inside torch.compile, as one custom operator that makes the eager call.

An operator takes only flat lists of tensors and integers. So a call's arguments are taken apart
into those and a template, which is a Python literal, and are put together again inside it.
"""

import ast
import functools
import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from topkp import _function
from topkp._results import Candidates, Sample

# In a template, bytes mark the place of a value that may change without a new graph.
_TENSOR, _FLOAT, _INTEGER, _UNSIGNED = b"tensor", b"float", b"integer", b"unsigned"


def call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """What torch.compile traces in place of `function(*args, **kwargs)`."""
    if not torch.compiler.is_dynamo_compiling():
        return function(*args, **kwargs)
    name = function.__name__
    arguments = {key: value for key, value in kwargs.items() if value is not None}
    out = arguments.pop("out", None)
    if arguments.get("rng") is torch.default_generator:
        del arguments["rng"]

    tensors: list[torch.Tensor] = []
    integers: list[int] = []
    template = _take_apart([name, function._options, args, arguments], tensors, integers)
    results = torch.ops.topkp.call(template, tensors, integers)
    if any(isinstance(value, np.ndarray) for value in (*args[:1], arguments.get("logits"))):
        results = [result.numpy() for result in results]

    if out is not None:
        if out.shape != results[0].shape or out.dtype != results[0].dtype:
            raise ValueError("out must have the shape and dtype of the result")
        out[...] = results[0]
        return out
    if name == "candidates":
        return Candidates(*[*results, None][:4])
    if name == "sample" and len(results) > 1:
        return Sample(*results)
    return results[0] if len(results) == 1 else tuple(results)


def _take_apart(value: Any, tensors: list[torch.Tensor], integers: list[int]) -> str:
    """Return the template of `value`, and append what fills it to the lists."""
    if value is None or isinstance(value, bool | str):
        return repr(value)
    if isinstance(value, int):
        is_unsigned = value >= 2**63
        integers.append(value - 2**64 if is_unsigned else value)
        return repr(_UNSIGNED if is_unsigned else _INTEGER)
    if isinstance(value, float):
        # Only arithmetic with a tensor keeps a float out of the graph's constants.
        tensors.append(torch.ones((), dtype=torch.float64, device="cpu") * value)
        return repr(_FLOAT)
    if isinstance(value, torch.Tensor | np.ndarray):
        tensors.append(torch.as_tensor(value).detach())
        return repr(_TENSOR)
    if isinstance(value, dict):
        items = [f"{key!r}: {_take_apart(item, tensors, integers)}" for key, item in value.items()]
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join([_take_apart(item, tensors, integers) for item in value]) + "]"
    raise TypeError(
        "inside torch.compile, topkp takes tensors, numbers, lists and dicts. In place of a "
        "generator, give seed and step, or nothing for PyTorch's default one"
    )


def _put_together(template: Any, tensors: Iterator[Any], integers: Iterator[Any]) -> Any:
    if isinstance(template, dict):
        return {key: _put_together(item, tensors, integers) for key, item in template.items()}
    if isinstance(template, list):
        return [_put_together(item, tensors, integers) for item in template]
    if not isinstance(template, bytes):
        return template
    if template in (_TENSOR, _FLOAT):
        return next(tensors)
    return next(integers) + (2**64 if template == _UNSIGNED else 0)


_parse = functools.lru_cache(maxsize=256)(ast.literal_eval)


@functools.cache
def _find(name: str, **options: Any) -> Any:
    return _function.find(name, options)


def _arguments(template: str, tensors: Sequence[Any], integers: Sequence[Any]) -> Any:
    return _put_together(_parse(template), iter(tensors), iter(integers))


def _run(template: str, tensors: Sequence[Any], integers: Sequence[int]) -> list[torch.Tensor]:
    name, options, args, kwargs = _arguments(template, tensors, integers)
    result = _find(name, **options)(*args, **kwargs)
    results = result if isinstance(result, tuple) else (result,)
    return [torch.as_tensor(item, device="cpu") for item in results if item is not None]


def _width(counts: Any, limit: Any = None) -> Any:
    """Return the largest count, up to `limit`, or a size that only running the call settles."""
    listed = counts if isinstance(counts, list) else [counts]
    items = [item for item in listed if item is not None]
    if all(isinstance(item, int | torch.SymInt) for item in items):
        largest = functools.reduce(torch.sym_max, items, 0)
        return largest if limit is None else torch.sym_min(largest, limit)
    return torch.library.get_ctx().new_dynamic_size()


def _shape(value: Any) -> tuple[Any, ...]:
    if isinstance(value, list):
        return (len(value), *(_shape(value[0]) if value else ()))
    return tuple(value.shape) if isinstance(value, torch.Tensor) else ()


def _describe(template: str, tensors: Sequence[Any], integers: Sequence[Any]) -> list[torch.Tensor]:
    """Return empty tensors of the shapes and dtypes that `_run` will give."""
    name, _, args, kwargs = _arguments(template, tensors, integers)
    bound = inspect.signature(_find(name)).bind(*args, **kwargs)
    given, first = bound.arguments, bound.args[0]
    if name == "uniform":
        shape = torch.broadcast_shapes(*map(_shape, bound.args))
        return [torch.empty(shape, dtype=torch.float64, device="cpu")]
    if not isinstance(first, torch.Tensor):
        raise TypeError("inside torch.compile, logits must be a tensor or an array")

    def empty(dtype: torch.dtype, *width: Any) -> torch.Tensor:
        return first.new_empty((*first.shape[:-1], *width), dtype=dtype)

    vocab, ids, floats = first.shape[-1], torch.int64, torch.float32
    if name == "top_k":
        width = _width(given["k"], vocab)
        return [empty(first.dtype, width), empty(ids, width)]
    if name == "candidates":
        width = torch.library.get_ctx().new_dynamic_size()
        draws = [empty(ids)] if given.keys() & {"rng", "uniform", "seed"} else []
        return [empty(ids, width), empty(floats, width), empty(ids), *draws]
    if name == "sample" and "logprobs" in given:
        width = _width(given["logprobs"])
        return [empty(ids), empty(floats), empty(ids, width), empty(floats, width)]
    if name == "sample":
        return [empty(ids)]
    return [empty(first.dtype if name == "apply" else floats, vocab)]


# The tag keeps the compiler from merging or reordering calls that use the default generator.
_library = torch.library.Library("topkp", "DEF")
_library.define(
    "call(str template, Tensor[] tensors, SymInt[] integers) -> Tensor[]",
    tags=[torch.Tag.nondeterministic_seeded],
)
_library.impl("call", _run, "CompositeExplicitAutograd")
torch.library.register_fake("topkp::call", _describe, lib=_library)
