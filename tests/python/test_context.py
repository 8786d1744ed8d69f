"""Contexts, threads and forks."""

import json
import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_no_choice_changes_an_answer(tk, logits, has_threads):
    assert {"auto", "sort", "partial_sort", "bucket128", "radix"} <= set(tk.kernels())
    assert tk.isas()[0] == "scalar"
    parameters = {"top_k": [0, 40, 300], "top_p": 0.9, "rng": 1}
    expected = tk.sample(logits, **parameters)
    for kernel in tk.kernels():
        for isa in tk.isas():
            context = tk.Context(kernel=kernel, isa=isa, threads=2 if has_threads else 1)
            assert_array_equal(context.sample(logits, **parameters), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "quick"}, "quick"),
        ({"isa": "mmx"}, "mmx"),
        ({"threads": -1}, "threads"),
        ({"profile": "absent.json"}, "absent.json: .*No such file"),
    ],
)
def test_bad_options_are_named(tk, options, message):
    with pytest.raises(ValueError, match=message):
        tk.Context(**options)


def test_a_profile_from_another_processor_warns_and_works(tk, logits, tmp_path):
    path = tmp_path / "deploy.json"
    rules = [{"k": [1, 128], "kernel": "radix"}]
    profile = {"format": "topkp-profile", "version": 1, "machine": {"cpu": "Other"}, "rules": rules}
    path.write_text(json.dumps(profile))
    with pytest.warns(UserWarning, match="Other"):
        context = tk.Context(profile=path)
    assert_array_equal(context.top_k(logits, 5), tk.top_k(logits, 5))
    path.write_text(json.dumps(profile | {"version": 99}))
    with pytest.raises(ValueError, match=r"deploy.json: .*99"):
        tk.Context(profile=path)


def test_contexts_and_functions_can_be_pickled(tk):
    context, function = pickle.loads(pickle.dumps([tk.Context(kernel="radix"), tk.sample]))
    assert context.__getnewargs_ex__() == ((), {"kernel": "radix"})
    assert function is tk.sample
    assert context.sample([0, 99]) == function([0, 99]) == 1


@pytest.mark.parametrize("has_context", [False, True])
def test_threads_may_share_the_module_or_a_context(tk, has_threads, has_context):
    sampler = tk.Context(threads=2 if has_threads else 1) if has_context else tk
    rng = np.random.default_rng(0)
    batches = [rng.normal(0, 3, (4, 1000 * n)).astype(np.float32) for n in range(1, 41)] * 5

    def draw(rows):
        return sampler.sample(rows, top_p=0.9, rng=1).tolist()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(draw, batches)) == list(map(draw, batches))


def test_the_gil_is_released(tk):
    rows = np.broadcast_to(np.linspace(0, 1, 100_000, dtype=np.float32), (200, 100_000))
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # from here on, this thread is never made to give way
    other.start()
    go.set()
    for _ in range(200):
        if not ran:
            tk.sample(rows, top_p=0.9, rng=1)
    ran_during_a_call = bool(ran)
    sys.setswitchinterval(interval)
    other.join()
    assert ran_during_a_call


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_children_forked_in_mid_call_work_and_draw_their_own_tokens(tk, has_threads):
    context = tk.Context(threads=2 if has_threads else 1)
    rows = np.random.default_rng(0).normal(0, 1, (8, 50_000)).astype(np.float32)
    expected = context.sample(rows, top_p=0.9, rng=1).tolist()
    fork = multiprocessing.get_context("fork")
    answers, stop = fork.Queue(), threading.Event()

    def keep_busy():
        while not stop.is_set():
            context.sample(rows, top_p=0.9)

    def child():
        answers.put((context.sample(rows, top_p=0.9, rng=1).tolist(), tk.sample(rows).tolist()))

    busy = threading.Thread(target=keep_busy)
    busy.start()
    for _ in range(4):
        fork.Process(target=child, daemon=True).start()
    stop.set()
    busy.join()
    seeded, unseeded = zip(*(answers.get(timeout=600) for _ in range(4)), strict=True)
    assert list(seeded) == [expected] * 4
    assert len(set(map(tuple, unseeded))) == 4


@pytest.mark.parametrize(
    ("name", "expected"), [("sample_batch", "drawn: ["), ("serve_requests", "request 2: [")]
)
def test_the_examples_run_anywhere_without_pytorch(run, root, site, tmp_path, name, expected):
    script = "import runpy, sys; runpy.run_path(sys.argv[1]); assert 'torch' not in sys.modules"
    example = root / f"examples/{name}.py"
    assert expected in run(sys.executable, "-c", script, example, cwd=tmp_path, PYTHONPATH=site)
