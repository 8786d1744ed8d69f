/* libFuzzer's rows and parameters, through every operation, kernel and instruction set. An input is
 * a header, then raw logits that are laid over a generated row at a stride. */
#include "reference/check/checker.h"
#include "reference/check/rows.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct header {
    uint8_t flags, dtype, vocab_shift;
    uint16_t seed, vocab, top_k, min_keep, k, stride;
    double top_p, min_p, temperature, uniform;
    float repetition_penalty, frequency_penalty, presence_penalty;
};

enum {
    TIES_KEEP = 1,
    TEMPERATURE_LAST = 2,
    IN_PLACE = 4,
    SEEK_EDGE = 8,
    GENERATED_SETTINGS = 16,
    TILED = 32,   /* the raw logits repeat to the end of the row */
    REQUEST = 64, /* with edits and log-probabilities */
};

static double within(double value, double low, double high, double otherwise) {
    return value >= low && value <= high ? value : otherwise;
}

static struct settings settings_from(const struct header *header, size_t vocab) {
    struct settings settings = {
        .params = TKP_PARAMS_INIT,
        .uniform = within(header->uniform, 0, 1 - 0x1p-53, 0.5),
        .k = 1 + (int64_t)(header->k % (vocab + 1)),
        .list_width = 1 + header->k % vocab,
        .in_place = header->flags & IN_PLACE,
    };
    tkp_params *params = &settings.params;
    params->top_k = (int64_t)(header->top_k % (vocab + 1));
    params->top_p = within(header->top_p, 0, 1, 1);
    params->min_p = within(header->min_p, 0, 1, 0);
    params->temperature = within(header->temperature, 1e-30, 1e30, 1);
    params->min_keep = 1 + (int64_t)(header->min_keep % (vocab + 1));
    params->ties = header->flags & TIES_KEEP ? TKP_TIES_KEEP : TKP_TIES_EXACT;
    params->temperature_last = header->flags & TEMPERATURE_LAST;
    return settings;
}

static void overlay(uint8_t *row, size_t vocab, size_t logit_size, const struct header *header,
                    const uint8_t *raw, size_t raw_count) {
    size_t stride = 1 + header->stride % vocab;
    for (size_t index = 0; raw_count && index * stride < vocab; index++)
        if (index < raw_count || header->flags & TILED)
            memcpy(row + index * stride * logit_size, raw + index % raw_count * logit_size,
                   logit_size);
}

static bool ask_request(struct checker *checker, struct rng *rng, const struct header *header,
                        struct settings settings) {
    tkp_params *params = &settings.params;
    choose_logprobs(rng, checker->row.vocab, &settings);
    if (!make_edits_for(rng, &checker->row, &checker->edit_arrays, params))
        return false;
    if (!(header->flags & GENERATED_SETTINGS)) {
        params->repetition_penalty = within(header->repetition_penalty, FLT_TRUE_MIN, FLT_MAX, 1);
        params->frequency_penalty = within(header->frequency_penalty, -FLT_MAX, FLT_MAX, 0);
        params->presence_penalty = within(header->presence_penalty, -FLT_MAX, FLT_MAX, 0);
    }
    return checker_request(checker, settings, header->flags & SEEK_EDGE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct checker checker;
    static _Alignas(float) uint8_t row[(UINT16_MAX + 1) * sizeof(float)];
    struct header header = {0};
    size_t header_size = size < sizeof header ? size : sizeof header;
    memcpy(&header, data, header_size);
    if (!checker.entrants && !checker_open(&checker, NULL, NULL))
        abort();

    /* Most rows are short, and so quick. */
    unsigned shift =
        header.vocab_shift < 250 ? 6 + header.vocab_shift % 10 : 255 - header.vocab_shift;
    size_t vocab = 1 + (header.vocab >> shift);
    tkp_dtype dtype = (tkp_dtype)(header.dtype % 3);
    size_t logit_size = ref_dtype_size(dtype);
    struct rng rng = {header.seed};
    make_row(&rng, row, dtype, vocab);
    overlay(row, vocab, logit_size, &header, data + header_size, (size - header_size) / logit_size);
    snprintf(checker.row_text, sizeof checker.row_text, "%zu logits of dtype %d", vocab, dtype);

    struct settings settings = header.flags & GENERATED_SETTINGS ? make_settings(&rng, vocab, vocab)
                                                                 : settings_from(&header, vocab);
    if (!checker_set_row(&checker, row, dtype, vocab, header.seed) ||
        !(header.flags & REQUEST ? ask_request(&checker, &rng, &header, settings)
                                 : checker_ask(&checker, settings, header.flags & SEEK_EDGE)))
        abort();
    const struct entrant *culprit = checker_culprit(&checker);
    if (culprit) {
        fprintf(stderr, "%s on %s, %s\n", culprit->kernel, culprit->isa, culprit->first_fault);
        abort();
    }
    return 0;
}
