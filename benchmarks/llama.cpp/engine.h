/* A model in llama.cpp that writes one text, and can then decode it again and again. */
#ifndef BENCHMARK_ENGINE_H
#define BENCHMARK_ENGINE_H

#include <llama.h>

/* What the model's last pass has left. */
struct step {
    struct llama_context *context;
    const float *logits;
    size_t vocab;
};

struct engine {
    struct llama_model *model;
    struct llama_context *context;
    size_t vocab, steps;
    llama_token *text; /* the prompt's last token, then the `steps` that the model wrote */
    llama_pos start;   /* the position of text[0] */
};

/* Loads the model and writes `steps` tokens. Exits with a message on failure. */
struct engine open_engine(const char *path, size_t steps, int threads);

/* One pass of the model, over text[index]. Indices rise by one, or start again at 0. */
struct step decode(const struct engine *engine, size_t index);

void close_engine(struct engine *engine);

#endif
