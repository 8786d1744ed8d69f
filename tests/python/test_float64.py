"""float64 logits rank, and weigh, as float64, although the library reads float32."""

import contract
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

VOCAB = 333
ROWS = {
    "plain": lambda rng: rng.normal(0, 3, VOCAB),
    "false ties": lambda rng: rng.integers(0, 6, VOCAB) + rng.normal(0, 1e-10, VOCAB),
    "false and true ties": lambda rng: rng.integers(0, 6, VOCAB) + rng.integers(0, 9, VOCAB) / 1e12,
    "far from zero": lambda rng: 1e10 + rng.normal(0, 3, VOCAB),
    "below float32's smallest": lambda rng: rng.normal(0, 1e-60, VOCAB),
    "above float32's largest": lambda rng: rng.uniform(-1, 1, VOCAB) * 1.7e308,
    "mostly masked": lambda rng: np.where(
        rng.random(VOCAB) < 0.05,
        1 + rng.normal(0, 1e-9, VOCAB),
        rng.choice([-np.inf, -1e300], VOCAB),
    ),
}
FILTERS = [
    {},
    {"temperature": 0},
    {"temperature": 0, "ties": "keep"},
    {"top_k": 1},
    {"top_k": 40},
    {"top_k": 40, "ties": "keep"},
    {"top_k": 3, "min_keep": 70, "ties": "keep"},
    {"top_p": 0.713},
    {"top_p": 0.713, "ties": "keep"},
    {"top_k": 90, "top_p": 0.713, "ties": "keep", "temperature": 2},
    {"min_p": 0.9, "min_keep": 80},
    {"min_p": 0.2},
    {"top_p": 0.713, "temperature": 1e-10},
]


@pytest.fixture(params=ROWS)
def rows(request):
    rng = np.random.default_rng(0)
    return np.array([ROWS[request.param](rng) for _ in range(4)])


def test_logits_that_float32_cannot_tell_apart(tk):
    values, ids = tk.top_k([1, 1 + 1e-9, 0.5], 2)
    assert (values.tolist(), ids.tolist()) == ([1 + 1e-9, 1], [1, 0])
    assert tk.sample([1, 1 + 1e-9, 0.5], temperature=0) == 1
    assert tk.sample([1e200, 1e300]) == 1


@pytest.mark.parametrize("k", [1, 7, 100, VOCAB])
def test_top_k_is_a_stable_sort(tk, rows, k):
    for row, values, ids in zip(rows, *tk.top_k(rows, k), strict=True):
        expected = contract.ranked(row)[:k]
        padding = k - expected.size
        assert ids.tolist() == expected.tolist() + [-1] * padding
        assert values.tolist() == row[expected].tolist() + [-np.inf] * padding


@pytest.mark.parametrize("filters", FILTERS, ids=str)
def test_every_operation_keeps_float64s_set(tk, rows, filters):
    temperature = filters.get("temperature", 1)
    for row, uniform in zip(rows, (0.1234, 0.3711, 0.6543, 0.9119), strict=True):
        ids = contract.kept(row, **filters)
        assert_array_equal(tk.apply(row, **filters), contract.masked(row, ids), strict=True)
        token = contract.drawn(row, ids, uniform, temperature)
        assert tk.sample(row, uniform=uniform, **filters) == token

        listed = tk.candidates(row, limit=20, uniform=uniform, **filters)
        assert (listed.ids.tolist(), listed.tokens) == (ids[:20].tolist(), token)
        assert listed.counts == ids.size
        expected = np.exp(contract.log_softmax(row[ids], temperature or 1))[:20]
        assert_allclose(listed.probabilities, expected, rtol=2e-5, atol=1e-30)

        raw = tk.sample(row, uniform=uniform, logprobs=VOCAB, **filters)
        assert_array_equal(raw.top_ids[raw.top_ids >= 0], contract.ranked(row))
        assert raw.tokens == token
        assert_allclose(raw.logprob, contract.log_softmax(row)[token], rtol=1e-6, atol=2e-5)


def test_softmax_keeps_the_differences(tk, rows):
    expected = np.exp([contract.log_softmax(row) for row in rows])
    assert_allclose(tk.softmax(rows), expected, rtol=2e-5, atol=1e-30)


def test_sums_are_of_the_values_themselves(tk):
    assert_allclose(tk.cumsum([0.1, 0.2, 1e6]), [0.1, 0.3, 1e6 + 0.3], rtol=1e-6)


def test_in_place_with_bad_rows_and_infinities(tk):
    rows = np.array([[0.1, np.nan, -1e300], [0.1, 0.3, 0.2], [1e300, np.inf, 0.1], [-np.inf] * 3])
    expected = rows.copy()
    expected[1, 0] = expected[2, 2] = -np.inf
    with pytest.raises(tk.RowError) as caught:
        tk.apply(rows, top_k=2, out=rows)
    assert caught.value.rows == [0, 3]
    assert_array_equal(rows, expected)
    with pytest.raises(ValueError, match=r"(?=.*top_p)(?=.*row 3)"):
        tk.apply(rows, top_k=1, top_p=[1, 1, 1, 2], out=rows)
    assert_array_equal(rows, expected)


def test_a_row_with_edits_is_rounded_to_float32_first(tk):
    rows = np.array([[0.1, 0.7, 0.3]] * 2)
    got = tk.apply(rows, logit_bias=[{0: 1}, None])
    assert got.tolist() == [contract.edited(rows[0], {0: 1}).tolist(), rows[1].tolist()]
