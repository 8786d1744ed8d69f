"""How topkp's functions show themselves to help(), inspect, pickle and torch.compile."""

import inspect
import sys
import textwrap
from typing import Any

_RANDOMNESS = """\
The randomness is one of these:
    rng          a NumPy or PyTorch generator, or a seed that gives the same draws at every call
    seed, step   each row draws at uniform(seed, step), whoever shares its batch
    uniform      a number in [0, 1) for each row"""

_DESCRIPTIONS = {
    "top_k": """\
Return (values, ids): the k best logits of each row and their ids, best first.

k is at least 1, is clamped to the vocabulary, and may differ by row. Lower ids win ties. Rows with
fewer tokens to list are padded with -inf and -1.""",
    "apply": """\
Return the edited logits, with -inf in place of every token that is not kept.

Kept logits are not divided by the temperature. out=logits works in place.""",
    "sample": f"""\
Draw one token id from each row's kept tokens.

With logprobs=n, return a Sample: the tokens, their log-probabilities, and the n likeliest tokens
with theirs. logprobs_of is "raw", for the logits as they came, or "sampled".

{_RANDOMNESS}
Without any, tensors follow torch.manual_seed and arrays follow random.seed.""",
    "candidates": f"""\
Return Candidates: the kept ids, best first, and their probabilities.

limit lists only that many of the best. Given randomness, the call also draws as sample does.

{_RANDOMNESS}""",
    "softmax": "Return the softmax of each row, as float32.",
    "cumsum": "Return the running sums of each row, as float32.",
    "uniform": """\
Return the number in [0, 1) at which a request with this seed draws its token number `step`.

Both are integers from 0 to 2**64 - 1, and they broadcast against each other.""",
}


def _docstring(function: Any) -> str:
    lines = [
        textwrap.fill(text, 96, initial_indent=f"    {name:20}", subsequent_indent=" " * 24)
        for name, _, _, text in function._arguments
        if text
    ]
    heading = ["", "Each of these is one value, or one for each row:"] if lines else []
    return "\n".join([_DESCRIPTIONS[function.__name__], *heading, *lines])


def _signature(function: Any) -> inspect.Signature:
    parameter = inspect.Parameter
    return inspect.Signature(
        [
            parameter(name, parameter.POSITIONAL_OR_KEYWORD)
            if is_required
            else parameter(name, parameter.KEYWORD_ONLY, default=default)
            for name, is_required, default, _ in function._arguments
        ]
    )


def find(name: str, options: dict[str, Any]) -> Any:
    """Return the function of this name from a context with these options."""
    package = sys.modules["topkp"]
    return getattr(package.Context(**options) if options else package, name)


def _reduce(function: Any) -> tuple[Any, ...]:
    return find, (function.__name__, function._options)


def _repr(function: Any) -> str:
    return f"<function topkp.{function.__name__}>"


def _traced_call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call the function. Only torch.compile comes this way: Python goes straight to the C code."""
    if "torch" not in sys.modules:
        return function(*args, **kwargs)
    from topkp import _compile

    return _compile.call(function, args, kwargs)


# The extension starts the functions' type with these.
ATTRIBUTES = {
    "__call__": _traced_call,
    "__doc__": property(_docstring),
    "__module__": "topkp",
    "__reduce__": _reduce,
    "__repr__": _repr,
    "__signature__": property(_signature),
}
