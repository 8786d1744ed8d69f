"""topkp in place of transformers' temperature, top-k, top-p and min-p warpers.

output = topkp.transformers.generate(model, **inputs, temperature=0.8, top_p=0.95)
"""

from typing import Any

import torch
from transformers import LogitsProcessor, LogitsProcessorList

import topkp

_REPLACED = ("temperature", "top_k", "top_p", "min_p")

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


def generate(model: Any, *args: Any, context: topkp.Context | None = None, **kwargs: Any) -> Any:
    """Call `model.generate`, sampling, with topkp doing temperature, top_k, top_p and min_p.

    Only the warpers asked for in this call run: transformers' default top-k of 50 and the model's
    own sampling settings are off. Other arguments, `logits_processor` included, pass through.
    """
    config = kwargs.get("generation_config")
    configured = {name: getattr(config, name, None) for name in _WARPERS_OFF}
    asked = {name: value for name, value in configured.items() if value is not None} | kwargs
    replaced = {name: asked.pop(name, None) for name in _REPLACED}
    processor = TopkpLogitsProcessor(
        **{name: value for name, value in replaced.items() if value is not None},
        min_tokens_to_keep=_tokens_to_keep(model, kwargs),
        context=context,
    )
    asked["logits_processor"] = LogitsProcessorList(
        [*(asked.get("logits_processor") or ()), processor]
    )
    return model.generate(*args, **(processor.generate_kwargs() | asked))


def _tokens_to_keep(model: Any, kwargs: dict[str, Any]) -> int:
    """Beam search needs one token to survive besides those that end the text."""

    def setting(name: str) -> Any:
        configs = (kwargs.get("generation_config"), model.generation_config)
        values = (kwargs.get(name), *(getattr(config, name, None) for config in configs))
        return next((value for value in values if value is not None), None)

    if (setting("num_beams") or 1) == 1:
        return 1
    ends = setting("eos_token_id")
    return 2 if ends is None else torch.as_tensor(ends).numel() + 1
