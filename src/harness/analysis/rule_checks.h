/* How a profile does on rows and values that it was not tuned on. */
#ifndef HARNESS_RULE_CHECKS_H
#define HARNESS_RULE_CHECKS_H

#include "harness/analysis/tuning.h"

enum chooser { BY_PROFILE, BY_DEFAULTS, BY_LLAMA_RULE, CHOOSER_COUNT };

/* A kernel with scalar code alone is tuned once, under the best instruction set allowed. */
bool has_vector_code(const char *kernel);

/* For narrow_series(), with a struct names. */
bool is_kernel_among(const struct line *line, const void *names);

/* The library itself is asked what it would choose, so a check covers the rules as written. This
 * sets the cell's contender and `own_isa`; false if llama.cpp has no rule for its job. */
bool choose_kernel(enum chooser chooser, struct rules rules, struct cell *cell);

/* Fills in the checks and their summary from the validation half of the tuning's results. `allowed`
 * are the kernels that the profile could have chosen. */
void check_rules(struct tuning *tuning, struct names allowed);

#endif
