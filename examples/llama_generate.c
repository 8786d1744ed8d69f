/* Generates text with llama.cpp, sampling with topkp: llama_generate MODEL.gguf PROMPT [GRAMMAR]
 * cc llama_generate.c $(pkg-config --cflags --libs topkp-llama) */
#include <stdio.h>
#include <string.h>
#include <topkp_llama.h>

enum { MAX_PROMPT = 256, NEW_TOKENS = 32, SEED = 42 };

static int fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    return 1;
}

/* The raw row is the fast way. With other samplers before ours, llama.cpp runs the chain. */
static llama_token next_token(struct llama_context *context, const struct llama_vocab *vocab,
                              struct llama_sampler *chain, tkp_error *error) {
    if (llama_sampler_chain_n(chain) == 1)
        return tkp_llama_sample(llama_sampler_chain_get(chain, 0),
                                llama_get_logits_ith(context, -1), llama_vocab_n_tokens(vocab),
                                error);
    llama_token token = llama_sampler_sample(chain, context, -1);
    return tkp_llama_sampler_error(chain, error) == TKP_OK ? token : LLAMA_TOKEN_NULL;
}

static int generate(struct llama_context *context, const struct llama_vocab *vocab,
                    struct llama_sampler *chain, const char *prompt) {
    llama_token tokens[MAX_PROMPT];
    int32_t count =
        llama_tokenize(vocab, prompt, (int32_t)strlen(prompt), tokens, MAX_PROMPT, true, true);
    for (int step = 0; step < NEW_TOKENS; step++, count = 1) {
        if (count < 1 || llama_decode(context, llama_batch_get_one(tokens, count)) != 0)
            return fail("the prompt is empty or too long");
        tkp_error error;
        tokens[0] = next_token(context, vocab, chain, &error);
        if (tokens[0] == LLAMA_TOKEN_NULL)
            return fail(error.message);
        if (llama_vocab_is_eog(vocab, tokens[0]))
            break;
        char piece[256];
        int32_t length = llama_token_to_piece(vocab, tokens[0], piece, sizeof piece, 0, false);
        printf("%.*s", length < 0 ? 0 : length, piece);
    }
    printf("\n");
    return 0;
}

static int fill_chain(struct llama_sampler *chain, const struct llama_vocab *vocab,
                      const char *grammar) {
    if (grammar) {
        struct llama_sampler *constraint = llama_sampler_init_grammar(vocab, grammar, "root");
        if (!constraint)
            return fail("the grammar is not valid");
        llama_sampler_chain_add(chain, constraint);
    }
    tkp_params params = TKP_PARAMS_INIT;
    params.top_k = 40;
    params.top_p = 0.95;
    params.min_p = 0.05;
    params.temperature = 0.8;
    params.repetition_penalty = 1.1; /* over the last 64 tokens; both routes keep them */
    tkp_error error;
    struct llama_sampler *sampler = tkp_llama_sampler_init(&params, SEED, NULL, &error);
    if (!sampler)
        return fail(error.message);
    llama_sampler_chain_add(chain, sampler);
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4)
        return fail("usage: llama_generate MODEL.gguf PROMPT [GRAMMAR]");
    llama_backend_init();
    ggml_backend_load_all();
    struct llama_model *model = llama_model_load_from_file(argv[1], llama_model_default_params());
    struct llama_context *context =
        model ? llama_init_from_model(model, llama_context_default_params()) : NULL;
    if (!context)
        return fail("cannot load the model");

    const struct llama_vocab *vocab = llama_model_get_vocab(model);
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    int failed = fill_chain(chain, vocab, argv[3]) || generate(context, vocab, chain, argv[2]);
    llama_sampler_free(chain);
    llama_free(context);
    llama_model_free(model);
    return failed;
}
