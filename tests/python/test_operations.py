"""Each operation and parameter reaches the library, and its answer comes back whole."""

import ast
import inspect
import math
import pickle
import pydoc
import random

import numpy as np
import pytest

INF = math.inf


def kept(tk, logits, **parameters):
    return np.flatnonzero(np.isfinite(tk.apply(logits, **parameters))).tolist()


def softmax64(logits):
    weights = np.exp(logits.astype(np.float64) - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def test_top_k_is_a_stable_descending_sort(tk, logits):
    logits = logits.round()
    values, ids = tk.top_k(logits, 40)
    expected = np.argsort(-logits, kind="stable")[..., :40]
    np.testing.assert_array_equal(ids, expected.astype(np.int64), strict=True)
    np.testing.assert_array_equal(values, np.take_along_axis(logits, ids, -1), strict=True)


def test_top_k_clamps_and_pads(tk):
    values, ids = tk.top_k([[1, -INF, 5], [3, 2, 1]], k=[10**30, 1])
    assert ids.tolist() == [[2, 0, -1], [0, -1, -1]]
    assert values.tolist() == [[5, 1, -INF], [3, -INF, -INF]]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, [0, 1, 2, 3, 4]),
        ({"top_k": None, "top_p": None, "ties": None}, [0, 1, 2, 3, 4]),
        ({"top_k": 2}, [0, 1]),
        ({"top_k": np.int8(2)}, [0, 1]),
        ({"top_k": 10**400}, [0, 1, 2, 3, 4]),
        ({"top_k": -(10**400)}, [0, 1, 2, 3, 4]),
        ({"top_k": 2, "ties": "keep"}, [0, 1, 2]),
        ({"top_p": 0.8}, [0, 1, 2]),
        ({"top_p": np.float32(0.8)}, [0, 1, 2]),
        ({"top_p": 0, "min_keep": 2}, [0, 1]),
        ({"min_p": 0.3}, [0, 1, 2, 3]),
        ({"temperature": 0}, [0]),
        ({"top_p": 0.8, "temperature": 0.1}, [0]),
        ({"top_p": 0.8, "temperature": 0.1, "temperature_last": True}, [0, 1, 2]),
    ],
)
def test_parameters(tk, parameters, expected):
    assert kept(tk, np.log([0.4, 0.2, 0.2, 0.15, 0.05]), **parameters) == expected


@pytest.mark.parametrize("container", [list, np.array])
def test_every_parameter_may_differ_by_row(tk, logits, container):
    rows = logits.reshape(6, -1).round()
    parameters = {
        "top_k": [0, 5, 50, 0, 3, 200],
        "top_p": [0.9, 1, 0.5, 1, 1, 0.7],
        "min_p": [0, 0, 0, 0.01, 0, 0],
        "temperature": [1, 1, 2, 0.5, 0, 3],
        "min_keep": [1, 1, 30, 1, 1, 1],
        "ties": ["exact", "keep", "exact", "keep", "exact", "keep"],
        "temperature_last": [False, False, False, True, False, True],
    }
    together = tk.apply(rows, **{name: container(value) for name, value in parameters.items()})
    for row, masked in enumerate(together):
        alone = tk.apply(rows[row], **{name: value[row] for name, value in parameters.items()})
        np.testing.assert_array_equal(masked, alone)


def test_parameters_broadcast_over_the_leading_axes(tk, logits):
    counts = np.isfinite(tk.apply(logits, top_k=[[1], [4]])).sum(axis=-1)
    assert counts.tolist() == [[1, 1, 1], [4, 4, 4]]


def test_sample_walks_the_kept_tokens_in_id_order(tk):
    rows = np.broadcast_to(np.log([0.25, 0.05, 0.5, 0.2]).astype(np.float32), (4, 4))
    assert tk.sample(rows, top_k=2, uniform=[0, 0.33, 0.34, 0.999]).tolist() == [0, 0, 2, 2]
    assert tk.sample([2.0, 1.0, 0.1, -1.0, 5.0], top_p=0.9) == 4
    assert type(tk.sample(rows[0])) is np.int64


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
@pytest.mark.parametrize("shape", [(), (1,), (2, 3)])
def test_a_generator_gives_one_uniform_a_row(tk, make, shape):
    flat = np.zeros((*shape, 1000), np.float32)
    generator, twin = make(3), make(3)
    for _ in range(2):
        expected = (twin.random(shape) * 1000).astype(np.int64)
        np.testing.assert_array_equal(tk.sample(flat, rng=generator), expected)


def test_a_seed_draws_what_the_program_draws(tk, topkp, logits, tmp_path):
    np.save(tmp_path / "rows.npy", logits)
    printed = topkp("sample", tmp_path / "rows.npy", "--top-p", 0.9, "--seed", 7).stdout
    assert tk.sample(logits, top_p=0.9, rng=7).ravel().tolist() == list(map(int, printed.split()))


def test_unseeded_draws_differ_until_the_random_module_is_seeded(tk):
    flat = np.zeros((8, 1000), np.float32)
    random.seed(1)
    first = tk.sample(flat).tolist()
    assert len(set(first)) > 1
    assert tk.sample(flat).tolist() != first
    random.seed(1)
    assert tk.sample(flat).tolist() == first


@pytest.mark.parametrize(
    "parameters", [{"top_p": 0.9}, {"top_k": 5, "min_keep": 9}, {"top_k": 5, "ties": "keep"}]
)
def test_candidates_agree_with_apply_and_sample(tk, logits, parameters):
    logits = logits.round()
    listed = tk.candidates(logits, rng=5, **parameters)
    masked = tk.apply(logits, **parameters)
    np.testing.assert_array_equal(listed.counts, np.isfinite(masked).sum(axis=-1))
    np.testing.assert_array_equal(listed.tokens, tk.sample(logits, rng=5, **parameters))
    np.testing.assert_array_equal((listed.ids >= 0).sum(axis=-1), listed.counts)
    expected = np.where(listed.ids < 0, 0, np.take_along_axis(softmax64(masked), listed.ids, -1))
    np.testing.assert_allclose(listed.probabilities, expected, rtol=2e-5)

    best = tk.candidates(logits, limit=2, **parameters)
    assert best.tokens is None
    np.testing.assert_array_equal(best.counts, listed.counts)
    np.testing.assert_array_equal(best.probabilities, listed.probabilities[..., :2])


def test_softmax_and_cumsum(tk, logits):
    np.testing.assert_allclose(tk.softmax(logits), softmax64(logits), rtol=2e-5)
    sums = tk.cumsum(logits.astype(np.float16))
    assert sums.dtype == np.float32
    expected = logits.astype(np.float16).cumsum(axis=-1, dtype=np.float64)
    np.testing.assert_allclose(sums, expected, atol=3e-3)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"top_p": math.nan}, "top_p"),
        ({"top_p": [0.5, 0.5, 1.5]}, r"(?=.*top_p)(?=.*row 2)"),
        ({"min_p": -1}, "min_p"),
        ({"temperature": INF}, "temperature"),
        ({"min_keep": 0}, "min_keep"),
        ({"top_k": [1, 2.5, 3]}, r"top_k must be an integer, not 2.5 \(row 1\)"),
        ({"top_k": math.nan}, "top_k must be an integer"),
        ({"top_k": "40"}, "top_k must be a number"),
        ({"top_p": [0.5, "x", 1]}, r"top_p must be a number, not 'x' \(row 1\)"),
        ({"top_p": [0.5, 0.5]}, r"top_p must be one value or one for each row.*\(2,\).*\(3,\)"),
        ({"top_p": [0.5, [0.5], 1]}, "top_p must be one value or one for each row"),
        ({"ties": ["keep", "all", "keep"]}, r"ties must be .* not 'all' \(row 1\)"),
        ({"ties": 1}, "ties must be"),
        ({"temperature_last": 0.5}, "temperature_last"),
        ({"uniform": [0, 1, 0]}, r"(?=.*uniform)(?=.*row 1)"),
        ({"uniform": 0.5, "rng": 1}, "not both"),
        ({"rng": -1}, "rng must be a seed"),
    ],
)
def test_bad_parameters_are_named(tk, logits, parameters, message):
    with pytest.raises(ValueError, match=message):
        tk.sample(logits[0], **parameters)


def test_other_bad_arguments(tk, logits):
    with pytest.raises(ValueError, match=r"\bk\b"):
        tk.top_k(logits, 0)
    with pytest.raises(ValueError, match="limit"):
        tk.candidates(logits, limit=0)
    with pytest.raises(TypeError, match="rng"):
        tk.sample(logits, rng="seed")
    with pytest.raises(TypeError, match="topp"):
        tk.apply(logits, topp=0.9)
    with pytest.raises(TypeError, match="logprobs"):
        tk.apply(logits, logprobs=1)
    with pytest.raises(TypeError, match="missing the argument 'k'"):
        tk.top_k(logits)
    with pytest.raises(TypeError, match="multiple values"):
        tk.top_k(logits, 1, k=1)
    with pytest.raises(TypeError, match="use keywords"):
        tk.sample(logits, 40)


def test_bad_rows_are_named_and_the_others_complete(tk, logits):
    expected = tk.sample(logits, top_k=5, rng=1)
    logits[0, 1, 7] = math.nan
    logits[1, 1] = -INF
    expected[:, 1] = -1
    with pytest.raises(ValueError, match=r"row 1: .*NaN") as caught:
        tk.sample(logits, top_k=5, rng=1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, tk.RowError)
    assert error.rows == [1, 4]
    np.testing.assert_array_equal(error.result, expected)
    for operation in (tk.apply, tk.candidates, tk.softmax, lambda rows: tk.top_k(rows, 3)):
        with pytest.raises(tk.RowError, match="row 1"):
            operation(logits)


@pytest.mark.parametrize("name", ["top_k", "apply", "sample", "candidates", "softmax", "cumsum"])
def test_operations_describe_themselves(tk, logits, name):
    for operation in (getattr(tk, name), getattr(tk.Context(), name)):
        assert operation.__doc__
        bound = inspect.signature(operation).bind(*([logits, 3] if name == "top_k" else [logits]))
        bound.apply_defaults()
        operation(**bound.arguments)


def test_help_and_the_stub_name_every_keyword(tk, site):
    stub = ast.parse((site / "topkp/_core.pyi").read_text())
    typed = {node.target.id for node in ast.walk(stub) if isinstance(node, ast.AnnAssign)}
    keywords = set(inspect.signature(tk.sample).parameters) - {"logits", "logprobs"}
    assert keywords <= typed
    assert all(keyword in tk.sample.__doc__ for keyword in keywords)
    functions = pydoc.plaintext.document(tk).split("FUNCTIONS")[1]
    assert "top_k(logits, k)" in functions
    assert tk.softmax.__doc__ in functions
