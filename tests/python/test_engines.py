"""Edits against the packages that engines get them from."""

import importlib
import json

import numpy as np
import pytest

pytestmark = pytest.mark.heavy

SCHEMA = {
    "type": "object",
    "properties": {"colour": {"enum": ["red", "green"]}, "ripe": {"type": "boolean"}},
    "required": ["colour", "ripe"],
    "additionalProperties": False,
}
VOCAB = 50_304  # GPT-2's, padded as engines pad it, and so longer than the bitmasks


@pytest.fixture(scope="module")
def tokenizer(hf):
    return hf.AutoTokenizer.from_pretrained("openai-community/gpt2")


def xgrammar_steps(tokenizer, torch):
    """Yields the bitmask and a way to apply it, and is sent each token."""
    xgrammar = importlib.import_module("xgrammar")
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo.from_huggingface(tokenizer))
    matcher = xgrammar.GrammarMatcher(compiler.compile_json_schema(SCHEMA, any_whitespace=False))
    bitmask = xgrammar.allocate_token_bitmask(2, len(tokenizer))
    while True:
        matcher.fill_next_token_bitmask(bitmask, 1)
        assert matcher.accept_token((yield bitmask, xgrammar.apply_token_bitmask_inplace))


def llguidance_steps(tokenizer, torch):
    llguidance, tokenizers, masks = map(
        importlib.import_module, ("llguidance", "llguidance.hf", "llguidance.numpy")
    )
    grammar = llguidance.LLMatcher.grammar_from_json_schema(SCHEMA, {"whitespace_flexible": False})
    matcher = llguidance.LLMatcher(tokenizers.from_tokenizer(tokenizer), grammar)
    bitmask = masks.allocate_token_bitmask(2, len(tokenizer))

    def apply(logits, bitmask):
        masks.apply_token_bitmask_inplace(logits.numpy(), bitmask)

    while True:
        masks.fill_next_token_bitmask(matcher, bitmask, 1)
        assert matcher.consume_token((yield bitmask, apply))


@pytest.mark.parametrize("engine", [xgrammar_steps, llguidance_steps])
def test_a_real_bitmask_turns_noise_into_json(tk, torch, tokenizer, engine):
    torch.manual_seed(0)
    steps, text = engine(tokenizer, torch), []
    bitmask, their_apply = next(steps)
    for step in range(100):
        logits = torch.randn(2, VOCAB) * 3
        expected = logits.clone()
        expected[:, bitmask.shape[1] * 32 :] = -torch.inf
        their_apply(expected[:, : bitmask.shape[1] * 32], bitmask)
        assert torch.equal(tk.apply(logits, allowed=bitmask), expected)

        settings = {"top_p": 0.9, "seed": 1, "step": step}
        tokens = tk.sample(logits, allowed=bitmask, **settings)
        assert torch.equal(tokens, tk.sample(expected, **settings))
        if tokens[1] == tokenizer.eos_token_id:
            break
        text.append(int(tokens[1]))
        bitmask, _ = steps.send(text[-1])
    assert json.loads(tokenizer.decode(text))["colour"] in ("red", "green")


@pytest.mark.parametrize("penalty", [0.7, 1.1, 1.3])
def test_the_repetition_penalty_is_transformers(tk, torch, hf, root, penalty):
    logits = torch.from_numpy(np.load(root / "datasets/gpt2.validation.npy")[:4]).float()
    logits = logits - logits.median()  # both signs
    ids = torch.randint(0, 500, (4, 300), generator=torch.Generator().manual_seed(0))
    expected = hf.RepetitionPenaltyLogitsProcessor(penalty)(ids, logits)
    got = tk.apply(logits, repetition_penalty=penalty, prompt=ids[:, :99], history=ids[:, 99:])
    assert torch.equal(got, expected)
