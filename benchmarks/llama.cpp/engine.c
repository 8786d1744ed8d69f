#include "engine.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_PROMPT = 64, TEXT_SEED = 1 };

static const char prompt[] = "<|im_start|>user\nExplain how a lighthouse works, then tell a story "
                             "about its keeper.<|im_end|>\n<|im_start|>assistant\n";

static void log_errors(enum ggml_log_level level, const char *text, void *unused) {
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

static void feed(const struct engine *engine, llama_token *tokens, int32_t count) {
    if (llama_decode(engine->context, llama_batch_get_one(tokens, count)) != 0)
        errx(1, "llama.cpp could not decode");
}

struct step decode(const struct engine *engine, size_t index) {
    if (index == 0)
        llama_memory_seq_rm(llama_get_memory(engine->context), 0, engine->start, -1);
    feed(engine, &engine->text[index], 1);
    return (struct step){engine->context, llama_get_logits_ith(engine->context, -1), engine->vocab};
}

/* llama.cpp's own samplers write it, so that no change to topkp changes the rows. */
static void write_text(struct engine *engine) {
    llama_logit_bias go_on = {llama_vocab_eos(llama_model_get_vocab(engine->model)), -INFINITY};
    struct llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    llama_sampler_chain_add(chain, llama_sampler_init_logit_bias((int)engine->vocab, 1, &go_on));
    llama_sampler_chain_add(chain, llama_sampler_init_top_k(40));
    llama_sampler_chain_add(chain, llama_sampler_init_temp(0.8F));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(TEXT_SEED));
    for (size_t index = 0; index < engine->steps; index++)
        engine->text[index + 1] = llama_sampler_sample(chain, decode(engine, index).context, -1);
    llama_sampler_free(chain);
}

struct engine open_engine(const char *path, size_t steps, int threads) {
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    ggml_backend_load_all();
    struct llama_model_params model_params = llama_model_default_params();
    model_params.n_gpu_layers = 0;
    struct llama_context_params context_params = llama_context_default_params();
    context_params.n_ctx = MAX_PROMPT + steps;
    context_params.n_batch = context_params.n_ubatch = MAX_PROMPT;
    context_params.n_threads = context_params.n_threads_batch = threads;

    struct engine engine = {.model = llama_model_load_from_file(path, model_params),
                            .steps = steps,
                            .text = calloc(steps + 1, sizeof(llama_token))};
    engine.context = engine.model ? llama_init_from_model(engine.model, context_params) : NULL;
    if (!engine.context || !engine.text)
        errx(1, "cannot load %s", path);
    const struct llama_vocab *vocab = llama_model_get_vocab(engine.model);
    engine.vocab = llama_vocab_n_tokens(vocab);

    llama_token tokens[MAX_PROMPT];
    int32_t count =
        llama_tokenize(vocab, prompt, sizeof prompt - 1, tokens, MAX_PROMPT, true, true);
    if (count < 2)
        errx(1, "%s cannot tokenize the prompt", path);
    engine.start = count - 1;
    engine.text[0] = tokens[engine.start];
    feed(&engine, tokens, engine.start);
    write_text(&engine);
    return engine;
}

void close_engine(struct engine *engine) {
    llama_free(engine->context);
    llama_model_free(engine->model);
    free(engine->text);
}
