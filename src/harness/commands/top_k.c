/* topkp top-k: the best tokens of each row of a file. */
#include "harness/commands/operation_options.h"

static bool run(struct invocation *invocation, struct failure *failure) {
    struct operation operation = {.kind = OPERATION_TOP_K};
    const struct poptOption options[] = {
        {"top-k", 'k', POPT_ARG_STRING, &operation.listed, 0,
         "how many to list: one number, or one for each row as in 1,2,3 (required)", "K"},
        POPT_TABLEEND};
    return run_operation(invocation, &operation, options,
                         "write here: .npy (the ids), .json or text", failure);
}

const struct command top_k_command = {
    .name = "top-k",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "List the best k tokens of each row, as id:logit",
    .example = "topkp top-k logits.npy --top-k 5",
    .run = run,
};
