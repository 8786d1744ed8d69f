"""topkp against transformers' own warpers, on GPT-2's real logits."""

import runpy

import pytest

pytestmark = pytest.mark.heavy

MODEL = "openai-community/gpt2"
STEPS = {"max_new_tokens": 10, "output_scores": True, "return_dict_in_generate": True}


@pytest.fixture(scope="module")
def model(hf):
    return hf.AutoModelForCausalLM.from_pretrained(MODEL)


@pytest.fixture(scope="module")
def tokenizer(hf):
    return hf.AutoTokenizer.from_pretrained(MODEL, padding_side="left", pad_token="<|endoftext|>")


@pytest.fixture(scope="module")
def inputs(tokenizer):
    return tokenizer(["She opened the door and", "def main("], padding=True, return_tensors="pt")


def assert_same_step(torch, got, expected):
    """The same scores, but for tokens that lie within top-p's tolerance of the cut."""
    both = got.isfinite() & expected.isfinite()
    assert torch.equal(got[both], expected[both])
    probabilities = torch.maximum(got, expected).double().softmax(dim=-1)
    disputed = probabilities * (got.isfinite() != expected.isfinite())
    # The token that crosses p may hold any mass; without it, only the tolerance remains.
    assert (disputed.sum(dim=-1) - disputed.amax(dim=-1)).max() <= 8e-6
    torch.testing.assert_close(got.softmax(dim=-1), expected.softmax(dim=-1), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"temperature": 0.8, "top_k": 40, "top_p": 0.95},
        {"top_k": 0, "top_p": 0.9},
        {"temperature": 1.3, "top_k": 0, "min_p": 0.05},
        {"top_k": 200, "top_p": 0.99, "min_p": 0.001, "repetition_penalty": 1.3},
        {"top_p": 0.1, "num_beams": 2},
        {"top_p": 0.9, "typical_p": 0.5},
    ],
)
def test_every_step_equals_the_warpers(torch, ours, model, inputs, settings):
    torch.manual_seed(0)
    expected = model.generate(**inputs, do_sample=True, **settings, **STEPS)
    torch.manual_seed(0)
    got = ours.generate(model, **inputs, **settings, **STEPS)
    assert got.sequences.tolist() == expected.sequences.tolist()
    for step in zip(got.scores, expected.scores, strict=True):
        assert_same_step(torch, *step)


def test_no_warper_runs_beside_the_processor(torch, hf, ours, model, inputs, monkeypatch):
    own = {"temperature": 0.3, "top_p": 0.5, "min_p": 0.2, "typical_p": 0.5, "top_h": 0.4}
    monkeypatch.setattr(model, "generation_config", hf.GenerationConfig(do_sample=True, **own))
    step = STEPS | {"max_new_tokens": 1, "output_logits": True}
    kwargs = ours.TopkpLogitsProcessor(top_k=300).generate_kwargs()
    output = model.generate(**inputs, **kwargs, **step)
    assert torch.equal(output.scores[0], hf.TopKLogitsWarper(300)(None, output.logits[0]))


def test_a_pipeline(hf, ours, model, tokenizer):
    pipeline = hf.pipeline("text-generation", model=model, tokenizer=tokenizer)
    greedy = ours.TopkpLogitsProcessor(temperature=0).generate_kwargs()
    expected = pipeline("The sea", max_new_tokens=5, do_sample=False)
    assert pipeline("The sea", max_new_tokens=5, **greedy) == expected


def test_a_pipeline_with_its_warpers_replaced(hf, ours, model, tokenizer, monkeypatch):
    pipeline = hf.pipeline("text-generation", model=model, tokenizer=tokenizer)
    hf.set_seed(0)
    expected = pipeline("The sea", max_new_tokens=5, top_p=0.9)
    monkeypatch.setattr(hf.TopPLogitsWarper, "__call__", None)
    hf.set_seed(0)
    with ours.replace_warpers(pipeline.model):
        assert pipeline("The sea", max_new_tokens=5, top_p=0.9) == expected


def test_ties_masked_rows_and_the_input_are_treated_as_the_warpers_do(torch, hf, ours):
    scores = torch.tensor([[3.0, 2, 2, 1], [-torch.inf] * 4])
    before = scores.clone()
    expected = hf.TopKLogitsWarper(2)(None, scores / 2)
    assert torch.equal(ours.TopkpLogitsProcessor(temperature=2, top_k=2)(None, scores), expected)
    ours.TopkpLogitsProcessor(top_k=1)(None, scores)
    assert torch.equal(scores, before)
    with pytest.raises(ValueError, match="temperature"):
        ours.TopkpLogitsProcessor(temperature=-1)


@pytest.mark.usefixtures("tk")
def test_the_example(root, capsys):
    runpy.run_path(str(root / "examples/transformers_generate.py"))
    assert len(capsys.readouterr().out.split("The harbour was empty, and")[1].split()) > 5
