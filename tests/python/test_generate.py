"""`topkp.transformers.generate` gives what `model.generate` gives, on tiny random models."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.heavy

VOCAB = 300
STEPS = {"max_new_tokens": 6, "output_scores": True, "return_dict_in_generate": True}
TOKENS = {"vocab_size": VOCAB, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
LAYERS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
LAYERS |= {"num_attention_heads": 2, "initializer_range": 0.5}
TWO_STACKS = {"d_model": 16, "init_std": 0.5, "decoder_start_token_id": 1} | {
    f"{stack}_{name}": size
    for stack in ("encoder", "decoder")
    for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 16))
}


def llama(torch, hf):
    model = hf.LlamaForCausalLM(hf.LlamaConfig(**TOKENS, **LAYERS))
    return model, torch.randint(3, VOCAB, (2, 5))


def bart(torch, hf):
    model = hf.BartForConditionalGeneration(hf.BartConfig(**TOKENS, **TWO_STACKS))
    return model, torch.randint(3, VOCAB, (2, 5))


def speech_to_text(torch, hf):
    config = hf.Speech2TextConfig(**TOKENS, **TWO_STACKS, conv_channels=8, input_feat_per_channel=8)
    return hf.Speech2TextForConditionalGeneration(config), torch.randn(2, 20, 8)


def whisper(torch, hf):
    sizes = {"num_mel_bins": 8, "max_source_positions": 10, "begin_suppress_tokens": None}
    model = hf.WhisperForConditionalGeneration(hf.WhisperConfig(**TOKENS, **TWO_STACKS, **sizes))
    return model, torch.randn(2, 8, 20)


def blip(torch, hf):
    """A model that leaves generating to one of its parts."""
    text = TOKENS | LAYERS | {"sep_token_id": 2}
    vision = LAYERS | {"image_size": 8, "patch_size": 4}
    model = hf.BlipForConditionalGeneration(hf.BlipConfig(text_config=text, vision_config=vision))
    return model, torch.randn(2, 3, 8, 8)


@pytest.fixture
def make(torch, hf):
    def make(kind, **own_settings):
        torch.manual_seed(0)
        model, inputs = kind(torch, hf)
        if own_settings:
            model.generation_config.update(**own_settings)
        return model.eval(), inputs

    return make


@pytest.fixture
def warper_calls(hf, monkeypatch):
    """Grows whenever a warper that topkp replaces is run."""
    calls = []

    def counted(original):
        def call(self, input_ids, scores):
            calls.append(self)
            return original(self, input_ids, scores)

        return call

    for kind in (hf.TopKLogitsWarper, hf.TopPLogitsWarper, hf.MinPLogitsWarper):
        monkeypatch.setattr(kind, "__call__", counted(kind.__call__))
    return calls


@pytest.fixture
def compare(torch, ours, warper_calls):
    """Makes both calls from one seed. Returns how often a warper ran in theirs, and in ours."""

    def compare(model, *args, theirs=None, **kwargs):
        torch.manual_seed(1)
        expected = model.generate(*args, **kwargs, **(theirs or {}))
        their_calls = len(warper_calls)
        torch.manual_seed(1)
        got = ours.generate(model, *args, **kwargs)
        if not torch.is_tensor(expected):
            got, expected = [(output["sequences"], output["scores"]) for output in (got, expected)]
        torch.testing.assert_close(got, expected, rtol=0, atol=0)
        return their_calls, len(warper_calls) - their_calls

    return compare


SAMPLING = {"do_sample": True}
SETTINGS = [
    {},  # transformers' default top-k of 50
    {"top_k": 5},
    {"top_k": None, "top_p": 0.7},
    {"top_k": 0, "min_p": 0.1, "temperature": 1.4},
    {"top_k": 1000, "top_p": 0.0},
    {"top_k": 40, "top_p": 0.9, "min_p": 0.02, "temperature": 0.7, "repetition_penalty": 1.3},
    {"top_h": 0.5, "top_p": 0.9, "typical_p": 0.8, "epsilon_cutoff": 0.01, "eta_cutoff": 0.01},
    {"top_k": 1, "top_p": 0.1, "num_beams": 2},
    {"top_p": 0.8, "num_return_sequences": 2, "renormalize_logits": True, "min_new_tokens": 3},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("kind", [llama, bart, speech_to_text, blip])
def test_keywords(make, compare, kind, settings):
    theirs, ours = compare(*make(kind), **settings, **STEPS, theirs=SAMPLING)
    assert (theirs > 0, ours) == (True, 0)


@pytest.mark.parametrize("kind", [llama, bart, speech_to_text])
@pytest.mark.parametrize("own", [{}, {"do_sample": True, "top_k": 20, "temperature": 0.6}])
@pytest.mark.parametrize("do_sample", [None, True, False])
def test_configs(hf, make, compare, kind, own, do_sample):
    model, inputs = make(kind, **own)
    config = hf.GenerationConfig(do_sample=do_sample, top_p=0.8, **STEPS)
    before = copy.deepcopy(config)
    theirs = SAMPLING if do_sample is None else {}
    compare(model, inputs, config, theirs=theirs)
    compare(model, inputs, generation_config=config, theirs=theirs)
    compare(model, inputs, config, top_k=3, theirs=theirs)
    compare(model, inputs, config, do_sample=not do_sample)
    assert config == before


@pytest.mark.parametrize("do_sample", [None, True, False])
def test_the_models_own_settings(make, compare, do_sample):
    model, inputs = make(llama, do_sample=do_sample, top_k=20, top_p=0.8, temperature=0.6)
    assert compare(model, inputs, **STEPS, theirs=SAMPLING) == (12, 0)
    compare(model, input_ids=inputs, top_k=None, **STEPS, theirs=SAMPLING)
    compare(model, inputs, do_sample=False, **STEPS)


@pytest.mark.parametrize(
    ("settings", "filters"),
    [
        ({"temperature": 0.8, "top_k": 5, "top_p": 0.9}, True),
        ({"temperature": (0.0, 0.5), "top_p": 0.9}, False),
        ({"temperature": 0.0}, False),
        ({"top_k": 5}, False),  # Whisper samples only when given a temperature
    ],
)
def test_whisper(make, compare, settings, filters):
    theirs, ours = compare(*make(whisper), **settings, **STEPS, theirs=SAMPLING)
    assert (theirs > 0, ours) == (filters, 0)


def test_temperature_0_is_greedy(torch, hf, ours, make):
    model, inputs = make(llama)
    greedy = model.generate(inputs, max_new_tokens=6)
    config = hf.GenerationConfig(do_sample=True, temperature=0.0, max_new_tokens=6)
    assert torch.equal(ours.generate(model, inputs, temperature=0, max_new_tokens=6), greedy)
    assert torch.equal(ours.generate(model, inputs, config), greedy)


def test_the_callers_processors_keep_their_place(hf, make, compare):
    model, inputs = make(llama)
    processors = hf.LogitsProcessorList(
        [
            hf.TopPLogitsWarper(0.99, min_tokens_to_keep=200),
            hf.MinPLogitsWarper(0.001),
            hf.TopKLogitsWarper(30, filter_value=-5.0),
            hf.SuppressTokensLogitsProcessor(list(range(100))),
        ]
    )
    assert compare(model, inputs, None, processors, top_p=0.9, **STEPS, theirs=SAMPLING) == (30, 6)


def test_assisted_decoding(make, compare):
    model, inputs = make(llama)
    assistant = copy.deepcopy(model)
    assistant.lm_head.weight.data *= 0.5
    settings = {"top_k": 9, "top_p": 0.9, "temperature": 0.7, **STEPS, "theirs": SAMPLING}
    assert compare(model, inputs[:1], assistant_model=assistant, **settings)[1] == 0
    compare(model, inputs[:1].repeat(1, 2), prompt_lookup_num_tokens=2, **settings)


def test_continuous_batching_runs_its_own_warpers(torch, hf, ours, make):
    model, inputs = make(llama)
    greedy = model.generate(inputs[:1], max_new_tokens=6)
    small = hf.ContinuousBatchingConfig(num_blocks=4, max_batch_tokens=16)
    paged = {"cache_implementation": "paged", "continuous_batching_config": small}
    assert torch.equal(
        ours.generate(model, inputs[:1], top_k=1, max_new_tokens=6, **paged)[0], greedy
    )


def test_scores_that_topkp_cannot_filter_go_to_the_warpers(torch, hf, ours, make):
    model, _ = make(llama)
    config = hf.GenerationConfig(do_sample=True, top_k=3, top_p=0.6)
    theirs = model._get_logits_processor(config)
    with ours.replace_warpers(model):
        replaced = model._get_logits_processor(config)
    scores = torch.randn(2, VOCAB)
    with_nan = scores.index_fill(1, torch.tensor([7]), torch.nan)
    for awkward in (with_nan, scores.bfloat16(), scores.to("meta"), scores.requires_grad_()):
        got = replaced(None, awkward)
        torch.testing.assert_close(got, theirs(None, awkward), rtol=0, atol=0, equal_nan=True)
        assert got.requires_grad == awkward.requires_grad


def test_the_model_is_left_as_it_was(ours, make):
    model, inputs = make(llama)
    greedy = model.generate(inputs, max_new_tokens=6).tolist()
    before = pickle.dumps(model)

    def generate(_):
        return ours.generate(model, inputs, top_k=1, max_new_tokens=6).tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(generate, range(6))) == [greedy] * 6
    with pytest.raises(ValueError, match="top_k"):
        ours.generate(model, inputs, top_k=-1)
    assert len(pickle.dumps(model)) == len(before)
