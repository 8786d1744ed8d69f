"""Seeds and steps, and log-probabilities."""

import contract
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

TOLERANCE = {"rtol": 1e-6, "atol": 2e-5}


def test_uniform_is_the_librarys(tk):
    flat = np.zeros((5, 2**16), np.float32)
    assert_array_equal(tk.sample(flat, rng=7), (tk.uniform(7, range(5)) * 2**16).astype(int))


def test_uniform_broadcasts_and_keeps_every_bit_of_a_seed(tk):
    seeds, steps = [1, 2**64 - 1, 2**64 - 2], [0, 2**53 + 1]
    expected = [[tk.uniform(seed, step) for seed in seeds] for step in steps]
    assert isinstance(expected[0][0], float)
    assert len(np.unique(expected)) == 6
    assert tk.uniform(seeds, [[step] for step in steps]).tolist() == expected
    assert tk.uniform(np.array(seeds, np.uint64), np.array(steps)[:, None]).tolist() == expected
    assert tk.uniform([], 0).shape == (0,)


def test_a_request_draws_the_same_whoever_shares_its_batch(tk, logits):
    rows, seeds, steps = logits[0], [11, 2**63, 11], np.array([0, 7, 1])
    together = tk.sample(rows, seed=seeds, step=steps).tolist()
    assert together == tk.sample(rows, uniform=tk.uniform(seeds, steps)).tolist()
    assert together == tk.candidates(rows, seed=seeds, step=steps).tokens.tolist()
    assert together == [tk.sample(rows[i], seed=seeds[i], step=steps[i]) for i in range(3)]
    assert_array_equal(tk.sample(rows, seed=11, step=steps)[::2], together[::2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": 1}, "go together"),
        ({"step": 1}, "go together"),
        ({"seed": 1, "step": 1, "rng": 1}, "only one"),
        ({"seed": [1, -1, 1], "step": 0}, r"seed must be an integer .* -1 \(row 1\)"),
        ({"seed": 1, "step": [0, 0, 2**64]}, r"step must .*\(row 2\)"),
        ({"seed": np.ones(3), "step": 0}, "seed must be an integer"),
        ({"seed": [1, 2], "step": 0}, "seed must be one value or one for each row"),
        ({"logprobs": [1, -1, 1]}, r"logprobs must be a count .*\(row 1\)"),
        ({"logprobs": True}, "logprobs must be a count"),
        ({"logprobs": 10**12}, "logprobs must be a count"),
        ({"logprobs": 1.5}, "logprobs must be an integer"),
        ({"logprobs": 1, "logprobs_of": "final"}, "logprobs_of .* not 'final'"),
    ],
)
def test_bad_arguments_are_named(tk, logits, arguments, message):
    with pytest.raises(ValueError, match=message):
        tk.sample(logits[0], **arguments)


@pytest.mark.parametrize("of", [None, "raw", "sampled"])
@pytest.mark.parametrize("filters", [{"top_k": 3, "temperature": 0.7}, {}, {"temperature": 0}])
def test_logprobs(tk, logits, of, filters):
    view, edits = logits[:, :2], {"logit_bias": {5: 12.0}}
    result = tk.sample(view, rng=1, logprobs=5, logprobs_of=of, **edits, **filters)
    assert isinstance(result, tk.Sample)
    assert result._fields == ("tokens", "logprob", "top_ids", "top_logprobs")
    assert [field.dtype for field in result] == [np.int64, np.float32] * 2
    assert_array_equal(result.tokens, tk.sample(view, rng=1, **edits, **filters))
    for index in np.ndindex(2, 2):
        row, temperature = view[index], 1
        if of == "sampled":
            row = contract.edited(row, **edits)
            row = contract.masked(row, contract.kept(row, **filters))
            temperature = filters.get("temperature") or 1
        expected, best = contract.log_softmax(row, temperature), contract.ranked(row)[:5]
        padding = 5 - best.size
        assert_allclose(result.logprob[index], expected[result.tokens[index]], **TOLERANCE)
        assert result.top_ids[index].tolist() == best.tolist() + [-1] * padding
        listed = expected[best].tolist() + [-np.inf] * padding
        assert_allclose(result.top_logprobs[index], listed, **TOLERANCE)


def test_each_row_asks_for_its_own_count(tk, logits):
    result = tk.sample(logits[0], rng=1, logprobs=[2, None, 0])
    assert (result.top_ids >= 0).tolist() == [[True, True], [False, False], [False, False]]
    assert np.isnan(result.logprob).tolist() == [False, True, False]
    assert np.isnan(tk.sample(logits[0], logprobs=[None]).logprob).all()
    alone = tk.sample([0.0, -200.0], logit_bias={0: -np.inf}, logprobs=3)
    assert (alone.tokens, alone.logprob, alone.top_ids.tolist()) == (1, -200, [0, 1, -1])
    assert tk.sample(logits, logprobs=0).top_ids.shape == (2, 3, 0)


def test_a_bad_row_leaves_the_others_their_logprobs(tk, logits):
    logits[0, 1, 7] = np.nan
    with pytest.raises(tk.RowError, match="row 1") as caught:
        tk.sample(logits[0], logit_bias={7: -np.inf}, logprobs=1)
    assert np.isnan(caught.value.result.logprob).tolist() == [False, True, False]
