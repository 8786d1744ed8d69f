/* What a profile is tuned for: the vocabularies, dtypes, rows and ranges of k and p. */
#ifndef HARNESS_DEPLOYMENT_H
#define HARNESS_DEPLOYMENT_H

#include "harness/analysis/rules.h"
#include "harness/measure/bench.h"

enum { SLOT_COUNT = 2, MAX_TUNED_VOCABS = 32, MAX_MIX = 192 };

#define PRESET_NAMES "llama2, mistral, gpt2, llama3, deepseek-r1, qwen3, gpt-oss, gemma3"

struct preset {
    const char *name;
    size_t vocab;
    double temperature, p; /* those commonly quoted for the model; 1 is off */
    double k;              /* 0 is off */
};

struct deployment {
    const struct bench *bench;
    const struct preset *preset; /* or NULL */
    bool is_quick;
    bool tunes[SLOT_COUNT];
    struct number_list vocabs, dtypes;
    struct number_list check_vocabs; /* where the profile is checked afterwards */
    struct coverage coverage;
};

/* `model` names a preset, or is NULL. What neither it nor the axes give is everything common. */
bool plan_deployment(const struct bench *bench, const char *model, bool is_quick,
                     struct deployment *deployment, struct failure *failure);

/* The values to measure first. */
void deployment_grid(const struct deployment *deployment, tkp_slot slot, size_t vocab,
                     struct number_list *grid);

/* The jobs and kinds of rows that a rule must serve alike, since it cannot tell them apart. */
struct mix {
    tkp_slot slot;
    size_t count;
    struct cell tasks[MAX_MIX];
};

void deployment_mix(const struct deployment *deployment, struct sheet_key key, enum half half,
                    struct mix *mix);

#endif
