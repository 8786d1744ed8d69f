/* A right plug-in of each form, as an engine might have them. Valid C and C++. */
#include <topkp_plugin.h>

#include <math.h>
#include <stdlib.h>

struct token_data {
    int id;
    float logit, p;
};

static struct token_data *tokens;

static void reserve(size_t vocab, size_t k) {
    (void)k;
    free(tokens);
    tokens = (struct token_data *)malloc(vocab * sizeof *tokens);
}
TKP_PLUGIN_SET_UP(reserve)

/* Among equal logits the higher id comes first, which is not topkp's order. */
static int best_first(const void *left, const void *right) {
    const struct token_data *a = (const struct token_data *)left;
    const struct token_data *b = (const struct token_data *)right;
    return a->logit == b->logit ? b->id - a->id : a->logit > b->logit ? -1 : 1;
}

static void on_records(struct token_data *records, int vocab, int k) {
    (void)k;
    qsort(records, (size_t)vocab, sizeof *records, best_first);
}
TKP_PLUGIN_TOP_K_RECORDS(on_records)

static void rank_row(const float *logits, size_t vocab) {
    for (size_t id = 0; id < vocab; id++) {
        tokens[id].id = (int)id;
        tokens[id].logit = logits[id];
    }
    on_records(tokens, (int)vocab, 0);
}

static void on_row(const float *logits, size_t vocab, size_t k, int32_t *ids) {
    rank_row(logits, vocab);
    for (size_t rank = 0; rank < k; rank++)
        ids[rank] = tokens[rank].id;
}
TKP_PLUGIN_TOP_K(on_row)

static int32_t nucleus(const float *logits, size_t vocab, double p, double temperature,
                       double uniform, size_t *kept) {
    rank_row(logits, vocab);
    double total = 0;
    for (size_t rank = 0; rank < vocab; rank++) {
        tokens[rank].p = (float)exp((tokens[rank].logit - tokens[0].logit) / temperature);
        total += tokens[rank].p;
    }
    double mass = tokens[0].p;
    for (*kept = 1; *kept < vocab && mass < p * total; ++*kept)
        mass += tokens[*kept].p;
    size_t drawn = 0;
    for (double left = uniform * mass; drawn + 1 < *kept && left >= tokens[drawn].p; drawn++)
        left -= tokens[drawn].p;
    return tokens[drawn].id;
}
TKP_PLUGIN_TOP_P(nucleus)
