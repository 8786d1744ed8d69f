#include "harness/cli/command.h"
static bool run(struct invocation *invocation, struct failure *failure) { (void)invocation; return fail(failure, "not written yet"); }
const struct command top_k_command = {"top-k", "", 0, 0, "", "", run};
const struct command apply_command = {"apply", "", 0, 0, "", "", run};
const struct command sample_command = {"sample", "", 0, 0, "", "", run};
