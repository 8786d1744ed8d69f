/* topkp apply: a file's rows, edited and filtered. */
#include "harness/commands/operation_options.h"

static bool run(struct invocation *invocation, struct failure *failure) {
    struct operation operation = {.kind = OPERATION_APPLY};
    return run_operation(invocation, &operation, parameter_options(&operation),
                         "write here: .npy, .safetensors, .bin, .json, .txt or the input itself",
                         failure);
}

const struct command apply_command = {
    .name = "apply",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Set the logits that the filters drop to -inf",
    .example = "topkp apply logits.npy --top-k 50 --top-p 0.9 --out masked.npy",
    .run = run,
};
