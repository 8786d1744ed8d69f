"""Biases, penalties and bitmasks, in every form that a server may hold them."""

import array
import collections
import math
import types

import contract
import numpy as np
import pytest
from numpy.testing import assert_array_equal

VOCAB = 1000
WORDS = 32
PENALTIES = {"repetition_penalty": 1.3, "frequency_penalty": 0.25, "presence_penalty": 0.5}


def random_edits(rng):
    def ids():
        return rng.integers(-1, 60, rng.integers(0, 80)).tolist()

    edits = {
        "logit_bias": {int(i): rng.choice([-math.inf, 0.1, 9]) for i in rng.integers(0, VOCAB, 9)},
        "repetition_penalty": rng.uniform(0.5, 2),
        "frequency_penalty": rng.uniform(-1, 1),
        "presence_penalty": rng.uniform(-1, 1),
        "prompt": ids(),
        "history": ids(),
        "allowed": rng.integers(-(2**31), 2**31, rng.choice([9, WORDS, 40]), np.int32),
    }
    return {name: value for name, value in edits.items() if rng.random() < 0.7}


def by_name(requests):
    names = {name for request in requests for name in request}
    return {name: [request.get(name) for request in requests] for name in names}


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(
    "filters", [{}, {"top_k": 20, "top_p": 0.9}, {"top_p": 0.8}, {"temperature": 0}], ids=str
)
def test_an_operation_sees_the_edited_row(tk, dtype, filters):
    rng = np.random.default_rng(2)
    logits = rng.normal(0, 3, (40, VOCAB)).astype(dtype)
    logits.flags.writeable = False
    requests = [random_edits(rng) for _ in logits]
    edits = by_name(requests)
    edited = np.array([contract.edited(x, **e) for x, e in zip(logits, requests, strict=True)])
    kept = [contract.kept(row, **filters) for row in edited]

    expected = [contract.masked(row, ids) for row, ids in zip(edited, kept, strict=True)]
    assert_array_equal(tk.apply(logits, **edits, **filters), np.array(expected, dtype), strict=True)
    uniforms = rng.random(len(logits))
    tokens = [contract.drawn(*row) for row in zip(edited, kept, uniforms, strict=True)]
    assert tk.sample(logits, uniform=uniforms, **edits, **filters).tolist() == tokens
    got = tk.candidates(logits, uniform=uniforms, **edits, **filters)
    for field, plain in zip(got, tk.candidates(edited, uniform=uniforms, **filters), strict=True):
        assert_array_equal(field, plain)


def padded(rows, dtype):
    return np.array([row + [-1] * (4 - len(row)) for row in rows], dtype)


HISTORIES = {
    "tuples": lambda rows: tuple(map(tuple, rows)),
    "None for empty": lambda rows: [row or None for row in rows],
    "NumPy integers": lambda rows: [list(np.array(row)) for row in rows],
    "an array a row": lambda rows: [np.array(row) for row in rows],
    "deques": lambda rows: [collections.deque(row) for row in rows],
    "array module": lambda rows: [array.array("i", row) for row in rows],
    "int32": lambda rows: padded(rows, np.int32),
    "int64": lambda rows: padded(rows, np.int64),
    "int16": lambda rows: padded(rows, np.int16),
    "other byte order": lambda rows: padded(rows, ">i4"),
    "Fortran order": lambda rows: np.asfortranarray(padded(rows, np.int32)),
    "part of a buffer": lambda rows: np.tile(padded(rows, np.int32), 3)[:, 4:8],
    "reversed": lambda rows: padded(rows[::-1], np.int64)[::-1, ::-1],
    "masked": lambda rows: np.ma.array(abs(padded(rows, int)), mask=padded(rows, int) < 0),
}


@pytest.mark.parametrize("form", HISTORIES)
@pytest.mark.parametrize("name", ["history", "prompt"])
def test_ways_to_hold_ids(tk, logits, name, form):
    ids = [[5, 9, 5], [], [999, 0, 0, 0]]
    got = tk.apply(logits[0], **{name: HISTORIES[form](ids)}, **PENALTIES)
    for row, own, result in zip(logits[0], ids, got, strict=True):
        assert_array_equal(result, contract.edited(row, **{name: own}, **PENALTIES))


def test_one_value_serves_every_row(tk, logits):
    mask = np.full(WORDS, 0x55555555, np.int32)
    edits = {"logit_bias": {4: 2.5}, "history": [4, 6], "allowed": mask, **PENALTIES}
    expected = np.apply_along_axis(lambda row: contract.edited(row, **edits), -1, logits)
    for view, history in (
        (np.s_[0, 0], [4, 6]),
        (np.s_[0, 0], {4, 6}),
        (np.s_[0, 0], range(4, 8, 2)),
        (np.s_[0, 0], [[4, 6]]),
        (np.s_[0, :1], np.array([4, 6], np.uint64)),
        (np.s_[0], [[4, 6]]),
        (np.s_[:], [[[4, 6]]]),
        (np.s_[:], np.array([[4, 6]], np.uint32)),
        (np.s_[:0], np.array([[4, 6]])),
    ):
        for more in (
            {},
            {"allowed": mask[None].view(np.uint32)},
            {"top_k": logits[view][..., 0] * 0},
        ):
            got = tk.apply(logits[view], **(edits | {"history": history} | more))
            assert_array_equal(got, expected[view])


def test_lists_follow_several_leading_axes(tk, logits):
    view = logits[:, :2]  # not evenly spaced, so the library gets it in parts
    biases = [[{0: 50}, None], [{2: 50}, {3: 50}]]
    expected = [[0, view[0, 1].argmax()], [2, 3]]
    assert tk.sample(view, logit_bias=biases, temperature=0).tolist() == expected
    history = np.array([[[7]], [[8]]])
    assert tk.sample(view, history=history, presence_penalty=-99).tolist() == [[7, 7], [8, 8]]
    before = logits.copy()
    with pytest.raises(ValueError, match=r"(?=.*history)(?=.*row 3)"):
        tk.apply(view, top_k=1, history=[[[1], [1]], [[1], [VOCAB]]], out=view, **PENALTIES)
    assert_array_equal(logits, before)


def test_ways_to_hold_biases(tk):
    for biases in ({"1": 2}, {np.int64(1): np.float32(2)}, types.MappingProxyType({1: 2.0})):
        assert tk.apply([0.0, 0.0], logit_bias=biases).tolist() == [0, 2]


def test_a_mask_or_a_ban_hides_a_nan_and_may_leave_nothing(tk):
    rows = np.array([[np.nan, 1, 2]] * 4, np.float32)
    allowed = [np.array([0b010], np.int32), None, np.array([], np.int32), None]
    with pytest.raises(tk.RowError, match="row 2") as caught:
        tk.sample(rows, allowed=allowed, logit_bias=[{}, {0: -math.inf}, {}, {}], top_k=1)
    assert (caught.value.result.tolist(), caught.value.rows) == ([1, 2, -1, -1], [2, 3])


MASK = np.ones(WORDS, np.int32)


@pytest.mark.parametrize(
    ("name", "value", "error", "words"),
    [
        ("history", [[1], [VOCAB], []], ValueError, ["1000", "row 1"]),
        ("history", [[1], [], [-2]], ValueError, ["-2", "row 2"]),
        ("history", [[1], [], [2**32 + 5]], ValueError, ["4294967301", "row 2"]),
        ("history", [[1], [10**30], []], ValueError, ["row 1"]),
        ("history", np.array([[1], [2**32 + 5], [1]]), ValueError, ["4294967301", "row 1"]),
        ("history", np.array([[1], [1], [2**32 - 1]], np.uint32), ValueError, ["row 2"]),
        ("history", np.array([[1], [2**64 - 1], [1]], np.uint64), ValueError, ["row 1"]),
        ("history", [[1], [1, 2.0], []], TypeError, ["integer ids", "2.0", "row 1"]),
        ("history", [[1], "text", []], TypeError, ["integer ids", "row 1"]),
        ("history", [[1], 5, []], TypeError, ["sequence", "row 1"]),
        ("history", [[1], np.ones((2, 2), int), []], ValueError, ["one axis", "row 1"]),
        ("history", np.ones((3, 2)), TypeError, ["integer ids", "float64"]),
        ("history", [1, 2, 3], ValueError, ["each of the 3 rows"]),
        ("history", np.array([1, 2, 3]), ValueError, ["each of the 3 rows"]),
        ("history", [[1], [2]], ValueError, ["2 items", "(3,)"]),
        ("history", np.ones((2, 5), int), ValueError, ["(2, 5)", "(3,)"]),
        ("prompt", np.broadcast_to(1, (3, 2**24 + 1)), ValueError, ["at most 16777216"]),
        ("logit_bias", [None, {VOCAB: 1}, None], ValueError, ["1000", "row 1"]),
        ("logit_bias", [None, None, {1: math.nan}], ValueError, ["row 2"]),
        ("logit_bias", {1: math.inf}, ValueError, ["inf"]),
        ("logit_bias", [{}, {"the": 1}, {}], TypeError, ["'the'", "row 1"]),
        ("logit_bias", [{}, {1: "high"}, {}], TypeError, ["'high'", "row 1"]),
        ("logit_bias", np.zeros(VOCAB), TypeError, ["dict"]),
        ("logit_bias", [{}, {}], ValueError, ["2 items"]),
        ("allowed", np.ones((3, VOCAB), bool), TypeError, ["int32", "bool"]),
        ("allowed", [5, 9], TypeError, ["bitmask", "int64"]),
        ("allowed", [MASK, MASK.astype(np.int64), None], TypeError, ["int32", "row 1"]),
        ("allowed", np.tile(MASK, (4, 1)), ValueError, ["(4, 32)", "(3,)"]),
        ("repetition_penalty", [1, 0, 1], ValueError, ["row 1"]),
        ("frequency_penalty", [0, 0, math.inf], ValueError, ["row 2"]),
        ("presence_penalty", [0, math.nan, 0], ValueError, ["row 1"]),
    ],
)
def test_bad_edits_are_named(tk, logits, name, value, error, words):
    with pytest.raises(error) as caught:
        tk.sample(logits[0], **(PENALTIES | {name: value}))
    assert [word for word in (name, *words) if word not in str(caught.value)] == []


def test_a_list_that_changes_while_it_is_read(tk):
    class Shrinker:
        def __index__(self):
            history.clear()
            return 1

    history = [0, Shrinker(), *[2] * 1000]
    got = tk.apply([0.0] * 4, history=history, frequency_penalty=1)
    assert got.tolist() == [-1, -1, -1000, 0]
