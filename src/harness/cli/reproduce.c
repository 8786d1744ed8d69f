#include "harness/cli/command.h"
static bool run(struct invocation *invocation, struct failure *failure) {
    (void)invocation;
    return fail(failure, "not written yet");
}
const struct command reproduce_command = {"reproduce", "", 0, 0, "", "", run};
