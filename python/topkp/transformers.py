"""topkp in place of transformers' top-k, top-p and min-p warpers.

output = topkp.transformers.generate(model, **inputs, temperature=0.8, top_p=0.95)
"""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from transformers import (
    GenerationConfig,
    GenerationMixin,
    LogitsProcessor,
    LogitsProcessorList,
    MinPLogitsWarper,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

import topkp

# The warpers that topkp replaces, in the order in which it filters, and the setting of each.
_FILTERS = {TopKLogitsWarper: "top_k", TopPLogitsWarper: "top_p", MinPLogitsWarper: "min_p"}

# The method through which every kind of `generate` builds its processors.
_BUILDER = "_get_logits_processor"

# `generate` runs these after any processor, with top-k 50 and the model's own settings by default.
_WARPERS_OFF = {
    "temperature": 1.0,
    "top_k": 0,
    "top_p": 1.0,
    "min_p": None,
    "top_h": None,
    "typical_p": 1.0,
    "epsilon_cutoff": 0.0,
    "eta_cutoff": 0.0,
}


def generate(model: Any, *args: Any, context: topkp.Context | None = None, **kwargs: Any) -> Any:
    """Return what `model.generate` returns for these arguments, with topkp doing the filtering.

    Sampling is on unless the call turns it off with `do_sample=False` or `temperature=0`, as a
    keyword or in a config that it passes.
    """
    args, kwargs = _with_sampling_set(args, kwargs)
    with replace_warpers(model, kwargs.get("assistant_model"), context=context):
        return model.generate(*args, **kwargs)


def _with_sampling_set(
    args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Return the same arguments, with `do_sample` decided."""
    config = next((a for a in (*args, *kwargs.values()) if isinstance(a, GenerationConfig)), None)
    do_sample = kwargs.get("do_sample")
    if do_sample is None:
        do_sample = getattr(config, "do_sample", None)
    temperature = kwargs.get("temperature", getattr(config, "temperature", None))
    do_sample = (do_sample is None or bool(do_sample)) and temperature != 0
    if config is None or "do_sample" in kwargs:
        return args, kwargs | {"do_sample": do_sample}

    # transformers deprecates a keyword beside a config, so the setting goes into a copy.
    decided = copy.copy(config)
    decided.do_sample = do_sample
    return (
        tuple(decided if value is config else value for value in args),
        {name: decided if value is config else value for name, value in kwargs.items()},
    )


@contextmanager
def replace_warpers(*models: Any, context: topkp.Context | None = None) -> Iterator[None]:
    """Have topkp do the filtering whenever one of the models generates inside this block.

    It is for code that calls `generate` itself, as a pipeline does. No setting changes.
    """
    # A model may leave generating to one of its parts, as BLIP-2 and PEFT's wrappers do.
    parts = [
        part
        for model in models
        if isinstance(model, torch.nn.Module)
        for part in model.modules()
        if isinstance(part, GenerationMixin)
    ]
    hooked = []
    try:
        for part in parts:
            hook = partial(_build_processors, getattr(part, _BUILDER), context)
            # Where blocks overlap, as in two threads, the first one's hook serves both.
            if vars(part).setdefault(_BUILDER, hook) is hook:
                hooked.append(part)
        yield
    finally:
        for part in hooked:
            del vars(part)[_BUILDER]


def _build_processors(
    build: Callable[..., Any], context: topkp.Context | None, /, *args: Any, **kwargs: Any
) -> Any:
    built = build(*args, **kwargs)
    return _Processors(built, context) if type(built) is LogitsProcessorList else built


class _Processors(LogitsProcessorList):  # type: ignore[misc]  # mypy skips transformers
    """The processors that transformers built. Calling the list runs topkp for its filters.

    The items stay transformers' own. Code that takes the list apart, as continuous batching and
    assisted decoding do, therefore finds the warpers that it expects.
    """

    def __init__(self, built: Sequence[Any] = (), context: topkp.Context | None = None) -> None:
        super().__init__(built)
        self._apply = context.apply if context else topkp.apply

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor, **kwargs: Any) -> Any:
        position = 0
        while position < len(self):
            count, filters = _leading_filters(self[position:])
            step = self[position : position + max(count, 1)]
            filtered = self._filtered(scores, filters) if count else None
            if filtered is None:
                filtered = LogitsProcessorList(step)(input_ids, scores, **kwargs)
            scores = filtered
            position += len(step)
        return scores

    def _filtered(self, scores: torch.Tensor, filters: dict[str, Any]) -> torch.Tensor | None:
        """Return the filtered scores, or None where only the warpers can give their result."""
        # In a narrower dtype, the warpers' rounding moves the cut.
        if not scores.is_cpu or scores.dtype != torch.float32 or scores.requires_grad:
            return None
        try:
            return self._apply(scores, ties="keep", **filters)
        except topkp.RowError:
            return None


def _leading_filters(processors: Sequence[Any]) -> tuple[int, dict[str, Any]]:
    """Return how many of the first processors one `apply` can replace, and its keywords."""
    count = 0
    filters: dict[str, Any] = {}
    for kind, name in _FILTERS.items():
        warper = processors[count] if count < len(processors) else None
        if warper is None or type(warper) is not kind:
            continue
        min_keep = filters.setdefault("min_keep", warper.min_tokens_to_keep)
        if warper.filter_value != -math.inf or warper.min_tokens_to_keep != min_keep:
            break
        filters[name] = getattr(warper, name)
        count += 1
    return count, filters


class TopkpLogitsProcessor(LogitsProcessor):  # type: ignore[misc]  # mypy skips transformers
    """Divides the scores by the temperature, then masks what top-k, top-p and min-p drop.

    Hand it to `model.generate` or a pipeline as `**processor.generate_kwargs()`.
    """

    supports_continuous_batching = False

    def __init__(
        self,
        *,
        temperature: float = 1.0,
        top_k: int = 0,
        top_p: float = 1.0,
        min_p: float = 0.0,
        min_tokens_to_keep: int = 1,
        context: topkp.Context | None = None,
    ) -> None:
        self._context = context or topkp.Context()
        self._filters: dict[str, Any] = {
            "top_k": top_k,
            "top_p": top_p,
            "min_p": min_p,
            "min_keep": min_tokens_to_keep,
            "ties": "keep",
        }
        # Refuses bad parameters now, not after the model's first pass.
        self._context.apply([0.0], temperature=temperature, **self._filters)
        self._divisor = temperature or 1.0
        self._filters["temperature"] = 0.0 if temperature == 0 else 1.0

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Return new scores; `scores` is left as it was."""
        # Dividing first rounds the scores, and so makes ties, exactly as the warpers do.
        scaled = None if self._divisor == 1 else scores.detach() / self._divisor
        try:
            return self._context.apply(
                scores if scaled is None else scaled, out=scaled, **self._filters
            )
        except topkp.RowError as error:
            # The warpers let such rows through too: constrained beam search masks whole beams.
            unfiltered_where_bad: torch.Tensor = error.result
            return unfiltered_where_bad

    def generate_kwargs(self) -> dict[str, Any]:
        """Return the arguments that make `generate` sample with this processor and no warper."""
        return {"do_sample": True, "logits_processor": LogitsProcessorList([self]), **_WARPERS_OFF}
