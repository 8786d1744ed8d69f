"""Inside torch.compile(fullgraph=True), every function gives what it gives outside."""

import math
import sys

import pytest

pytestmark = pytest.mark.heavy


@pytest.fixture
def compiled(torch):
    """Traces as the default back end does, without the seconds that its C++ compiler takes."""
    torch.compiler.reset()
    return lambda function, **options: torch.compile(
        function, fullgraph=True, **({"backend": "aot_eager"} | options)
    )


@pytest.fixture
def tensor(torch, logits):
    return torch.from_numpy(logits[0]).clone()


def assert_same(torch, got, expected):
    assert type(got) is type(expected)
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)


CALLS = {
    "top_k": lambda tk, x, ids: tk.top_k(x * 2, 7),
    "top_k by row": lambda tk, x, ids: (tk.top_k(x, [1, 5000, 2]), tk.top_k(x, k=ids[:, 0] + 1)),
    "apply": lambda tk, x, ids: tk.apply(x.bfloat16(), top_k=9, ties="keep", min_p=None) + 1,
    "in place": lambda tk, x, ids: tk.apply(y := x + 1, top_p=0.5, out=y) + y,
    "sums": lambda tk, x, ids: tk.cumsum(tk.softmax(logits=x.double())),
    "candidates": lambda tk, x, ids: tk.candidates(x, top_p=0.9, rng=2**64 - 1),
    "no draw": lambda tk, x, ids: tk.candidates(x[0], top_k=3, limit=9)._asdict()["ids"] + 1,
    "uniform": lambda tk, x, ids: tk.sample(x, uniform=tk.uniform([1, 2, 3], ids[:, 0])),
    "arrays": lambda tk, x, ids: tk.top_k(x.numpy(), 2),
    "a request": lambda tk, x, ids: tk.sample(
        x,
        top_p=[0.9, None, 1],
        seed=[11, 12, 2**63],
        step=ids[:, 1],
        logit_bias=[{50: -math.inf, 7: 9.5}, None, {}],
        history=ids,
        prompt=[[1, 2], [], [3]],
        repetition_penalty=1.1,
        presence_penalty=x[:, 0],
        allowed=(ids * 0x01010101).int(),
        logprobs=[5, None, 2],
        logprobs_of="sampled",
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_calls(tk, torch, compiled, tensor, name):
    ids = torch.arange(3 * 32).reshape(3, 32)
    assert_same(torch, compiled(CALLS[name])(tk, tensor, ids), CALLS[name](tk, tensor, ids))


def test_a_decoding_loop_settles_on_one_graph(tk, torch, compiled, tensor):
    context = tk.Context(kernel="radix")

    def draw(logits, history, step, temperature):
        settings = {"temperature": temperature, "frequency_penalty": 0.5, "logprobs": 2}
        return context.sample(logits, history=history, seed=5, step=step, **settings)

    fast = compiled(draw)
    for step in range(2, 20):
        arguments = (tensor, torch.arange(3 * step).reshape(3, step), step, 1 + step / 10)
        with torch.compiler.set_stance("fail_on_recompile" if step > 5 else "default"):
            assert_same(torch, fast(*arguments), draw(*arguments))


def test_errors_come_through(tk, torch, compiled, tensor):
    draw = compiled(lambda x, p: tk.sample(x, top_p=p))
    with pytest.raises(ValueError, match=r"(?=.*top_p)(?=.*row 2)"):
        draw(tensor, torch.tensor([1, 1, 2.0]))
    tensor[1, 0] = math.nan
    with pytest.raises(tk.RowError, match="row 1"):
        draw(tensor, torch.ones(3))


def test_a_generator_needs_a_graph_break(tk, torch, compiled, tensor):
    generator = torch.Generator()

    def draw(logits):
        return tk.sample(logits + 1, rng=generator)

    with pytest.raises(RuntimeError, match="seed and step"):
        compiled(draw)(tensor)
    generator.manual_seed(1)
    got = torch.compile(draw, backend="aot_eager")(tensor)
    generator.manual_seed(1)
    assert_same(torch, got, draw(tensor))


def test_the_first_call_of_a_process_may_be_a_compiled_one(run, site):
    """With the default back end, which must not merge the two draws."""
    script = """if True:
        import topkp, torch
        def draw(x):
            return [topkp.sample(x, top_p=0.9), topkp.sample(x, top_p=0.9),
                    topkp.sample(x, rng=torch.default_generator)]
        x = torch.zeros(8, 1000)
        fast = torch.compile(draw, fullgraph=True)
        fast(x)
        for function in (fast, draw):
            torch.manual_seed(0)
            print([tokens.tolist() for tokens in function(x)])
    """
    # Otherwise the back end starts by building test programs for each instruction set.
    quick = {"TORCHINDUCTOR_VEC_ISA_OK": 1, "TORCHINDUCTOR_COMPILE_THREADS": 1}
    got, expected = run(sys.executable, "-c", script, PYTHONPATH=site, **quick).splitlines()
    assert got == expected
