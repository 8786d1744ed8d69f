#include "reference/check/cases.h"

#include "core/name_lists.h"
#include "reference/check/rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_SHORT = 600, LONGEST_MEDIUM = 20000, SETTINGS_PER_ROW = 5, REQUESTS_PER_ROW = 2 };

static size_t medium_vocab(struct rng *rng) {
    if (rng_percent(rng, 60))
        return LONGEST_SHORT + rng_size(rng, LONGEST_MEDIUM - LONGEST_SHORT);
    size_t power = (size_t)1024 << rng_below(rng, 5);
    return power - 1 + rng_below(rng, 3);
}

static size_t real_vocab(struct rng *rng, size_t index) {
    static const size_t models[] = {32000, 50257, 128256, 65536, 151936, 32768, 201088, 262144};
    return index % 2 ? LONGEST_MEDIUM + rng_size(rng, 250000)
                     : models[index / 2 % LENGTH_OF(models)];
}

struct case_name nth_case(enum case_kind kind, uint64_t seed, size_t index) {
    struct rng rng = {scramble(seed) + ((uint64_t)kind << 32U) + index};
    struct case_name name = {.seed = rng_bits(&rng) >> 32U};
    switch (kind) {
    case CASE_SHORT:
        name.vocab = 1 + index % LONGEST_SHORT;
        break;
    case CASE_MEDIUM:
        name.vocab = medium_vocab(&rng);
        break;
    case CASE_REAL:
        name.vocab = real_vocab(&rng, index);
        break;
    case CASE_HUGE:
        name.vocab = TKP_MAX_VOCAB - (index ? rng_below(&rng, 3000000) : 0);
        break;
    }
    return name;
}

bool parse_case_name(const char *text, struct case_name *name) {
    char *end;
    name->vocab = strtoull(text, &end, 10);
    if (*end != ':' || !isdigit((unsigned char)end[1]))
        return false;
    name->seed = strtoull(end + 1, &end, 10);
    return *end == '\0' && name->vocab >= 1 && name->vocab <= TKP_MAX_VOCAB;
}

bool run_case(struct checker *checker, struct case_name name) {
    static const tkp_dtype dtypes[] = {TKP_FLOAT32, TKP_FLOAT32, TKP_FLOAT16, TKP_BFLOAT16};
    struct rng rng = {name.seed};
    tkp_dtype dtype = RNG_PICK(&rng, dtypes);
    void *logits = malloc(name.vocab * ref_dtype_size(dtype));
    if (!logits)
        return false;
    struct row_recipe recipe = make_row(&rng, logits, dtype, name.vocab);
    snprintf(checker->row_text, sizeof checker->row_text,
             "case %zu:%" PRIu64 " (%s; %s * %g + %g; %s, %s)", name.vocab, name.seed,
             tkp_dtype_names[dtype], recipe.shape, recipe.scale, recipe.centre, recipe.twists[0],
             recipe.twists[1]);
    bool ok = checker_set_row(checker, logits, dtype, name.vocab, rng_bits(&rng));
    free(logits);
    for (size_t index = 0; ok && index < SETTINGS_PER_ROW; index++)
        ok = checker_ask(checker, make_settings(&rng, name.vocab, checker->row.unmasked), true);
    for (size_t index = 0; ok && index < REQUESTS_PER_ROW; index++) {
        struct settings settings = make_settings(&rng, name.vocab, checker->row.unmasked);
        choose_logprobs(&rng, name.vocab, &settings);
        ok = make_edits_for(&rng, &checker->row, &checker->edit_arrays, &settings.params) &&
             checker_request(checker, settings, true);
    }
    return ok;
}
