/* What `topkp tune` is asked to tune for. */
#ifndef HARNESS_DEPLOYMENT_H
#define HARNESS_DEPLOYMENT_H

#include "harness/analysis/tuning.h"
#include "harness/plan/grid.h"

#define PRESET_NAMES "llama2, mistral, gpt2, llama3, deepseek-r1, qwen3, gpt-oss, gemma3"

struct tuning_plan {
    struct deployment deployment;
    const struct grid *given;
    const struct preset *preset; /* or NULL */
    struct {
        LIST_OF(const struct axis *);
    } axes;                     /* k, p or both */
    struct values check_vocabs; /* where the profile is checked afterwards */
};

/* `model` names a preset, or is NULL. What neither it nor the options give is everything common. */
bool plan_tuning(struct tuning_plan *plan, const struct grid *given, const char *model,
                 bool is_quick, struct failure *failure);

/* The values to measure first. */
struct values values_to_tune(const struct tuning_plan *plan, const struct axis *axis,
                             int64_t vocab);

/* The jobs and kinds of rows that one rule must serve alike, since it cannot tell them apart. They
 * take their vocabulary, dtype and half from `like`. */
struct cells tasks_to_tune(const struct tuning_plan *plan, const struct axis *axis,
                           const struct cell *like);

#endif
