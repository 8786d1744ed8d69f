import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, Unpack

from topkp._results import Candidates, Sample

# PyTorch is optional, so its types are known here by their methods.
class _TensorLike(Protocol):
    def data_ptr(self) -> int: ...

class _TensorGenerator(Protocol):
    def initial_seed(self) -> int: ...

_Tensor = TypeVar("_Tensor", bound=_TensorLike)
_Ties: TypeAlias = Literal["exact", "keep"]
_Rng: TypeAlias = (
    int | np.integer[Any] | np.random.Generator | np.random.RandomState | _TensorGenerator | None
)

# One value, or one for each row. In a list, None stands for the default.
_Column: TypeAlias = ArrayLike | Sequence[float | None] | None
_Lists: TypeAlias = ArrayLike | Sequence[Any] | None

class _Parameters(TypedDict, total=False):
    top_k: _Column
    top_p: _Column
    min_p: _Column
    temperature: _Column
    min_keep: _Column
    ties: _Ties | Sequence[_Ties | None] | NDArray[np.str_] | None
    temperature_last: _Column
    logit_bias: Mapping[Any, float] | Sequence[Any] | None
    repetition_penalty: _Column
    frequency_penalty: _Column
    presence_penalty: _Column
    prompt: _Lists
    history: _Lists
    allowed: _Lists

class _Draw(_Parameters, total=False):
    rng: _Rng
    uniform: ArrayLike | None
    seed: ArrayLike | None
    step: ArrayLike | None

class _Sample(_Draw, total=False):
    logprobs_of: Literal["raw", "sampled"] | None

__version__: str

@final
class Context:
    def __new__(
        cls,
        *,
        kernel: str | None = None,
        isa: str | None = None,
        threads: int = 1,
        profile: str | bytes | os.PathLike[str] | os.PathLike[bytes] | None = None,
    ) -> Self: ...
    def __getnewargs_ex__(self) -> tuple[tuple[()], dict[str, Any]]: ...
    @overload
    def top_k(self, logits: _Tensor, k: ArrayLike) -> tuple[_Tensor, _Tensor]: ...
    @overload
    def top_k(self, logits: ArrayLike, k: ArrayLike) -> tuple[NDArray[Any], NDArray[np.int64]]: ...
    @overload
    def apply(
        self, logits: _Tensor, *, out: _Tensor | None = None, **parameters: Unpack[_Parameters]
    ) -> _Tensor: ...
    @overload
    def apply(
        self,
        logits: ArrayLike,
        *,
        out: NDArray[Any] | None = None,
        **parameters: Unpack[_Parameters],
    ) -> NDArray[Any]: ...
    @overload
    def sample(
        self, logits: _Tensor, *, logprobs: None = None, **parameters: Unpack[_Sample]
    ) -> _Tensor: ...
    @overload
    def sample(
        self, logits: ArrayLike, *, logprobs: None = None, **parameters: Unpack[_Sample]
    ) -> NDArray[np.int64] | Any: ...
    @overload
    def sample(
        self,
        logits: ArrayLike,
        *,
        logprobs: ArrayLike | Sequence[int | None],
        **parameters: Unpack[_Sample],
    ) -> Sample: ...
    def candidates(
        self, logits: ArrayLike, *, limit: int | None = None, **parameters: Unpack[_Draw]
    ) -> Candidates: ...
    @overload
    def softmax(self, logits: _Tensor, *, out: _Tensor | None = None) -> _Tensor: ...
    @overload
    def softmax(
        self, logits: ArrayLike, *, out: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]: ...
    @overload
    def cumsum(self, values: _Tensor, *, out: _Tensor | None = None) -> _Tensor: ...
    @overload
    def cumsum(
        self, values: ArrayLike, *, out: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]: ...

# The functions are the methods of a context with default options.
_default: Context
top_k = _default.top_k
apply = _default.apply
sample = _default.sample
candidates = _default.candidates
softmax = _default.softmax
cumsum = _default.cumsum

def uniform(seed: ArrayLike, step: ArrayLike) -> Any: ...
def kernels() -> list[str]: ...
def isas() -> list[str]: ...
