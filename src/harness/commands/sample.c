/* topkp sample: a token from each row of a file. */
#include "harness/commands/operation_options.h"

static bool run(struct invocation *invocation, struct failure *failure) {
    struct operation operation = {.kind = OPERATION_SAMPLE};
    const struct poptOption draw[] = {
        {"seed", 0, POPT_ARG_STRING, &operation.seed, 0, "seeds the draws (a fresh one)", "N"},
        {"step", 0, POPT_ARG_STRING, &operation.step, 0,
         "which of the seed's draws to make (the row's number)", "N"},
        {"uniform", 0, POPT_ARG_STRING, &operation.uniform, 0,
         "draw at U in [0, 1), not from a seed", "U"},
        {"logprobs", 0, POPT_ARG_STRING, &operation.listed, 0,
         "print the token's log-probability, then the N likeliest tokens with theirs", "N"},
        {"logprobs-of", 0, POPT_ARG_STRING, &operation.logprobs_of, 0,
         "for all rows: raw (the logits as they came; the default) or sampled (the distribution "
         "drawn from)",
         "WHICH"},
        POPT_TABLEEND};
    const struct poptOption options[] = {
        INCLUDE_OPTIONS(parameter_options(&operation), NULL),
        INCLUDE_OPTIONS(draw, "The draw (one value, or one for each row):"), POPT_TABLEEND};
    return run_operation(invocation, &operation, options, "write here: .npy, .json or text",
                         failure);
}

const struct command sample_command = {
    .name = "sample",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Draw one token from each row",
    .example = "topkp sample logits.npy --top-p 0.9 --temperature 0.8 --seed 1",
    .run = run,
};
