"""The edits of sample and apply, typed or from files, against NumPy's arithmetic."""

import json
import os

import numpy as np
import pytest
import safetensors.numpy
from logit_files import exact_logits, save_bytes, save_npy, save_sparse

ROWS, VOCAB = 3, 70
LOGITS = exact_logits(ROWS, VOCAB)
PROMPT = np.array([[1, 2], [-1, -1], [69, -1]])
HISTORY = np.array([[5, 9, 5, 1], [-1, 7, -1, -1], [-1, -1, -1, -1]])
BIASES = np.zeros((ROWS, VOCAB), np.float32)
BIASES[0, [5, 8]], BIASES[2, 69] = [2.5, -np.inf], -1
ALLOWED = np.arange(ROWS * VOCAB).reshape(ROWS, VOCAB) % 13 != 0
PENALTIES = ["--repetition-penalty", 1.3, "--frequency-penalty", 0.2, "--presence-penalty", "0,1,2"]


def bitmask(allowed):
    padded = np.pad(allowed, [(0, 0), (0, -allowed.shape[1] % 32)])
    return np.packbits(padded, 1, bitorder="little").view(np.int32)


def edited():
    rows = np.where(BIASES == 0, LOGITS, LOGITS + BIASES)
    r, f = np.float32([1.3, 0.2])
    for row, prompt, history, q in zip(rows, PROMPT, HISTORY, np.float32([0, 1, 2]), strict=True):
        for token in {*prompt, *history} - {-1}:
            row[token] = row[token] / r if row[token] > 0 else row[token] * r
        for token in set(history) - {-1}:
            row[token] -= np.float32(sum(history == token)) * f + q
    return np.where(ALLOWED, rows, -np.inf)


def typed(rows):
    return ";".join(",".join(map(str, row)) for row in rows)


@pytest.fixture
def logits(tmp_path):
    return save_npy(tmp_path / "logits.npy", LOGITS)


@pytest.fixture
def files(tmp_path):
    """Saves each array, and returns the options that name them."""
    return lambda **arrays: [
        word
        for name, array in arrays.items()
        for word in ["--" + name.replace("_", "-"), save_npy(tmp_path / f"{name}.npy", array)]
    ]


def applied(topkp, path, *options):
    lines = topkp("apply", path, *options).stdout.splitlines()
    return np.float32([line.split() for line in lines])


def test_typed_edits(topkp, logits, tmp_path):
    edits = ["--logit-bias", "5:2, 8:-inf, 5:0.5;;69:-1", "--prompt", "1 2;;69", *PENALTIES]
    edits += ["--history", typed(HISTORY), "--allowed", typed(map(np.flatnonzero, ALLOWED))]
    assert np.array_equal(applied(topkp, logits, *edits), edited())
    by_hand = save_npy(tmp_path / "edited.npy", edited())
    draw = ["-p", 0.9, "--seed", 3, "--logprobs", 4, "--logprobs-of", "sampled"]
    assert topkp("sample", logits, *edits, *draw).stdout == topkp("sample", by_hand, *draw).stdout


def test_one_list_serves_all_rows_and_may_be_given_in_parts(topkp, logits, files):
    expected = LOGITS.copy()
    expected[:, [0, 4]] -= [2, 1]
    for options in [
        ["--logit-bias", "0:-2", "--logit-bias", "4:-1"],
        ["--history", "0,4,0", "--frequency-penalty", 1],
        ["--history", "0\t4, 0\r\n \n", "--frequency-penalty", 1],
        [*files(history=[[0, 4, 0]]), "--frequency-penalty", 1],
        files(logit_bias=np.bincount([0, 4, 0], minlength=VOCAB) * -1.0),
    ]:
        assert np.array_equal(applied(topkp, logits, *options), expected)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("ids", "biases", "mask"),
    [("i8", "f8", "?"), ("i4", "f4", "i4"), (">i2", ">f2", ">u4"), (">i4", ">f8", "u4")],
)
def test_edits_from_arrays_of_any_type(topkp, logits, files, order, ids, biases, mask):
    options = files(
        prompt=PROMPT.astype(ids, order),
        history=HISTORY.astype(ids, order),
        logit_bias=BIASES.astype(biases, order),
        allowed=(ALLOWED if mask == "?" else bitmask(ALLOWED)).astype(mask, order),
    )
    assert np.array_equal(applied(topkp, logits, *options, *PENALTIES), edited())


@pytest.mark.parametrize("dtype", ["u2", "u4", "u8"])
def test_unsigned_ids(topkp, logits, files, dtype):
    options = files(history=np.array([1, 69], dtype))
    expected = LOGITS - np.isin(range(VOCAB), [1, 69])
    assert np.array_equal(applied(topkp, logits, *options, "--presence-penalty", 1), expected)


def test_one_file_holds_the_whole_request_and_is_edited_in_place(topkp, tmp_path):
    path = tmp_path / "request.safetensors"
    edits = {"prompt": PROMPT, "history": HISTORY, "logit_bias": BIASES, "allowed": ALLOWED}
    safetensors.numpy.save_file({"logits": LOGITS, **edits}, path)
    options = [word for name in edits for word in ["--" + name.replace("_", "-"), path]]
    topkp("apply", path, "--tensor", "logits", *options, *PENALTIES, "--out", path)
    assert path.read_bytes() == safetensors.numpy.save({"logits": edited(), **edits})


def test_empty_lists(topkp, logits, files):
    for history in [["--history", ""], files(history=np.array([[], [], []]))]:
        assert np.array_equal(applied(topkp, logits, *history, *PENALTIES), LOGITS)
    assert topkp("sample", logits, "--allowed", "4;;6", status=1).stdout == "4\n-1\n6\n"


def test_long_rows_of_bools_and_biases(topkp, tmp_path, files):
    rng = np.random.default_rng(4)
    allowed = rng.random((2, 1024)) < 0.5
    biases = np.float16(rng.random((2, 1024)) < 0.004)
    path = save_npy(tmp_path / "logits.npy", np.ones((2, 1024), np.float32))
    kept = applied(topkp, path, *files(allowed=allowed, logit_bias=biases))
    assert np.array_equal(kept, np.where(allowed, 1 + biases, -np.inf))


def test_a_short_bitmask_masks_the_rest(topkp, logits, files):
    kept = applied(topkp, logits, *files(allowed=np.int32([-1])))
    assert np.array_equal(kept, np.where(np.arange(VOCAB) < 32, LOGITS, -np.inf))


def test_float64_logits_that_no_edit_touches_keep_their_digits(topkp, tmp_path):
    path = save_npy(tmp_path / "a.npy", [[0.1, 0.5, 0.3], [np.nan, 0.5, 0.3]])
    topkp("apply", path, "--logit-bias", "1:1", "--out", path, status=1)
    np.testing.assert_array_equal(np.load(path), [[0.1, 1.5, 0.3], [np.nan, 1.5, 0.3]])


def test_files_of_different_widths_stay_in_step(topkp, tmp_path, files):
    """The history's window is far shorter than that of the logits or the mask."""
    banned, favoured = np.random.default_rng(3).integers(0, 20, (2, 2500))
    favoured += 20
    history = np.full((2500, 1000), -1)
    history[:, 500] = favoured
    allowed = np.arange(40) != favoured[:, None]
    allowed[::2] = np.arange(40) != banned[::2, None]
    path = save_npy(tmp_path / "logits.npy", np.zeros((50, 50, 40), np.float32))
    options = [*files(history=history, allowed=bitmask(allowed)), "--presence-penalty", -1]
    printed = topkp("sample", path, *options, "-t", 0, "--json").stdout
    favoured[1::2] = 0
    assert [row["token"] for row in json.loads(printed)["rows"]] == favoured.tolist()


def refusal(topkp, *arguments, status):
    result = topkp("sample", *arguments, status=status)
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    return result.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--history 1;2;70 --presence-penalty 1", "row 2: history holds the id 70"),
        ("--history 1;2 --presence-penalty 1", "each of the 3 rows"),
        ("--history 1.5 --presence-penalty 1", "'1.5' is not a token id"),
        ("--history absent.npy --presence-penalty 1", "no file 'absent.npy'"),
        ("--history 1 --presence-penalty inf", "presence_penalty"),
        ("--history 1 --repetition-penalty 0", "repetition_penalty"),
        ("--logit-bias 5:inf", "logit_bias"),
        ("--logit-bias 5:0,5", "'5' is not ID:VALUE"),
        ("--logit-bias 1:1;;; --logit-bias 2:1", "repeated"),
        ("--allowed 1\n2\n3", "line break"),
        ("--allowed 70", "outside the vocabulary"),
        ("--history 1", "--history needs"),
        ("--prompt 1 --history 1 --presence-penalty 1", "--prompt needs"),
        ("--repetition-penalty 2", "needs --prompt or --history"),
        ("--frequency-penalty 1 --prompt 1 --repetition-penalty 2", "need --history"),
    ],
)
def test_wrong_or_idle_options(topkp, logits, options, words):
    assert words in refusal(topkp, logits, *options.split(" "), status=2)


WRONG_ARRAYS = {
    "labels padded with -100": (
        "history",
        [[1], [2], [-100]],
        2,
        "row 2: history holds the id -100",
    ),
    "an id that wraps in int32": ("history", [[2**32 + 1]], 2, "outside the vocabulary"),
    "too few rows": ("history", [[1], [2]], 2, "each of the 3 rows"),
    "a column or a list": ("history", [1, 2, 3], 1, "array[:, None]"),
    "floats": ("history", [[1.0]], 1, "astype(np.int32)"),
    "an attention mask": ("history", ALLOWED, 1, "not token ids"),
    "ragged": ("history", np.array([[1], [2, 3], []], object), 1, "pad the rows"),
    "ones and zeros": ("allowed", np.int32(ALLOWED), 1, "save it as bool"),
    "an additive mask": ("allowed", np.where(ALLOWED, 0, -np.inf), 1, "save it as bool"),
    "a list of ids": ("allowed", [4, 6], 1, "int32 words"),
    "packed bytes": ("allowed", np.packbits(ALLOWED, 1), 1, "bitmasks as int32"),
    "transposed": ("allowed", ALLOWED.T, 1, "each of the 70 tokens"),
    "pairs": ("logit_bias", [[5, 2.5]], 1, "each of the 70 tokens"),
    "a NaN": ("logit_bias", BIASES * [[1], [np.nan], [1]], 2, "row 1: logit_bias"),
}


@pytest.mark.parametrize("kind", WRONG_ARRAYS)
def test_an_array_that_may_mean_something_else_is_refused(topkp, logits, files, kind):
    name, array, status, words = WRONG_ARRAYS[kind]
    options = files(**{name: array}) + (PENALTIES if name == "history" else [])
    assert words in refusal(topkp, logits, *options, status=status)


def test_other_files_are_named_for_what_they_are(topkp, logits, tmp_path):
    header = b"{'descr': '<i4', 'fortran_order': False, 'shape': (16777217,)}"
    too_long = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header
    os.mkfifo(tmp_path / "fifo")
    for path, words in [
        (save_bytes(tmp_path / "ids.json", b"[[1, 2]]\n"), "JSON; save the array"),
        (save_bytes(tmp_path / "ids.bin", np.int32([1, 2]).tobytes()), "neither"),
        (save_sparse(tmp_path / "long.npy", 10**9, too_long), "limit of 16777216"),
        (tmp_path / "fifo", "is a pipe"),
    ]:
        assert words in refusal(topkp, logits, "--history", path, *PENALTIES, status=1)
