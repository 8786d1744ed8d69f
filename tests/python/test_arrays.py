"""Every way of holding logits in NumPy gives the answer of a plain float32 array."""

import gc
import math
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal


def misaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


VIEWS_READ_IN_PLACE = {
    "last step": lambda x: x[:, -1, :],
    "all but the last step": lambda x: x[:, :-1, :],
    "trimmed vocabulary": lambda x: x[..., 3:-5],
    "reversed rows": lambda x: x[::-1, ::-1],
    "reversed steps": lambda x: x[:, ::-1],
    "swapped leading axes": lambda x: x.swapaxes(0, 1),
    "broadcast": lambda x: np.broadcast_to(x[0, 0], (4, x.shape[-1])),
    "partly broadcast": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "five axes": lambda x: x[None, :, None, 1:],
    "one row": lambda x: x[1, 2],
    "read-only": read_only,
    "float16": lambda x: x.astype(np.float16),
}
VIEWS = VIEWS_READ_IN_PLACE | {
    "every other token": lambda x: x[..., ::2],
    "reversed tokens": lambda x: x[..., ::-1],
    "Fortran order": np.asfortranarray,
    "misaligned": misaligned,
    "other byte order": lambda x: x.astype(x.dtype.newbyteorder()),
    "float64": lambda x: x.astype(np.float64),
    "list": lambda x: x.tolist(),
    "one token": lambda x: x[..., ::1000],
    "no rows": lambda x: x[:0],
    "no steps": lambda x: x[:, :0],
}


@pytest.mark.parametrize("name", VIEWS)
def test_views_and_dtypes(tk, logits, name):
    view = VIEWS[name](logits)
    plain = np.array(view, np.float32, order="C")
    k = np.arange(math.prod(plain.shape[:-1])).reshape(plain.shape[:-1]) + 2
    for operation in (
        lambda x: tk.top_k(x, k),
        lambda x: [tk.apply(x, top_k=k, top_p=0.99)],
        lambda x: [tk.sample(x, top_k=k, temperature=5, rng=3)],
        lambda x: tk.candidates(x, top_k=k, temperature=5, rng=3),
        lambda x: [tk.softmax(x), tk.cumsum(x)],
    ):
        for got, expected in zip(operation(view), operation(plain), strict=True):
            assert got.shape[: k.ndim] == k.shape
            assert_array_equal(got, expected)


def peak_allocation(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("name", VIEWS_READ_IN_PLACE)
def test_rows_are_not_copied(tk, name):
    view = VIEWS[name](np.zeros((2, 3, 50_000), np.float32))
    out = np.empty(view.shape, view.dtype)
    assert peak_allocation(lambda: tk.sample(view, top_k=5)) < 10_000
    assert peak_allocation(lambda: tk.apply(view, top_k=5, out=out)) < 10_000
    assert peak_allocation(lambda: tk.apply(view, top_k=5)) >= out.nbytes


def test_a_memory_map_and_a_masked_array(tk, logits, tmp_path):
    np.save(tmp_path / "rows.npy", logits)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    assert_array_equal(tk.top_k(mapped, 1)[1][..., 0], logits.argmax(axis=-1))
    assert tk.top_k(np.ma.array([1.0, 9.0, 2.0], mask=[0, 1, 0]), 3)[1].tolist() == [2, 0, -1]


def test_float64_logits_come_back_unrounded(tk):
    row = np.array([0.1, -1e300, 0.7, 0.3])
    assert_array_equal(tk.apply(row, top_k=2), np.array([-np.inf, -np.inf, 0.7, 0.3]), strict=True)
    assert tk.top_k(row, 4)[0].tolist() == [0.7, 0.3, 0.1, -1e300]
    assert tk.apply(row, top_k=1, out=row) is row
    assert row.tolist() == [-np.inf, -np.inf, 0.7, -np.inf]


@pytest.mark.parametrize(
    "place",
    [
        lambda x: (x, x),
        lambda x: (x[:, :-1], x[:, :-1]),
        lambda x: (x[:, :-1], x[:, 1:]),
        lambda x: (x[..., :-1], x[..., 1:]),
        lambda x: (x[..., ::2], x[..., ::2]),
        lambda x: (x, x[::-1]),
        lambda x: (x[0], x[1]),
        lambda x: (x, np.zeros((2, 4, 1001), np.float32)[:, 1:, 1:]),
        lambda x: (x, np.zeros_like(x, order="F")),
        lambda x: (x, np.zeros_like(x, dtype=x.dtype.newbyteorder())),
    ],
)
@pytest.mark.parametrize("name", ["apply", "softmax", "cumsum"])
def test_out_may_lie_anywhere(tk, logits, place, name):
    operation = getattr(tk, name)
    parameters = {"top_k": 5} if name == "apply" else {}
    source, out = place(logits)
    expected = operation(source.copy(), **parameters)
    assert operation(source, out=out, **parameters) is out
    assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("make_out", "message"),
    [
        (lambda x: x.tolist(), "NumPy array"),
        (lambda x: x[0], "shape"),
        (lambda x: x.astype(np.float16), "dtype"),
        (read_only, "read-only"),
        (lambda x: np.lib.stride_tricks.as_strided(x, strides=(0, 0, 4)), "overlap"),
    ],
)
def test_a_bad_out_is_refused(tk, logits, make_out, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tk.apply(logits, out=make_out(logits))


def test_uneven_rows_are_numbered_as_one_batch_and_checked_before_any_write(tk, logits):
    view = logits[:, :2]
    before = logits.copy()
    with pytest.raises(ValueError, match="row 3"):
        tk.apply(view, top_p=[[0.5, 0.5], [0.5, 2]], out=view)
    assert_array_equal(logits, before)
    with pytest.raises(ValueError, match="row 2"):
        tk.top_k(view, [[1, 1], [0, 1]])
    with pytest.raises(ValueError, match="row 3"):
        tk.sample(view, uniform=[[0, 0], [0, 1]])
    view[1, 0, 0] = np.nan
    with pytest.raises(tk.RowError, match="row 2"):
        tk.sample(view)


@pytest.mark.parametrize(
    ("logits", "error", "message"),
    [
        (np.arange(5), TypeError, "floating-point, not int64"),
        (np.zeros(5, np.uint16), TypeError, "floating-point, not uint16"),
        (np.zeros(5, np.complex64), TypeError, "floating-point"),
        ("text", TypeError, "floating-point"),
        (None, TypeError, "floating-point"),
        (1.5, ValueError, "axis"),
        ([], ValueError, "1 to 4194304 tokens"),
        (np.broadcast_to(np.float32(0), 2**22 + 1), ValueError, "1 to 4194304 tokens"),
        (np.broadcast_to(np.float32(0), (2**31, 2)), ValueError, "at most 2147483647 rows"),
    ],
)
def test_what_is_not_logits_is_refused(tk, logits, error, message):
    with pytest.raises(error, match=message):
        tk.apply(logits)


def test_calls_keep_no_references_or_memory(tk, logits):
    wide, bad, top_p = logits.astype(np.float64), np.full_like(logits, np.nan), np.ones((2, 3))

    ids, mask, biases = np.ones((3, 500), np.int64), np.ones((3, 32), np.int32), {1000 - 1: 0.5}
    history = [300, 301] * 100

    def requests(rows):
        edits = {"logit_bias": [biases, None, {"7": 1}], "repetition_penalty": [1.1, None, 2]}
        tk.sample(rows, history=ids, allowed=mask, seed=ids[:, 0], step=1, logprobs=3, **edits)
        tk.apply(rows, history=[history, ids[0], {1}], prompt=[history], allowed=[mask[0]], **edits)
        tk.uniform(ids[:, :2], 1), tk.Context().sample.__doc__
        for wrong in ([history, history, ["x"]], ids * 2**40, ids * 1000, [history] * 2):
            with pytest.raises((TypeError, ValueError)):
                tk.sample(rows, history=wrong, **edits)

    def calls():
        for rows in (logits, wide, logits[..., ::2]):
            tk.top_k(rows, 3), tk.apply(rows, top_p=top_p, ties=["keep"]), tk.softmax(rows)
            tk.sample(rows), tk.candidates(rows, top_k=3, rng=np.random.default_rng(1))
        for rows, parameters in ((bad, {}), (logits, {"top_p": 2}), (logits, {"top_k": "x"})):
            with pytest.raises(ValueError):  # noqa: PT011
                tk.sample(rows, **parameters)

        requests(logits[0])

    def references():
        gc.collect()
        sys._clear_type_cache()  # it holds on to the names of methods
        objects = (logits, wide, bad, top_p, ids, mask, biases, history, history[0], tk.Sample)
        objects += (logits.dtype, np.dtype(np.int64), np.dtype(np.int32), np.dtype(np.float64))
        return [sys.getrefcount(item) for item in objects]

    calls()
    before, blocks = references(), sys.getallocatedblocks()
    for _ in range(200):
        calls()
    assert references() == before
    assert sys.getallocatedblocks() - blocks < 200
