"""PyTorch tensors in, PyTorch tensors out."""

import importlib
import tracemalloc

import numpy as np
import pytest

pytestmark = pytest.mark.heavy


@pytest.fixture
def tensor(torch, logits):
    return torch.from_numpy(logits).clone()


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float64"])
@pytest.mark.parametrize(
    "view",
    [
        lambda x: x,
        lambda x: x[:, -1, :],
        lambda x: x[:, :-1],
        lambda x: x[0, 0],
        lambda x: x[..., ::2],
        lambda x: x[:1].expand(4, -1, -1),
        lambda x: x[:0],
        lambda x: x.requires_grad_() * 1,
        lambda x: x._neg_view(),
    ],
)
def test_tensors_give_the_answers_of_arrays(tk, torch, tensor, dtype, view):
    tensor = view(tensor.to(getattr(torch, dtype)))
    array = tensor.detach().resolve_neg().float().numpy()
    own, ids, floats = tensor.dtype, torch.int64, torch.float32
    for operation, dtypes in (
        (lambda x: tk.top_k(x, 7), [own, ids]),
        (lambda x: [tk.apply(x, top_k=50, top_p=0.9)], [own]),
        (lambda x: [tk.sample(x, top_p=0.9, rng=1)], [ids]),
        (lambda x: tk.candidates(x, top_p=0.9, rng=1), [ids, floats, ids, ids]),
        (lambda x: [tk.softmax(x), tk.cumsum(x)], [floats, floats]),
    ):
        results = operation(tensor)
        assert [result.dtype for result in results] == dtypes
        for result, expected in zip(results, operation(array), strict=True):
            np.testing.assert_array_equal(result.double().numpy(), expected)


def test_bfloat16_is_masked_in_place_without_a_copy(tk, torch):
    with torch.inference_mode():
        tensor = torch.randn(2, 3, 50_000).bfloat16()
        view = tensor[:, -1, :]
        tk.top_k(view, 1)
        tracemalloc.start()
        assert tk.apply(view, top_k=5, out=view) is view
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 10_000
    assert tensor.isfinite().sum(dim=-1).tolist() == [[50_000, 50_000, 5]] * 2


def test_bfloat16_arrays_from_ml_dtypes(tk, tensor):
    bfloat16 = importlib.import_module("ml_dtypes").bfloat16
    values, ids = tk.top_k(tensor.numpy().astype(bfloat16), 9)
    assert values.dtype == bfloat16
    assert ids.tolist() == tk.top_k(tensor.bfloat16(), 9)[1].tolist()


def test_tensors_as_parameters_and_generators(tk, torch):
    flat = torch.zeros(3, 1000)
    top_k, top_p = torch.tensor([2, 10, 0]), torch.tensor([1, 1, 0.5], dtype=torch.bfloat16)
    assert tk.apply(flat, top_k=top_k, top_p=top_p).isfinite().sum(dim=-1).tolist() == [2, 10, 500]
    uniforms = torch.rand(3, generator=torch.Generator().manual_seed(4), dtype=torch.float64)
    expected = (uniforms * 1000).long().tolist()
    assert tk.sample(flat, rng=torch.Generator().manual_seed(4)).tolist() == expected
    assert tk.sample(flat, uniform=uniforms).tolist() == expected
    assert tk.sample(flat[0], rng=torch.Generator().manual_seed(4)).item() == expected[0]


def test_tensors_follow_pytorchs_default_generator(tk, torch):
    for flat in (torch.zeros(8, 1000), torch.zeros(1000)):
        torch.manual_seed(0)
        expected = (torch.rand(2, *flat.shape[:-1], dtype=torch.float64) * 1000).long()
        torch.manual_seed(0)
        assert [tk.sample(flat).tolist() for _ in range(2)] == expected.tolist()


@pytest.mark.parametrize("dtype", ["int64", "int32", "int16"])
def test_a_request_of_tensors(tk, torch, tensor, dtype):
    ids = torch.tensor([[5, 9, 5, -1], [7, -1, -1, -1]], dtype=getattr(torch, dtype))
    request = {"history": ids, "prompt": ids.T[:2], "seed": ids[:, 0], "step": ids[0, 0]}
    request["allowed"] = torch.full((2, 32), 0x0FFF0FFF, dtype=torch.int32)
    settings = {"repetition_penalty": 2, "presence_penalty": -9, "logprobs": 3}
    arrays = {name: value.numpy() for name, value in request.items()}
    expected = tk.sample(tensor[:, 0].numpy(), **arrays, **settings)
    for history in (ids, list(ids), [list(row) for row in ids]):
        got = tk.sample(tensor[:, 0], **(request | {"history": history}), **settings)
        torch.testing.assert_close(got, tk.Sample(*map(torch.from_numpy, expected)), rtol=0, atol=0)
    assert tk.sample(tensor[0, 0], history=list(ids[1]), presence_penalty=-99) == 7
    assert torch.equal(tk.uniform(ids[:, 0], 3), torch.from_numpy(tk.uniform([5, 7], 3)))
    for wrong in (ids.bfloat16(), ids.bool()):
        with pytest.raises(TypeError, match="history must hold integer ids"):
            tk.sample(tensor[:, 0], history=wrong)


def test_autograd_notices_a_write(tk, torch, tensor):
    weights = torch.ones_like(tensor, requires_grad=True)
    loss = (weights * tensor).sum()
    tk.apply(tensor, top_k=1, out=tensor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with pytest.raises(ValueError, match="gradient"):
        tk.apply(weights, out=weights)


def test_tensors_that_cannot_be_read_are_refused(tk, torch, tensor):
    # "meta" stands in for a GPU: it is a device other than the CPU that every machine has.
    with pytest.raises(ValueError, match=r"on meta: pass tensor.cpu\(\)"):
        tk.sample(tensor.to("meta"))
    with pytest.raises(TypeError, match="dense"):
        tk.sample(tensor.to_sparse())
    with pytest.raises(TypeError, match=r"not torch\.int64"):
        tk.sample(tensor.long())
    with pytest.raises(TypeError, match="out must be a tensor"):
        tk.apply(tensor, out=np.zeros(tensor.shape, np.float32))
    with pytest.raises(ValueError, match="overlap"):
        tk.apply(tensor, out=torch.zeros(1000).expand(2, 3, -1))
    tensor.untyped_storage().resize_(0)
    with pytest.raises(TypeError, match="no values"):
        tk.sample(tensor)
